"""The ways in which a request ends without an answer to use."""

from renown.sources.live.base import SourceError


class Stopped(Exception):
    """The collector ended while a source was waiting."""


class Unavailable(SourceError):
    """A failure that may pass. `status` is None where the network failed, and not the server."""

    def __init__(self, message: str, status: int | None = None, wait: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.wait = wait


class Refused(SourceError):
    """A server's no, which asking again will not change. `code` is its own name for the error."""

    def __init__(self, message: str, status: int, code: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.code = code
