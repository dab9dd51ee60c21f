"""The words, posts and authors behind a brand's figures."""

from collections.abc import Mapping

import polars as pl

from renown.brands.brand import Brand
from renown.picking import best_of, picked
from renown.pipeline import marked
from renown.schema import chance
from renown.stats.keyness import keyness
from renown.text.patterns import reposted_author
from renown.text.phrases import READ_CHARACTERS, phrases
from renown.text.restoring import with_restored

SIDES = ["negative", "positive"]
LOT = pl.struct("text", "created_at", "author").hash()
"""Draws lots and breaks ties, alike from files and from a workspace."""
_WORD_SAMPLE = 40_000
_WORDS, _POSTS, _AUTHORS = 10, 4, 8
_LEAST_Z = 1.0


def telling_words(
    opinions: pl.LazyFrame, brands: Mapping[str, Brand], counts: dict[str, int]
) -> pl.DataFrame:
    """Return the terms that most set a brand's complaints, or praise, apart from its other posts.

    They are ranked by the z-score of the log odds ratio of a post holding the term. Above 40,000
    opinions a fixed sample is read, and `posts` is scaled up from it.
    """
    quota = max(_WORD_SAMPLE // len(brands), 200)
    rates = {name: min(1.0, quota / max(count, 1)) for name, count in counts.items()}
    rate = pl.col("brand").replace_strict(rates, return_dtype=pl.Float64)
    drawn = opinions.filter(pl.col("text").hash() % 1_000_000 < rate * 1_000_000)
    sample = picked(
        drawn.select("brand", "label", pl.col("text").str.head(READ_CHARACTERS))
    ).unique()
    sample = sample.with_columns(marked(with_restored(sample), brands))
    sizes = sample.group_by("brand", "label").len("side_size")
    sizes = sizes.with_columns(
        rest_size=pl.col("side_size").sum().over("brand") - pl.col("side_size")
    )
    terms = phrases(sample["text"]).join(sample.drop("text").with_row_index("post"), on="post")
    table = terms.group_by("brand", "label", "term").len("posts")
    table = table.with_columns(rest=pl.col("posts").sum().over("brand", "term") - pl.col("posts"))
    z = keyness(*map(pl.col, ("posts", "side_size", "rest", "rest_size")))
    ranked = (
        table.filter(pl.col("label").is_in(SIDES), pl.col("posts") >= 2)
        .join(sizes, on=["brand", "label"])
        .with_columns(z=z)
        .filter((pl.col("z") >= _LEAST_Z) | (pl.col("rest_size") == 0))
        .sort("brand", "label", "z", "term", descending=[False, False, True, False])
        .group_by("brand", "label", maintain_order=True)
        .head(4 * _WORDS)
        .with_columns(share=(pl.col("posts") / pl.col("side_size")).round(4))
    )
    kept = [_without_overlap(side) for side in ranked.partition_by("brand", "label")]
    return pl.concat(kept or [ranked]).select(
        "brand",
        "label",
        "term",
        posts=(pl.col("posts") / rate).round().cast(pl.Int64),
        share="share",
    )


def _without_overlap(side: pl.DataFrame) -> pl.DataFrame:
    """Show "customer service" or its two words, not all three."""
    posts = dict(side.select("term", "posts").rows())
    hidden: set[str] = set()
    paired: set[str] = set()
    for pair in (term for term in posts if " " in term):
        within = [
            word for word in pair.split() if word in posts and posts[pair] >= 0.5 * posts[word]
        ]
        repeats = all(word in posts for word in pair.split()) and not within
        hidden.update(within + [pair] * (repeats or bool(paired & set(pair.split()))))
        paired.update(pair.split() * (pair not in hidden))
    return side.filter(~pl.col("term").is_in(list(hidden))).head(_WORDS)


def telling_posts(opinions: pl.LazyFrame) -> pl.DataFrame:
    """Return each brand's clearest complaints and praise."""
    return clearest(opinions, ["brand"], _POSTS)


def clearest(opinions: pl.LazyFrame, by: list[str], most: int) -> pl.DataFrame:
    """Return each group's clearest complaints and praise, favouring those that travelled."""
    keys = [*by, "label"]
    sure = pl.max_horizontal(map(chance, SIDES))
    weight = (
        sure**4 * (pl.col("reach") + 2).log() * pl.col("text").str.len_chars().clip(0, 80).sqrt()
    )
    best = best_of(
        opinions.filter(pl.col("label").is_in(SIDES)), keys, most, weight=weight, lot=LOT
    )
    shown: list[str | pl.Expr] = ["text", speaker(), "created_at", "reach", "link", "file", "line"]
    rows = picked(best.select(*keys, *shown, "weight", "lot", probability=sure))
    return rows.sort(*keys, -pl.col("weight"), "lot").drop("weight", "lot")


def speaker() -> pl.Expr:
    """Return who holds the opinion: for a repost, the account that it quotes."""
    return pl.coalesce(reposted_author(pl.col("text")), "author").alias("author")


def top_authors(opinions: pl.LazyFrame) -> pl.DataFrame:
    """Return the authors whose posts about each brand had most reach."""
    net = pl.col(chance("positive")) - pl.col(chance("negative"))
    spoken = opinions.with_columns(speaker()).drop_nulls("author")
    voice = (pl.col("author").hash() ^ pl.col("brand").hash(1)).alias("row")
    reaches = spoken.select(voice, "reach", pl.col("brand").cast(pl.Categorical)).collect(
        engine="streaming"
    )
    # A shard at a time, as a table of millions of authors would take gigabytes.
    shards = reaches.height // 1_000_000 + 1
    best = pl.concat(
        reaches.filter(pl.col("row") % shards == shard)
        .group_by("row")
        .agg(pl.first("brand"), pl.sum("reach"))
        .group_by("brand")
        .agg(pl.col("row").top_k_by(["reach", "row"], _AUTHORS))
        .explode("row")
        for shard in range(shards)
    )
    return (
        spoken.filter(voice.is_in(best["row"].implode()))
        .group_by("brand", "author")
        .agg(pl.col("reach").sum(), voice.first(), posts=pl.len(), net=net.mean().round(4))
        .collect(engine="streaming")
        .sort("brand", "reach", "row", descending=[False, True, True])
        .group_by("brand", maintain_order=True)
        .head(_AUTHORS)
        .drop("row")
    )
