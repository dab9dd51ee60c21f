"""The lines of an endless HTTP reply, read in the background so that no source blocks on them."""

import queue
import socket
import threading
from contextlib import closing, suppress
from datetime import datetime
from typing import TYPE_CHECKING

from renown.sources.live.failures import Unavailable
from renown.sources.live.records import now
from renown.sources.live.waiting import TICK

if TYPE_CHECKING:
    import httpx


class Lines:
    """An open stream. It ends when the server closes it, or is silent for the timeout."""

    def __init__(self, response: "httpx.Response", host: str, longest: int) -> None:
        self.opened = self.heard = now()
        """When the stream began, and when the last line that was taken arrived."""
        self._response, self._host, self._longest = response, host, longest
        self._waiting: queue.Queue[tuple[bytes, datetime]] = queue.Queue(2_000)
        self._closed = threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def take(self) -> list[bytes]:
        """Return the lines that have arrived; raise Unavailable when no more will."""
        ended = not self._reader.is_alive()
        arrived = [self._waiting.get() for _ in range(self._waiting.qsize())]
        if arrived:
            self.heard = arrived[-1][1]
        elif ended:
            raise Unavailable(f"The stream from {self._host} ended.")
        return [line for line, _ in arrived]

    def close(self) -> list[bytes]:
        """Hang up at once, and return the lines that were not taken."""
        self._closed.set()
        # Closing a socket does not wake a thread that reads it; shutting it down does.
        with suppress(OSError):
            stream = self._response.extensions["network_stream"]
            stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        self._reader.join(1)
        with suppress(Unavailable):
            return self.take()
        return []

    def _read(self) -> None:
        import httpx

        rest = b""
        with suppress(httpx.HTTPError, httpx.StreamError), closing(self._response):
            for chunk in self._response.iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")
                if not all(map(self._hand_over, lines)) or len(rest) > self._longest:
                    return

    def _hand_over(self, line: bytes) -> bool:
        arrived = line.rstrip(b"\r"), now()
        while True:
            try:
                self._waiting.put(arrived, timeout=TICK)
                return True
            except queue.Full:
                if self._closed.is_set():
                    return False
