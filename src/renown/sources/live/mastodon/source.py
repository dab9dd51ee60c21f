"""The "mastodon" source: polls, with the stream in between where there is a token."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from renown.sources.live import addresses
from renown.sources.live.base import Context, Update
from renown.sources.live.failures import Refused, Unavailable
from renown.sources.live.http import Http
from renown.sources.live.loops import polling, reconnecting
from renown.sources.live.mastodon.client import Client
from renown.sources.live.mastodon.settings import MastodonSettings
from renown.sources.live.records import at, decoded, now, string
from renown.sources.live.settings import secret
from renown.sources.live.waiting import TICK, pause

_MOST_STREAMS = 20


class ServerEvents:
    """Gathers the lines of a stream into server-sent events."""

    def __init__(self) -> None:
        self._name = ""

    def read(self, lines: Iterable[bytes]) -> Iterator[tuple[str, str]]:
        """Yield each event's name and data, which Mastodon puts on one line."""
        for line in lines:
            field, _, value = line.decode(errors="replace").partition(":")
            if field == "event":
                self._name = value.strip()
            elif field == "data":
                yield self._name, value.strip()


class Mastodon(MastodonSettings):
    """Follows the brands' hashtags on one server and, with a token, their names too."""

    kind: Literal["mastodon"] = "mastodon"

    def updates(self, context: Context) -> Iterator[Update]:
        """Poll; only polls move the cursor, so one fills whatever the stream missed."""
        token = secret(self.token_env, "a Mastodon access token") if self.token_env else ""
        with Http(self.url, self, context, token) as http:
            client = Client(http, self, context)
            if token and self.stream and client.tags and not context.once:
                yield from reconnecting(context, 0, partial(self._listen, client, context))
            yield from polling(context, self.poll_seconds, client.poll)

    def _listen(self, client: Client, context: Context) -> Iterator[Update]:
        """Listen for as long as the connections last; return if the server has no stream for us."""
        url = self.stream_url or self._own_stream(client.configuration)
        if not url:
            context.note("The server names no stream on its own domain, so it is only polled.")
            return
        with ExitStack() as stack:
            http = stack.enter_context(Http(url, self, context, client.http.token))
            streams = []
            try:
                for tag in client.tags[:_MOST_STREAMS]:
                    lines = http.lines("/api/v1/streaming/hashtag", {"tag": tag})
                    streams.append((stack.enter_context(closing(lines)), ServerEvents()))
            except Refused as error:
                context.note(f"{error} The stream is closed to this token, so it is only polled.")
                return
            except Unavailable:
                yield from self._poll_if_due(client)
                raise
            yield from client.poll()
            while True:
                pause(context.stop, TICK)
                for lines, parser in streams:
                    if events := list(parser.read(lines.take())):
                        yield _update(events, client, context.state)
                yield from self._poll_if_due(client)

    def _poll_if_due(self, client: Client) -> Iterator[Update]:
        if not client.polled or (now() - client.polled).total_seconds() >= self.poll_seconds:
            yield from client.poll()

    def _own_stream(self, configuration: Any) -> str | None:
        """Return the server's streaming address, if the token may go there."""
        url = re.sub("^ws", "http", string(at(configuration, "urls", "streaming")) or "")
        with suppress(ValueError):
            found, own = addresses.origin(addresses.checked(url)), addresses.origin(self.url)
            if found == own or found[1].endswith(f".{own[1]}"):
                return url
        return None


def _update(events: list[tuple[str, str]], client: Client, state: dict[str, Any]) -> Update:
    new = ("update", "status.update", "status_update")
    update = client.update([decoded(data) for name, data in events if name in new], state)
    gone = [data.strip('"') for name, data in events if name == "delete"]
    return replace(update, deleted=[f"{client.http.host}/{id_}" for id_ in gone])
