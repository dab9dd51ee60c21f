"""Each brand's totals as regular series of days or hours, with what is known of their gaps."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import polars as pl

from renown.reputation.evidence import Coverage
from renown.reputation.periods import place_among
from renown.reputation.totals import totals
from renown.sources.coverage import WHOLE, covered_rows
from renown.sources.files.times import to_utc

_MISSED_POSTS, _NEIGHBOURS = 15, 7


@dataclass(frozen=True)
class Steps:
    """A stretch of one brand's time line in which the sources stay the same."""

    brand: str
    edges: pl.Series
    """The start of each step, and the end of the last."""
    volume: np.ndarray
    posts: np.ndarray
    negative: np.ndarray
    positive: np.ndarray
    known: np.ndarray
    """False in a gap."""
    unfinished: np.ndarray
    """True where some posts may be missing."""


def _holes(days: np.ndarray) -> np.ndarray:
    """Tell which days lie in a run without posts that the days around it make incredible."""
    holes = np.zeros(len(days), bool)
    ends = np.flatnonzero(np.diff(np.r_[False, days == 0, False])).reshape(-1, 2)
    for start, end in ends[(ends[:, 1] - ends[:, 0]) * days.max() >= _MISSED_POSTS]:
        near = np.r_[days[max(start - _NEIGHBOURS, 0) : start], days[end : end + _NEIGHBOURS]]
        is_weekly = end - start < 3 and start >= 7 and not days[start - 7 : end - 7].any()
        holes[start:end] = not is_weekly and np.median(near) * (end - start) >= _MISSED_POSTS
    return holes


def steps(
    cells: pl.LazyFrame, coverage: Coverage, first: datetime, last: datetime, slots: int
) -> Iterator[Steps]:
    """Yield the series, in whole days of `slots` steps on the wall clock of `first`."""
    zone, step = str(first.tzinfo), timedelta(1) / slots
    origin = datetime.combine(first.date(), datetime.min.time())
    count = ((last.date() - first.date()).days + 1) * slots
    clock = pl.datetime_range(origin, origin + count * step, step, eager=True)
    edges = pl.select(to_utc(pl.lit(clock), zone).dt.convert_time_zone(zone)).to_series()
    place = place_among(edges)
    table = totals(cells.drop_nulls("created_at"), "brand", place.alias("at"), authors=False)
    by_brand = table.filter(pl.col("at").is_between(0, count - 1)).partition_by(
        "brand", as_dict=True
    )
    for names, stretches in coverage:
        with np.errstate(all="ignore"):  # a clock change leaves an hour of no length
            shares = covered_rows(stretches, edges)
        running = ~np.isnan(shares).reshape(-1, count // slots, slots).all(axis=2)
        breaks = slots * np.flatnonzero(np.r_[True, np.diff(running).any(axis=0), True])
        for name in (name for name in names if (name,) in by_brand):
            rows, sums = by_brand[name,], np.zeros((4, count))
            sums[:, rows["at"]] = rows["volume", "posts", "p_negative", "p_positive"].to_numpy().T
            seen = np.flatnonzero(sums[0])
            known = ~_holes(sums[0].reshape(-1, slots).sum(axis=1)).repeat(slots)
            known &= (shares > 0).any(axis=0) | (sums[0] > 0)
            known[: seen[0]] = known[seen[-1] + 1 :] = False
            beside_gap = np.convolve(np.r_[True, ~known, True], [1, 0, 1], "valid") > 0
            unfinished = beside_gap | (shares < WHOLE).any(axis=0)
            for start, end in pairwise(breaks):
                parts = (part[start:end] for part in (*sums, known, unfinished))
                yield Steps(name, edges[int(start) : int(end) + 1], *parts)


def dispersion(cells: pl.LazyFrame, zone: str) -> pl.DataFrame:
    """Return how many times more each brand's net sentiment varies by day than sampling explains.

    It rests on the median difference between neighbouring days, which changes hardly move.
    """
    day = pl.col("created_at").dt.convert_time_zone(zone).dt.date().alias("day")
    positive, negative, posts = map(pl.col, ("p_positive", "p_negative", "posts"))
    net, size = (positive - negative) / posts, pl.col("effective")
    noise = ((positive + negative).sum() / posts.sum() - net.mean() ** 2).clip(0.01)
    squares = net.diff() ** 2 / (noise * (1 / size + 1 / size.shift()))
    return (
        totals(cells.drop_nulls("created_at"), "brand", day)
        .filter(posts > 0)
        .sort("brand", "day")
        .group_by("brand")
        .agg(dispersion=pl.when(pl.len() >= 10).then(squares.median() / 0.455).otherwise(1).clip(1))
    )
