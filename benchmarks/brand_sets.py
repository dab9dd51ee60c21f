"""Brands whose posts people labelled, with a model's probabilities for each post."""

import hashlib
from pathlib import Path
from typing import Literal

import polars as pl

import renown
from benchmarks.common import CLASSES
from recipes.corpus import Corpus

CHANCES = [f"p_{label}" for label in CLASSES]
_LEAST_POSTS, _MOST_POSTS = 50, 400


def _is_odd(name: str) -> bool:
    return hashlib.sha256(name.encode()).digest()[7] % 2 == 1


def _read(data: Path, name: str, **only: str) -> pl.DataFrame:
    rows = pl.read_parquet(data / f"{name}.parquet").drop_nulls(["text", "target"])
    rows = rows.filter(pl.col("label").is_in(CLASSES), **only)
    return rows.select("text", truth="label", brand="target", set=pl.lit(name))


def brand_sets(data: Path, model: str, part: Literal["dev", "test", "strange"]) -> pl.DataFrame:
    """Return `set`, `brand`, `text`, `truth` and the probabilities, for brands never trained on.

    `test` is SemEval's test topics and the twitter_entity brands whose name's hash is odd. `dev`,
    on which allowances are set, is the other brands and SemEval's dev topics from its 2016 test
    batch; the earlier batches were labelled far more positively. `strange` is celebrities and
    politicians, by labellers with other habits. No brand of `test` is in another part.
    """
    entities = _read(data, "twitter_entity")
    is_odd = entities["brand"].map_elements(_is_odd, pl.Boolean)
    rows = pl.concat([_read(data, "semeval_topic", split="test"), entities.filter(is_odd)])
    name = pl.col("brand").str.to_lowercase()
    is_new = ~name.is_in(rows.select(name)["brand"].implode())
    if part == "dev":
        topics = _read(data, "semeval_topic", source="2016test")
        topics = topics.filter(pl.col("brand").is_in(Corpus(data).dev_topics))
        rows = pl.concat([topics, entities.filter(~is_odd)]).filter(is_new)
    elif part == "strange":
        rows = pl.concat([_read(data, "dong2014"), _read(data, "gop_debate")]).filter(is_new)
    group = pl.struct("set", "brand")
    rows = rows.sample(fraction=1, shuffle=True, seed=0).filter(
        pl.len().over(group) >= _LEAST_POSTS, pl.int_range(pl.len()).over(group) < _MOST_POSTS
    )
    return (
        rows.hstack(renown.score(rows["text"], rows["brand"], model)[CHANCES])
        .drop_nulls()
        .with_columns(flag=None)
    )
