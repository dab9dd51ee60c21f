"""A series: predict its next change from its past and from past posts, walking forward."""

import warnings
from collections.abc import Callable

import numpy as np
import polars as pl
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from renown.errors import InputError
from renown.forecasting import buzz
from renown.result import Analysis, Picture
from renown.stats.intervals import columns, share

LAGS = (1, 2, 3)
_CHANGES, _RATIOS = ([f"{name}_lag_{lag}" for lag in LAGS] for name in ("change", "log_ratio"))
_FIRST_TRAINING, _LEAST_TESTS = 24, 12
_LEVEL = 0.025  # two methods get a chance, so each gets half of 5%


def table_of(values: pl.DataFrame, mentions: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Return each period's change and its lags, and a last row for the period to come.

    `values` has `cutoff` and `value`, in order. A period's posts are those from the cut-off before
    it up to its own, so a weekend's or holiday's posts fall to the next row.
    """
    days = values["cutoff"].diff().dt.total_seconds() / 86400
    usual = float(np.median(days.drop_nulls())) if values.height > 1 else 0
    is_hole = days > (5 if 0.9 < usual < 1.1 else 1.6 * usual)  # a long weekend is no hole
    cutoff, times = pl.col("cutoff").dt.epoch(), mentions["created_at"].dt.epoch()
    is_covered = (cutoff > times[0]) & (cutoff.shift() <= times[-1])
    felt = pl.Series(
        [None, *np.log(buzz.ratio(buzz.between(mentions, values["cutoff"])))], dtype=pl.Float64
    )
    table = values.with_columns(
        change=pl.when(~is_hole).then(pl.col("value").diff()),
        log_ratio=pl.when(is_covered & ~is_hole).then(felt),
    )
    table = pl.concat([table, table.clear(1)]).with_columns(
        pl.col(name).shift(lag).alias(f"{name}_lag_{lag}")
        for name in ("change", "log_ratio")
        for lag in LAGS
    )
    usable = table.drop_nulls([*_CHANGES, *_RATIOS]).filter(
        pl.col("change").is_not_null() | pl.col("cutoff").is_null()
    )
    lost = values.height - len(LAGS) - 1 - usable["change"].count()
    notes = [
        f"{lost:,} periods are left out: they lie outside the posts' time, "
        "or at or just after a missing period."
    ] * (lost > 0)
    if usable["change"].count() < _FIRST_TRAINING + _LEAST_TESTS:
        raise InputError(
            " ".join(
                [
                    f"Only {usable['change'].count()} periods have a change, "
                    f"three before it and posts; testing takes {_FIRST_TRAINING + _LEAST_TESTS}.",
                    *notes,
                    "Give a longer series, with posts for the same time.",
                ]
            )
        )
    return usable, notes


def _regression(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    x = np.c_[np.ones(len(x)), x / np.maximum(np.abs(x[:_FIRST_TRAINING]).max(axis=0), 1e-9)]
    moments, products = (
        np.cumsum(x[:, :, None] * x[:, None], axis=0),
        np.cumsum(x * y[:, None], axis=0),
    )
    before = slice(_FIRST_TRAINING - 1, -1)
    weights = np.linalg.pinv(moments[before], hermitian=True) @ products[before, :, None]
    return (x[_FIRST_TRAINING:] * weights[..., 0]).sum(axis=1)


def _network(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Four hidden units, trained again each time that the past has grown by half."""
    parts, known = [], _FIRST_TRAINING
    while known < len(x):
        scaled = (x - x[:known].mean(axis=0)) / (x[:known].std(axis=0) + 1e-9)
        mean, spread = y[:known].mean(), y[:known].std() or 1
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fit = MLPRegressor(
                hidden_layer_sizes=(4,),
                activation="tanh",
                solver="lbfgs",
                alpha=5,
                max_iter=60,
                random_state=0,
            )
            fit.fit(scaled[:known], (y[:known] - mean) / spread)
        parts.append(mean + spread * fit.predict(scaled[known : known * 3 // 2]))
        known = known * 3 // 2
    return np.concatenate(parts)


_METHODS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "regression": _regression,
    "network": _network,
}


def _p_of_gain(truth: np.ndarray, with_posts: np.ndarray, without: np.ndarray) -> float:
    """Return Clark and West's one-sided p that a model predicts better than one nested in it."""
    gains = (truth - without) ** 2 - (truth - with_posts) ** 2 + (with_posts - without) ** 2
    return (
        float(stats.ttest_1samp(gains, 0, alternative="greater").pvalue) if gains.std() > 0 else 1.0
    )


def series(table: pl.DataFrame, notes: list[str]) -> Analysis:
    """Predict each period from earlier ones alone, with posts, without them, and by naive rules."""
    y = table["change"].fill_null(0).to_numpy()  # the last row's is unknown, and never trained on
    guesses = {
        f"{name} {kind}": method(table[inputs].to_numpy(), y)
        for name, method in _METHODS.items()
        for kind, inputs in (("with posts", _CHANGES + _RATIOS), ("without posts", _CHANGES))
    }
    guesses["same change as last time"] = table[_CHANGES[0]].to_numpy()[_FIRST_TRAINING:]
    guesses["mean change so far"] = (np.cumsum(y) / np.arange(1, len(y) + 1))[
        _FIRST_TRAINING - 1 : -1
    ]
    guesses["no change"] = np.zeros(len(y) - _FIRST_TRAINING)
    walked = table[_FIRST_TRAINING:].select("cutoff", "change").with_columns(**guesses)
    tested = walked.drop_nulls("change")
    truth = tested["change"].to_numpy()
    errors = {
        name: float(np.sqrt(np.mean((truth - tested[name].to_numpy()) ** 2))) for name in guesses
    }
    right = np.array([((tested[name].to_numpy() >= 0) == (truth >= 0)).sum() for name in guesses])
    p = {
        f"{m} with posts": _p_of_gain(
            truth, *(tested[f"{m} {k} posts"].to_numpy() for k in ("with", "without"))
        )
        for m in _METHODS
    }
    scores = pl.DataFrame({"method": list(guesses), "error": list(errors.values())}).with_columns(
        *columns("directions_right", share(right, np.full(len(right), len(truth)))),
        p=pl.col("method").replace_strict(p, default=None),
    )
    rival = min((name for name in guesses if name not in p), key=errors.__getitem__)
    helpful = [name for name in p if p[name] < _LEVEL and errors[name] < errors[rival]]
    best = min(helpful or p, key=errors.__getitem__)
    hit = dict(zip(guesses, right / len(truth), strict=True))
    lead = (
        "Buzz helps to predict the next change"
        if helpful
        else "Buzz adds nothing that can be told from chance"
    )
    sentences = [
        f"{lead}: over {len(truth):,} periods, each predicted from earlier ones, "
        f"the {best} misses by {errors[best]:,.4g} "
        f"(p = {p[best]:.2g}); the best rule without posts, “{rival}”, "
        f"misses by {errors[rival]:,.4g}.",
        f"It gets {hit[best]:.0%} of directions right, against {hit[rival]:.0%}.",
    ]
    if walked["cutoff"][-1] is None:
        trusted = best if helpful else rival
        sentences.append(
            f"The next change, by “{trusted}”, is {walked[trusted][-1]:+,.4g}, "
            f"give or take {2 * errors[trusted]:,.3g}."
        )
    gain = (pl.col("change") - pl.col(rival)) ** 2 - (pl.col("change") - pl.col(best)) ** 2
    lines = (
        tested.tail(120)
        .select(date="cutoff", actual="change", predicted=best)
        .unpivot(index="date", value_name="change")
    )
    pictures = [
        Picture(
            "The latest changes, and their predictions with posts",
            lines,
            "date",
            "change",
            "lines",
            "variable",
        ),
        Picture(
            "Squared error saved by the posts, added up: a rising line is a gain",
            tested.select(date="cutoff", saved=gain.cum_sum()),
            "date",
            "saved",
            "lines",
        ),
    ]
    return Analysis(
        "Buzz and a series",
        sentences + notes,
        {"Methods": scores, "Predictions": walked, "Periods": table},
        pictures,
    )
