"""How well predictions match labels."""

import numpy as np
import polars as pl

from renown.stats.intervals import Interval, share


def confusion(truth: pl.Series, guess: pl.Series, classes: tuple[str, ...]) -> np.ndarray:
    """Return counts with a row for each true class, and a column for each guess and for none."""
    rows, columns = (
        s.cast(pl.Enum(classes)).to_physical().cast(pl.Int64).fill_null(len(classes))
        for s in (truth, guess)
    )
    width = len(classes) + 1
    return np.bincount(rows * width + columns, minlength=len(classes) * width).reshape(-1, width)


def by_class(table: np.ndarray) -> dict[str, Interval]:
    """Return each class's precision, recall and F1.

    F1 = 2J / (1 + J), where J = hits / (hits + both kinds of miss) is a share with
    Wilson's interval.
    """
    hits, true, guessed = table.diagonal(), table.sum(1), table.sum(0)[:-1]
    overlap = share(hits, true + guessed - hits)
    return {
        "precision": share(hits, guessed),
        "recall": share(hits, true),
        "f1": Interval(*(2 * j / (1 + j) for j in overlap)),
    }


def overall(table: np.ndarray) -> dict[str, float]:
    """Return accuracy with its interval, and recall and F1 averaged over the classes that occur."""
    accuracy, measures, occurs = (
        share(table.diagonal().sum(), table.sum()),
        by_class(table),
        table.sum(1) > 0,
    )
    figures = dict(zip(("accuracy", "accuracy_low", "accuracy_high"), accuracy, strict=True))
    figures |= {f"mean_{name}": measures[name].value[occurs].mean() for name in ("recall", "f1")}
    return {name: round(float(value), 4) for name, value in figures.items()}


def errors(truth: np.ndarray, guess: np.ndarray) -> dict[str, float]:
    """Return R² = 1 - squared error / variance, and root mean square and mean absolute error."""
    squared = np.mean((truth - guess) ** 2)
    figures = {
        "r2": 1 - squared / (truth.var() or np.nan),
        "rmse": squared**0.5,
        "mae": np.abs(truth - guess).mean(),
    }
    return {name: round(float(value), 4) for name, value in figures.items()}
