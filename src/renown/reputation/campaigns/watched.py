"""When posts were being gathered, so that a gap in the data is never read as silence."""

from datetime import datetime

import numpy as np
import polars as pl

from renown.errors import InputError
from renown.reputation.evidence import Evidence
from renown.schema import UTC_TIME
from renown.sources.coverage import covered_rows

_NEIGHBOURS, _HOLE, _NIGHT = 20, 20, 18 * 60


def minutes(times: pl.Series | list[datetime]) -> np.ndarray:
    """Return times as minutes since 1970."""
    return pl.Series(times).dt.epoch("us").to_numpy() / 60e6


def coverage_of(evidence: Evidence, brand: str | None) -> pl.DataFrame:
    """Return the stretches that the sources cover for a brand, or else for the first brand."""
    own = (stretches for names, stretches in evidence.coverage if brand in names)
    return next(own, evidence.coverage[0][1])


def busy_stretches(evidence: Evidence, timed: bool) -> np.ndarray:
    """Return the start and end of each run of rows, which ends at the last row or at a hole.

    A hole, such as days missing from an export, is a silence 20 times as long as those on either
    side, or 120 times if it could be one night. If `timed`, dates alone are refused.
    """
    time = pl.col("created_at").drop_nulls().dt.truncate("1m").unique()
    at = np.sort(minutes(evidence.cells.select(time).collect(engine="streaming").to_series()))
    if len(at) < 2 or (timed and (at % 15 == 0).all() and np.diff(at).min() > _NIGHT):
        raise InputError(
            f"This needs posts with {'times of day' if timed else 'dates'}, and these have none "
            "that differ. Name their column with --time-column."
        )
    gaps = pl.Series(np.diff(at))
    before, after = (
        side.rolling_median(_NEIGHBOURS, min_samples=1).to_numpy() / np.log(2)
        for side in (gaps, gaps.reverse())
    )
    usual = np.maximum(np.r_[np.inf, before[:-1]], np.r_[np.inf, after[:-1]][::-1])
    holes = np.flatnonzero(np.diff(at) > _HOLE * usual * np.where(np.diff(at) > _NIGHT, 1, 6))
    starts = np.r_[at[0] - after[-1] + 1, at[holes + 1]]
    return np.c_[starts, np.r_[at[holes] + usual[holes], at[-1] + before[-1]]]


class Watched:
    """The time that is busy and that sources cover: `all_along`, or as long as each one ran."""

    def __init__(self, coverage: pl.DataFrame, busy: np.ndarray, all_along: bool) -> None:
        ends = [minutes(coverage[side]) for side in ("start", "end")]
        edges = pl.Series(np.concatenate([busy.ravel(), *ends]) * 60e6).round().cast(pl.Int64)
        edges = edges.unique().sort().cast(UTC_TIME)
        self._edges = minutes(edges)
        shares = covered_rows(coverage, edges)
        is_down = ~(shares > 0.5) if all_along else shares <= 0.5
        is_on = ~is_down.any(axis=0) & (shares > 0.5).any(axis=0)
        is_on &= np.searchsorted(busy.ravel(), (self._edges[1:] + self._edges[:-1]) / 2) % 2 == 1
        self._so_far = np.r_[0, np.cumsum(is_on * np.diff(self._edges))]
        self.first = float(self._edges[:-1][is_on].min(initial=np.inf))
        self.last = float(self._edges[1:][is_on].max(initial=-np.inf))

    def share(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the part of each span that was watched."""
        early, late = (np.interp(at, self._edges, self._so_far) for at in (starts, ends))
        return (late - early) / (ends - starts)
