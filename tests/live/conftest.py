import json
import os
import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import pytest

import renown


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """Fail, before any look-up, a source that was left with a platform's address."""
    resolve = socket.getaddrinfo

    def guarded(host, *rest, **options):
        assert host == "127.0.0.1"
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@dataclass
class Request:
    path: str
    lists: dict[str, list[str]]
    headers: Any
    body: Any

    @property
    def query(self):
        return {name: values[0] for name, values in self.lists.items()}


class Server(ThreadingHTTPServer):
    """Answers each path from `routes`: with a reply, or with a function of the request.

    A reply is a body or (status, body[, headers]). A body is bytes, JSON or a generator of bytes.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes, self.requests, self.closing = {}, [], threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def in_turn(self, path, *replies):
        """Give the replies in order, and then the last again."""
        left = list(replies)
        self.routes[path] = lambda _: left.pop(0) if len(left) > 1 else left[0]

    def asked(self, path):
        return [request for request in self.requests if request.path == path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers["content-length"] or 0))
        request = Request(url.path, parse_qs(url.query), self.headers, json.loads(sent or "null"))
        self.server.requests.append(request)
        reply = self.server.routes.get(url.path, (404, {}))
        reply = reply(request) if callable(reply) else reply
        status, body, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
        if isinstance(body, dict | list):
            body = json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def serve():
        servers.append(Server())
        return servers[-1]

    yield serve
    for server in servers:
        server.closing.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(serve):
    return serve()


class Space(renown.Workspace):
    def texts(self):
        return dict(self.posts().select("key", "text").rows())

    def stretches(self):
        return self.coverage().select("start", "end").rows()

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.folder / "renown.db")) as db, db:
            return db.execute(query, values).fetchall()

    def spent(self):
        return self.sql("SELECT total(dollars) FROM spending")[0][0]

    def resume_at(self, source, **state):
        self.sql("INSERT OR REPLACE INTO cursors VALUES (?, ?)", source, json.dumps(state))

    def holds(self, secret):
        return any(secret.encode() in path.read_bytes() for path in self.folder.glob("renown.*"))

    @contextmanager
    def following(self):
        """Collect in the background; then stop, which must be prompt and free of failures."""
        stop = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self.collect, stop=stop)
            try:
                yield
            finally:
                stop.set()
                assert running.result(8) == {}


@pytest.fixture
def workspace():
    """Write renown.toml with these sources, and open the workspace."""

    def workspace(*sources, terms=()):
        lines = ['model = "fast"', "[[brands]]", 'name = "Lumo"', f"terms = {json.dumps(terms)}"]
        for source in sources:
            lines += ["[[sources]]", *(f"{k} = {json.dumps(v)}" for k, v in source.items())]
        Path("renown.toml").write_text("\n".join(lines), "utf-8")
        return Space(".")

    return workspace


@pytest.fixture
def until():
    def until(condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)

    return until
