"""`renown.train`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import polars as pl

from renown.api.documents import Documents, opened, split_options, terms_of
from renown.api.mining import repeat_flags, without_brands
from renown.api.result import Result
from renown.api.run import Brands
from renown.errors import InputError
from renown.learning.distant import fit_distant, label_posts
from renown.learning.folds import Fold, make_folds
from renown.learning.labels import as_classes, classes_of, tidy
from renown.learning.training import train_classic
from renown.learning.transformer import train_transformer
from renown.options import DEFAULT_BASE, Method, Step
from renown.schema import SENTIMENTS
from renown.sources.files.numbers import read_decimals
from renown.sources.files.reading import File
from renown.text.cleaning import Cleaner, load_dictionaries
from renown.views.output import replacing_folder

_CLASSIFIERS = ("bayes", "logistic", "nbsvm", "discriminant", "network")
_MOST_NUMBERED_CLASSES, _LEAST_ROWS = 11, 6
_NGRAMS = {"words": (1, 1), "pairs": (2, 2), "both": (1, 2)}
_MADE_HERE = ".renown"
TermKind = Literal["words", "pairs", "both"]


def label_column_of(documents: Documents, wanted: str | None) -> str:
    """Return the named column, or the one called "label"."""
    return documents.column(wanted or "label", "--label-column")


def train(
    corpus: Any,
    output: File,
    *,
    label_column: str | None = None,
    methods: Method | Sequence[Method] = (),
    group_column: str | None = None,
    by_time: bool = False,
    folds: int = 5,
    base: str = DEFAULT_BASE,
    gpu: bool = False,
    **options: Any,
) -> Result:
    """Compare methods by cross-validation, and save the best as the model folder `output`.

    Labels are classes or, if there are more than 11 and all are numbers, a number to predict.
    Further keywords are those of `TermOptions` and `ReadOptions`.
    """
    chosen = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    if unknown := set(chosen) - set(get_args(Method)):
        raise InputError(
            f"There is no method {min(unknown)!r}. Choose from {', '.join(get_args(Method))}."
        )
    if len(chosen) > 1 and (alone := set(chosen) - set(_CLASSIFIERS)):
        raise InputError(
            f"--model {min(alone)} cannot be compared with other methods in one run. "
            "Train it alone."
        )
    if group_column and by_time:
        raise InputError("Folds go by --group-column or --by-time, not both.")
    wanted, reading = split_options(options)
    terms = terms_of(wanted, ngrams=2, stop_list=None)
    with (
        replacing_folder(Path(output), _MADE_HERE) as folder,
        opened(corpus, reading, by_time) as documents,
    ):
        rows = _labelled_rows(documents, label_column, group_column, by_time)
        targets, classes = _targets(rows["label"], chosen)
        splits: list[Fold] = make_folds(rows, folds, targets if classes else None, by_time)
        if chosen == ["transformer"]:
            _, analysis = train_transformer(
                rows["text"], targets, classes, splits[-1], base, gpu, folder
            )
        else:
            least = wanted.min_documents or (1 if rows.height < 500 else 2)
            tried = chosen or (_CLASSIFIERS if classes else ["regression"])
            model, analysis = train_classic(
                rows["text"], targets, classes, tried, splits, terms, least
            )
            model.save(folder)
    return Result(analysis, documents.inputs)


def _labelled_rows(
    documents: Documents, label_column: str | None, group_column: str | None, by_time: bool
) -> pl.DataFrame:
    own = {"label": label_column_of(documents, label_column)}
    if group_column:
        own["group"] = documents.column(group_column, "--group-column")
    rows = documents.rows(**own)
    for name in own:
        rows = documents.having(rows.with_columns(tidy(rows[name]).alias(name)), name, f"a {name}")
    rows = documents.having(rows, "created_at", "a time") if by_time else rows
    if rows.height < _LEAST_ROWS:
        raise InputError(
            f"There are too few rows: {rows.height} have a text and a label, "
            f"and training needs {_LEAST_ROWS}."
        )
    return rows


def _targets(labels: pl.Series, methods: list[Method]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return class numbers and the classes, or the numbers to predict and no classes."""
    numbers = read_decimals(labels)
    many = labels.n_unique() > _MOST_NUMBERED_CLASSES and numbers.count() > 0.9 * len(labels)
    if labels.n_unique() > 1 and (methods == ["regression"] or (many and not methods)):
        if numbers.null_count():
            raise InputError(
                f"Regression needs numbers, and {labels.filter(numbers.is_null())[0]!r} "
                "is not one. Mend that label."
            )
        return numbers.to_numpy(), ()
    classes = classes_of(labels, 2)
    return labels.cast(pl.Enum(classes)).to_physical().cast(pl.Int64).to_numpy(), classes


def train_distant(
    corpus: Any,
    output: File,
    brands: Brands = None,
    *,
    label_column: str | None = None,
    terms: TermKind = "both",
    skip: Iterable[Step] = (),
    dictionaries: File | None = None,
    **options: Any,
) -> Result:
    """Train Naive Bayes on posts that label themselves, and save it as the model folder `output`.

    Ready-made labels come from `label_column`, or from a column "label"; "none" ignores that.
    """
    if terms not in _NGRAMS:
        raise InputError(f"terms cannot be {terms!r}. Choose {', '.join(_NGRAMS)}.")
    wanted, reading = split_options(options)
    extra = Path(dictionaries) if dictionaries else None
    cleaner = Cleaner(skip, load_dictionaries(extra))
    with replacing_folder(Path(output), _MADE_HERE) as folder, opened(corpus, reading) as documents:
        has_labels = label_column != "none" and (
            label_column or "label" in map(str.lower, documents.names)
        )
        rows = documents.rows(
            **{"label": label_column_of(documents, label_column)} if has_labels else {}
        )
        ready = (
            as_classes(tidy(rows["label"]), SENTIMENTS)
            if has_labels
            else pl.Series([None] * rows.height, dtype=pl.String)
        )
        if label_column not in (None, "none") and not ready.count():
            raise InputError(
                f"{label_column!r} holds no negative, neutral or positive labels. "
                "Check --label-column."
            )
        if ready.count():
            documents.reading.notes.tell(
                f"Ready-made labels taken for {ready.count():,} rows (--label-column)"
            )
        posts = rows.with_columns(label=ready).filter(repeat_flags(cleaner).is_null())
        labelled = label_posts(
            posts.with_columns(without_brands(posts["text"], brands, cleaner)), cleaner, extra
        )
        made = replace(terms_of(wanted), ngrams=_NGRAMS[terms])
        model, analysis = fit_distant(
            labelled, cleaner, made, wanted.min_documents or (1 if labelled.height < 500 else 3)
        )
        model.save(folder)
    repeats, unlabelled = rows.height - posts.height, posts.height - labelled.height
    analysis.sentences.append(
        f"Not used: {repeats:,} duplicates and reposts, "
        f"and {unlabelled:,} posts with no sign or with clashing signs."
    )
    return Result(analysis, documents.inputs)
