"""Posts to mentions: the one function that every way of scoring goes through."""

from collections.abc import Mapping

import polars as pl

from renown.brands.brand import Brand
from renown.brands.marking import mark
from renown.brands.matching import Matcher
from renown.models.base import Model
from renown.schema import IS_COUNTABLE, Flag
from renown.text.language import in_other_language
from renown.text.restoring import restored
from renown.text.terms import MARK
from renown.threads import job_count, on_all_cores

_FEW_BRANDS = 10
"""Up to so many brands, it is quicker to compile their patterns in every job than to sort rows."""


def to_mentions(
    posts: pl.DataFrame, matcher: Matcher | None, model: Model, whole: bool = False
) -> pl.DataFrame:
    """Return a row for each post and brand, with a label and a probability for each class.

    Posts need `text`, `brand`, `language` and `flag`. One with no brand keeps a single row: it is
    scored as a whole if `whole` is set, and otherwise flagged. So is one in another language.
    """

    def paired(part: pl.DataFrame) -> pl.DataFrame:
        return matcher.pair(part) if matcher else part.with_columns(brand=pl.lit(None, pl.String))

    def scored(rows: pl.DataFrame) -> pl.DataFrame:
        return _scored(rows, matcher, model, whole)

    if not model.thread_rows or (jobs := job_count(posts.height, model.thread_rows)) < 2:
        return scored(paired(posts))
    if not matcher or len(matcher.brands) <= _FEW_BRANDS:
        parts = posts.iter_slices(-(-posts.height // jobs))
        return pl.concat(on_all_cores(lambda part: scored(paired(part)), parts))
    # A job compiles the patterns of every brand that it meets, so each gets brands of its own.
    rows = paired(posts).with_row_index("order").sort(pl.col("brand").hash())
    parts = rows.iter_slices(-(-rows.height // jobs))
    return pl.concat(on_all_cores(scored, parts)).sort("order").drop("order")


def _scored(rows: pl.DataFrame, matcher: Matcher | None, model: Model, whole: bool) -> pl.DataFrame:
    unwanted = rows["brand"].is_null() & (not whole)
    wanted = rows["text"].is_not_null() & ~unwanted & rows["flag"].ne_missing(Flag.OUTSIDE_PERIOD)
    texts = rows["text"] if wanted.all() else rows["text"].set(~wanted, None)
    texts = restored(texts) if model.reads_restored else texts
    foreign = in_other_language(texts, rows["language"], model.languages)
    wanted &= ~foreign
    chosen = pl.DataFrame([texts, rows["brand"]]).filter(wanted)
    scores = model.describe(
        marked(chosen, matcher.brands) if matcher and model.reads_brand else chosen["text"]
    )
    if not wanted.all():
        places = pl.select(pl.when(wanted).then(wanted.cum_sum().cast(pl.Int64) - 1)).to_series()
        scores = scores.select(pl.all().gather(places))
    return flagged(rows.hstack(scores), pl.lit(unwanted), pl.lit(foreign))


def flagged(mentions: pl.DataFrame, has_no_brand: pl.Expr, is_foreign: pl.Expr) -> pl.DataFrame:
    """Flag posts with no brand or in another language, unless they are not posts at all."""
    flag = pl.col("flag")
    return mentions.with_columns(
        flag=pl.when((IS_COUNTABLE | (flag == Flag.OUTSIDE_PERIOD)) & has_no_brand)
        .then(Flag.NO_BRAND.expr)
        .when(IS_COUNTABLE & is_foreign)
        .then(Flag.OTHER_LANGUAGE.expr)
        .otherwise(flag)
    )


def marked(rows: pl.DataFrame, brands: Mapping[str, Brand]) -> pl.Series:
    """Return each row's text with its brand replaced by MARK."""
    if not rows["brand"].count():
        return rows["text"]
    parts = [
        part if name is None else part.with_columns(_mark(part["text"], brands[name]))
        for (name,), part in rows.with_row_index().partition_by("brand", as_dict=True).items()
    ]
    return (parts[0] if len(parts) == 1 else pl.concat(parts).sort("index"))["text"]


def _mark(texts: pl.Series, brand: Brand) -> pl.Series:
    texts = mark(texts, brand.subject)
    # In a rule, "Sofia Vergara" may be two terms, but it is one subject.
    return texts.str.replace_all(f"{MARK}(?: {MARK})+", MARK) if brand.rule else texts
