"""Launches: regress each item's outcome on the buzz of the week before it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from statsmodels.regression.linear_model import OLS

from renown.errors import InputError
from renown.forecasting.items import DAYS
from renown.notes import a_few
from renown.result import Analysis, Picture

_SPARE_ROWS, _LEAST_SPARE = 8, 2


def _design(rows: pl.DataFrame, predictors: list[str]) -> np.ndarray:
    return np.column_stack([np.ones(rows.height), *(rows[name].to_numpy() for name in predictors)])


@dataclass(frozen=True)
class _Fit:
    predictors: list[str]
    result: Any
    left_out: np.ndarray
    """Each row's prediction from all the other rows."""

    @classmethod
    def of(cls, rows: pl.DataFrame, predictors: list[str]) -> "_Fit":
        x, y = _design(rows, predictors), rows["outcome"].to_numpy()
        scaled = x / np.abs(x).max(axis=0)
        others = ~np.eye(len(y), dtype=bool)
        left_out = [
            scaled[at] @ np.linalg.lstsq(scaled[rest], y[rest])[0] for at, rest in enumerate(others)
        ]
        return cls(predictors, OLS(y, x).fit(), np.array(left_out))

    @property
    def error(self) -> float:
        return float(np.sqrt(np.mean((self.result.model.endog - self.left_out) ** 2)))

    def p_against(self, smaller: "_Fit") -> float:
        """Return the p of the F test that the added predictors are all zero."""
        if self.predictors == smaller.predictors:
            return 1.0
        with np.errstate(all="ignore"):
            return float(np.nan_to_num(self.result.compare_f_test(smaller.result)[1], nan=1.0))

    def improves_on(self, smaller: "_Fit") -> bool:
        return self.p_against(smaller) < 0.05 and self.error < smaller.error


def _independent(rows: pl.DataFrame, predictors: list[str]) -> list[str]:
    """Return the predictors that are not constant, or a sum of those before them."""
    kept: list[str] = []
    for name in predictors:
        x = _design(rows, [*kept, name])
        if (
            np.linalg.matrix_rank(x / np.maximum(np.abs(x).max(axis=0), 1e-12), tol=1e-8)
            == x.shape[1]
        ):
            kept.append(name)
    return kept


def _verdict(plain: _Fit, volume: _Fit, full: _Fit, count: int) -> list[str]:
    without = "your own columns alone" if plain.predictors else "always guessing the mean"
    errors = f"{full.error:,.4g} with buzz, and {plain.error:,.4g} from {without}"
    lead = (
        "Buzz predicts the outcome"
        if full.improves_on(plain)
        else "Buzz adds nothing that can be told from chance"
    )
    adds = "adds to volume" if full.improves_on(volume) else "adds nothing clear to volume"
    return [
        f"{lead}: over {count} items, the typical error on an item left out is {errors} "
        f"(p = {full.p_against(plain):.2g}).",
        f"Sentiment {adds}: adjusted R² goes from {volume.result.rsquared_adj:.3f} "
        f"to {full.result.rsquared_adj:.3f} with the ratio.",
    ]


def launches(table: pl.DataFrame, own: list[str], notes: list[str]) -> Analysis:
    """Fit the user's columns, then volume, then sentiment; predict the items with no outcome."""
    known, coming = table.drop_nulls("outcome"), table.filter(pl.col("outcome").is_null())
    rates = DAYS if known.height - len(own) - len(DAYS) - 2 >= _SPARE_ROWS else ["mean_rate"]
    if known.height - len(own) - len(rates) - 2 < _LEAST_SPARE:
        raise InputError(
            " ".join(
                [
                    f"{known.height} items with an outcome cannot bear {len(own) + 2} predictors: "
                    f"that takes {len(own) + 3 + _LEAST_SPARE}.",
                    "Add items, or use fewer of your own columns.",
                    *notes,
                ]
            )
        )
    if known["outcome"].n_unique() < 2:
        raise InputError(
            "Every item has the same outcome, so there is nothing to predict. "
            "Check --outcome-column."
        )
    if rates != DAYS:
        notes = [
            *notes,
            f"{known.height} items cannot bear a rate for each of 7 days, "
            "so the week's mean rate stands for them.",
        ]
    usable = _independent(known, [*own, *rates, "ratio"])
    if idle := [name for name in [*own, *rates, "ratio"] if name not in usable]:
        notes = [
            *notes,
            f"Not used, as they never vary or repeat other predictors: {a_few(idle)}.",
        ]
    steps = {
        "without buzz": own,
        "with volume": [*own, *rates],
        "with volume and sentiment": usable,
    }
    fits = {
        name: _Fit.of(known, [p for p in wanted if p in usable]) for name, wanted in steps.items()
    }
    plain, volume, full = fits.values()
    sentences = _verdict(plain, volume, full, known.height)
    if "rival" in known.columns and (rivalled := known.drop_nulls("rival")).height > 2:
        fits["rival forecast"] = _Fit.of(rivalled, _independent(rivalled, ["rival"]))
        misses = known.select(
            theirs=pl.col("outcome") - pl.col("rival"),
            ours=pl.col("outcome") - pl.Series(full.left_out),
        ).drop_nulls()
        theirs, ours = np.sqrt(np.mean(misses.to_numpy() ** 2, axis=0))
        sentences.append(
            f"The rival forecast is {'better' if theirs < ours else 'worse'}: "
            f"on its {rivalled.height} items it misses by {theirs:,.4g}, against {ours:,.4g}."
        )
    models = [
        {
            "model": name,
            "items": int(f.result.nobs),
            "predictors": len(f.predictors),
            "r2": f.result.rsquared,
            "adjusted_r2": f.result.rsquared_adj,
            "leave_one_out_error": f.error,
        }
        for name, f in fits.items()
    ]
    low, high = full.result.conf_int().T
    coefficients = {
        "predictor": ["intercept", *usable],
        "coefficient": full.result.params,
        "coefficient_low": low,
        "coefficient_high": high,
        "standard_error": full.result.bse,
        "p": full.result.pvalues,
    }
    tables = {
        "Models": pl.DataFrame(models),
        "Coefficients": pl.DataFrame(coefficients),
        "Items": known.with_columns(predicted=full.left_out),
    }
    if coming.height:
        frame = full.result.get_prediction(_design(coming, usable))
        low, high = frame.conf_int(obs=True).T
        tables = {
            "Predictions": coming.select(
                "item",
                "release",
                prediction=frame.predicted_mean,
                prediction_low=low,
                prediction_high=high,
            )
        } | tables
    picture = Picture(
        "Each outcome against its prediction from the other items",
        tables["Items"],
        "predicted",
        "outcome",
        label="item",
    )
    return Analysis("Buzz and launches", sentences + notes, tables, [picture])
