"""Bluesky records become posts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from renown.sources.live.base import Context, Post
from renown.sources.live.records import (
    MALFORMED,
    at,
    items,
    moment,
    moment_if_any,
    required,
    string,
    total,
)

COLLECTION = "app.bsky.feed.post"


def uri(did: str, rkey: str) -> str:
    """Return a post's address, which is its id."""
    return f"at://{did}/{COLLECTION}/{rkey}"


def own_text(record: Any) -> str:
    """Return what the author wrote, with shortened links in full."""
    text = string(record["text"]) or ""
    links = []
    for facet in items(record.get("facets")):
        with suppress(*MALFORMED):
            start, end = int(facet["index"]["byteStart"]), int(facet["index"]["byteEnd"])
            links += [(start, end, required(f["uri"])) for f in facet["features"] if "uri" in f]
    if not links:
        return text
    data = text.encode()
    limit = len(data)
    for start, end, link in sorted(links, reverse=True):
        # A link can also lie behind ordinary words, which are kept.
        shown = data[start:end].removesuffix(b"...")
        if 0 <= start < end <= limit and b"." in shown and shown in link.encode():
            data, limit = data[:start] + link.encode() + data[end:], start
    return data.decode(errors="replace")


def whole_text(record: Any) -> str:
    """Return the text, then the title and address of any link card."""
    text, embed = own_text(record), record.get("embed")
    if card := embed and (at(embed, "external") or at(embed, "media", "external")):
        return "\n".join(filter(None, [text, string(at(card, "title")), string(at(card, "uri"))]))
    return text


def from_record(did: str, rkey: str, record: Any, seen: datetime) -> Post:
    """Return a post, dated by the earlier of its own claim and when it was first seen."""
    with suppress(*MALFORMED):
        seen = min(seen, moment(record["createdAt"]))
    return Post(
        key=f"bluesky:{did}/{rkey}",
        id=uri(did, rkey),
        text=own_text(record) or None,
        created_at=seen,
        network="Bluesky",
        author=did,
        author_id=did,
        language=string(next(iter(items(record.get("langs"))), None)),
        link=f"https://bsky.app/profile/{did}/post/{rkey}",
    )


def from_view(view: Any) -> tuple[Post, Any]:
    """Return a post from search or a look-up, which know its handle and counts; and its record."""
    did, _, rkey = required(view["uri"]).removeprefix("at://").split("/")
    post = replace(
        from_record(did, rkey, view["record"], moment(view["indexedAt"])),
        author=string(at(view, "author", "handle")) or did,
        engagement=total(view.get("likeCount"), view.get("replyCount")),
        reposts=total(view.get("repostCount")),
        author_since=moment_if_any(at(view, "author", "createdAt")),
    )
    return post, view["record"]


def with_cards(found: Sequence[tuple[Post, Any]], context: Context) -> list[Post]:
    """Return the posts; one whose own words name no brand gets its link card as text too."""
    if not any(record.get("embed") for _, record in found):
        return [post for post, _ in found]
    named = context.names_brand([post.text or "" for post, _ in found])
    return [
        post if is_named else replace(post, text=whole_text(record) or None)
        for (post, record), is_named in zip(found, named, strict=True)
    ]
