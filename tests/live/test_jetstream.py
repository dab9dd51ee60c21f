import json
import threading
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from websockets.sync.server import serve


def at(seconds):
    return int((time.time() + seconds) * 1e6)


def commit(rkey, text=None, seconds=-590, operation="create", did="did:plc:ann", **record):
    body = {"operation": operation, "collection": "app.bsky.feed.post", "rkey": rkey}
    if text is not None:
        body["record"] = {"text": text, "createdAt": "2999-01-01T00:00:00Z"} | record
    return {"did": did, "time_us": at(seconds), "kind": "commit", "commit": body}


def account(did, **state):
    return {"did": did, "time_us": at(-580), "kind": "account", "account": state}


@pytest.fixture
def jetstream(workspace):
    """Serve one list of frames to each connection; all but the last then hang up."""
    scripts, cursors = [], []

    def handle(socket):
        cursors.append(int(parse_qs(urlsplit(socket.request.path).query)["cursor"][0]))
        for frame in scripts.pop(0) if scripts else []:
            socket.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))
        if not scripts:
            list(socket)

    with serve(handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        space = workspace({"kind": "jetstream", "url": url, "quiet_seconds": 0.3})
        space.cursors, space.scripts = cursors, scripts

        def replay(*connections):
            scripts.extend(connections)
            assert space.collect(once=True) == {}

        space.replay = replay
        yield space


def test_a_first_run_starts_minutes_back_and_keeps_what_names_a_brand(jetstream):
    facet = {
        "index": {"byteStart": 10, "byteEnd": 23},
        "features": [{"uri": "https://a.test/long-way"}],
    }
    card = {"external": {"title": "Lumo opens", "uri": "https://a.test/b"}}
    jetstream.replay(
        [
            "{", b"\xff", "[]", "[" * 5000,
            commit("z", "Lumo from the future", seconds=1e6),
            commit("a", "☕ Lumo: a.test/lon...", facets=[facet, 3], embed=card),
            commit("b", "nothing here"),
            commit("c", "Look", embed=card, createdAt="2019-05-01T10:00:00+02:00"),
            commit("d", "Lumo \ud83d", langs=7, createdAt=None),
            commit("e", 5, seconds=60),
        ]
    )  # fmt: skip

    assert jetstream.cursors[0] == pytest.approx(at(-600), abs=30e6)
    assert jetstream.texts() == {
        "bluesky:did:plc:ann/a": "☕ Lumo: https://a.test/long-way",
        "bluesky:did:plc:ann/c": "Look\nLumo opens\nhttps://a.test/b",
        "bluesky:did:plc:ann/d": "Lumo ?",
    }
    times = jetstream.posts()["created_at"]
    assert times.min() == datetime(2019, 5, 1, 8, tzinfo=UTC) and times.max() < datetime.now(UTC)


def test_edits_deletions_and_accounts_are_applied(jetstream):
    jetstream.replay(
        [commit(k, "Lumo") for k in "abc"] + [commit("a", "Lumo", did=d) for d in "pq"]
    )
    jetstream.replay(
        [
            commit("a", "Lumo, edited", operation="update"),
            commit("b", operation="delete"),
            commit("c", "no brand now", operation="update"),
            account("p", active=False, status="deleted"),
            account("q", active=False, status="deactivated"),
            account("did:plc:ann", active=False, status="throttled"),
        ]
    )
    assert jetstream.texts() == {"bluesky:did:plc:ann/a": "Lumo, edited"}

    jetstream.replay([account("q", active=True), account("p", active=True)])
    assert set(jetstream.texts()) == {"bluesky:did:plc:ann/a", "bluesky:q/a"}


def test_it_reconnects_at_the_last_event_and_reports_lost_time(jetstream, caplog):
    last = commit("b", "no brand", seconds=-580)
    jetstream.replay(
        [commit("a", "Lumo"), last],
        [commit("c", "Lumo", seconds=-100), commit("d", "", seconds=30)],
    )

    assert jetstream.cursors[1] == last["time_us"]
    (_, end), (start, _) = jetstream.stretches()
    assert start - end > timedelta(seconds=470)
    assert "gap" in caplog.text


def test_following_stores_a_lone_post_without_waiting_for_more(jetstream, until):
    jetstream.scripts.append([commit("a", "Lumo")])
    with jetstream.following():
        until(jetstream.texts)


def test_once_gives_up_on_a_server_that_is_not_jetstream(workspace, server):
    space = workspace({"kind": "jetstream", "url": server.url.replace("http", "ws"), "retries": 1})

    assert "127.0.0.1" in space.collect(once=True)["jetstream"]
    assert space.stretches() == []
