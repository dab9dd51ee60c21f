"""What the server refuses."""

import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import schemathesis
from hypothesis import Phase, given, settings
from schemathesis.checks import not_a_server_error

from renown import limits
from renown.errors import InputError
from renown.web.server import listen, token_for

TOKEN = "an-invented-token-for-tests"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example"},
        {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_site_can_neither_read_nor_write(shared, headers):
    for method, path in [("GET", "/"), ("GET", "/api/posts"), ("PUT", "/api/example")]:
        assert shared.request(method, path, headers=headers).status_code == 403


def test_another_site_may_link_to_a_page_only(shared):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document", "Host": "localhost:9"}

    assert shared.get("/", headers=link).status_code == 200
    assert shared.get("/download/report.html", headers=link).status_code == 403


def test_the_policy_allows_no_inline_code_and_no_other_site(shared):
    for path in ("/", "/docs", "/api/status", "/nowhere"):
        policy = shared.get(path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert not any(word in policy for word in ("unsafe", "http", "*"))


def test_any_address_but_loopback_demands_a_token(monkeypatch):
    monkeypatch.delenv("RENOWN_TOKEN", raising=False)

    assert [token_for(host) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    assert all(len(token_for(host)) >= 32 for host in ("0.0.0.0", "::", "", "office.example"))
    monkeypatch.setenv("RENOWN_TOKEN", "short")
    with pytest.raises(InputError, match="at least 16"):
        token_for("0.0.0.0")


def test_a_token_opens_the_app_by_header_or_once_by_address(serve, empty):
    client = serve(empty, TOKEN)

    for path in ("/", "/api/status", "/assets/app.js", "/openapi.json", "/?token=wrong"):
        assert client.get(path).status_code == 401
    assert client.get("/api/status", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
    onward = client.get("/docs", params={"token": TOKEN})
    assert onward.headers["Location"] == "/docs"
    assert "HttpOnly" in onward.headers["Set-Cookie"]
    assert client.get("/docs").is_success
    assert client.put("/api/example", headers={"Origin": "http://other.example"}).status_code == 403


@pytest.mark.parametrize(
    ("path", "most"), [("/api/score", limits.REQUEST_BYTES), ("/api/uploads", limits.UPLOAD_BYTES)]
)
def test_a_body_past_its_limit_is_refused_before_it_is_sent(shared, path, most):
    with socket.create_connection(("127.0.0.1", shared.base_url.port), timeout=20) as line:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {most + 1}\r\n\r\n"
        line.sendall(head.encode())

        assert line.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("path", ["/api/score", "/api/uploads", "/api/sample"])
def test_a_body_of_no_stated_length_is_cut_off(shared, monkeypatch, path):
    monkeypatch.setattr(limits, "REQUEST_BYTES", 100)
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)

    assert shared.post(path, content=iter([b" " * 101])).status_code == 413


@pytest.mark.parametrize("body", [b"", b"\xff", b"[" * 100_000, b'{"texts": [], "model": "/tmp"}'])
def test_a_faulty_body_is_the_senders_error(shared, body):
    assert shared.post("/api/score", content=body).status_code == 422


def test_an_uploads_name_cannot_choose_its_place(shared):
    name = "../../<b>renown.toml"
    made = shared.post("/api/uploads", params={"name": name}, content=b"text\nLumo is fine\n")

    assert shared.get(f"/api/uploads/{made.json()['id']}").json()["name"] == "_b_renown.toml"


def test_schemathesis_finds_no_server_error(serve, copy):
    client = serve(copy)
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    slow = "^/download/(report|mentions)|/example$"  # benchmarks.web tries these too

    @settings(max_examples=60, phases=[Phase.generate])
    @given(schema.exclude(path_regex=slow).as_strategy())
    def check(case):
        case.call_and_validate(base_url=str(client.base_url), checks=[not_a_server_error])

    check()


def test_serve_makes_a_workspace_and_stops_cleanly():
    command = [sys.executable, "-m", "renown", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split()[3]
            status = httpx.get(f"{address}api/status", timeout=60, trust_env=False).json()
        finally:
            server.terminate()
        assert server.stderr.read() == ""

    assert address.startswith("http://127.0.0.1:")
    assert (status["workspace"], Path("renown.toml").is_file()) == (None, True)


def test_a_busy_port_is_named(cli):
    with listen("127.0.0.1", 0) as taken:
        assert "another --port" in cli("serve", "--port", taken.getsockname()[1], status=2)


def test_help_does_not_import_the_server():
    code = "import sys; from renown.cli.main import run; run(['--help']); print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()

    assert "renown.cli.serve" in loaded
    assert "fastapi" not in loaded
