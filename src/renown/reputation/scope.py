"""What a report is asked about time."""

from dataclasses import dataclass
from datetime import datetime

from renown.errors import InputError
from renown.options import Every
from renown.reputation.changes import HISTORY
from renown.reputation.periods import STEPS, Span, When
from renown.sources.files.times import check_zone


@dataclass(frozen=True)
class Scope:
    """A period, the step of its trend, and a period to set `against` it."""

    period: Span
    every: Every | None
    against: Span | None
    timezone: str

    @classmethod
    def parse(
        cls,
        since: When | None = None,
        until: When | None = None,
        every: Every | None = None,
        against: str | tuple[When, When] | None = None,
        timezone: str | None = None,
    ) -> "Scope":
        """Read the user's options."""
        zone = check_zone(timezone)
        if every not in (None, *STEPS):
            raise InputError(f"every cannot be {every!r}. Choose {', '.join(STEPS)}.")
        return cls(Span.parse(since, until, zone), every, Span.between(against, zone), zone)

    @property
    def history(self) -> Span:
        """Return the period with the weeks before it that changes are judged by."""
        start = self.period.start
        return Span(start - HISTORY if start and start.year > 1 else None, self.period.end)

    def needs(self, last: datetime) -> Span:
        """Return the span whose posts must be scored, given the time of the last."""
        spans = [self.history, self.against or self.period.before(last)]
        starts, ends = [span.start for span in spans], [self.period.end, spans[1].end]
        return Span(
            min(filter(None, starts)) if all(starts) else None,
            max(filter(None, ends)) if all(ends) else None,
        )
