"""Labels as people type them, and votes among several labellers."""

import polars as pl

from renown.errors import InputError
from renown.models.base import sentiment_named
from renown.schema import SENTIMENTS

_NO_LABEL = ["", "nan", "n/a", "na", "#n/a", "null", "-", "?"]
_MOST_CLASSES = 200


def tidy(values: pl.Series) -> pl.Series:
    """Give labels that differ in case, spacing, a full stop or a ".0" their commonest spelling."""
    spelled = (
        values.cast(pl.String)
        .str.normalize("NFKC")
        .str.strip_chars()
        .str.replace(r"^(-?\d+)[.,]0+$", "$1")
    )
    spelled = spelled.str.replace("^−", "-").str.replace(r"(\p{L}{3})\.$", "$1")
    key = pl.col("label").str.to_lowercase()
    commonest = pl.when(~key.is_in(_NO_LABEL)).then(pl.col("label").mode().sort().last().over(key))
    labels = spelled.to_frame("label").select(commonest).to_series()
    meanings = {label: sentiment_named(label) for label in labels.drop_nulls().unique()}
    if all(meanings.values()) and not any("star" in label for label in meanings):
        return labels.replace(meanings)
    return labels


def classes_of(labels: pl.Series, least: int) -> tuple[str, ...]:
    """Return the classes in order, if there are enough of them and `least` rows in each."""
    sizes = labels.value_counts(name="rows").sort(
        pl.col("label").cast(pl.Float64, strict=False), "label"
    )
    if sizes.height < 2:
        raise InputError(
            f"Every row has the label {labels[0]!r}. Training needs at least two classes."
        )
    if sizes.height > _MOST_CLASSES:
        raise InputError(
            f"There are {sizes.height:,} different labels, and the limit is {_MOST_CLASSES}. "
            "Check --label-column."
        )
    if rare := sizes.filter(pl.col("rows") < least).rows():
        raise InputError(
            f"There are too few rows: the label {rare[0][0]!r} has {rare[0][1]}, "
            f"and each needs {least}. "
            "Label more rows, or merge or remove the rare labels."
        )
    return tuple(sizes["label"])


def as_classes(labels: pl.Series, classes: tuple[str, ...]) -> pl.Series:
    """Return the labels in a model's own words, and null for those that it does not have."""
    found = set(labels.drop_nulls())
    meanings: dict[str, str | None] = {}
    if classes[0] == "negative" and set(classes) <= {*SENTIMENTS, "rest"}:
        scales = [{"-1": 0, "0": 1, "1": 2}] * ("-1" in found) + [
            {"1": 0, "2": 0, "3": 1, "4": 2, "5": 2}
        ] * ("5" in found)
        numbers = next((scale for scale in scales if found <= set(scale)), {})
        meanings = {
            label: SENTIMENTS[numbers[label]] if numbers else sentiment_named(label)
            for label in found
        }
        meanings = {k: v if v in (*classes, None) else classes[-1] for k, v in meanings.items()}
    own = {name.lower(): name for name in classes}
    return labels.replace_strict(
        {k: meanings.get(k) or own.get(k.lower()) for k in found},
        default=None,
        return_dtype=pl.String,
    )


def vote(judgments: pl.DataFrame) -> pl.DataFrame:
    """Return each `item`'s most chosen `label`, which is null on a tie."""
    votes = (
        judgments.group_by("item", "label")
        .len()
        .filter(pl.col("len") == pl.col("len").max().over("item"))
    )
    return votes.group_by("item").agg(label=pl.when(pl.len() == 1).then(pl.col("label").first()))


def agreement(judgments: pl.DataFrame) -> tuple[float, float] | None:
    """Return the share of pairs of labellers that agree, and Krippendorff's alpha for classes.

    alpha = (observed - chance) / (1 - chance), over the items that have two labels or more.
    """
    shared = judgments.with_columns(size=pl.len().over("item")).filter(pl.col("size") > 1)
    if shared.is_empty():
        return None
    observed = shared.select(
        ((pl.len().over("item", "label") - 1) / (pl.col("size") - 1)).mean()
    ).item()
    totals = shared["label"].value_counts()["count"].cast(pl.Float64)
    by_chance = float((totals * (totals - 1)).sum()) / (shared.height * (shared.height - 1))
    return observed, 1.0 if by_chance == 1 else (observed - by_chance) / (1 - by_chance)
