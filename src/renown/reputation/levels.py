"""Where each brand stands, allowing for the model's error or corrected by the user's labels."""

from itertools import combinations

import numpy as np
import polars as pl

from renown.reputation.evidence import Evidence
from renown.reputation.model_error import ModelError
from renown.reputation.periods import Span
from renown.reputation.totals import BY_REACH, CHANCES, interval, totals
from renown.schema import SENTIMENTS
from renown.stats import intervals
from renown.stats.assisted import assisted_mean
from renown.stats.intervals import Interval, columns

LEAST_LABELS = 30
"""Fewer labels say less than the model does by itself."""
_COMPARED_BRANDS = 30
_VALUES = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 0, 1]])
"""What each label adds to the three shares, and to net sentiment."""


@np.errstate(all="ignore")
def _measures(shares: np.ndarray, sizes: np.ndarray) -> dict[str, Interval]:
    """Return every measure of rows of three shares; `sizes` are for those, and then for net."""
    negative, _, positive = shares.T * sizes[:, 3]
    found = {
        label: intervals.share(shares[:, at] * sizes[:, at], sizes[:, at])
        for at, label in enumerate(SENTIMENTS)
    }
    return found | {
        "net": intervals.net(positive, negative, sizes[:, 3]),
        "favourable": intervals.share(positive, positive + negative),
    }


def _worth(error: ModelError) -> np.ndarray:
    return np.array([*error.worth, (error.worth[0] + error.worth[2]) / 2])


@np.errstate(all="ignore")
def by_model(shares: np.ndarray, posts: np.ndarray, error: ModelError) -> dict[str, Interval]:
    """Return the model's shares, with intervals for its error and for sampling together."""
    sizes = 1 / (1 / posts[:, None] + 1 / _worth(error))
    own, true = _measures(shares, sizes), _measures(error.centres(shares), sizes)
    return {
        name: Interval(value, np.fmin(true[name].low, value), np.fmax(true[name].high, value))
        for name, (value, _, _) in own.items()
    }


def by_labels(
    labels: pl.DataFrame, shares: np.ndarray, posts: float, reached: float, error: ModelError
) -> dict[str, Interval]:
    """Return one brand's shares as corrected by its labels.

    `reached` is the part of its posts that they were drawn from; the rest keep the model's error.
    """
    values = _VALUES[:, labels["label"].replace_strict(SENTIMENTS, range(3)).to_numpy()]
    predictions = labels.select("p_negative", "p_positive").to_numpy()
    fits = np.array([assisted_mean(v, predictions, shares[[0, 2]], posts) for v in values])
    corrected = fits[:3, 0].clip(0) / fits[:3, 0].clip(0).sum()

    def measures(shares: np.ndarray, sizes: np.ndarray) -> dict[str, Interval]:
        sizes = 1 / (1 / np.minimum(sizes, posts) + (1 - reached) ** 2 / _worth(error))
        return _measures(shares[None], sizes[None])

    found = measures(corrected, fits[:, 1])
    alone = measures(values[:3].mean(axis=1), np.full(4, labels.height))
    for name, (value, low, high) in found.items():
        with np.errstate(all="ignore"):
            shrink = np.fmin((alone[name].high - alone[name].low) / (high - low), 1)
        found[name] = Interval(
            value, value - shrink * (value - low), value + shrink * (high - value)
        )
    return found


def _reached(cells: pl.LazyFrame, labels: pl.DataFrame) -> dict[str, float]:
    """Return the part of each brand's opinions that were there to be drawn."""
    draws = labels.select("brand", "pool", "start", "end").unique("brand")
    was_there = pl.col("created_at").is_between("start", "end").fill_null(True)
    posts, inside = pl.col("posts"), pl.col("inside")
    table = (
        cells.join(draws.lazy(), on="brand")
        .group_by("brand")
        .agg(
            (posts * (was_there & inside)).sum()
            / (posts * inside).sum()
            * (pl.col("pool").first() / (posts * was_there).sum()).clip(0, 1)
        )
    )
    return dict(table.collect(engine="streaming").rows())


def _by_reach(inside: pl.LazyFrame, names: pl.DataFrame, error: ModelError) -> list[pl.Series]:
    """Return the model's shares with each opinion weighed by its reach; Kish gives the size."""
    sums = inside.group_by("brand").agg(pl.col(*BY_REACH, "reach_squared").sum())
    table = names.join(sums.collect(engine="streaming"), "brand", "left", maintain_order="left")
    weights = table.select(BY_REACH).to_numpy()
    with np.errstate(all="ignore"):
        total = weights.sum(axis=1)
        size = total**2 / table["reach_squared"].to_numpy()
        found = by_model(weights / total[:, None], size, error)
    return [c for name in (*SENTIMENTS, "net") for c in columns(f"{name}_by_reach", found[name])]


def levels(evidence: Evidence, period: Span) -> pl.DataFrame:
    """Return a row of figures for each brand.

    `labels` counts the random labels in the period, and `accuracy` is the model's on those.
    """
    error, inside = evidence.error, evidence.cells.filter(period.holds())
    names = pl.DataFrame({"brand": list(evidence.brands)}, {"brand": pl.String})
    table = names.join(totals(inside, "brand"), "brand", "left", maintain_order="left").fill_null(0)
    sums, posts = table.select(CHANCES).to_numpy(), table["effective"].to_numpy()
    with np.errstate(all="ignore"):
        shares = sums / table["posts"].to_numpy()[:, None]
    found = by_model(shares, posts, error)
    counts, right = np.zeros((2, table.height), np.int64)
    if evidence.labels is not None and (labels := evidence.labels.filter(period.holds())).height:
        reached = _reached(evidence.cells.with_columns(inside=period.holds()), labels)
        for at, name in enumerate(evidence.brands):
            own = labels.filter(brand=name)
            counts[at], right[at] = own.height, (own["label"] == own["guess"]).sum()
            if own.height >= LEAST_LABELS:
                corrected = by_labels(own, shares[at], posts[at], reached[name], error)
                for measure, bounds in corrected.items():
                    for column, value in zip(found[measure], bounds, strict=True):
                        column[at] = value[0]
    found["ratio"] = intervals.odds(found["favourable"], found["negative"].value * table["posts"])
    found["share_of_voice"] = intervals.share(volume := table["volume"].to_numpy(), volume.sum())
    return table.select("brand", "volume", "posts").with_columns(
        *(column for name, values in found.items() for column in columns(name, values)),
        *_by_reach(inside, names, error),
        *columns("accuracy", intervals.share(right, counts)),
        labels=counts,
        corrected=counts >= LEAST_LABELS,
    )


def differences(brands: pl.DataFrame) -> pl.DataFrame:
    """Return each brand's lead over each `rival` in net sentiment and in negative share."""
    scored = brands.drop_nulls("net").sort("volume", descending=True, maintain_order=True)
    pairs = list(combinations(range(min(scored.height, _COMPARED_BRANDS)), 2))
    ends = np.array(sorted(pairs + [pair[::-1] for pair in pairs]), int).reshape(-1, 2).T
    return difference_between(scored[ends[0]], scored[ends[1]])


def difference_between(own: pl.DataFrame, rival: pl.DataFrame) -> pl.DataFrame:
    """Return the differences between rows of `levels`, whose errors are taken as unrelated."""
    gaps = {
        name: intervals.difference(interval(own, name), interval(rival, name))
        for name in ("net", "negative")
    }
    return own.select("brand", rival=rival["brand"]).with_columns(
        *(column for name, gap in gaps.items() for column in columns(name, gap)),
        clear=(gaps["net"].low > 0) | (gaps["net"].high < 0),
    )
