"""The stretch of time that a report covers, its steps, and the two spans that it compares."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from renown.errors import InputError
from renown.options import Every

STEPS: dict[Every, str] = {"hour": "1h", "day": "1d", "week": "1w", "month": "1mo"}
_DAYS_IN: dict[Every, float] = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30.4}
_TICK = timedelta(microseconds=1)
When = str | date | datetime


@dataclass(frozen=True)
class Span:
    """From `start` up to, but not including, `end`. An open side is None."""

    start: datetime | None = None
    end: datetime | None = None

    @classmethod
    def parse(cls, since: When | None, until: When | None, zone: str) -> "Span":
        """Read the user's bounds in their zone. A day given as `until` is included."""
        span = cls(_moment(since, "since", zone), _moment(until, "until", zone, True))
        if span.start and span.end and span.start >= span.end:
            raise InputError(f"--since ({since}) must come before --until ({until}).")
        return span

    @classmethod
    def between(cls, given: "str | tuple[When, When] | None", zone: str) -> "Span | None":
        """Read "FIRST..LAST", or a pair, as a span with both ends."""
        if given is None:
            return None
        ends = given.split("..") if isinstance(given, str) else given
        if len(ends) != 2 or not all(ends):
            raise InputError(f"--against cannot be {given!r}. Write it as 2025-01-01..2025-01-31.")
        span = cls(_moment(ends[0], "against", zone), _moment(ends[1], "against", zone, True))
        if span.start and span.end and span.start >= span.end:
            raise InputError(f"--against ({given}) must name its first day before its last.")
        return span

    def holds(self) -> pl.Expr:
        """Tell whether `created_at` is inside. An undated post is, only if both sides are open."""
        time, inside = pl.col("created_at"), pl.lit(True)
        if self.start:
            inside &= time >= self.start.astimezone(UTC)
        if self.end:
            inside &= time < self.end.astimezone(UTC)
        return inside.fill_null(False)

    def before(self, last: datetime) -> "Span":
        """Return the span of the same length that ends where this one starts."""
        if self.start is None:
            return self
        end = self.end or _midnight(last.astimezone(self.start.tzinfo)) + timedelta(1)
        length = min(end - self.start, self.start - datetime(1900, 1, 1, tzinfo=self.start.tzinfo))
        return Span(self.start - max(length, timedelta()), self.start)


def _moment(given: When | None, option: str, zone: str, is_end: bool = False) -> datetime | None:
    if given is None:
        return None
    try:
        moment = datetime.fromisoformat(str(given).strip())
        if is_end and re.fullmatch(r"[\d-]+", str(given).strip()):
            moment += timedelta(1)
        moment = moment.replace(tzinfo=moment.tzinfo or ZoneInfo(zone))
        moment.astimezone(UTC)  # overflows in the years 1 and 9999
        return moment.astimezone(ZoneInfo(zone))
    except (ValueError, OverflowError):
        raise InputError(
            f"--{option} cannot be {given!r}. Write it as 2025-03-31 or 2025-03-31T18:00."
        ) from None


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def choose_step(first: datetime, last: datetime, posts_per_brand: float) -> Every:
    """Return the finest step that gives a readable number of periods, with 10 posts in each."""
    days = (last - first) / timedelta(1)
    for step, length in _DAYS_IN.items():
        periods = days / length + 1
        dates_only = step == "hour" and first == _midnight(first) and last == _midnight(last)
        coarser_is_too_few = periods <= {"hour": 72, "day": 35, "week": 26, "month": 0}[step]
        if not dates_only and (
            coarser_is_too_few or (periods <= 125 and posts_per_brand >= 10 * periods)
        ):
            return step
    return "month"


def compared(
    asked: Span, first: datetime, last: datetime, earliest: datetime, against: Span | None = None
) -> tuple[Span, Span] | None:
    """Return the latest span and the one before it, or None if the posts cover too little time.

    They are the asked period and the one `against` it, or else the one before, if the data reach
    back through most of that; otherwise the last 28 days, the last 7, or the second half of the
    days or hours covered.
    """
    end = _midnight(last) + timedelta(1)
    if against:
        return Span(asked.start or _midnight(first), asked.end or end), against
    earlier = asked.before(last)
    if (
        earlier.start
        and asked.start
        and earliest <= earlier.start + (asked.start - earlier.start) / 2
    ):
        return Span(asked.start, asked.end or end), earlier
    days = (last.date() - first.date()).days + 1
    length = timedelta(28 if days >= 56 else 7 if days >= 14 else days // 2)
    if last - first < timedelta(1):
        end = last.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
        length = timedelta(hours=((end - first - _TICK) // timedelta(hours=1) + 1) // 2)
    if not length:
        return None
    return Span(end - length, end), Span(end - 2 * length, end - length)


def spoken(start: datetime, end: datetime) -> str:
    """Return a span as a person would write it, such as "3 to 9 March 2025"."""
    if start != _midnight(start) or end != _midnight(end):
        until = f"{end:%H:%M}" if start.date() == end.date() else f"{end.day} {end:%B %Y, %H:%M}"
        return f"{start.day} {start:%B %Y, %H:%M} to {until}"
    return spoken_days(start, end - _TICK)


def spoken_days(first: datetime, last: datetime) -> str:
    """Return the days from `first` to `last` as a person would write them."""
    ending = f"{last.day} {last:%B %Y}"
    if first.date() == last.date():
        return ending
    month = "" if (first.year, first.month) == (last.year, last.month) else f" {first:%B}"
    return f"{first.day}{month}{f' {first.year}' * (first.year != last.year)} to {ending}"


def time_range(posts: pl.LazyFrame, zone: str) -> tuple[datetime, datetime] | None:
    """Return the times of the first and the last post, if any has one."""
    time = pl.col("created_at")
    first, last = posts.select(first=time.min(), last=time.max()).collect(engine="streaming").row(0)
    return first and (first.astimezone(ZoneInfo(zone)), last.astimezone(ZoneInfo(zone)))


def place_among(edges: pl.Series) -> pl.Expr:
    """Return the index of the last of some sorted times that `created_at` has reached, or -1."""
    starts = edges.dt.epoch()
    return pl.col("created_at").map_batches(
        lambda times: starts.search_sorted(times.dt.epoch(), "right").cast(pl.Int64) - 1,
        pl.Int64,
        is_elementwise=True,
    )
