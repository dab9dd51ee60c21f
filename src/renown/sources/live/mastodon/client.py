"""Polling a Mastodon server: hashtag timelines, search and re-checks."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote

from renown.sources.live.base import Context, Post, SourceError, Update
from renown.sources.live.failures import Refused, Unavailable
from renown.sources.live.http import Http
from renown.sources.live.loops import rechecking
from renown.sources.live.mastodon.posts import from_status
from renown.sources.live.mastodon.settings import MastodonSettings
from renown.sources.live.records import at, moment, now, readable, required, string
from renown.sources.live.windows import resume_from

_Fetch = Callable[[dict[str, str]], list[Any]]


def _order(id_: str) -> tuple[int, str]:
    return len(id_), id_


def _times(statuses: list[Any]) -> dict[str, datetime]:
    def read(status: Any) -> tuple[str, datetime]:
        return required(status["id"]), moment(status["created_at"])

    return dict(readable(statuses, read, lambda _: None))


class Client:
    """One run of a Mastodon source."""

    def __init__(self, http: Http, settings: MastodonSettings, context: Context) -> None:
        self.http, self._settings, self._context = http, settings, context
        self.polled: datetime | None = None
        terms = [term.lower() for terms in context.brands.values() for term in terms]
        tags = settings.hashtags
        if tags is None:
            tags = tuple(term for term in terms if not term.startswith("@"))
        bare = (re.sub(r"[\s!-/:-@\[-^`{-~’]", "", tag.lower()) for tag in tags)
        self.tags = list(dict.fromkeys(filter(None, bare)))
        searched = terms if settings.search and http.token else []
        self._phrases = list(dict.fromkeys(term.replace('"', " ") for term in searched))
        if not self.tags and not self._phrases:
            raise SourceError("There is nothing to ask Mastodon for. Set hashtags or token_env.")

    @cached_property
    def configuration(self) -> Any:
        """Return what the server says of itself; raise if it keeps its hashtag timelines closed."""
        configuration = at(self._found("/api/v2/instance"), "configuration")
        shut = ("disabled",) if self.http.token else ("disabled", "authenticated")
        access = at(configuration, "timelines_access", "hashtag_feeds")
        closed = [side for side in ("local", "remote") if at(access, side) in shut]
        message = f"{self.http.host} keeps {' and '.join(closed)} posts out of hashtag timelines."
        if self.tags and len(closed) == 2:
            raise SourceError(f"{message} Set token_env, or choose another server.")
        if self.tags and closed:
            self._context.note(message)
        return configuration

    def poll(self) -> Iterator[Update]:
        """Read each hashtag and search up to the present, then re-check stored posts."""
        context, began = self._context, now()
        self.polled, _ = began, self.configuration
        since = began - timedelta(hours=self._settings.backfill_hours)
        if context.state.get("server") != self.http.host:
            yield Update(state={"server": self.http.host, "until": since.isoformat(), "tags": {}})
        since = resume_from(context, since)
        # Posts from other servers arrive late, so the newest are read again at the next poll.
        overlap = timedelta(minutes=self._settings.overlap_minutes)
        for tag in self.tags:
            yield from self._read_tag(tag, since - overlap, began - overlap)
        for phrase in self._phrases:
            for page in self._backwards(partial(self._search, phrase), since - overlap):
                yield self.update(page, context.state, since - overlap)
        yield Update(
            state=context.state | {"until": began.isoformat()},
            covered=(since, began) if since < began else None,
        )
        yield from rechecking(context, self._settings, 20, self._check)

    def update(
        self, statuses: list[Any], state: dict[str, Any], since: datetime | None = None
    ) -> Update:
        """Return the statuses that may be kept, the edited apart from the new."""
        found = [
            (post, bool(status.get("edited_at")))
            for post, status in readable(statuses, self._read, self._context.note)
            if post and (since is None or post.created_at >= since)
        ]
        return Update(
            state=state,
            posts=[post for post, edited in found if not edited],
            edited=[post for post, edited in found if edited],
        )

    def _read(self, status: Any) -> tuple[Post | None, Any]:
        return from_status(status, self.http.host, self._settings.only_indexable), status

    def _read_tag(self, tag: str, since: datetime, settled: datetime) -> Iterator[Update]:
        context, fetch = self._context, partial(self._timeline, tag)
        cursor = start = context.state["tags"].get(tag)

        def moved() -> dict[str, Any]:
            return context.state | {"tags": context.state["tags"] | {tag: cursor}}

        for page in self._forwards(fetch, start) if start else self._backwards(fetch, since):
            old = [id_ for id_, time in _times(page).items() if time <= settled]
            cursor = max(filter(None, [cursor, *old]), key=_order, default=None)
            yield self.update(page, moved()) if start else self.update(page, context.state, since)
        if not start:
            yield Update(state=moved())

    @staticmethod
    def _forwards(fetch: _Fetch, cursor: str) -> Iterator[list[Any]]:
        while True:
            page = fetch({"min_id": cursor})
            newest = max([cursor, *_times(page)], key=_order)
            if newest == cursor:
                return
            yield page
            cursor = newest

    @staticmethod
    def _backwards(fetch: _Fetch, since: datetime) -> Iterator[list[Any]]:
        params: dict[str, str] = {}
        while times := _times(page := fetch(params)):
            yield page
            oldest = min(times, key=_order)
            if max(times.values()) < since or (
                params and _order(oldest) >= _order(params["max_id"])
            ):
                return
            params = {"max_id": oldest}

    def _timeline(self, tag: str, params: dict[str, str]) -> list[Any]:
        page = self._found(f"/api/v1/timelines/tag/{quote(tag)}", params | {"limit": "40"})
        if page is None and self.configuration is None:
            raise SourceError(f"{self.http.host} does not answer as Mastodon does. Check the url.")
        return self._list([] if page is None else page)

    def _search(self, phrase: str, params: dict[str, str]) -> list[Any]:
        query = {"q": f'"{phrase}"', "type": "statuses", "limit": "40"}
        return self._list(at(self.http.json("/api/v2/search", params | query), "statuses"))

    def _check(self, ids: Sequence[str]) -> Update:
        prefix = f"{self.http.host}/"
        local = [id_.removeprefix(prefix) for id_ in ids if id_.startswith(prefix)]
        listed = self._found("/api/v1/statuses", {"id[]": local}) if local else None
        found = {string(at(status, "id")): status for status in self._list(listed or [])}
        # Servers before 4.3 have no such list, and only a 404 shows that a status is gone.
        statuses = [found.get(i) or self._found(f"/api/v1/statuses/{quote(i)}") for i in local]
        read = readable(filter(None, statuses), self._read, self._context.note)
        gone = [id_ for id_, status in zip(local, statuses, strict=True) if status is None]
        gone += [str(at(status, "id")) for post, status in read if post is None]
        return Update(
            state=self._context.state,
            edited=[post for post, _ in read if post],
            deleted=[prefix + id_ for id_ in gone],
        )

    def _list(self, value: Any) -> list[Any]:
        if not isinstance(value, list):
            raise Unavailable(f"{self.http.host} sent no list of statuses. Check the url.")
        return value

    def _found(self, path: str, params: Any = None) -> Any:
        """Return the answer, or None for "not found"."""
        try:
            return self.http.json(path, params)
        except Refused as error:
            if error.status in (404, 410):
                return None
            if error.status in (401, 422) and not self.http.token:
                raise SourceError(f"{error} This server needs a token: set token_env.") from None
            raise
