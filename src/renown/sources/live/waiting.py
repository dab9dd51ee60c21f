"""How long to wait, and waiting in a way that the collector can end."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from email.utils import parsedate_to_datetime
from typing import TypeVar

from renown.sources.live.failures import Stopped, Unavailable
from renown.sources.live.records import moment

T = TypeVar("T")
TICK = 0.2
"""The longest that a source goes without looking at the stop signal, in seconds."""

_LONGEST = 86_400
_PREFIXES = ("x-rate-limit-", "ratelimit-", "x-ratelimit-")  # X, Bluesky, Mastodon


def pause(stop: threading.Event, seconds: float) -> None:
    """Wait, or raise Stopped."""
    if stop.wait(max(seconds, 0)):
        raise Stopped


def patiently(call: Callable[[], T], stop: threading.Event) -> T:
    """Return the result of a call that blocks, or leave it behind and raise Stopped."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([result], TICK).done:
        pause(stop, 0)
    return result.result()


def _seconds_until(value: str, now: float) -> float:
    """Read seconds to wait, epoch seconds, an ISO 8601 time or an HTTP date."""
    readers: list[Callable[[str], float]] = [
        lambda value: float(value) - (now if float(value) > 1e9 else 0),
        lambda value: moment(value).timestamp() - now,
        lambda value: parsedate_to_datetime(value).timestamp() - now,
    ]
    for read in readers:
        try:
            seconds = read(value)
        except (ValueError, OverflowError):
            continue
        return min(max(seconds, 0), _LONGEST) if math.isfinite(seconds) else 0
    return 0


def asked_wait(headers: Mapping[str, str]) -> float:
    """Return the seconds for which a reply's headers ask for no more requests."""
    values = [headers.get("retry-after", "")] + [
        headers.get(f"{prefix}reset", "")
        for prefix in _PREFIXES
        if headers.get(f"{prefix}remaining") == "0"
    ]
    return max(_seconds_until(value, time.time()) for value in values)


def reconnect_wait(error: Unavailable, earlier_failures: int) -> float:
    """Return the back-off that X asks of stream clients, which suits the others too."""
    doubled = 2 ** min(earlier_failures, 10)
    if error.status == 429:
        seconds = min(60.0 * doubled, 960)
    elif error.status is None or not earlier_failures:
        seconds = min(0.25 * earlier_failures, 16)
    else:
        seconds = min(2.5 * doubled, 320)
    return max(seconds, error.wait)
