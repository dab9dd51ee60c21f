"""Each brand's real changes in volume and in sentiment."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from typing import Any, Literal

import numpy as np
import polars as pl

from renown.reputation.evidence import Coverage
from renown.reputation.figures import percent, plural, points
from renown.reputation.model_error import ModelError
from renown.reputation.periods import Span, spoken
from renown.reputation.series import Steps, steps
from renown.stats.baseline import WEEKS, Series
from renown.stats.changes import DAYS, FEW_HOURS, HOURS, Move, Rules, find_moves
from renown.stats.intervals import Interval, Z

HISTORY = timedelta(weeks=WEEKS)
"""How far back the detector looks."""
_WORSENINGS = 0.18  # most of the false alarms allowed are spent on what matters most


@dataclass(frozen=True)
class Change:
    """A spike or a lasting shift, measured from `at` up to `until`."""

    brand: str
    at: datetime
    measure: Literal["volume", "net", "negative"]
    """Sentiment is `net`, unless complaints and praise moved together."""
    direction: Literal["up", "down"]
    kind: Literal["spike", "shift"]
    until: datetime
    found: datetime
    """When the posts first showed it."""
    ongoing: bool
    """Whether it lasts to the end of the posts."""
    size: float
    """Added posts, or the true change as a fraction."""
    size_low: float
    size_high: float
    expected: float
    """The posts that the baseline leads one to expect, or the model's figure in it."""
    seen: float
    posts: int
    baseline: Span
    weight: float
    """About how many posts it comes to, which ranks changes of all kinds."""


def as_table(changes: list[Change], zone: str) -> pl.DataFrame:
    """Return changes as rows."""
    kinds: dict[object, Any] = {
        datetime: pl.Datetime("us", zone),
        float: pl.Float64,
        int: pl.Int64,
        bool: pl.Boolean,
    }
    schema = {
        field.name: kinds.get(field.type, pl.String)
        for field in fields(Change)
        if field.name not in ("baseline", "weight")
    }
    rows = [[getattr(change, name) for name in schema] for change in changes]
    return pl.DataFrame(rows, schema, orient="row").with_columns(pl.col(pl.Float64).round(6))


def _baseline(move: Move) -> slice:
    is_before = move.baseline <= move.start
    return slice(move.baseline, move.start) if is_before else slice(move.end, move.baseline)


def _change(own: Steps, move: Move, size: Interval, **more: Any) -> Change:
    base = _baseline(move)
    return Change(
        brand=own.brand,
        at=own.edges[move.start],
        direction="up" if size.value > 0 else "down",
        kind="shift" if move.lasting else "spike",
        until=own.edges[move.end],
        found=own.edges[move.found],
        ongoing=not own.known[move.end + 1 :].any(),
        size=float(size.value),
        size_low=float(size.low),
        size_high=float(size.high),
        baseline=Span(own.edges[base.start], own.edges[base.stop]),
        **more,
    )


def _around(value: float, variance: float) -> Interval:
    return Interval(*np.array([0, -Z, Z]) * np.sqrt(variance) + value)


def _in_volume(own: Steps, move: Move) -> Change:
    added = move.hits - move.expected
    size = _around(added, move.variance)
    return _change(
        own,
        move,
        size._replace(high=np.minimum(size.high, move.hits)),
        measure="volume",
        expected=move.expected,
        seen=move.hits,
        posts=int(move.hits),
        weight=added**2 / max(move.hits, move.expected) / np.sqrt(move.end - move.start),
    )


def _in_sentiment(own: Steps, move: Move, error: ModelError) -> Change:
    """State a move in either share as one in net sentiment, unless that stood still."""
    before, during = (
        np.array([own.negative[part].sum(), own.positive[part].sum()]) / own.posts[part].sum()
        for part in (_baseline(move), slice(move.start, move.end))
    )
    share = move.expected / move.size
    excess = move.variance / (move.size * share * (1 - share))
    was, now = before[1] - before[0], during[1] - during[0]
    variance, least = excess * (before.sum() - was**2) / move.size, -1.0
    measure = "net"
    if abs(now - was) < Z * np.sqrt(variance):
        was, now, measure, least = before[0], during[0], "negative", 0.0
        variance = excess * was * (1 - was) / move.size
    return _change(
        own,
        move,
        error.true_size(_around(now - was, variance), least - was, 1 - was),
        measure=measure,
        expected=float(was),
        seen=float(now),
        posts=int(move.size),
        weight=abs(now - was) * move.size / error.shown / np.sqrt(move.end - move.start),
    )


def _changes_in(own: Steps, rules: Rules, error: ModelError) -> Iterator[Change]:
    def moves(hits: np.ndarray, sizes: np.ndarray, is_share: bool, rules: Rules) -> list[Move]:
        shape = (-1, 24 if rules.lengths == HOURS.lengths else 1)
        weekly = rules.lengths != FEW_HOURS.lengths
        series = Series(hits.reshape(shape), sizes.reshape(shape), is_share, weekly)
        return find_moves(series, rules, (own.unfinished & (not is_share)).reshape(shape))

    for move in moves(own.volume, own.known.astype(float), False, rules):
        yield _in_volume(own, move)
    negative = moves(own.negative, own.posts, True, replace(rules, sudden_rises=_WORSENINGS))
    yield from (_in_sentiment(own, move, error) for move in negative)
    for move in moves(own.positive, own.posts, True, rules):
        if not any(other.start <= move.end and move.start <= other.end for other in negative):
            change = _in_sentiment(own, move, error)
            yield from [change] * (change.measure == "net")


def rules_for(first: datetime, last: datetime) -> Rules:
    """Search by day from two weeks of posts, or if they have dates alone; else by hour."""
    days = (last - first) / timedelta(1)
    if days >= 13 or (last - first) % timedelta(1) == timedelta():
        return DAYS
    return HOURS if days >= 4 else FEW_HOURS


def find_changes(
    cells: pl.LazyFrame,
    coverage: Coverage,
    times: tuple[datetime, datetime],
    rules: Rules,
    error: ModelError,
) -> list[Change]:
    """Return the changes between the first and the last post, in order of time."""
    series = steps(cells, coverage, *times, 1 if rules is DAYS else 24)
    found = (change for own in series for change in _changes_in(own, rules, error))
    return sorted(found, key=lambda change: (change.at, change.brand, change.measure))


def spoken_change(change: Change) -> str:
    """Return a change as a sentence with no full stop, such as "On 3 May 2025, posts rose ..."."""
    when = spoken(change.at, change.until)
    if change.kind == "shift":
        opening = f"From {spoken(change.at, change.at + timedelta(1)).split(' to ')[0]} on"
    else:
        opening = f"{'From' if ' to ' in when else 'On'} {when}"
    moved = "rose" if change.direction == "up" else "fell"
    if change.measure == "volume":
        if change.kind == "shift":
            days = (change.until - change.at) / timedelta(1)
            was, now = (f"{round(count / days):,}" for count in (change.expected, change.seen))
            return f"{opening}, posts {moved} from about {was} to {now} a day"
        usual = round(change.expected)
        return f"{opening}, posts {moved} to {change.posts:,}, where about {usual:,} were expected"
    what, shown = (
        ("net sentiment", points) if change.measure == "net" else ("the negative share", percent)
    )
    low, high = sorted(round(abs(end) * 100) for end in (change.size_low, change.size_high))
    low *= change.size_low * change.size_high > 0
    size = plural(round(abs(change.size) * 100), "point")
    return (
        f"{opening}, {what} {moved} from {shown(change.expected)} to {shown(change.seen)}; "
        f"the true change is about {size} ({low} to {high})"
    )
