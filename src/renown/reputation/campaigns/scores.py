"""The figures that airings are ranked by, alone or taken together."""

from typing import Any

import numpy as np
import polars as pl

from renown.reputation.campaigns.fit import net_change
from renown.reputation.campaigns.response import NET, OPINIONS, POSITIVE, VOLUME, Response
from renown.reputation.model_error import ModelError
from renown.reputation.trend import THIN
from renown.stats.lift import interval_of

_COUNTS = ("added", "added_positive")
_MEASURES = (*_COUNTS, "net", "net_lift", "cost_per_positive", "per_million")
_ENDS = ("", "_low", "_high")


@np.errstate(all="ignore")
def figures_of(parts: list[Response], rows: pl.DataFrame, error: ModelError) -> dict[str, Any]:
    """Return the figures of some airings taken together; a ratio needs a clear divisor."""
    added = np.sum([part.added for part in parts], axis=0, dtype=float)
    usual = np.sum([part.usual for part in parts], axis=0, dtype=float)
    cost, audience = (
        None if rows[name].has_nulls() else float(rows[name].sum()) for name in ("cost", "audience")
    )
    low, draws = interval_of(added).low, {"added": added[:, VOLUME]}
    opinions = sum(part.during["opinions"].sum() for part in parts)
    draws["added_positive"] = added[:, POSITIVE]
    if low[OPINIONS] > 0 and opinions >= THIN:
        draws["net"] = np.clip(added[:, NET] / added[:, OPINIONS], -1, 1)
    if cost is not None and low[POSITIVE] > 0:
        draws["cost_per_positive"] = cost / added[:, POSITIVE].clip(1e-3)
    if audience:
        draws["per_million"] = added[:, VOLUME] / audience * 1e6
    found = {name: interval_of(values) for name, values in draws.items()}
    earlier = sum(part.before["opinions"].sum() for part in parts if part.before is not None)
    if min(opinions, earlier) >= THIN:
        now, then = (sums[:, NET] / sums[:, OPINIONS] for sums in (added + usual, usual))
        found["net_lift"] = net_change(now - then, error)
    figures = {
        name + end: round(float(value), 0 if name in _COUNTS else 4)
        for name, interval in found.items()
        for end, value in zip(_ENDS, interval, strict=True)
    }
    return figures | {
        "posts": sum(part.during.height for part in parts),
        "usual": round(max(np.median(usual[:, VOLUME]), 0)),
        "cost": cost,
        "audience": audience,
    }


def ranked(names: pl.DataFrame, figures: list[dict[str, Any]]) -> pl.DataFrame:
    """Put figures beside their names, with most added posts first, and rank them three ways."""
    numbers = [name + end for name in _MEASURES for end in _ENDS]
    kinds = dict.fromkeys([*numbers, "posts", "usual", "cost", "audience"], pl.Float64)
    table = names.hstack(pl.DataFrame(figures, kinds))
    return table.with_columns(
        pl.col("^added.*$", "posts", "usual", "audience").round().cast(pl.Int64),
        rank=pl.col("added").rank("min", descending=True),
        net_rank=pl.col("net").rank("min", descending=True),
        cost_rank=pl.col("cost_per_positive").rank("min"),
    ).sort("rank", nulls_last=True, maintain_order=True)
