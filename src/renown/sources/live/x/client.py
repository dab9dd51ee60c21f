"""Paid reads from X: counts, searches and look-ups."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from renown.sources.live.base import Context, Post, SourceError, Update
from renown.sources.live.failures import Refused
from renown.sources.live.http import Http
from renown.sources.live.loops import rechecking
from renown.sources.live.records import at, items, now, readable, stamp, string, total
from renown.sources.live.settings import secret
from renown.sources.live.waiting import pause
from renown.sources.live.windows import Page, Window, resume_from, sweep, unfinished
from renown.sources.live.x.budget import Budget
from renown.sources.live.x.posts import FIELDS, HISTORY_FIELDS, either, history, read_posts, records
from renown.sources.live.x.queries import build_queries
from renown.sources.live.x.settings import XSettings

_RECENT = timedelta(days=7)
_MARGIN = timedelta(hours=1)  # a window must stay inside the seven days while it is read
_GONE = ("/resource-not-found", "/not-authorized-for-resource")


def _span(start: datetime, end: datetime) -> dict[str, str]:
    return {"start_time": f"{start:%Y-%m-%dT%H:%M:%SZ}", "end_time": f"{end:%Y-%m-%dT%H:%M:%SZ}"}


class Client:
    """One run of an X source. With a `start`, it searches the full archive."""

    def __init__(
        self,
        http: Http,
        settings: XSettings,
        context: Context,
        start: datetime | None,
        reposts: bool,
    ) -> None:
        self.http, self._settings, self._context = http, settings, context
        self._start, self._archive = start, start is not None
        self._scope = "all" if start else "recent"
        self._warned = False
        self.queries = build_queries(
            (term for terms in context.brands.values() for term in terms),
            [settings.operators, "" if reposts else "-is:retweet"],
            settings.query_length or (1024 if start else 512),
        )

    def catch_up(self, end: datetime | None = None) -> Iterator[Update]:
        """Finish any search that was cut short, then search on to `end` or the present."""
        if window := unfinished(self._context, self.queries):
            yield from self._search(window)
        present = now() - timedelta(seconds=self._settings.lag_seconds)
        start = self._start or present - timedelta(hours=self._settings.backfill_hours)
        first = resume_from(self._context, start).replace(microsecond=0)
        last = min(end or present, present).replace(microsecond=0)
        if first < last:
            yield from self._search(Window(start=first, end=last, queries=self.queries))

    def recheck(self) -> Iterator[Update]:
        """Remove the stored posts that are gone, and replace those that were edited."""
        return rechecking(self._context, self._settings, 100, self._check)

    def posts(self, reply: Any) -> tuple[list[Post], list[Post]]:
        """Return a reply's new and edited posts, warning once if X left out fields."""
        lacking = (not (at(r, "author_id") and at(r, "created_at")) for r in records(reply))
        if not self._warned and any(lacking):
            self._warned = True
            self._context.note("X left out an author or a time. Try the other field_names.")
        return read_posts(reply, self._context.note)

    def _search(self, window: Window) -> Iterator[Update]:
        earliest = (now() - _RECENT + _MARGIN).replace(microsecond=0)
        if not self._archive and window.start < earliest:
            self._context.note(
                f"X's recent search reaches back 7 days, so there is a gap from "
                f"{stamp(window.start)} to {stamp(min(earliest, window.end))}."
            )
            window.start = earliest
            window.drop_token()
            if earliest >= (window.before or window.end):
                yield Update(state={"until": window.end.isoformat()})
                return
        # Counts are billed too: at every poll they would cost more than the posts.
        if not self._context.state or now() - window.start > timedelta(days=1):
            self._estimate(window)
        yield from sweep(window, self._page)

    def _estimate(self, window: Window) -> None:
        settings, posts = self._settings, 0
        price = settings.archive_count_price if self._archive else settings.count_price
        # Counts are not paid for when not even the smallest page could follow.
        with self._budget() as budget:
            budget.hold(price + 10 * settings.dearest_post)
        for query in window.queries[window.done :]:
            params = {"query": query, "granularity": "day"} | _span(window.start, window.end)
            while True:
                with self._budget() as budget:
                    budget.hold(price)
                    reply = self.http.json(f"/2/tweets/counts/{self._scope}", params)
                    budget.use(price)
                posts += total(either(at(reply, "meta"), "total_tweet_count")) or 0
                token = string(at(reply, "meta", "next_token"))
                if not token or token == params.get("next_token"):
                    break
                params["next_token"] = token
        self._context.note(
            f"X counts about {posts:,} posts from {stamp(window.start)} to {stamp(window.end)}. "
            f"Reading them costs an estimated ${posts * settings.post_price:,.2f} to "
            f"${posts * settings.dearest_post:,.2f}; ${self._context.spent():,.2f} of this "
            f"month's cap of ${settings.monthly_cap:,.2f} is used."
        )

    def _page(self, query: str, window: Window) -> Page:
        settings = self._settings
        params = FIELDS[settings.field_names] | _span(window.start, window.before or window.end)
        params |= {"query": query, "sort_order": "recency"}
        if window.token:
            params["next_token"] = window.token
            pause(self._context.stop, self._archive * settings.retry_seconds)  # one a second
        with self._budget() as budget:
            most = min(settings.page_size, 500 if self._archive else 100)
            params["max_results"] = str(budget.hold(settings.dearest_post, most, least=10))
            reply = self.http.json(f"/2/tweets/search/{self._scope}", params)
            budget.use(budget.cost(reply))
        if at(reply, "meta") is None and not records(reply):
            raise SourceError(f"X did not run the search ({self.http.explain(reply)}).")
        posts, edited = self.posts(reply)
        return Page(posts, string(at(reply, "meta", "next_token")), edited)

    def _check(self, ids: Sequence[str]) -> Update:
        names = self._settings.field_names
        reply = self._look_up(ids, HISTORY_FIELDS[names], self._settings.post_price)
        gone = [
            error["resource_id"]
            for error in items(at(reply, "errors"))
            if str(at(error, "type")).endswith(_GONE) and at(error, "resource_id") in ids
        ]
        latest = readable(records(reply), lambda record: history(record)[-1], self._context.note)
        edited: list[Post] = []
        if newer := [id_ for id_ in latest if id_ not in ids]:
            _, edited = self.posts(self._look_up(newer, FIELDS[names], self._settings.dearest_post))
        return Update(state=self._context.state, edited=edited, deleted=gone)

    def _look_up(self, ids: Sequence[str], fields: dict[str, str], price: float) -> Any:
        with self._budget() as budget:
            budget.hold(price * len(ids))
            reply = self.http.json("/2/tweets", fields | {"ids": ",".join(ids)})
            budget.use(budget.cost(reply))
        return reply

    @contextmanager
    def _budget(self) -> Iterator[Budget]:
        """Give back what a read did not use, unless X may have billed an answer that was lost."""
        budget, self.http.in_doubt = Budget(self._settings, self._context), False
        try:
            yield budget
        finally:
            if not self.http.in_doubt:
                budget.release()


@contextmanager
def connect(
    settings: XSettings, context: Context, *, start: datetime | None = None, reposts: bool = False
) -> Iterator[Client]:
    """Give a client, and explain X's refusals that are about money."""
    token = secret(settings.token_env, "the bearer token of your X app")
    try:
        with Http(settings.url, settings, context, token) as http:
            yield Client(http, settings, context, start, reposts)
    except Refused as error:
        if error.status == 402 or error.code == "usage-capped" or "SpendCap" in str(error):
            raise SourceError(
                f"{error} Add credit or raise the limit in X's developer console, "
                "then collect again; the place is kept."
            ) from None
        raise
