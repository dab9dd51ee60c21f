"""How the process meets Ctrl-C and a closed pipe."""

import errno
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows's word
                raise
            return len(data)


def forgiving(stream: TextIO | None) -> TextIO:
    """Return the stream as one that outlives its reader, and prints "?" for what it cannot spell.

    The work goes on after `| head`, since its result is a file.
    """
    if stream is None:
        return Path(os.devnull).open("w", encoding="utf-8", errors="replace")
    if stream.isatty() and isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="replace")
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, "replace", line_buffering=True)


@contextmanager
def interruptible() -> Iterator[None]:
    """Unwind at a signal to stop, so that scratch files go, and exit with 128 plus its number."""
    caught: list[int] = []

    def stop(number: int, _: object) -> None:
        caught.append(number)
        raise KeyboardInterrupt

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        yield
    except BaseException as error:  # a library may turn the interrupt into an error of its own
        is_done = isinstance(error, SystemExit) and not error.code
        if (caught and not is_done) or isinstance(error, KeyboardInterrupt):
            sys.exit(128 + (caught[0] if caught else signal.SIGINT))
        raise
