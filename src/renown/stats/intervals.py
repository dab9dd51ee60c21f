"""95% intervals for shares and for what is made of them. Each works on numbers or on arrays."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

Z = 1.959963984540054


class Interval(NamedTuple):
    """Estimates with their lower and upper bounds; NaN where there is nothing to estimate."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


@np.errstate(all="ignore")
def share(count: ArrayLike, total: ArrayLike) -> Interval:
    """Return count / total with Wilson's score interval. The count may be summed probabilities."""
    n = np.asarray(total, float)
    p = np.clip(np.asarray(count, float) / n, 0, 1)
    middle = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * np.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return Interval(p, np.clip(middle - half, 0, p), np.clip(middle + half, p, 1))


@np.errstate(all="ignore")
def difference(a: Interval, b: Interval, correlation: ArrayLike = 0.0) -> Interval:
    """Return a - b, with bounds combined from theirs by Newcombe's square-and-add rule."""

    def reach(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.asarray(np.sqrt(x**2 + y**2 - 2 * np.asarray(correlation) * x * y))

    value = a.value - b.value
    below, above = (
        reach(a.value - a.low, b.high - b.value),
        reach(a.high - a.value, b.value - b.low),
    )
    return Interval(value, value - below, value + above)


@np.errstate(all="ignore")
def net(positive: ArrayLike, negative: ArrayLike, total: ArrayLike) -> Interval:
    """Return (positive - negative) / total, from -1 to 1, for two shares of the same posts."""
    p, q = share(positive, total), share(negative, total)
    squared = np.nan_to_num(p.value * q.value / ((1 - p.value) * (1 - q.value)), nan=1.0)
    result = difference(p, q, -np.sqrt(np.clip(squared, 0, 1)))
    return Interval(*(np.clip(part, -1, 1) for part in result))


@np.errstate(all="ignore")
def odds(favourable: Interval, negative: ArrayLike) -> Interval:
    """Return positive / negative, or NaN where there is less than half a negative post."""
    is_known = np.asarray(negative) >= 0.5
    return Interval(*(np.where(is_known & (s < 1), s / (1 - s), np.nan) for s in favourable))


def columns(name: str, interval: Interval) -> list[pl.Series]:
    """Return an interval as the columns NAME, NAME_low and NAME_high."""
    return [
        pl.Series(name + ending, values.round(6), nan_to_null=True)
        for ending, values in zip(("", "_low", "_high"), interval, strict=True)
    ]
