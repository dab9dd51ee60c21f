"""Brands whose posts people labelled, with a model's probabilities for each post."""

import hashlib
from pathlib import Path

import polars as pl

import renown
from benchmarks.common import CLASSES

CHANCES = [f"p_{label}" for label in CLASSES]
_LEAST_POSTS, _MOST_POSTS = 50, 400


def _is_odd(name: str) -> bool:
    return hashlib.sha256(name.encode()).digest()[7] % 2 == 1


def _read(data: Path, name: str, split: str | None = None) -> pl.DataFrame:
    rows = pl.read_parquet(data / f"{name}.parquet").drop_nulls(["text", "target"])
    rows = (rows.filter(split=split) if split else rows).filter(pl.col("label").is_in(CLASSES))
    return rows.select("text", truth="label", brand="target", set=pl.lit(name))


def brand_sets(data: Path, model: str, held_out: bool) -> pl.DataFrame:
    """Return `set`, `brand`, `text`, `truth` and the probabilities, for brands never trained on.

    Held out are SemEval's test topics and the twitter_entity brands whose name's hash is odd.
    The others, on which allowances are set, share no brand with them.
    """
    entities = _read(data, "twitter_entity")
    is_odd = entities["brand"].map_elements(_is_odd, pl.Boolean)
    rows = pl.concat([_read(data, "semeval_topic", "test"), entities.filter(is_odd)])
    if not held_out:
        from recipes.corpus import Corpus

        topics = _read(data, "semeval_topic", "train")
        others = [
            topics.filter(pl.col("brand").is_in(Corpus(data).dev_topics)),
            entities.filter(~is_odd),
            _read(data, "dong2014", "train"),
            *(_read(data, name) for name in ("gop_debate", "selfdriving", "coachella")),
        ]
        name = pl.col("brand").str.to_lowercase()
        rows = pl.concat(others).filter(~name.is_in(rows.select(name)["brand"].implode()))
    group = pl.struct("set", "brand")
    rows = rows.sample(fraction=1, shuffle=True, seed=0).filter(
        pl.len().over(group) >= _LEAST_POSTS, pl.int_range(pl.len()).over(group) < _MOST_POSTS
    )
    return rows.hstack(renown.score(rows["text"], rows["brand"], model)[CHANCES]).drop_nulls()
