"""Measure how far each shipped model's shares are from people's, and write the allowances.

It reads only the dev brands of `benchmarks.brand_sets`.
"""

import json
from dataclasses import asdict

import numpy as np
import polars as pl
from scipy.optimize import minimize_scalar
from scipy.stats import t

import renown
from benchmarks.brand_sets import CHANCES, brand_sets
from recipes.corpus import CLASSES
from recipes.shell import arguments
from renown.reputation.model_error import MEASURED, ModelError, clarity, leans
from renown.stats.intervals import Z


def measure(rows: pl.DataFrame) -> ModelError:
    """Return the allowance whose variance is the mean squared error of the brands' shares."""
    truths = [(pl.col("truth") == label).mean().alias(label) for label in CLASSES]
    brands = rows.group_by("set", "brand").agg(pl.len(), pl.col(CHANCES).mean(), *truths)
    seen, true = brands.select(CHANCES).to_numpy(), brands.select(CLASSES).to_numpy()
    power = minimize_scalar(
        lambda power: abs(ModelError(power=power).centres(seen) - true).mean(), bounds=(0.8, 2.5)
    ).x
    centres = ModelError(power=power).centres(seen)

    # A new brand's error follows Student's t, as the variance is known from few.
    caution = (t.ppf(0.975, brands.height - 1) / Z) ** 2 * (1 + 1 / brands.height)
    variance = caution * ((centres - true) ** 2).mean(axis=0)
    worth = ((centres * (1 - centres)).mean(axis=0) / variance).round(1)
    shown = np.log(_shown(rows).clip(0.05))
    middle = float(np.exp(shown.mean()))
    spread = middle * float(shown.std(ddof=1)) * caution**0.5
    return ModelError(tuple(worth.tolist()), *(round(float(v), 2) for v in (power, middle, spread)))


def _shown(rows: pl.DataFrame) -> np.ndarray:
    """Return, by brand, how much of a move to or from negative shows, for its clarity."""
    is_negative, truth = pl.col("truth") == "negative", pl.col("truth")
    net = pl.col("p_positive") - pl.col("p_negative")
    true = (truth == "positive").cast(pl.Int8) - is_negative.cast(pl.Int8)

    def gap(value: pl.Expr) -> pl.Expr:
        return value.filter(~is_negative).mean() - value.filter(is_negative).mean()

    brands = rows.group_by("set", "brand").agg(
        shown=gap(net) / gap(true),
        fewest=pl.min_horizontal(is_negative.sum(), (~is_negative).sum()),
    )
    return np.array(
        [
            shown / clarity(leans(rows.lazy().filter(set=name, brand=brand)))
            for name, brand, shown, _ in brands.filter(pl.col("fewest") >= 8).sort("brand").rows()
        ]
    )


if __name__ == "__main__":
    corpus, _ = arguments(__doc__)
    errors = {
        renown.load_model(name).signature: asdict(measure(brand_sets(corpus.folder, name, "dev")))
        for name in ("accurate", "fast", "bayes", "lexicon")
    }
    MEASURED.write_text(json.dumps(errors, indent=1) + "\n")
    print(errors)
