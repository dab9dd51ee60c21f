"""How far each model's figures are from the truth, as measured on brands that it never saw."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from renown.stats.intervals import Interval, Z

MEASURED = Path(__file__).with_name("model_error.json")
"""Written by recipes/model_error.py."""


@dataclass(frozen=True)
class ModelError:
    """What a model's figures must allow for. The defaults are for one that was never measured."""

    worth: tuple[float, float, float] = (8.0, 6.0, 8.0)
    """For each share: the size of the labelled sample whose error equals the model's."""
    power: float = 1.0
    """True shares centre on the model's raised to this power, and scaled to add up to 1."""
    shown: float = 0.57
    """The part of a true change in a share that shows in the model's."""
    shown_spread: float = 0.2
    """Its standard deviation from brand to brand; it is taken to be log-normal."""

    @np.errstate(all="ignore")
    def centres(self, shares: np.ndarray) -> np.ndarray:
        """Return where the true shares lie on average, for rows of the model's three."""
        raised = shares**self.power
        return raised / raised.sum(axis=-1, keepdims=True)

    def true_size(self, seen: Interval, least: np.ndarray, most: np.ndarray) -> Interval:
        """Return the true change behind one that the model shows, within what is possible."""
        factor = np.exp(Z * self.shown_spread / self.shown)
        ends = seen.value * (factor - 1), seen.value * (1 / factor - 1)
        low = seen.value - np.hypot(seen.value - seen.low, np.minimum(*ends))
        high = seen.value + np.hypot(seen.high - seen.value, np.maximum(*ends))
        # Doubt about the scale cannot turn a change's direction.
        low = np.where(seen.low > 0, np.maximum(low, seen.low * self.shown), low)
        high = np.where(seen.high < 0, np.minimum(high, seen.high * self.shown), high)
        return Interval(*((v / self.shown).clip(least, most) for v in (seen.value, low, high)))


@cache
def model_error(signature: str) -> ModelError:
    """Return what was measured for a model."""
    return ModelError(**json.loads(MEASURED.read_text("utf-8")).get(signature, {}))
