"""Measure how far each shipped model's shares are from people's, and write the allowances.

It reads only the brands of `benchmarks.brand_sets` that are not held out.
"""

import json
from dataclasses import asdict

import numpy as np
import polars as pl
from scipy.optimize import brentq, minimize_scalar

import renown
from benchmarks.brand_sets import CHANCES, brand_sets
from recipes.corpus import CLASSES
from recipes.shell import arguments
from renown.reputation.model_error import MEASURED, ModelError
from renown.stats.intervals import share

COVERAGE = 0.95


def measure(rows: pl.DataFrame) -> ModelError:
    """Return the allowance under which the brands' true shares are covered."""
    truths = [(pl.col("truth") == label).mean().alias(label) for label in CLASSES]
    brands = rows.group_by("set", "brand").agg(pl.len(), pl.col(CHANCES).mean(), *truths)
    seen, true = brands.select(CHANCES).to_numpy(), brands.select(CLASSES).to_numpy()
    power = minimize_scalar(
        lambda power: abs(ModelError(power=power).centres(seen) - true).mean(), bounds=(0.8, 2.5)
    ).x
    centres, posts = ModelError(power=power).centres(seen), brands["len"].to_numpy()

    def covered(worth: float, at: int) -> float:
        size = 1 / (1 / posts + 1 / worth)
        _, low, high = share(centres[:, at] * size, size)
        low, high = np.minimum(low, seen[:, at]), np.maximum(high, seen[:, at])
        return ((low <= true[:, at]) & (true[:, at] <= high)).mean() - COVERAGE

    worth = [round(brentq(covered, 0.1, 1000, (at,)), 1) for at in range(3)]
    shown = _shown(rows)
    return ModelError(
        tuple(worth), round(power, 2), round(shown.mean(), 2), round(float(shown.std()), 2)
    )


def _shown(rows: pl.DataFrame) -> np.ndarray:
    """Return, by brand, how much of a move to or from negative shows in the model's net."""
    is_negative, truth = pl.col("truth") == "negative", pl.col("truth")
    net = pl.col("p_positive") - pl.col("p_negative")
    true = (truth == "positive").cast(pl.Int8) - is_negative.cast(pl.Int8)

    def gap(value: pl.Expr) -> pl.Expr:
        return value.filter(~is_negative).mean() - value.filter(is_negative).mean()

    brands = rows.group_by("set", "brand").agg(
        shown=gap(net) / gap(true),
        fewest=pl.min_horizontal(is_negative.sum(), (~is_negative).sum()),
    )
    return brands.filter(pl.col("fewest") >= 20)["shown"].to_numpy()


if __name__ == "__main__":
    corpus, _ = arguments(__doc__)
    errors = {
        renown.load_model(name).signature: asdict(measure(brand_sets(corpus.folder, name, False)))
        for name in ("accurate", "fast", "bayes", "lexicon")
    }
    MEASURED.write_text(json.dumps(errors, indent=1) + "\n")
    print(errors)
