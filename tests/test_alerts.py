"""Alerts, delivered by Apprise to a webhook on loopback."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path

import polars as pl
import pytest

import renown

NUMBERS = count()


@pytest.fixture
def hook(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.received += [message] * (server.status == 200)
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("RENOWN_ALERT_URL", f"json://127.0.0.1:{server.server_port}/hunter2")
        yield server
        server.shutdown()


def watching(rule):
    workspace = renown.Workspace.create("w", ["Lumo"], model="lexicon")
    with Path("w/renown.toml").open("a") as file:
        file.write(f"\n[[alerts]]\n{rule}\n")

    def post(text, times, hours_ago=1):
        moment = datetime.now(UTC) - timedelta(hours=hours_ago)
        workspace.add(
            pl.DataFrame(
                {"id": [next(NUMBERS) for _ in range(times)], "text": text, "created_at": moment}
            )
        )

    return post


def test_an_alert_goes_out_once_for_each_event(hook):
    post = watching("above = 0.5\nmin_posts = 5")

    post("Lumo bad awful", 30, hours_ago=48)
    post("Lumo bad awful", 4)
    assert hook.received == []
    post("Lumo bad awful", 2)
    post("Lumo bad awful", 2)
    assert [message["title"] for message in hook.received] == ["Renown alert: Lumo"]
    assert "100% of 6 opinions" in hook.received[0]["message"]
    assert "Lumo bad awful" in hook.received[0]["message"]
    post("Lumo good great", 20)
    post("Lumo bad awful", 30)
    assert len(hook.received) == 2


def test_a_failed_alert_is_sent_later_and_its_url_stays_secret(hook, caplog):
    post = watching('measure = "volume"\nabove = 2')
    hook.status = 500
    post("Lumo", 3)
    hook.status = 200

    post("Lumo", 1)

    assert len(hook.received) == 1
    assert "not sent" in caplog.text
    assert "hunter2" not in caplog.text
    assert b"hunter2" not in Path("w/renown.db").read_bytes()


def test_a_post_cannot_ping_or_inject(hook):
    watching('measure = "volume"\nabove = 0')(
        "Lumo @everyone <!channel> [x](http://a)\r\nBcc: x", 1
    )

    (message,) = hook.received
    assert "everyone" in message["message"]
    assert not any(sign in message["message"] for sign in ("@", "<", "[", "\nBcc"))


def test_without_a_threshold_only_a_real_change_alerts_and_only_once(hook):
    post, hours = watching(""), range(24 * 9, 0, -1)
    now = datetime.now(UTC)
    usual = [
        (f"u{hour}-{at}", "Lumo bad awful" if at < 1 + hour % 2 else "Lumo good great", moment)
        for hour in hours
        for at in range(4 + hour % 3)
        if (moment := now - timedelta(hours=hour))
    ]
    renown.Workspace("w").add(pl.DataFrame(usual, ["id", "text", "created_at"], orient="row"))
    assert hook.received == []

    post("Lumo bad awful", 120, hours_ago=0)
    post("Lumo bad awful", 50, hours_ago=0)

    sentences = sorted(message["message"].split(", where")[0] for message in hook.received)
    assert len(sentences) == 2
    assert any("net sentiment fell" in sentence for sentence in sentences)
    assert any("posts rose" in sentence for sentence in sentences)
