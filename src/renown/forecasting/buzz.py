"""Mentions added up between cut-offs."""

import numpy as np
import polars as pl


def between(mentions: pl.DataFrame, edges: pl.Series) -> dict[str, np.ndarray]:
    """Return `volume`, `positive` and `negative` from each edge up to, but not at, the next.

    `mentions` has those columns and `created_at`, by which it is sorted.
    """
    places = mentions["created_at"].dt.epoch().search_sorted(edges.dt.epoch(), "left").to_numpy()
    return {
        name: np.diff(np.r_[0, mentions[name].to_numpy().cumsum()][places])
        for name in ("volume", "positive", "negative")
    }


def ratio(sums: dict[str, np.ndarray]) -> np.ndarray:
    """Return (positive + 1) / (negative + 1), which holds for a period with no negative post."""
    return (sums["positive"] + 1) / (sums["negative"] + 1)
