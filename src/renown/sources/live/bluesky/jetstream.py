"""The "jetstream" source."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from renown.sources.live import addresses
from renown.sources.live.base import Context, Update
from renown.sources.live.bluesky.events import Events, as_time
from renown.sources.live.bluesky.posts import COLLECTION
from renown.sources.live.failures import Refused, Unavailable
from renown.sources.live.loops import reconnecting
from renown.sources.live.records import readable, stamp
from renown.sources.live.settings import NotNegative, Positive, Remote
from renown.sources.live.waiting import TICK, asked_wait, patiently, pause

_BATCH_SECONDS = 0.5
_HOST_CHANGE_US = 5_000_000
_GAP_US = 60_000_000


class Jetstream(Remote):
    """Listens to all of Bluesky, and keeps the posts that name a brand. It needs no account."""

    kind: Literal["jetstream"] = "jetstream"
    url: Annotated[str, AfterValidator(partial(addresses.checked, scheme="ws"))] = (
        "wss://jetstream2.us-east.bsky.network"
    )
    backfill_minutes: NotNegative = 10
    quiet_seconds: Positive = 5
    batch_size: int = Field(default=5_000, ge=1)

    def updates(self, context: Context) -> Iterator[Update]:
        """Replay from the cursor, then follow the network."""
        present = int(time.time() * 1e6)
        return reconnecting(context, self.retries, partial(self._listen, context, present))

    def _listen(self, context: Context, present: int) -> Iterator[Update]:
        cursor = context.state.get("cursor", present - int(self.backfill_minutes * 60e6))
        if context.state.get("url", self.url) != self.url:
            cursor -= _HOST_CHANGE_US
        since: int | None = None
        for frames in self._batches(context, cursor):
            events = Events()
            readable(frames, events.add, context.note)
            if events.first is None:
                continue
            if since is None:
                # A cursor older than the server's memory silently starts at its oldest event.
                since = events.first if events.first - cursor > _GAP_US else cursor
                if since != cursor:
                    context.note(
                        f"Jetstream has nothing from {stamp(as_time(cursor))} "
                        f"to {stamp(as_time(since))}, which is now a gap."
                    )
            cursor = max(cursor, events.last)
            yield events.update(context, {"cursor": cursor, "url": self.url}, since)
            since = cursor
            if context.once and cursor >= present:
                return

    def _batches(self, context: Context, cursor: int) -> Iterator[list[str | bytes]]:
        """Yield the frames of each half second. With `once`, a quiet server ends it."""
        from websockets.exceptions import InvalidStatus, WebSocketException
        from websockets.sync.client import connect

        host = addresses.host(self.url)
        base = self.url.rstrip("/").removesuffix("/subscribe")
        frames: list[str | bytes] = []
        try:
            with ExitStack() as stack:
                socket = patiently(
                    lambda: stack.enter_context(
                        connect(
                            f"{base}/subscribe?wantedCollections={COLLECTION}&cursor={cursor}",
                            open_timeout=self.timeout_seconds,
                            close_timeout=TICK,
                            ping_interval=None,  # a pong would wait behind a replay's frames
                            max_size=2**22,
                            max_queue=1024,
                            proxy=None if addresses.is_loopback(self.url) else True,
                        )
                    ),
                    context.stop,
                )
                stack.callback(socket.close)  # or a stop would be sent as an internal error
                quiet = 0.0
                while quiet < (self.quiet_seconds if context.once else self.timeout_seconds):
                    pause(context.stop, 0)
                    began = time.monotonic()
                    with suppress(TimeoutError):
                        while len(frames) < self.batch_size:
                            frames.append(socket.recv(TICK))
                            if time.monotonic() - began > _BATCH_SECONDS:
                                break
                    quiet = 0 if frames else quiet + time.monotonic() - began
                    yield frames
                    frames = []
        except InvalidStatus as error:
            status = error.response.status_code
            if status in (408, 429) or status >= 500:
                headers = {k.lower(): v for k, v in error.response.headers.raw_items()}
                raise Unavailable(
                    f"{host} answered {status}.", status, asked_wait(headers)
                ) from None
            raise Refused(f"{host} answered {status}. Check the url.", status) from None
        except (WebSocketException, OSError) as error:
            yield frames
            raise Unavailable(f"No connection to {host} ({type(error).__name__}).") from None
        if not context.once:
            raise Unavailable(f"{host} has gone silent.")
