"""The items of an RSS or Atom feed become posts."""

import io
import re
import textwrap
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from renown.sources.live.base import Context, Post
from renown.sources.live.failures import Unavailable
from renown.sources.live.http import Reply
from renown.sources.live.markup import plain
from renown.sources.live.records import MALFORMED, at, readable, required, string


@dataclass(frozen=True)
class Items:
    """A feed's items with their whole text, and the minutes for which it asks to be left alone."""

    posts: list[Post]
    ttl: int


def _bare(link: Any) -> str:
    found = re.fullmatch(r"https?://(.+?)/*", string(link) or "", re.IGNORECASE)
    return found[1] if found else ""


def _text(detail: Any) -> str:
    value = string(at(detail, "value")) or ""
    return plain(value) if "html" in (at(detail, "type") or "") else value.strip()


def _time(entry: Any, fetched: datetime) -> datetime:
    for name in ("published_parsed", "updated_parsed"):
        with suppress(*MALFORMED):
            year, month, day, hour, minute, second = dict(entry)[name][:6]
            return min(datetime(year, month, day, hour, minute, second, tzinfo=UTC), fetched)
    return fetched


def read_items(reply: Reply, url: str, fetched: datetime, context: Context) -> Items:
    """Return the items in a reply from the feed at `url`. A post's first line is its title."""
    import feedparser

    headers = {"content-location": reply.url, "content-type": reply.headers.get("content-type", "")}
    parsed: Any = {}
    with suppress(*MALFORMED):
        # Given bytes, feedparser would first try them as the name of a file.
        parsed = feedparser.parse(io.BytesIO(reply.body), response_headers=headers)
    if not parsed.get("entries") and (not parsed.get("version") or _cut_short(parsed)):
        raise Unavailable(f"{urlsplit(url).netloc} sent no RSS or Atom feed. Check the url.")
    feed = parsed["feed"]
    uses = Counter(_bare(each.get("link")) for each in [feed, *parsed["entries"]])

    def read(entry: Any) -> Post:
        link, title = _bare(entry.get("link")), " ".join(_text(entry.get("title_detail")).split())
        body = _text((entry.get("content") or [entry.get("summary_detail")])[0])
        if link and uses[link] == 1:
            key = f"link:{link}"
        else:
            key = f"feed:{_bare(url)}#{required(entry.get('id') or title or body[:200])}"
        return Post(
            key=key,
            id=key,
            text=f"{title}\n{body}",
            created_at=_time(entry, fetched),
            network="Web",
            author=string(entry.get("author")) or urlsplit(entry["link"] if link else url).hostname,
            language=string(feed.get("language")),
            link=string(entry["link"]) if link else None,
        )

    ttl = re.fullmatch(r"[0-9]{1,9}", string(feed.get("ttl")) or "")
    return Items(readable(parsed["entries"], read, context.note), int(ttl[0]) if ttl else 0)


def _cut_short(parsed: Any) -> bool:
    from xml.sax import SAXException

    return isinstance(parsed.get("bozo_exception"), SAXException)


def excerpt(text: str, length: int, context: Context) -> str:
    """Return the title with the first passage that names a brand, or else with the opening."""
    title, _, body = text.partition("\n")
    if len(body) > length:
        passages = textwrap.wrap(body, length, break_on_hyphens=False)
        named = context.names_brand([f"{title}\n{passage}" for passage in passages])
        body = passages[named.index(True) if any(named) else 0]
    return f"{title}\n{body}".strip()
