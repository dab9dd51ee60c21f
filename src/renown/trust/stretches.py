"""Split a brand's posts into stretches of time that fit in memory, whatever order they came in."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from renown.schema import ACCOUNT_FACTS, IS_COUNTABLE
from renown.spill import Spill, shelved

STRETCH_POSTS = 100_000
"""Posts are compared with about this many neighbours, so chance likenesses do not grow."""
BRAND_BITS, SECOND_BITS = 50, 16
"""How far a place is shifted down to leave its brand, or its brand and second."""
_ENDS = 300
IS_SCREENED = IS_COUNTABLE & pl.col("brand").is_not_null() & pl.col("text").is_not_null()


def place_of(brands: Sequence[str]) -> pl.Expr:
    """Return a number that orders posts by brand, then time, then text."""
    brand = pl.col("brand").cast(pl.Enum(brands)).to_physical().cast(pl.Int64)
    second = (pl.col("created_at").dt.epoch("s").fill_null(0) + 2**32).clip(0, 2**34 - 1)
    tie = (pl.col("text").hash() % 2**SECOND_BITS).cast(pl.Int64)
    return brand * 2**BRAND_BITS + second * 2**SECOND_BITS + tie


def edge_ranks(counts: Iterable[int]) -> np.ndarray:
    """Return how many posts come before each stretch but the first, given each brand's number.

    A large brand is cut evenly, and small ones go together.
    """
    ranks, start, held = [], 0, 0
    for count in counts:
        held += count
        if held > STRETCH_POSTS:
            parts = -(-count // STRETCH_POSTS)
            ranks += [start + count * part // parts for part in range(parts)]
            held = count
        start += count
    return np.array(ranks, np.int64)


def _edges(mentions: Spill, place: pl.Expr) -> np.ndarray:
    """Return the places at which stretches start."""
    places = mentions.scan().filter(IS_SCREENED).select(place).collect(engine="streaming")
    ordered = np.sort(places.to_series().to_numpy())
    return ordered[edge_ranks(filter(None, np.bincount(ordered >> BRAND_BITS)))]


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


def placed(batch: pl.DataFrame, place: pl.Expr, edges: np.ndarray) -> pl.DataFrame:
    """Return what screening reads of a batch, with the number of each post's stretch as `shelf`."""
    posts = batch.filter(IS_SCREENED)
    shelf = edges.searchsorted(posts.select(place).to_series().to_numpy(), "right")
    return _slim(posts).with_columns(shelf=shelf)


def stretches(mentions: Spill, brands: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Yield each stretch of countable posts; `at` is a post's place in `mentions`."""
    place = place_of(brands)
    edges = _edges(mentions, place) if mentions.height > STRETCH_POSTS else np.empty(0, np.int64)
    return shelved((placed(batch, place, edges) for batch in mentions.numbered()), mentions.folder)


def in_order(posts: pl.DataFrame) -> pl.DataFrame:
    """Put first the posts that best stand for their like: originals, and of those the earliest."""
    ties = pl.col("flag").is_not_null(), pl.col("text").hash(), pl.col("author").hash()
    return posts.sort("repost", "created_at", *ties, "at", nulls_last=True)
