"""The stretches of time for which each source has delivered its posts."""

from datetime import UTC, datetime

import numpy as np
import polars as pl

from renown.schema import UTC_TIME
from renown.sources.files.times import to_utc

COVERAGE = pl.Schema({"source": pl.String(), "start": UTC_TIME, "end": UTC_TIME})
WHOLE = 0.95
"""A span counts as covered whole from this share on."""


def of_files(posts: pl.LazyFrame, zone: str) -> pl.DataFrame:
    """Return each file's period: from its first post to its last, in whole days or hours."""
    time = pl.col("created_at").dt.convert_time_zone(zone).dt.replace_time_zone(None)
    ends = (
        posts.drop_nulls("created_at")
        .group_by("source", "file")
        .agg(start=time.min(), end=time.max())
        .collect()
    )
    start, end = pl.col("start"), pl.col("end")
    by_hour = (end - start < pl.duration(days=2)) & (end != end.dt.truncate("1d"))
    step = pl.when(by_hour).then(pl.lit("1h")).otherwise(pl.lit("1d"))
    return ends.select(
        "source",
        to_utc(start.dt.truncate(step), zone),
        to_utc(end.dt.truncate(step).dt.offset_by(step), zone),
    )


def covered(coverage: pl.DataFrame, edges: list[datetime] | pl.Series) -> dict[str, np.ndarray]:
    """Return, for each source, the share of each span between two edges that it covers.

    The share is NaN for a span before the source began or after it ended.
    """
    if isinstance(edges, list):  # Polars refuses a midnight that a clock change skips
        edges = pl.Series([edge.astimezone(UTC) for edge in edges])
    at = edges.dt.epoch().to_numpy()
    shares = {}
    for (source,), rows in coverage.sort("start").partition_by("source", as_dict=True).items():
        ends = np.maximum.accumulate(rows["end"].dt.epoch().to_numpy())
        starts = np.maximum(rows["start"].dt.epoch().to_numpy(), np.r_[0, ends[:-1]].clip(max=ends))
        total = np.cumsum(ends - starts)
        so_far = np.interp(
            at, np.c_[starts, ends].ravel(), np.c_[total - (ends - starts), total].ravel()
        )
        is_active = (at[1:] > starts[0]) & (at[:-1] < ends[-1])
        shares[source] = np.where(is_active, np.diff(so_far) / np.diff(at), np.nan)
    return shares


def covered_rows(coverage: pl.DataFrame, edges: pl.Series) -> np.ndarray:
    """Return the shares of `covered` as an array, with a row for each source."""
    return np.array([*covered(coverage, edges).values()]).reshape(-1, len(edges) - 1)
