"""The "x-search" source."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from renown.sources.live.base import Context, Update
from renown.sources.live.loops import polling
from renown.sources.live.records import moment
from renown.sources.live.x.client import connect
from renown.sources.live.x.settings import XSettings

_Time = Annotated[datetime, AfterValidator(lambda time: moment(time.isoformat()))]


class XSearch(XSettings):
    """Polls X's recent search or, given a `start`, its full archive."""

    kind: Literal["x-search"] = "x-search"
    start: _Time | None = None
    end: _Time | None = None

    @model_validator(mode="after")
    def _start_precedes_end(self) -> Self:
        if self.end and not (self.start and self.start < self.end):
            raise ValueError("end needs a start that is before it")
        return self

    def updates(self, context: Context) -> Iterator[Update]:
        """Search up to the present, then re-check stored posts; and again after each wait."""
        with connect(self, context, start=self.start) as client:

            def poll() -> Iterator[Update]:
                yield from client.catch_up(self.end)
                yield from client.recheck()

            yield from polling(context, self.poll_seconds, poll)
