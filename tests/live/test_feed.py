from datetime import UTC, datetime
from email.utils import format_datetime

import pytest

OLD = "<pubDate>Mon, 05 Jan 2026 06:00:00 -0500</pubDate>"


def item(title, link, more=OLD):
    return f"<item><title>{title}</title><link>{link}</link>{more}</item>"


def rss(*items, head=""):
    return f'<rss version="2.0"><channel><link>https://a.test/</link>{head}{"".join(items)}</channel></rss>'.encode()


@pytest.fixture
def feed(server, workspace):
    return workspace(
        {"kind": "feed", "url": f"{server.url}/f", "excerpt_characters": 50, "retries": 0}
    )


def test_items_that_name_a_brand_are_kept_by_link_or_guid(feed, server):
    long = f"<description>&lt;p&gt;{'word ' * 20}then Lumo came&lt;/p&gt;</description>"
    server.routes["/f"] = rss(
        item("Lumo &amp; co", "https://a.test/one/"),
        item("Other news", "https://a.test/two"),
        item("Report", "https://a.test/three", long),
        item("Lumo notice", "https://a.test/", '<guid isPermaLink="false">g4</guid>'),
        "<item/>",
    )

    assert feed.collect(once=True) == {}
    assert feed.texts() == {
        "link:a.test/one": "Lumo & co",
        "link:a.test/three": "Report\nthen Lumo came",
        f"feed:{server.url.removeprefix('http://')}/f#g4": "Lumo notice",
    }
    assert feed.stretches()[0][0] == datetime(2026, 1, 5, 11, tzinfo=UTC)


def test_atom_links_may_be_relative(feed, server):
    server.routes["/f"] = (
        b'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://a.test/"><entry><id>e</id>'
        b'<title type="html">&lt;b>Lumo&lt;/b></title><link href="/p"/></entry></feed>'
    )

    assert feed.collect(once=True) == {}
    assert feed.texts() == {"link:a.test/p": "Lumo"}


def test_it_asks_conditionally_applies_edits_and_reports_dropped_items(feed, server, caplog, until):
    first = (200, rss(item("Lumo", "https://a.test/1")), {"ETag": 'W/"1"'})
    server.in_turn("/f", first, (304, b""), rss(item("Lumo, corrected", "https://a.test/1")))
    assert [feed.collect(once=True) for _ in range(3)] == [{}] * 3
    assert server.requests[1].headers["if-none-match"] == 'W/"1"'
    assert feed.texts() == {"link:a.test/1": "Lumo, corrected"}
    [(_, end)] = feed.stretches()

    until(lambda: datetime.now(UTC).replace(microsecond=0) > end)
    date = f"<pubDate>{format_datetime(datetime.now(UTC))}</pubDate>"
    server.routes["/f"] = rss(item("Lumo again", "https://a.test/9", date))
    assert feed.collect(once=True) == {}
    assert len(feed.texts()) == len(feed.stretches()) == 2
    assert "gap" in caplog.text


@pytest.mark.parametrize(("status", "asked"), [(301, 1), (302, 2)])
def test_only_a_permanent_move_is_remembered(feed, server, serve, status, asked):
    other = serve()
    other.routes["/new"] = rss()
    server.routes["/f"] = (status, b"", {"Location": f"{other.url}/new"})

    assert feed.collect(once=True) == feed.collect(once=True) == {}
    assert (len(server.requests), len(other.requests)) == (asked, 2)


@pytest.mark.parametrize(
    "reply", [(410, b""), rss(head="<ttl>30</ttl>"), (503, b"", {"Retry-After": "3600"})]
)
def test_a_feed_that_asks_to_be_left_alone_is(feed, server, reply):
    server.routes["/f"] = reply
    feed.collect(once=True)
    feed.collect(once=True)

    assert len(server.requests) == 1


@pytest.mark.parametrize("body", [b"<html><body>Log in</body></html>", b"", rss()[:40]])
def test_what_is_not_a_feed_is_a_failure(feed, server, body):
    server.routes["/f"] = body

    assert "no RSS or Atom" in feed.collect(once=True)["feed"]
    assert feed.stretches() == []
