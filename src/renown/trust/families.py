"""Give each post of a stretch the families that its text belongs to."""

import numpy as np
import polars as pl

from renown.trust.likeness import near_copies, templates
from renown.trust.repeats import COPY_WORDS
from renown.trust.wording import Phrases, words_of

_ORIGINAL = 0.2
"""With fewer texts than this in their writers' own words, a brand's posts are formulaic."""
_STANDS_OUT = 8


def with_families(posts: pl.DataFrame) -> pl.DataFrame:
    """Add `wording`, `copies`, `template` and `borrowed`, for the posts that are `compared`.

    Posts with one `wording` have the same words, and those with the same `copies` nearly so.
    `borrowed` is the share of a post's words that are in phrases which other texts use too.

    Where nearly all of a brand's posts are formulaic, as invented ones are, likeness says nothing.
    Then only a family that is far larger than the usual one is kept.
    """
    posts = posts.with_columns(words=words_of(pl.when("compared").then("plain").fill_null("")))
    posts = posts.with_columns(
        wording=pl.when("compared").then(pl.col("words").hash() ^ pl.col("brand").hash())
    )
    texts = posts.filter("compared").select("wording", "words", "brand", "label", "lean")
    texts = texts.unique("wording", keep="first", maintain_order=True)
    phrases = Phrases.of(texts["words"], texts["brand"].hash().to_numpy())
    borrowed, long = phrases.covered(phrases.total() > 1), phrases.lengths >= COPY_WORDS
    kinds = texts.select(pl.col("brand").hash() ^ pl.col("label").hash(1)).to_series().to_numpy()
    texts = texts.with_columns(
        borrowed=borrowed,
        long=long,
        copies=near_copies(texts["words"], kinds, long & (borrowed >= 0.75)),
    )
    original = (pl.col("borrowed") < 0.7).filter("long")
    is_natural = (original.mean() >= _ORIGINAL) | (original.sum() >= 200) & (original.mean() > 0.05)
    size = pl.col("size")
    usual = size.filter(pl.col("long") & (pl.col("copies") != pl.col("copies").get(size.arg_max())))
    texts = texts.with_columns(size=pl.len().over("copies")).with_columns(
        natural=is_natural.over("brand").fill_null(False), usual=usual.median().over("brand")
    )
    is_natural_text = texts["natural"].to_numpy()
    template = templates(phrases, texts["lean"].to_numpy().astype(np.float64), is_natural_text)
    is_telling = pl.col("natural") | (size >= _STANDS_OUT * pl.col("usual"))
    found = texts.select(
        "wording",
        "borrowed",
        "natural",
        copies=pl.when("long", is_telling).then("copies"),
        template=pl.lit(pl.Series(template)).replace(-1, None),
        long="long",
    )
    return posts.drop("words").join(found, on="wording", how="left", maintain_order="left")
