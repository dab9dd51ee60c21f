"""Searching a stretch of time, newest first, with a cursor that can resume at any page."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel

from renown.sources.live.base import Context, Post, Update
from renown.sources.live.failures import Refused
from renown.sources.live.records import moment

_SECOND = timedelta(seconds=1)


@dataclass(frozen=True)
class Page:
    """One reply to a search. `token` leads to the next."""

    posts: Sequence[Post]
    token: str | None
    edited: Sequence[Post] = ()


class Window(BaseModel):
    """A search in progress. The last three fields say how far the current query has come."""

    start: datetime
    end: datetime
    queries: list[str]
    done: int = 0
    before: datetime | None = None
    token: str | None = None
    oldest: datetime | None = None

    def drop_token(self) -> None:
        """Go on from the oldest post read, by its time."""
        self.token = None
        if self.oldest:
            self.before = min(self.oldest + _SECOND, self.end)


def unfinished(context: Context, queries: list[str]) -> Window | None:
    """Return the search that was cut short, which starts again if the queries have changed."""
    if "window" not in context.state:
        return None
    window = Window.model_validate(context.state["window"])
    if window.queries == queries:
        return window
    return Window(start=window.start, end=window.end, queries=queries)


def resume_from(context: Context, first: datetime) -> datetime:
    """Return the time up to which all was read or, on a first run, `first`."""
    return moment(context.state["until"]) if "until" in context.state else first


def sweep(
    window: Window, fetch: Callable[[str, Window], Page], *, deeper: bool = False
) -> Iterator[Update]:
    """Yield each page of each query.

    With `deeper`, a query whose pages run out is asked again for what is older than its last post.
    """
    tokens: set[str | None] = {None}
    while window.done < len(window.queries):
        try:
            page = fetch(window.queries[window.done], window)
        except Refused as error:
            if error.status != 400 or not window.token or window.token in tokens:
                raise
            window.drop_token()  # saved by an earlier run, and no longer good
            continue
        times = [post.created_at for post in (*page.posts, *page.edited)]
        if times := [time for time in times if window.start <= time <= window.end]:
            window.oldest = min(*times, window.oldest or window.end)
        paged, before = window.token is not None, window.before or window.end
        if page.token not in tokens:
            tokens.add(page.token)
            window.token = page.token
        else:
            tokens = {None}
            window.drop_token()
            if not (deeper and paged and window.before and window.before < before):
                window = Window(**window.model_dump(include={"start", "end", "queries", "done"}))
                window.done += 1
        yield _progress(window, page)


def _progress(window: Window, page: Page) -> Update:
    left = len(window.queries) - window.done
    since = window.start if not left else window.oldest if left == 1 else None
    return Update(
        state={"window": window.model_dump(mode="json")}
        if left
        else {"until": window.end.isoformat()},
        posts=page.posts,
        edited=page.edited,
        covered=(since, window.end) if since and since < window.end else None,
    )
