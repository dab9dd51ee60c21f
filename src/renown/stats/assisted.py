"""Prediction-powered inference: a few random labels, sharpened by a model's view of all posts."""

import numpy as np


def assisted_mean(
    values: np.ndarray, predictions: np.ndarray, overall: np.ndarray, population: float
) -> tuple[float, float]:
    """Return the estimated mean of a value over all posts, and how many labels alone it is worth.

    The values of the n labelled posts are regressed on the model's `predictions` for them, and
    the fit is read at the `overall` mean prediction. Its variance is that of the residuals / n
    plus that of the fit / population. It is never taken to be worth less than n.
    """
    size, centred = len(values), predictions - predictions.mean(axis=0)
    spread = values - values.mean()
    slopes, _, rank, _ = np.linalg.lstsq(centred, spread, rcond=1e-4)
    estimate = float(values.mean() + (overall - predictions.mean(axis=0)) @ slopes)
    total = spread @ spread / (size - 1)
    if not total:
        return estimate, size
    left = ((spread - centred @ slopes) ** 2).sum() / (size - rank - 1)
    variance = left / (size - rank) + max(total - left, 0) / population
    return estimate, max(float(total / variance), size)
