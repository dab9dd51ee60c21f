"""Settle duplicates, reposts and copies across partitions, by the rules of `trust.repeats`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from renown.spark.parts import Parts
from renown.trust import repeats

_AT = pl.Schema({"at": pl.get_index_type()})
_AGAIN = {"again": pl.Boolean}
_WHOLE = {"full_text": pl.String, "full_key": pl.UInt64}
_HEARD = {"stands": pl.Boolean, "echoes": pl.Int64, "heard": pl.Int64}


def _beside(
    keys: pl.DataFrame, found: pl.DataFrame | None, columns: Mapping[str, Any]
) -> pl.DataFrame:
    """Add what was found about some of a part's posts; it is null for the rest."""
    found = pl.DataFrame(schema={**_AT, **columns}) if found is None else found.unique("at")
    return keys.join(found.select("at", *columns), on="at", how="left", maintain_order="left")


def _duplicates(keys: Parts, tests: dict[str, pl.Expr]) -> Parts:
    """Return the places of the posts that were met before. All tests share one shuffle."""

    def listed(own: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(
            repeats.keyed_by(own, name)
            .rename({name: "hash"})
            .with_columns(test=pl.lit(at, pl.Int8))
            for at, name in enumerate(tests)
        )

    def met(rows: pl.DataFrame) -> pl.DataFrame:
        places = (
            repeats.met_before(rows.filter(test=at).rename({"hash": name}), test)
            for at, (name, test) in enumerate(tests.items())
        )
        return pl.concat(places).to_frame().with_columns(again=True)

    return keys.map(listed).by_hash(pl.col("hash"), keys.count).map(met)


def _made_whole(posts: Parts, keys: Parts) -> Parts:
    """Return the full text of each cut-off repost whose original is among the posts."""

    def listed(batch: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
        rows = own.select("at", "stem", "cut", key="body", text=batch["text"]).drop_nulls("text")
        is_first = pl.struct("key", "cut").is_first_distinct()
        return rows.filter(is_first | pl.col("cut")).with_columns(pl.when(is_first).then("text"))

    def completed(rows: pl.DataFrame) -> pl.DataFrame:
        cut = rows.filter("cut").select("at", "stem", body="key")
        near = rows.drop_nulls("text").filter(pl.col("stem").is_in(cut["stem"].implode()))
        return cut.join(repeats.originals_among(near), on="body")

    return posts.map(listed, keys).by_hash(pl.col("stem"), posts.count).map(completed)


def settle_repeats(posts: Parts, starts: np.ndarray, files: int) -> Parts:
    """Return the posts as `trust.repeats.settle_repeats` would. `row` must count them from 0."""
    keys = posts.map(lambda batch: repeats.keys_of(batch.with_columns(at="row"))).kept()
    counts = keys.each(lambda own: (own["brand"].count(), own.height, own["cut"].sum()))
    stated, height, cut = map(sum, zip(*counts, strict=True))
    found = [_duplicates(keys, repeats.duplicate_tests(files, stated, height))]
    found += [_made_whole(posts, keys)] if cut else []

    def informed(
        own: pl.DataFrame, again: pl.DataFrame | None, whole: pl.DataFrame | None = None
    ) -> pl.DataFrame:
        own = _beside(_beside(own, again, _AGAIN), whole, _WHOLE)
        return own.with_columns(pl.col("again").fill_null(False))

    def standing(rows: pl.DataFrame) -> pl.DataFrame:
        voices = repeats.merged_voices(rows.drop("shelf"))
        return voices.select("at", "echoes", heard="audience", stands=True)

    def settled(batch: pl.DataFrame, own: pl.DataFrame, heard: pl.DataFrame | None) -> pl.DataFrame:
        facts = _beside(own, heard, _HEARD)
        return repeats.settled(
            batch, facts.with_columns(pl.col(*_HEARD).fill_null(strategy="zero"))
        )

    keys = keys.map(informed, *(rows.returned(starts) for rows in found)).kept()
    voices = keys.map(lambda own: repeats.voices_of(own, own["full_key"], own["again"]))
    stands = voices.by_hash(pl.col("voice"), keys.count).map(standing)
    return posts.map(settled, keys, stands.returned(starts))
