"""The "x-stream" source."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import timedelta
from typing import Any, Literal

from pydantic import Field

from renown.sources.live.base import Context, Post, SourceError, Update
from renown.sources.live.loops import reconnecting
from renown.sources.live.records import at, decoded, items, now, string
from renown.sources.live.waiting import TICK, pause
from renown.sources.live.x.budget import Budget
from renown.sources.live.x.client import Client, connect
from renown.sources.live.x.posts import FIELDS
from renown.sources.live.x.settings import XSettings

_STREAM = "/2/tweets/search/stream"
_RULES = f"{_STREAM}/rules"


class XStream(XSettings):
    """Listens to X's filtered stream, and searches for what it missed."""

    kind: Literal["x-stream"] = "x-stream"
    reposts: bool = False
    reserve_posts: int = Field(default=25, ge=1)

    @property
    def tag(self) -> str:
        """Return what marks this source's rules among those of the same X app."""
        return f"renown:{self.name or self.kind}"

    def updates(self, context: Context) -> Iterator[Update]:
        """Catch up by search and, unless `once`, listen."""
        with connect(self, context, reposts=self.reposts) as client:

            def run() -> Iterator[Update]:
                yield from client.catch_up()
                if context.once:
                    yield from client.recheck()
                else:
                    self._set_rules(client, context)
                    yield from reconnecting(context, 0, lambda: self._listen(client, context))

            yield from reconnecting(context, 0, run)

    def _set_rules(self, client: Client, context: Context) -> None:
        rules = items(at(client.http.json(_RULES), "data"))
        ours = {string(at(r, "value")): at(r, "id") for r in rules if at(r, "tag") == self.tag}
        if others := len(rules) - len(ours):
            context.note(f"This X app has other rules ({others}); their posts count as spending.")
        if stale := [id_ for value, id_ in ours.items() if value not in client.queries]:
            client.http.json(_RULES, body={"delete": {"ids": stale}})
        if new := [{"value": q, "tag": self.tag} for q in client.queries if q not in ours]:
            reply = client.http.json(_RULES, body={"add": new})
            if at(reply, "errors") or at(reply, "meta", "summary", "not_created"):
                raise SourceError(
                    f"X refused a stream rule ({client.http.explain(reply)}). "
                    "Check the operators, and that no other rule of the app is the same."
                )

    def _listen(self, client: Client, context: Context) -> Iterator[Update]:
        budget = Budget(self, context)
        with ExitStack() as stack:
            stack.callback(budget.release)
            budget.hold(self.dearest_post, self.reserve_posts)
            lines = client.http.lines(_STREAM, FIELDS["tweet"])
            stack.callback(lambda: self._paid(lines.close(), budget))
            # Search lags, so the time before the stream opened can only be read a little later.
            joined = lines.opened + timedelta(seconds=1)
            lag = timedelta(seconds=self.lag_seconds)
            filled, next_check = False, 0.0
            while True:
                pause(context.stop, TICK)
                if arrived := lines.take():
                    posts, edited = self._read(self._paid(arrived, budget), client, context)
                    yield Update(
                        state={"until": max(lines.heard - lag, joined).isoformat()}
                        if filled
                        else context.state,
                        posts=posts,
                        edited=edited,
                        covered=(lines.opened, lines.heard),
                    )
                    budget.hold(self.dearest_post, self.reserve_posts)
                if not filled and now() > joined + lag:
                    yield from client.catch_up(joined)
                    filled = True
                elif filled and time.monotonic() > next_check:
                    yield from client.recheck()
                    next_check = time.monotonic() + self.poll_seconds

    @staticmethod
    def _paid(lines: Sequence[bytes], budget: Budget) -> list[Any]:
        messages = [decoded(line) for line in lines if line]
        budget.use(sum(map(budget.cost, messages)))
        return messages

    def _read(
        self, messages: list[Any], client: Client, context: Context
    ) -> tuple[list[Post], list[Post]]:
        posts: list[Post] = []
        edited: list[Post] = []
        for message in messages:
            if any(at(rule, "tag") == self.tag for rule in items(at(message, "matching_rules"))):
                new, changed = client.posts(message)
                posts += new
                edited += changed
            elif at(message, "errors") and not at(message, "data"):
                context.note(f"X is closing the stream ({client.http.explain(message)}).")
        return posts, edited
