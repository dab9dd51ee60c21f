"""Whether intervals cover the truth and changes are real, on held-out brands that people labelled.

Time lines are made by drawing a brand's posts, with the model's outputs, with replacement.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

import renown
from benchmarks.brand_sets import CHANCES, brand_sets
from benchmarks.common import CLASSES, parser, show
from renown.reputation.changes import Change, find_changes
from renown.reputation.levels import by_labels, by_model
from renown.reputation.model_error import ModelError, leans, model_error
from renown.stats.changes import DAYS
from renown.stats.intervals import share

START = datetime(2025, 1, 6, tzinfo=UTC)
WEEK_VOLUME = np.array([1.15, 1.1, 1.1, 1.1, 1.05, 0.75, 0.75])
WEEK_NEGATIVE = np.array([0.03, 0.02, 0.01, 0, 0, -0.03, -0.03])


def true_shares(posts: pl.DataFrame) -> np.ndarray:
    """Return the three shares as people labelled them."""
    return np.array([(posts["truth"] == label).mean() for label in CLASSES])


def bounds(found: dict) -> np.ndarray:
    """Return the values, lows and highs of the three shares."""
    return np.array([[part[0] for part in found[label]] for label in CLASSES]).T


def default_intervals(brands: list[pl.DataFrame], error: ModelError) -> dict[str, float]:
    """Return the coverage and width of the intervals that need no labels."""
    rows = []
    for posts in brands:
        found = by_model(posts[CHANCES].mean().to_numpy(), np.array([posts.height]), error)
        (_, low, high), true = bounds(found), true_shares(posts)
        rows.append([(low <= true) & (true <= high), 100 * (high - low)])
    covered, width = np.mean(rows, axis=(0, 2))
    return {"default: coverage": covered, "default: width, points": width}


def with_labels(brands: list[pl.DataFrame], error: ModelError, seed: int) -> dict[str, float]:
    """Return the error, coverage and worth of 200 random labels among 20,000 posts."""
    rows = []
    for at, posts in enumerate(brands * 5):
        many = posts.sample(20_000, with_replacement=True, shuffle=True, seed=seed + at)
        labels, true = many.head(200).rename({"truth": "label"}), true_shares(posts)
        shares = many[CHANCES].mean().to_numpy()[0]
        value, low, high = bounds(by_labels(labels, shares, many.height, 1, error))
        alone = share(200 * true_shares(many.head(200)), 200)
        widths = [high - low, alone.high - alone.low]
        is_wider = widths[0] > widths[1] + 1e-9
        rows.append([abs(value - true), (low <= true) & (true <= high), is_wider, *widths])
    off, covered, wider, width, width_alone = np.mean(rows, axis=(0, 2))
    return {
        "200 labels: error, points": 100 * off,
        "200 labels: coverage": covered,
        "200 labels: wider than alone": wider,
        "200 labels: as tight as": 200 * (width_alone / width) ** 2,
    }


def changes_in(
    posts: pl.DataFrame, rise: np.ndarray, error: ModelError, rng: np.random.Generator
) -> list[Change]:
    """Return what is found in 200 posts a day, whose true negative share is raised by `rise`."""
    weekday, is_negative = np.arange(len(rise)) % 7, (posts["truth"] == "negative").to_numpy()
    mean, level = 200 * WEEK_VOLUME[weekday], is_negative.mean() + WEEK_NEGATIVE[weekday] + rise
    # The gamma and the beta each double the variance.
    day = np.arange(len(rise)).repeat(rng.poisson(rng.gamma(mean)))
    negative = rng.random(len(day)) < rng.beta(level * (mean - 2), (1 - level) * (mean - 2))[day]
    pools = (rng.choice(np.flatnonzero(side), len(day)) for side in (is_negative, ~is_negative))
    cells = posts[np.where(negative, *pools)].select(
        (pl.col(CHANCES) * 1e6).cast(pl.Int64),
        brand=pl.lit("brand"),
        created_at=START + pl.duration(days=pl.Series(day)),
        volume=1,
        posts=1,
    )
    end = START + timedelta(len(rise))
    coverage = [(["brand"], pl.DataFrame({"source": "file", "start": START, "end": end}))]
    return find_changes(
        cells.lazy(), coverage, (START, end - timedelta(1)), DAYS, error.on(leans(posts.lazy()))
    )


def detection(brands: list[pl.DataFrame], error: ModelError, seed: int) -> dict[str, float]:
    """Return the false alarms in steady years, and what becomes of a true rise of 20 points."""
    rng = np.random.default_rng(seed)
    brands = [posts for posts in brands if 0.1 <= true_shares(posts)[0] <= 0.65]
    alarms = [len(changes_in(posts, np.zeros(365), error, rng)) for posts in brands * 2]
    soon, covered = [], []
    for posts in brands * 4:
        day, (negative, _, positive) = int(rng.integers(35, 90)), true_shares(posts)
        began = START + timedelta(day)
        found = [
            change
            for change in changes_in(posts, 0.2 * (np.arange(day + 28) >= day), error, rng)
            if (change.measure, change.direction) in (("net", "down"), ("negative", "up"))
            and change.found > began
        ][:1]
        soon.append(any(change.found <= began + timedelta(3) for change in found))
        true = {"negative": 0.2, "net": -0.2 * (1 + positive / (1 - negative))}
        covered += [c.size_low <= true[c.measure] <= c.size_high for c in found]
    return {
        "false alarms a year": np.mean(alarms),
        "rise found within 3 days": np.mean(soon),
        "its size covered": np.mean(covered),
    }


def main(data: Path, models: list[str], dev: bool, seed: int = 0) -> None:
    """Print the table."""
    figures = {}
    for name in models:
        error = model_error(renown.load_model(name).signature)
        rows, strange = (
            brand_sets(data, name, part) for part in ("dev" if dev else "test", "strange")
        )
        brands = rows.sort("set", "brand", maintain_order=True).partition_by("set", "brand")
        parts = {
            "": default_intervals(brands, error) | with_labels(brands, error, seed),
            ", strange topics": default_intervals(strange.partition_by("set", "brand"), error),
            ", all brands' posts together": detection([rows] * 100, error, seed),
            ", brand by brand": detection(brands, error, seed),
        }
        figures[name] = {"brands": len(brands)}
        figures[name] |= {k + of: v for of, part in parts.items() for k, v in part.items()}
    show("Findings", [{"": k} | {m: figures[m][k] for m in models} for k in figures[models[0]]])


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--models", nargs="+", default=["accurate", "fast"])
    options.add_argument(
        "--dev", action="store_true", help="use the brands that set the allowances"
    )
    main(**vars(options.parse_args()))
