from datetime import UTC, datetime, timedelta

import httpx
import pytest
from mastodon_mock.testing.server import MockServer

TAG, INSTANCE = "/api/v1/timelines/tag/lumo", "/api/v2/instance"


@pytest.fixture(scope="module")
def mock():
    with MockServer() as mock:
        headers = {"Authorization": "Bearer alice_token"}
        with httpx.Client(base_url=mock.base_url, headers=headers, trust_env=False) as client:
            client.url = mock.base_url
            yield client


@pytest.fixture
def toot(mock):
    made = []

    def toot(text):
        made.append(
            "/api/v1/statuses/" + mock.post("/api/v1/statuses", data={"status": text}).json()["id"]
        )
        return made[-1]

    yield toot
    for path in made:
        mock.delete(path)


@pytest.fixture
def mastodon(workspace, monkeypatch):
    monkeypatch.setenv("TOOT", "bob_token")
    return lambda url, **settings: workspace({"kind": "mastodon", "url": url} | settings)


def status(id_, content="<p>#Lumo</p>", hours=1, **more):
    return {
        "id": str(id_),
        "uri": f"https://far.test/{id_}",
        "created_at": (datetime.now(UTC) - timedelta(hours=hours)).isoformat(),
        "visibility": "public",
        "content": content,
        "account": {"acct": "ann@far.test"},
    } | more


def timeline(statuses):
    def answer(request):
        low, high = int(request.query.get("min_id", 0)), int(request.query.get("max_id", 999))
        found = [each for each in statuses if low < int(each["id"]) < high]
        return (found[:2] if low else found[-2:])[::-1]

    return answer


def test_polls_find_tags_and_text_and_rechecks_apply_changes(mastodon, mock, toot):
    edited, deleted = toot("Old #Lumo"), toot("Gone #lumo")
    toot("Not about it")
    space = mastodon(mock.url, token_env="TOOT", recheck_hours=1e-12)
    assert space.collect(once=True) == {}
    assert sorted(space.texts().values()) == ["Gone #lumo", "Old #Lumo"]

    mock.put(edited, data={"status": "New #Lumo"})
    mock.delete(deleted)
    assert space.collect(once=True) == {}
    assert space.texts() == {f"mastodon:{mock.get(edited).json()['uri']}": "New #Lumo"}
    assert len(space.stretches()) == 1 and not space.holds("bob_token")


def test_the_stream_brings_posts_edits_and_deletions(mastodon, mock, toot, until):
    space = mastodon(mock.url, token_env="TOOT")
    with space.following():
        until(space.stretches)
        path = toot("First #lumo")
        until(lambda: list(space.texts().values()) == ["First #lumo"])
        mock.put(path, data={"status": "Second #lumo"})
        until(lambda: list(space.texts().values()) == ["Second #lumo"])
        mock.delete(path)
        until(lambda: not space.texts())


def test_it_resumes_with_min_id_and_catches_late_arrivals(mastodon, server):
    statuses = [status(1, hours=99), status(8), status(9), status(10), status(20, hours=0)]
    server.routes[TAG] = timeline(statuses)
    space = mastodon(server.url)
    assert space.collect(once=True) == {}
    assert len(space.texts()) == 4

    statuses[4:4] = [status(id_, hours=0.1) for id_ in (11, 12, 13)]
    server.requests.clear()
    assert space.collect(once=True) == {}
    assert server.asked(TAG)[0].query["min_id"] == "10"
    assert len(space.texts()) == 7


def test_only_public_posts_are_kept_as_plain_text(mastodon, server):
    html = (
        '<p class="quote-inline">RE: <a>x</a></p><p><a>#<span>Lumo</span></a> &amp; co<br>'
        '<span class="invisible">https://</span><span>a.test</span><![x]></p>'
    )
    hidden = [status(2, visibility="private"), status(3, account={"noindex": True})]
    server.routes[TAG] = timeline(
        [status(1, html, spoiler_text="Rant"), *hidden, status(4, account=0)]
    )
    space = mastodon(server.url)

    assert space.collect(once=True) == {}
    assert space.texts() == {"mastodon:https://far.test/1": "Rant\n#Lumo & co\nhttps://a.test"}


def test_search_pages_back_and_needs_a_token(mastodon, server):
    found = timeline([status(id_, "Lumo") for id_ in range(1, 6)])
    server.routes |= {TAG: [], "/api/v2/search": lambda request: {"statuses": found(request)}}

    assert mastodon(server.url).collect(once=True) == {} and not server.asked("/api/v2/search")
    space = mastodon(server.url, token_env="TOOT", name="with a token")
    assert space.collect(once=True) == {} and len(space.texts()) == 5


def test_a_closed_timeline_is_a_failure_and_not_a_quiet_day(mastodon, server):
    access = {"hashtag_feeds": {"local": "authenticated", "remote": "disabled"}}
    server.routes |= {TAG: [], INSTANCE: {"configuration": {"timelines_access": access}}}
    space = mastodon(server.url)

    assert "token_env" in space.collect(once=True)["mastodon"]
    assert space.stretches() == []


def test_the_token_does_not_go_to_a_stream_elsewhere(mastodon, server, serve, until):
    other = serve()
    server.routes |= {TAG: [], INSTANCE: {"configuration": {"urls": {"streaming": other.url}}}}
    space = mastodon(server.url, token_env="TOOT", search=False)

    with space.following():
        until(space.stretches)
    assert other.requests == []
