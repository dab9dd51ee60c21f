from datetime import UTC, datetime, timedelta

import pytest

LOGIN, REFRESH = (f"/xrpc/com.atproto.server.{m}Session" for m in ("create", "refresh"))
SEARCH, POSTS = "/xrpc/app.bsky.feed.searchPosts", "/xrpc/app.bsky.feed.getPosts"
EXPIRED = (400, {"error": "ExpiredToken"})


def view(rkey, text="Lumo", hours=1):
    return {
        "uri": f"at://did:plc:ann/app.bsky.feed.post/{rkey}",
        "author": {"did": "did:plc:ann", "handle": "ann.test"},
        "record": {"text": text},
        "indexedAt": (datetime.now(UTC) - timedelta(hours=hours)).isoformat(),
        "likeCount": 2,
    }


@pytest.fixture
def public(serve):
    public = serve()
    profiles = {"profiles": [{"did": "did:plc:ann", "followersCount": 9, "followsCount": 4}]}
    public.routes["/xrpc/app.bsky.actor.getProfiles"] = profiles
    return public


@pytest.fixture
def bluesky(server, public, workspace, monkeypatch):
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", "sesame-pass")
    server.routes[LOGIN] = {"accessJwt": "sesame-a1", "refreshJwt": "sesame-r1"}
    base = {
        "kind": "bluesky-search",
        "handle": "me.test",
        "url": server.url,
        "public_url": public.url,
    }
    return lambda terms=(), **settings: workspace(base | settings, terms=terms)


def test_it_pages_goes_deeper_by_time_and_resumes_with_overlap(bluesky, server, public):
    server.in_turn(
        SEARCH,
        {"posts": [view("a"), {"uri": 1}], "cursor": "c"},
        {"posts": [view("b", hours=2)], "cursor": "c"},
        {"posts": [view("c", hours=3)]},
        {"posts": []},
    )
    space = bluesky(terms=["@lumo.test"])

    assert space.collect(once=True) == space.collect(once=True) == {}
    asked = [request.query for request in server.asked(SEARCH)]
    assert [query["q"] for query in asked[:4]] == ['"lumo"'] * 3 + ["@lumo.test"]
    assert "cursor" not in asked[2] and asked[2]["until"] < asked[1]["until"]
    assert asked[0]["since"] < asked[4]["since"] < asked[0]["until"]
    assert (
        space.posts().select("author", "audience", "engagement").rows() == [("ann.test", 9, 2)] * 3
    )
    assert space.posts().select("followers", "following").unique().rows() == [(9, 4)]
    assert len(space.stretches()) == 1
    assert not space.holds("sesame")
    assert not any(request.headers["authorization"] for request in public.requests)


def test_an_expired_token_is_refreshed_and_failing_that_it_logs_in(bluesky, server):
    server.in_turn(SEARCH, {"posts": []}, EXPIRED, {"posts": []}, EXPIRED, {"posts": []})
    server.in_turn(REFRESH, {"accessJwt": "a2", "refreshJwt": "r2"}, EXPIRED)

    assert bluesky(terms=["one", "two"]).collect(once=True) == {}
    assert [r.headers["authorization"] for r in server.asked(REFRESH)] == [
        "Bearer sesame-r1",
        "Bearer r2",
    ]
    assert server.asked(SEARCH)[2].headers["authorization"] == "Bearer a2"
    assert len(server.asked(LOGIN)) == 2


def test_a_recheck_deletes_only_on_a_proper_answer(bluesky, server, public):
    server.in_turn(SEARCH, {"posts": [view("a"), view("b")]}, {"posts": []})
    public.in_turn(POSTS, {}, {"posts": [view("a", "Lumo, edited")]})
    space = bluesky(recheck_hours=1e-12)

    assert space.collect(once=True) and len(space.texts()) == 2
    assert space.collect(once=True) == {}
    assert space.texts() == {"bluesky:did:plc:ann/a": "Lumo, edited"}
