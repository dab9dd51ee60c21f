"""The time in which one source's posts were counted under another that had them too."""

from collections.abc import Collection
from datetime import UTC, datetime

import numpy as np
import polars as pl

from renown.reputation.periods import place_among
from renown.sources.coverage import covered

ONE_SOURCE = "If the exports hold the same search, add them to a new workspace under one --source."
_KEPT, _LOST_POSTS = 0.5, 15


def on_their_own(
    cells: pl.LazyFrame,
    coverage: pl.DataFrame,
    sources: Collection[str],
    window: tuple[datetime, datetime],
) -> pl.DataFrame:
    """Return these sources' coverage, less the time in which they lost their posts to the others.

    A post that two sources hold counts under one, so leaving that one out would look like a
    silence in the other. The sign is that, within the window, the chosen sources have under half
    their own rate while another runs, and that this one has enough posts to account for it.
    """
    first, last = (at.astimezone(UTC) for at in window)
    own, rest = coverage.filter(is_own := pl.col("source").is_in(sources)), coverage.remove(is_own)
    rest = rest.filter(pl.col("start") < last, pl.col("end") > first)
    if own.is_empty() or rest.is_empty():
        return own
    ends = pl.concat([coverage["start"], coverage["end"]])
    edges = pl.concat([ends, ends.clip(first, last)]).unique().sort()
    piece = place_among(edges)
    counts = (
        cells.filter(pl.col("created_at").is_between(first, last, "left"))
        .group_by(pl.col("source").cast(pl.String), piece.alias("piece"))
        .agg(pl.col("volume").sum())
        .collect(engine="streaming")
        .filter(pl.col("piece").is_between(0, len(edges) - 2))
    )

    def volumes(names: Collection[str]) -> np.ndarray:
        rows = counts.filter(pl.col("source").is_in(names))
        return np.bincount(rows["piece"], rows["volume"], len(edges) - 1)

    runs = {name: shares > 0.5 for name, shares in covered(own, edges).items()}
    is_on = np.all([*runs.values()], axis=0)
    length, ours = np.diff(edges.clip(first, last).dt.epoch()) * is_on, volumes(sources)
    lost = np.zeros(len(length), bool)
    for name, shares in covered(rest, edges).items():
        shared, alone = (length > 0) & (shares > 0.5), (length > 0) & ~(shares > 0.5)
        due = length[shared].sum() * ours[alone].sum() / max(length[alone].sum(), 1)
        missing = due - ours[shared].sum()
        if max(_LOST_POSTS, (1 - _KEPT) * due) <= missing <= 2 * volumes([name])[shared].sum():
            lost |= shared
    if not lost.any():
        return own
    pieces = pl.DataFrame({"start": edges[:-1], "end": edges[1:]})
    return pl.concat(
        pieces.filter(running & ~lost).select(pl.lit(name).alias("source"), "start", "end")
        for name, running in runs.items()
    )
