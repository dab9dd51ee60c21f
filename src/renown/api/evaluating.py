"""`renown.evaluate`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from renown.api.documents import Documents, opened
from renown.api.result import Result
from renown.api.scoring import score
from renown.brands.brand import Brand
from renown.errors import InputError
from renown.learning.evaluation import evaluate_classes, evaluate_numbers
from renown.learning.labels import agreement, as_classes, tidy, vote
from renown.models.base import Model
from renown.models.loading import ModelChoice, load_model
from renown.sources.files.names import spellings
from renown.sources.files.numbers import read_decimals

Models = ModelChoice | Sequence[ModelChoice] | Mapping[str, ModelChoice]
_WORKERS = {
    "workerid",
    "worker",
    "annotator",
    "annotatorid",
    "labeller",
    "labeler",
    "rater",
    "coder",
    "contributorid",
}


def _judgments(
    documents: Documents, label_columns: Sequence[str], worker_column: str | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a row for each item, and a row for each label that an item was given."""
    own = {
        f"label_{at}": documents.column(name, "--label-column")
        for at, name in enumerate(label_columns)
    }
    workers = [name for name in documents.names if spellings(name)[0] in _WORKERS]
    workers = [documents.column(worker_column, "--worker-column")] if worker_column else workers
    rejected = [name for name in documents.names if spellings(name)[0] == "assignmentstatus"]
    rows = documents.rows(
        **own,
        **dict(zip(["worker"], workers, strict=False)),
        **dict(zip(["status"], rejected, strict=False)),
    )
    if rejected:
        status = pl.col("status").fill_null("").str.to_lowercase()
        rows = documents.having(
            rows.with_columns(status.replace("rejected", None)),
            "status",
            "an assignment that was not rejected",
        )
    rows = rows.with_columns(item=pl.col("row").first().over("text", "brand") if workers else "row")
    if workers:
        documents.reading.notes.tell(
            f"Rows with the same text are labels by different workers ({workers[0]!r})"
        )
    judgments = rows.select("item", pl.col(own).cast(pl.String)).unpivot(
        index="item", value_name="label"
    )
    return rows.unique("item", keep="first", maintain_order=True), judgments.with_columns(
        tidy(judgments["label"])
    ).drop_nulls("label")


def _named(models: Models) -> dict[str, Model]:
    if not isinstance(models, Mapping):
        choices = [models] if isinstance(models, str | os.PathLike | Model) else models
        models = {c.signature if isinstance(c, Model) else str(c): c for c in choices}
    named = {name: load_model(choice) for name, choice in models.items()}
    if len({model.classes for model in named.values()}) > 1:
        kinds = "; ".join(
            f"{name}: {', '.join(m.classes) or 'a number'}" for name, m in named.items()
        )
        raise InputError(f"These models predict different things ({kinds}). Evaluate them apart.")
    return named


def evaluate(
    corpus: Any,
    label_column: str | Sequence[str] = "label",
    models: Models = "accurate",
    *,
    brand: str | Brand | None = None,
    worker_column: str | None = None,
    **options: Any,
) -> Result:
    """Measure models against labels. Several label columns, or workers' rows, are merged by vote.

    Texts are scored toward `brand`, or the option `brand_column`, or else as a whole.
    """
    named = _named(models)
    classes = next(iter(named.values())).classes
    with opened(corpus, options) as documents:
        items, judgments = _judgments(
            documents,
            [label_column] if isinstance(label_column, str) else label_column,
            worker_column,
        )
    notes = []
    if agreed := agreement(judgments):
        notes.append(
            f"Pairs of labellers agree {agreed[0]:.1%} of the time; "
            f"Krippendorff's alpha is {agreed[1]:.2f}."
        )
    rows = items.join(vote(judgments), on="item", how="left", maintain_order="left")
    rows = documents.having(rows, "label", "a label, or a majority for one")
    known = as_classes(rows["label"], classes) if classes else read_decimals(rows["label"])
    if not known.count():
        raise InputError(
            f"None of the labels ({', '.join(rows['label'].unique().sort().head(6))}) "
            "is one that the model gives "
            f"({', '.join(classes) or 'a number'}). Rename them, or train a model on them."
        )
    rows = documents.having(rows.with_columns(label=known), "label", "a label that the model has")
    toward = rows["brand"] if rows["brand"].count() else brand
    scores = {name: score(rows["text"], toward, model) for name, model in named.items()}
    notes += [
        line + "." for line in documents.reading.notes.lines if line.startswith("Rows set aside")
    ]
    if classes:
        return Result(evaluate_classes(rows, scores, classes, notes), documents.inputs)
    return Result(evaluate_numbers(rows["label"].to_numpy(), scores, notes), documents.inputs)
