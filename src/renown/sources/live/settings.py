"""The settings that sources share, and secrets from the environment."""

import os
from typing import Annotated

from pydantic import AfterValidator, Field

from renown.sources.live import addresses
from renown.sources.live.base import Source, SourceError

Address = Annotated[str, AfterValidator(addresses.checked)]
Variable = Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")]
Positive = Annotated[float, Field(gt=0, le=1e6)]
NotNegative = Annotated[float, Field(ge=0, le=1e6)]


class Remote(Source):
    """A source that connects to a server."""

    timeout_seconds: Positive = 30
    retries: int = Field(default=4, ge=0, le=20)


class Polled(Remote):
    """A source that asks over HTTP, again and again."""

    poll_seconds: Positive = 300
    retry_seconds: NotNegative = 1
    max_wait_seconds: NotNegative = 1000
    max_megabytes: Positive = 20


class Searched(Polled):
    """A polled source that can look back, and can ask whether a post is still there."""

    backfill_hours: Annotated[float, Field(ge=0, le=200_000)] = 24
    recheck_hours: Positive = 24
    recheck_most: int = Field(default=200, ge=0)


def secret(variable: str, what: str) -> str:
    """Return an environment variable that must be set, and fit to go in a header."""
    value = os.environ.get(variable, "").strip()
    if not value:
        raise SourceError(f"Set the environment variable {variable} to {what}.")
    if not (value.isascii() and value.isprintable()):
        raise SourceError(f"{variable} holds a line break or other odd character. Set it again.")
    return value
