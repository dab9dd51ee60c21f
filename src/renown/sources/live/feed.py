"""The "feed" source: RSS and Atom."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from renown.sources.live.base import Context, Post, SourceError, Update
from renown.sources.live.failures import Refused, Unavailable
from renown.sources.live.feed_items import excerpt, read_items
from renown.sources.live.http import Http, Reply
from renown.sources.live.loops import polling
from renown.sources.live.records import now, stamp
from renown.sources.live.settings import Address, Polled, Positive

_LONGEST_TTL_MINUTES = 1440
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class _Cursor(BaseModel):
    """What is remembered of a feed. `seen` holds digests of each item's key and text."""

    url: str
    moved_to: str | None = None
    gone: bool = False
    validators: dict[str, str] = {}
    ttl: int = 0
    polled: datetime | None = None
    not_before: datetime | None = None
    seen: dict[str, tuple[str, datetime]] = {}


def _digest(text: str | None) -> str:
    return hashlib.blake2b((text or "").encode(), digest_size=8).hexdigest()


class Feed(Polled):
    """Polls one feed, and keeps the items that name a brand."""

    kind: Literal["feed"] = "feed"
    url: Address
    poll_seconds: Positive = 900
    excerpt_characters: int = Field(default=1000, ge=50)

    def updates(self, context: Context) -> Iterator[Update]:
        """Fetch the feed if it has changed; and again after each wait."""
        with Http(self.url, self, context) as http:
            yield from polling(context, self.poll_seconds, partial(self._poll, http, context))

    def _poll(self, http: Http, context: Context) -> Iterator[Update]:
        same = context.state.get("url") == self.url
        cursor = _Cursor.model_validate(context.state) if same else _Cursor(url=self.url)
        if cursor.not_before and now() < cursor.not_before:
            if context.once:
                context.note(f"{http.host} asks for no request before {stamp(cursor.not_before)}.")
            return
        if not cursor.gone:
            asked = now()
            try:
                reply = http.request("GET", cursor.moved_to or self.url, headers=cursor.validators)
            except Unavailable as error:
                cursor.not_before = now() + timedelta(seconds=error.wait)
                yield Update(state=cursor.model_dump(mode="json"))
                raise
            except Refused as error:
                if error.status != 410:
                    raise
                cursor.gone = True
                yield Update(state=cursor.model_dump(mode="json"))
            else:
                yield self._update(reply, cursor, asked, context)
                return
        raise SourceError(f"The feed at {http.host} is gone for good. Remove it from renown.toml.")

    def _update(self, reply: Reply, cursor: _Cursor, asked: datetime, context: Context) -> Update:
        since, seen = cursor.polled, cursor.seen
        fresh: list[Post] = []
        changed: set[str] = set()
        if reply.status != 304:
            items = read_items(reply, self.url, asked, context)
            cursor.ttl, cursor.seen = min(items.ttl, _LONGEST_TTL_MINUTES), {}
            cursor.validators = {
                header: value
                for name, header in _VALIDATORS.items()
                if (value := reply.headers.get(name)) and value.isascii()
            }
            for post in items.posts:
                text, created_at = seen.get(_digest(post.key), (None, post.created_at))
                cursor.seen[_digest(post.key)] = _digest(post.text), created_at
                fresh.append(replace(post, created_at=created_at))
                if text not in (None, _digest(post.text)):
                    changed.add(post.key)
            if items.posts and not seen.keys() & cursor.seen.keys():
                since = _reach(items.posts, since, context)
        cursor.moved_to = reply.moved_to or cursor.moved_to
        cursor.polled, cursor.not_before = asked, asked + timedelta(minutes=cursor.ttl)
        named = context.names_brand([post.text or "" for post in fresh]) if fresh else []
        kept = [
            replace(post, text=excerpt(post.text or "", self.excerpt_characters, context))
            for post, is_named in zip(fresh, named, strict=True)
            if is_named
        ]
        return Update(
            state=cursor.model_dump(mode="json"),
            posts=[post for post in kept if post.key not in changed],
            edited=[post for post in kept if post.key in changed],
            covered=(since, asked) if since and since < asked else None,
        )


def _reach(posts: list[Post], polled: datetime | None, context: Context) -> datetime:
    """Return the time from which a feed of all-new items is whole: others may have left it."""
    oldest = min(post.created_at for post in posts)
    if polled and polled < oldest:
        context.note(
            f"The feed may have dropped items between {stamp(polled)} and {stamp(oldest)}, "
            "which is now a gap. If that happens often, poll more often."
        )
    return max(oldest, polled or oldest)
