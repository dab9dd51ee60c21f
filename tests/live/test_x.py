import json
import threading
from datetime import UTC, datetime, timedelta

import pytest

from renown.sources.live.base import SourceError
from renown.sources.live.x.queries import build_queries

SEARCH, COUNTS = "/2/tweets/search/recent", "/2/tweets/counts/recent"
STREAM, RULES = "/2/tweets/search/stream", "/2/tweets/search/stream/rules"
TOKEN = "sesame-4711"


def ago(**span):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(**span)


def tweet(id_, text="Lumo is fine", hours=1, **more):
    return {
        "id": str(id_),
        "text": text,
        "author_id": "7",
        "created_at": ago(hours=hours).isoformat(),
    } | more


def page(*tweets, token=None, **more):
    return {"data": list(tweets), "meta": {"next_token": token} if token else {}} | more


@pytest.fixture
def x(server, workspace, monkeypatch):
    monkeypatch.setenv("X_BEARER_TOKEN", TOKEN)
    server.routes |= {COUNTS: {"meta": {"total_tweet_count": 40}}, SEARCH: page()}
    base = {"kind": "x-search", "url": server.url, "retry_seconds": 0}
    return lambda terms=(), **settings: workspace(base | settings, terms=terms)


def test_terms_stay_text_and_queries_stay_short():
    terms = [
        'a" OR from:b',
        "-x",
        "@lumo",
        "#lumo",
        "@not a handle",
        *(f"brand {n}" for n in range(60)),
    ]
    queries = build_queries(terms, ["lang:en OR lang:de"], 128)

    assert queries[0].startswith('("a OR from:b" OR "-x" OR @lumo OR #lumo OR "@not a handle" OR')
    assert all(len(q) <= 128 and q.endswith(") (lang:en OR lang:de)") for q in queries)
    assert "".join(queries).count("brand") == 60
    with pytest.raises(SourceError, match="does not fit"):
        build_queries(["x" * 200], [], 128)


@pytest.mark.parametrize("word", ["tweet", "post"])
def test_search_estimates_pages_and_reads_both_spellings(x, server, caplog, word):
    user = {"id": "7", "username": "ann", "public_metrics": {"followers_count": 12}}
    long = tweet(3, "cut", **{f"note_{word}": {"text": "Lumo &amp;lt; &amp; more"}})
    edit = tweet(2, **{f"edit_history_{word}_ids": ["1", "2"]})
    server.in_turn(SEARCH, page(long, "junk", token="b", includes={"users": [user]}), page(edit))
    space = x(field_names=word)

    assert space.collect(once=True) == {}
    assert space.texts() == {"x:3": "Lumo &lt; & more", "x:1": "Lumo is fine"}
    assert space.posts().filter(key="x:3").select("author", "audience").row(0) == ("ann", 12)
    assert [request.path for request in server.requests] == [COUNTS, SEARCH, SEARCH]
    assert [name for name in server.requests[1].query if name.endswith("t.fields")] == [
        f"{word}.fields"
    ]
    assert "about 40 posts" in caplog.text and "$0.20 to $0.80" in caplog.text
    assert space.spent() == pytest.approx(0.005 + 3 * 0.005 + 0.01)
    assert not space.holds(TOKEN)


def test_running_out_of_credit_keeps_the_place_and_leaves_a_gap(x, server):
    server.in_turn(
        SEARCH, page(tweet(2), token="b"), (402, {"title": "No credit"}), page(tweet(1)), page()
    )
    space = x()

    assert "Add credit" in space.collect(once=True)["x-search"]
    [(start, end)] = space.stretches()
    assert end - start < timedelta(hours=1)

    assert space.collect(once=True) == {}
    assert server.asked(SEARCH)[2].query == server.asked(SEARCH)[1].query
    assert set(space.texts()) == {"x:1", "x:2"}
    [(start, end)] = space.stretches()
    assert end - start >= timedelta(hours=24)


def test_a_saved_token_that_has_expired_gives_way_to_a_time(x, server):
    first = tweet(2)
    server.in_turn(SEARCH, page(first, token="b"), (402, {}), (400, {}), page(tweet(1, hours=2)))
    space = x()
    space.collect(once=True)

    assert space.collect(once=True) == {}
    query = server.asked(SEARCH)[3].query
    assert "next_token" not in query
    assert datetime.fromisoformat(query["end_time"]) > datetime.fromisoformat(first["created_at"])
    assert len(space.texts()) == 2


def test_the_cap_holds_across_runs(x, server):
    def endless(request):
        first, size = int(request.query.get("next_token", 0)), int(request.query["max_results"])
        return page(*map(tweet, range(first, first + size)), token=str(first + size))

    server.routes[SEARCH] = endless
    space = x(monthly_cap=1)

    assert "spending cap" in space.collect(once=True)["x-search"]
    asked = len(server.requests)
    assert "spending cap" in x(monthly_cap=1).collect(once=True)["x-search"]
    assert len(server.requests) == asked
    assert 0.8 < space.spent() == pytest.approx(0.005 * (len(space.texts()) + 1))
    assert space.spent() <= 1


