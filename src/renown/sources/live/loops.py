"""The loops that keep a source going: polling, reconnecting and re-checking."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from renown.sources.live.base import Context, Update
from renown.sources.live.failures import Stopped, Unavailable
from renown.sources.live.settings import Searched
from renown.sources.live.waiting import pause, reconnect_wait

T = TypeVar("T")
Steps = Callable[[], Iterator[Update]]
_STEADY_SECONDS = 60


def chunks(values: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """Yield the values, so many at a time."""
    return (values[start : start + size] for start in range(0, len(values), size))


def polling(context: Context, seconds: float, poll: Steps) -> Iterator[Update]:
    """Poll until stopped, outliving failures that may pass; or, with `once`, a single time."""
    with suppress(Stopped):
        while True:
            wait = seconds
            try:
                yield from poll()
            except Unavailable as error:
                if context.once:
                    raise
                wait = max(seconds, error.wait)
                context.note(f"{error} Trying again in {wait:,.0f} seconds.")
            if context.once:
                return
            pause(context.stop, wait)


def reconnecting(context: Context, retries: int, listen: Steps) -> Iterator[Update]:
    """Listen until that returns, reconnecting with back-off. Only `once` ever gives up."""
    failures = 0
    with suppress(Stopped):
        while True:
            began = time.monotonic()
            try:
                yield from listen()
                return
            except Unavailable as error:
                if error.status is None and time.monotonic() - began > _STEADY_SECONDS:
                    failures = 0
                if context.once and failures >= retries:
                    raise
                wait = reconnect_wait(error, failures)
                context.note(f"{error} Connecting again in {wait:,.0f} seconds.")
            failures += 1
            pause(context.stop, wait)


def rechecking(
    context: Context, settings: Searched, size: int, check: Callable[[Sequence[str]], Update]
) -> Iterator[Update]:
    """Ask the platform about the stored posts that are due, `size` at a time."""
    if settings.recheck_most:
        due = context.due_for_check(settings.recheck_most, settings.recheck_hours)
        for ids in chunks(due, size):
            yield check(ids)
            context.checked(ids)
