"""Tell a brand from the ordinary word that it is named after."""

import re
from collections.abc import Callable, Mapping

import polars as pl

from renown.brands.brand import Brand
from renown.brands.judging import Judge, shipped
from renown.picking import picked
from renown.schema import IS_COUNTABLE
from renown.text.restoring import restored
from renown.text.terms import fold
from renown.threads import on_all_cores

_SAMPLE, _ALL_SAMPLES, _JOB_ROWS, _LONGEST_BYTES = 10_000, 200_000, 5_000, 2_000


def ordinary_word(brand: Brand) -> str | None:
    """Return the ordinary word that is the brand's name, or an alias that is part of its name.

    A rule that asks for other terms beside the name has settled the matter already.
    """
    if set(brand.terms) != set(brand.subject):
        return None
    words = re.findall(r"\w+", fold(brand.name))
    terms = (term.lower() for term in brand.terms)
    return next((term for term in terms if term in words and term in shipped().ordinary), None)


def _in_doubt(brands: Mapping[str, Brand], columns: list[str]) -> tuple[dict[str, str], pl.Expr]:
    """Return the brands' ordinary words, and which mentions may mean those."""
    words = {name: word for name, brand in brands.items() if (word := ordinary_word(brand))}
    is_open = IS_COUNTABLE & pl.col("brand").is_in(list(words))
    is_open &= pl.col("text").str.len_bytes() <= _LONGEST_BYTES
    return words, is_open & pl.col("stated").ne_missing(True) if "stated" in columns else is_open


def sense_sample(mentions: pl.LazyFrame, brands: Mapping[str, Brand]) -> pl.DataFrame:
    """Return the mentions that are learnt from: distinct texts, chosen by their hash.

    Order cannot matter, and the sample of several batches' samples is that of the whole.
    """
    words, is_open = _in_doubt(brands, mentions.collect_schema().names())
    if not words:
        return pl.DataFrame(schema=dict.fromkeys(("brand", "text", "flag"), pl.String))
    hashed = mentions.filter(is_open).select(
        pl.col("brand").cast(pl.Categorical), "text", "flag", hash=pl.col("text").hash()
    )
    most = min(_SAMPLE, _ALL_SAMPLES // len(words))
    keys = hashed.select("brand", "hash").collect(engine="streaming")
    last = keys.group_by("brand").agg(last=pl.col("hash").unique().bottom_k(most).max())
    rows = hashed.join(last.lazy(), on="brand").filter(pl.col("hash") <= pl.col("last"))
    chosen = picked(rows.with_columns(pl.col("text") + "").unique(["brand", "hash"])).sort("text")
    return chosen.select(pl.col("brand").cast(pl.String), "text", "flag")


def other_senses(
    mentions: pl.LazyFrame, brands: Mapping[str, Brand]
) -> Callable[[pl.DataFrame], pl.Series]:
    """Learn from all mentions; return a test of which rows of a batch mean the ordinary word."""
    words, _ = _in_doubt(brands, [])
    judges = {
        name: Judge(brands[name], words[name], restored(part["text"]))
        for (name,), part in sense_sample(mentions, brands)
        .partition_by("brand", as_dict=True)
        .items()
    }

    def flagged(job: pl.DataFrame) -> pl.Series:
        return job["at"].filter(judges[job["brand"][0]].means_the_word(restored(job["text"])))

    def test(batch: pl.DataFrame) -> pl.Series:
        is_word = pl.repeat(False, batch.height, eager=True)
        if judges:
            _, is_open = _in_doubt(brands, batch.columns)
            rows = batch.with_row_index("at").filter(is_open).select("at", "brand", "text")
            jobs = (job for own in rows.partition_by("brand") for job in own.iter_slices(_JOB_ROWS))
            for at in on_all_cores(flagged, jobs):
                is_word.scatter(at, True)
        return is_word

    return test
