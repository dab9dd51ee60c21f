"""Split a brand's posts into stretches of time that fit in memory, whatever order they came in."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from renown.schema import ACCOUNT_FACTS, IS_COUNTABLE
from renown.spill import Spill, shelved

STRETCH_POSTS = 100_000
"""Posts are compared with about this many neighbours, so chance likenesses do not grow."""
_ENDS = 300
_WANTED = IS_COUNTABLE & pl.col("brand").is_not_null() & pl.col("text").is_not_null()


def _place(brands: Sequence[str]) -> pl.Expr:
    """Return a number that orders posts by brand, then time, then text."""
    brand = pl.col("brand").cast(pl.Enum(brands)).to_physical().cast(pl.Int64)
    second = (pl.col("created_at").dt.epoch("s").fill_null(0) + 2**32).clip(0, 2**34 - 1)
    return brand * 2**50 + second * 2**16 + (pl.col("text").hash() % 2**16).cast(pl.Int64)


def _edges(mentions: Spill, place: pl.Expr) -> np.ndarray:
    """Return where stretches start. A large brand is cut evenly, and small ones go together."""
    places = mentions.scan().filter(_WANTED).select(place).collect(engine="streaming")
    ordered = np.sort(places.to_series().to_numpy())
    starts = np.flatnonzero(np.diff(ordered >> 50, prepend=-1))
    edges, held = [], 0
    for start, count in zip(starts, np.diff(starts, append=len(ordered)), strict=True):
        held += count
        if held > STRETCH_POSTS:
            parts = -(-count // STRETCH_POSTS)
            edges += [ordered[start + count * part // parts] for part in range(parts)]
            held = count
    return np.array(edges, np.int64)


def _slim(batch: pl.DataFrame) -> pl.DataFrame:
    """Keep what screening reads; of a long text, its two ends."""
    text = batch["text"]
    long = (text.str.len_chars() > 2 * _ENDS).arg_true()
    ends = text.gather(long).str.head(_ENDS) + " " + text.gather(long).str.tail(_ENDS)
    return batch.select(
        "at", "brand", "author", "created_at", "flag", "repost", "label", *ACCOUNT_FACTS,
        text=text.scatter(long, ends),
        rated=pl.col("rating").is_not_null(),
        lean=((pl.col("p_positive") - pl.col("p_negative")).fill_null(0) * 100).round(),
    )  # fmt: skip


def stretches(mentions: Spill, brands: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Yield each stretch of countable posts; `at` is a post's place in `mentions`."""
    place = _place(brands)
    edges = _edges(mentions, place) if mentions.height > STRETCH_POSTS else np.empty(0, np.int64)

    def placed(posts: pl.DataFrame) -> pl.DataFrame:
        shelf = edges.searchsorted(posts.select(place).to_series().to_numpy(), "right")
        return _slim(posts).with_columns(shelf=shelf)

    return shelved((placed(b.filter(_WANTED)) for b in mentions.numbered()), mentions.folder)


def in_order(posts: pl.DataFrame) -> pl.DataFrame:
    """Put first the posts that best stand for their like: originals, and of those the earliest."""
    ties = pl.col("flag").is_not_null(), pl.col("text").hash(), pl.col("author").hash()
    return posts.sort("repost", "created_at", *ties, "at", nulls_last=True)