def test_a_failed_read_is_free_and_the_usage_cap_is_not_waited_for(x, server):
    server.in_turn(SEARCH, (503, b""), (429, {"type": "https://x.test/problems/usage-capped"}))
    space = x()

    assert "raise the limit" in space.collect(once=True)["x-search"]
    assert len(server.asked(SEARCH)) == 2
    assert space.spent() == 0.005


def test_time_beyond_the_seven_days_is_a_gap(x, caplog):
    space = x()
    space.resume_at("x-search", until=ago(days=9).isoformat())

    assert space.collect(once=True) == {}
    assert space.stretches()[0][0] > ago(days=7)
    assert "there is a gap" in caplog.text


def test_a_start_searches_the_archive_once(x, server, caplog):
    counts = [
        {"meta": {"total_post_count": 5, "next_token": "n"}},
        {"meta": {"total_post_count": 2}},
    ]
    server.in_turn("/2/tweets/counts/all", *counts)
    server.routes["/2/tweets/search/all"] = page({"id": "1212161655158468608", "text": "Lumo"})
    space = x(start="2020-01-01", end="2020-03-01")

    assert space.collect(once=True) == space.collect(once=True) == {}
    [request] = server.asked("/2/tweets/search/all")
    assert request.query["start_time"] == "2020-01-01T00:00:00Z"
    assert "about 7 posts" in caplog.text and "field_names" in caplog.text
    assert space.posts()["created_at"][0].date().isoformat() == "2020-01-01"


def test_rechecks_apply_deletions_and_edits_and_are_paid_for(x, server):
    edit = tweet(4, "Lumo is bad", edit_history_tweet_ids=["2", "4"])
    gone = {"type": "https://x.test/problems/resource-not-found", "resource_id": "1"}
    server.in_turn(SEARCH, page(tweet(1), tweet(2), tweet(3)), page())
    server.in_turn(
        "/2/tweets", {"data": [edit | {"id": "2"}, tweet(3)], "errors": [gone]}, {"data": [edit]}
    )
    space = x(recheck_hours=1e-12)

    assert space.collect(once=True) == {}
    assert space.texts() == {"x:2": "Lumo is bad", "x:3": "Lumo is fine"}
    assert space.spent() == pytest.approx(0.005 * 7)


def test_a_missing_token_is_named_and_an_echoed_one_is_not(x, server, monkeypatch, caplog):
    server.routes[COUNTS] = (401, {"detail": f"bad token {TOKEN}"})
    assert "[secret]" in x().collect(once=True)["x-search"]
    assert TOKEN not in caplog.text

    monkeypatch.delenv("X_BEARER_TOKEN")
    assert "X_BEARER_TOKEN" in x().collect(once=True)["x-search"]


def line(record, tag="renown:x-stream", **more):
    return json.dumps({"data": record, "matching_rules": [{"tag": tag}]} | more).encode() + b"\r\n"


def test_the_stream_keeps_to_its_rules_reconnects_and_fills_the_gap(x, server, until):
    theirs, stale = (
        {"id": "1", "value": "cats", "tag": "pets"},
        {"id": "2", "value": "old", "tag": "renown:x-stream"},
    )
    server.routes[RULES] = lambda request: {} if request.body else {"data": [theirs, stale]}
    repost = tweet(2, "RT @bo: Lumo is…", referenced_tweets=[{"type": "retweeted", "id": "9"}])
    again = threading.Event()

    def second():
        again.set()
        yield line(repost, includes={"tweets": [tweet(9, "Lumo is whole")]})
        server.closing.wait()

    first = line(tweet(1)) + b"\r\n{broken\r\n" + line(tweet(5, "cats"), "pets")
    server.in_turn(STREAM, first, second())
    server.routes[SEARCH] = lambda _: page(tweet(3)) if again.is_set() else page()
    space = x(kind="x-stream", lag_seconds=0, reposts=True)

    with space.following():
        until(lambda: len(space.texts()) == 3)

    assert space.texts()["x:2"] == "RT @bo: Lumo is whole"
    assert [request.body for request in server.asked(RULES)[1:]] == [
        {"delete": {"ids": ["2"]}},
        {"add": [{"value": '("Lumo")', "tag": "renown:x-stream"}]},
    ]
    assert len(space.stretches()) == 1
    assert space.spent() == pytest.approx(0.005 * 6)


def test_the_stream_hangs_up_at_the_cap(x, server):
    def posts():
        yield b"".join(line(tweet(n)) for n in range(50))
        server.closing.wait()

    server.routes |= {RULES: {}, STREAM: posts()}
    space = x(kind="x-stream", monthly_cap=0.26)

    assert "spending cap" in space.collect()["x-stream"]
    assert len(space.texts()) == 50
    assert space.spent() == pytest.approx(0.255)
