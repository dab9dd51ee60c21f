"""The "bluesky-search" source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Literal

from pydantic import Field

from renown.sources.live.base import Context, Post, SourceError, Update
from renown.sources.live.bluesky.login import Login
from renown.sources.live.bluesky.posts import from_view, with_cards
from renown.sources.live.failures import Unavailable
from renown.sources.live.http import Http
from renown.sources.live.loops import chunks, polling, rechecking
from renown.sources.live.records import at, items, now, readable, string, total
from renown.sources.live.settings import Address, NotNegative, Searched, Variable, secret
from renown.sources.live.windows import Page, Window, resume_from, sweep, unfinished

_LOOK_UP_SIZE = 25


class BlueskySearch(Searched):
    """Polls Bluesky's search, as an account."""

    kind: Literal["bluesky-search"] = "bluesky-search"
    handle: str = Field(min_length=1)
    password_env: Variable = "BLUESKY_APP_PASSWORD"
    url: Address = "https://bsky.social"
    public_url: Address = "https://public.api.bsky.app"
    overlap_minutes: NotNegative = 10
    followers: bool = True

    def updates(self, context: Context) -> Iterator[Update]:
        """Search for each term, then re-check stored posts; and again after each wait."""
        password = secret(self.password_env, "an app password of your Bluesky account")
        with Http(self.url, self, context) as own, Http(self.public_url, self, context) as public:
            run = _Run(self, context, Login(own, self.handle, password), public)
            yield from polling(context, self.poll_seconds, run.poll)


def _query(term: str) -> str:
    """Return a handle or hashtag as it is, and all else as a phrase, which holds no operator."""
    words = term.replace('"', " ").split()
    return words[0] if len(words) == 1 and term[0] in "@#" else f'"{" ".join(words)}"'


def _views(reply: Any) -> list[Any]:
    if not isinstance(at(reply, "posts"), list):
        raise Unavailable("Bluesky's answer holds no list of posts. Check url and public_url.")
    return reply["posts"]


def _with_profile(post: Post, profile: Any) -> Post:
    return replace(
        post,
        audience=total(at(profile, "followersCount")),
        followers=total(at(profile, "followersCount")),
        following=total(at(profile, "followsCount")),
        author_posts=total(at(profile, "postsCount")),
    )


@dataclass(frozen=True)
class _Run:
    settings: BlueskySearch
    context: Context
    login: Login
    public: Http

    def poll(self) -> Iterator[Update]:
        settings, context = self.settings, self.context
        terms = (term for terms in context.brands.values() for term in terms)
        queries = list(dict.fromkeys(_query(term.lower()) for term in terms))
        if window := unfinished(context, queries):
            yield from sweep(window, self._page, deeper=True)
        start = resume_from(context, now() - timedelta(hours=settings.backfill_hours))
        if context.state:
            start -= timedelta(minutes=settings.overlap_minutes)
        yield from sweep(Window(start=start, end=now(), queries=queries), self._page, deeper=True)
        yield from rechecking(context, settings, _LOOK_UP_SIZE, self._check)

    def _page(self, query: str, window: Window) -> Page:
        params = {"q": query, "sort": "latest", "limit": "100"}
        params["since"] = f"{window.start:%Y-%m-%dT%H:%M:%S.%fZ}"
        params["until"] = f"{window.before or window.end:%Y-%m-%dT%H:%M:%S.%fZ}"
        if window.token:
            params["cursor"] = window.token
        reply = self.login.get("app.bsky.feed.searchPosts", params)
        return Page(self._posts(_views(reply)), string(at(reply, "cursor")))

    def _check(self, ids: Sequence[str]) -> Update:
        views = _views(self.public.json("/xrpc/app.bsky.feed.getPosts", {"uris": list(ids)}))
        there = {string(at(view, "uri")) for view in views}
        gone = [id_ for id_ in ids if id_ not in there]
        return Update(state=self.context.state, edited=self._posts(views), deleted=gone)

    def _posts(self, views: list[Any]) -> list[Post]:
        posts = with_cards(readable(views, from_view, self.context.note), self.context)
        profiles: dict[str | None, Any] = {}
        authors = list({post.author_id for post in posts}) if self.settings.followers else []
        try:
            for dids in chunks(authors, _LOOK_UP_SIZE):
                reply = self.public.json("/xrpc/app.bsky.actor.getProfiles", {"actors": dids})
                for profile in items(at(reply, "profiles")):
                    profiles[string(at(profile, "did"))] = profile
        except SourceError as error:
            self.context.note(f"{error} Some posts have no follower count.")
        return [_with_profile(post, profiles.get(post.author_id)) for post in posts]
