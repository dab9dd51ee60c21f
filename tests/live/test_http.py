import re
import subprocess
import sys
import time
import tomllib
from datetime import UTC, datetime
from email.utils import formatdate
from typing import get_args

import pytest
from pydantic import TypeAdapter, ValidationError

from renown.sources.live.failures import Unavailable
from renown.sources.live.kinds import AnySource
from renown.sources.live.waiting import asked_wait, reconnect_wait

TAG = "/api/v1/timelines/tag/lumo"
read_source = TypeAdapter(AnySource).validate_python


@pytest.fixture
def source(server, monkeypatch):
    monkeypatch.setenv("TOOT", "sesame")
    settings = {"token_env": "TOOT", "search": False, "stream": False, "retry_seconds": 0}
    return {"kind": "mastodon", "url": server.url} | settings


def test_every_style_of_rate_limit_header_is_read():
    soon = time.time() + 100
    for headers in [
        {"x-rate-limit-remaining": "0", "x-rate-limit-reset": str(int(soon))},
        {"ratelimit-remaining": "0", "ratelimit-reset": str(int(soon))},
        {
            "x-ratelimit-remaining": "0",
            "x-ratelimit-reset": datetime.fromtimestamp(soon, UTC).isoformat(),
        },
        {"retry-after": "100"},
        {"retry-after": formatdate(soon, usegmt=True)},
    ]:
        assert asked_wait(headers) == pytest.approx(100, abs=5)
    assert asked_wait({"ratelimit-remaining": "3", "ratelimit-reset": str(soon)}) == 0
    assert asked_wait({"retry-after": "nan"}) == asked_wait({"retry-after": "soon"}) == 0


def test_reconnection_backs_off_by_the_kind_of_failure():
    def waits(status):
        return [reconnect_wait(Unavailable("", status), n) for n in (0, 1, 2, 999)]

    assert waits(None) == [0, 0.25, 0.5, 16]
    assert waits(503) == [0, 5, 10, 320]
    assert waits(429) == [60, 120, 240, 960]


def test_a_rate_limit_is_waited_out(workspace, server, source):
    opens = []

    def limited(_):
        opens.append(time.time() + 0.3)
        headers = {"X-Rate-Limit-Remaining": "0", "X-Rate-Limit-Reset": str(opens[0])}
        return [] if time.time() >= opens[0] else (429, {}, headers)

    server.routes[TAG] = limited
    assert workspace(source).collect(once=True) == {}
    assert len(opens) == 2


def test_retries_end_and_other_sources_go_on(workspace, server, serve, source):
    server.routes[TAG], good = (500, b"oops"), serve()
    good.routes[TAG] = []
    space = workspace(source | {"retries": 2}, source | {"name": "good", "url": good.url})

    assert list(space.collect(once=True)) == ["mastodon"]
    assert len(server.asked(TAG)) == 3
    assert space.coverage()["source"].to_list() == ["good"]


def test_following_outlives_an_outage(workspace, server, source, until):
    server.in_turn(TAG, (500, b""), b"<html>", [])
    space = workspace(source | {"retries": 0, "poll_seconds": 0.05})

    with space.following():
        until(space.stretches)


def test_a_token_follows_no_redirect_elsewhere(workspace, server, serve, source):
    other = serve()
    server.routes[TAG] = (302, b"", {"Location": f"{other.url}/?key=private"})

    message = workspace(source).collect(once=True)["mastodon"]
    assert "redirects" in message and "private" not in message
    assert other.requests == []


def test_a_reply_may_be_neither_huge_nor_late(workspace, server, source):
    server.routes[TAG] = b" " * 20_000
    assert (
        "max_megabytes"
        in workspace(source | {"max_megabytes": 0.01}).collect(once=True)["mastodon"]
    )

    server.routes[TAG] = lambda _: server.closing.wait() and []
    hasty = source | {"timeout_seconds": 0.1, "retries": 0}
    assert "Timeout" in workspace(hasty).collect(once=True)["mastodon"]


@pytest.mark.parametrize("hangs", [True, False])
def test_a_stop_ends_any_wait(workspace, server, source, until, hangs):
    server.routes[TAG] = lambda _: (
        (hangs and server.closing.wait() and []) or (429, {}, {"Retry-After": "600"})
    )

    with workspace(source).following():
        until(lambda: server.asked(TAG))


@pytest.mark.parametrize(
    "settings",
    [
        {"kind": "x-search", "url": "http://x.test"},
        {"kind": "x-search", "token_env": "a-pasted-token"},
        {"kind": "x-search", "end": "2020-01-01"},
        {"kind": "x-stream", "monthly_cap": float("nan")},
        {"kind": "jetstream", "url": "ws://jet.test"},
        {"kind": "feed", "url": "https://me:word@a.test/feed"},
    ],
)
def test_unsafe_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        read_source(settings)


def test_reading_settings_imports_no_network_library():
    code = (
        "import sys, renown.sources.live.kinds;"
        "assert not {'httpx', 'websockets', 'feedparser'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_manual_has_valid_examples_and_every_setting(root):
    manual = (root / "docs/live.md").read_text("utf-8")
    for example in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL):
        for settings in tomllib.loads(example)["sources"]:
            read_source(settings)

    names = {name for kind in get_args(get_args(AnySource)[0]) for name in kind.model_fields}
    assert {name for name in names if f"`{name}`" not in manual} == set()
