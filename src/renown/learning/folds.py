"""Cross-validation folds that never test on a text which was trained on."""

import numpy as np
import polars as pl
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, StratifiedKFold

from renown.errors import InputError
from renown.text.patterns import bare

Fold = tuple[np.ndarray, np.ndarray]


def make_folds(
    rows: pl.DataFrame, count: int, classes: np.ndarray | None, by_time: bool
) -> list[Fold]:
    """Return the training and test rows of each fold.

    Rows of one `group`, if there is that column, stay together. By time, each fold trains only
    on rows from before its test rows. Copies of a test text are left out of that fold's training.
    """
    texts = rows.select(bare(pl.col("text")).rank("dense")).to_series().to_numpy()
    groups = rows["group"].rank("dense").to_numpy() if "group" in rows.columns else texts
    distinct = len(np.unique(groups))
    if count < 2 or distinct < 2:
        raise InputError(
            "There are too few rows or groups to cross-validate: "
            "it takes at least 2 folds of different texts."
        )
    if by_time:
        times = rows["created_at"].dt.epoch().to_numpy()
        blocks = np.searchsorted(np.quantile(times, np.arange(1, count + 1) / (count + 1)), times)
        splits = [
            (np.flatnonzero(blocks < k), np.flatnonzero(blocks == k)) for k in range(1, count + 1)
        ]
    elif classes is None or ("group" in rows.columns and count >= distinct):
        splits = list(
            GroupKFold(min(count, distinct), shuffle=True, random_state=0).split(
                groups, groups=groups
            )
        )
    elif "group" in rows.columns:
        splits = list(
            StratifiedGroupKFold(min(count, distinct, np.bincount(classes).max())).split(
                groups, classes, groups
            )
        )
    else:
        _, first, place = np.unique(texts, return_index=True, return_inverse=True)
        parts = StratifiedKFold(
            max(2, min(count, np.bincount(classes[first]).min())), shuffle=True, random_state=0
        )
        if np.bincount(classes[first]).max() < 2:
            raise InputError("There are too few rows: each label needs at least 2 different texts.")
        tested = (np.isin(place, test) for _, test in parts.split(first, classes[first]))
        splits = [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]
    folds = [(train[~np.isin(texts[train], texts[test])], test) for train, test in splits]
    folds = [
        (a, b)
        for a, b in folds
        if len(a) > 1 and len(b) and (classes is None or len(set(classes[a])) > 1)
    ]
    if not folds:
        raise InputError(
            "There are too few rows to cross-validate: no fold is left with two labels to train on."
        )
    return folds
