"""Several models side by side on rows that people labelled."""

from typing import Any

import numpy as np
import polars as pl

from renown.learning import metrics
from renown.result import Analysis
from renown.schema import SENTIMENTS, chance
from renown.stats.intervals import columns

_MISTAKES = 10


def evaluate_classes(
    rows: pl.DataFrame, scores: dict[str, pl.DataFrame], classes: tuple[str, ...], notes: list[str]
) -> Analysis:
    """Compare each model's `label` with the rows'. A row a model leaves unlabelled is a miss."""
    truth = rows["label"]
    usual = pl.repeat(truth.mode().min(), rows.height, eager=True)
    guesses = {name: scored["label"] for name, scored in scores.items()} | {
        "majority baseline": usual
    }
    tables = {name: metrics.confusion(truth, guess, classes) for name, guess in guesses.items()}
    summary: list[dict[str, Any]] = []
    per_class, confusions = [], []
    for name, table in tables.items():
        measures = metrics.by_class(table)
        summary.append({"model": name, **metrics.overall(table)})
        if classes == SENTIMENTS:
            wrong = table[0].sum() + table[:, 0].sum() - 2 * table[0, 0]
            summary[-1] |= {
                "negative_f1": round(measures["f1"].value[0], 4),
                "two_way_accuracy": round(1 - wrong / table.sum(), 4),
            }
        if name in scores:
            front = pl.DataFrame({"model": name, "label": classes})
            per_class.append(
                front.with_columns(rows=table.sum(1)).with_columns(
                    c for m, v in measures.items() for c in columns(m, v)
                )
            )
            confusions.append(
                front.hstack(
                    pl.DataFrame(
                        table, [*(f"said {c}" for c in classes), "said nothing"], orient="row"
                    )
                )
            )
    best = max(summary[:-1], key=lambda row: row["accuracy"])
    sentence = (
        f"On {rows.height:,} labelled rows, {best['model']} is right "
        f"{best['accuracy']:.1%} of the time "
        f"({best['accuracy_low']:.1%} to {best['accuracy_high']:.1%}). "
        f"Always saying “{usual[0]}” is right {summary[-1]['accuracy']:.1%} of the time."
    )
    mistakes = [
        rows.select("line", "label", "text")
        .with_columns(
            model=pl.lit(name),
            said=scored["label"],
            probability=scored.select(pl.max_horizontal(map(chance, classes))).to_series(),
        )
        .filter(pl.col("label") != pl.col("said"))
        .sort("probability", descending=True, maintain_order=True)
        .head(_MISTAKES)
        .select("model", "line", "label", "said", "probability", pl.col("text").str.head(300))
        for name, scored in scores.items()
    ]
    result = {
        "Models": pl.DataFrame(summary).fill_nan(None),
        "Classes": pl.concat(per_class),
        "Confusion": pl.concat(confusions),
        "Mistakes": pl.concat(mistakes),
    }
    return Analysis("Evaluation", [sentence, *notes], result)


def evaluate_numbers(
    truth: np.ndarray, scores: dict[str, pl.DataFrame], notes: list[str]
) -> Analysis:
    """Compare each model's `prediction` with the true numbers."""
    guesses = {name: scored["prediction"].to_numpy() for name, scored in scores.items()}
    guesses["mean baseline"] = np.full(len(truth), truth.mean())
    table = pl.DataFrame(
        [{"model": name, **metrics.errors(truth, guess)} for name, guess in guesses.items()]
    )
    sentence = (
        f"On {len(truth):,} rows, the best mean absolute error is {min(table['mae'][:-1]):g}; "
        f"the mean's is {table['mae'][-1]:g}."
    )
    return Analysis("Evaluation", [sentence, *notes], {"Models": table.fill_nan(None)})
