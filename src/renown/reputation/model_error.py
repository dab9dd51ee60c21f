"""How far each model's figures are from the truth, as measured on brands that it never saw."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from renown.schema import IS_OPINION
from renown.stats.intervals import Interval, Z

MEASURED = Path(__file__).with_name("model_error.json")
"""Written by recipes/model_error.py."""
_LEAST_CLARITY = 0.25


@dataclass(frozen=True)
class ModelError:
    """What a model's figures must allow for. The defaults are for one that was never measured."""

    worth: tuple[float, float, float] = (8.0, 6.0, 8.0)
    """For each share: the size of the labelled sample whose error equals the model's."""
    power: float = 1.0
    """True shares centre on the model's raised to this power, and scaled to add up to 1."""
    shown: float = 0.7
    """The part of a true change in a share that shows in the model's, on the clearest posts."""
    shown_spread: float = 0.3
    """Its standard deviation from brand to brand; it is taken to be log-normal."""

    def on(self, sums: pl.DataFrame) -> "ModelError":
        """Return the error on posts with these `leans`: the clearer, the more of a change shows."""
        part = min(clarity(sums), 1 / self.shown)
        return replace(self, shown=self.shown * part, shown_spread=self.shown_spread * part)

    @np.errstate(all="ignore")
    def centres(self, shares: np.ndarray) -> np.ndarray:
        """Return where the true shares lie on average, for rows of the model's three."""
        raised = shares**self.power
        return raised / raised.sum(axis=-1, keepdims=True)

    def true_size(self, seen: Interval, least: np.ndarray, most: np.ndarray) -> Interval:
        """Return the true change behind one that the model shows, within what is possible."""
        factor = np.exp(Z * self.shown_spread / self.shown)
        ends = seen.value * (factor - 1), seen.value * (max(1 / factor, self.shown) - 1)
        low = seen.value - np.hypot(seen.value - seen.low, np.minimum(*ends))
        high = seen.value + np.hypot(seen.high - seen.value, np.maximum(*ends))
        # Doubt about the scale cannot turn a change's direction.
        low = np.where(seen.low > 0, np.maximum(low, seen.low * self.shown), low)
        high = np.where(seen.high < 0, np.minimum(high, seen.high * self.shown), high)
        return Interval(*((v / self.shown).clip(least, most) for v in (seen.value, low, high)))


def leans(mentions: pl.LazyFrame) -> pl.DataFrame:
    """Return, by brand, the sums that `clarity` needs. Those of several batches add up."""
    positive, negative = pl.col("p_positive"), pl.col("p_negative")
    lean = positive - negative
    sums = {"lean": lean.sum(), "seen": (lean**2).sum(), "full": (positive + negative).sum()}
    opinions = mentions.filter(IS_OPINION).group_by("brand")
    return opinions.agg(**sums, posts=pl.len().cast(pl.Int64)).collect(engine="streaming")


def clarity(sums: pl.DataFrame) -> float:
    """Return the variance of the opinions' leans within brands, over that of their labels.

    A calibrated model shows just this part of a change.
    """
    mean = pl.col("lean") ** 2 / pl.col("posts")
    seen, full = sums.select((pl.col("seen", "full") - mean).sum()).row(0)
    return round(max(seen / full, _LEAST_CLARITY), 2) if full > 1e-6 else 1


@cache
def model_error(signature: str) -> ModelError:
    """Return what was measured for a model."""
    return ModelError(**json.loads(MEASURED.read_text("utf-8")).get(signature, {}))
