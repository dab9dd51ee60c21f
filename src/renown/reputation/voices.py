"""The words, posts and authors behind a brand's figures."""

from collections.abc import Mapping

import polars as pl

from renown.brands.brand import Brand
from renown.pipeline import marked
from renown.schema import chance
from renown.stats.keyness import keyness
from renown.text.lists import word_list
from renown.text.patterns import HANDLE, LINK, reposted_author
from renown.text.terms import MARK

SIDES = ["negative", "positive"]
_WORD_SAMPLE = 40_000
_WORDS, _POSTS, _AUTHORS = 10, 4, 8
_LEAST_Z = 1.0


def _terms(sample: pl.DataFrame) -> pl.DataFrame:
    """Return each post's distinct words and word pairs."""
    text = pl.col("text").str.replace_all(f"{LINK}|{HANDLE}", " . ").str.to_lowercase()
    tokens = text.str.replace_all("’", "'").str.extract_all(
        rf"\p{{L}}[\p{{L}}']*\p{{L}}|\w+|[.,!?;:{MARK}]"
    )
    words = sample.select("brand", "label", word=tokens).with_row_index("post").explode("word")
    word = pl.col("word")
    is_word = word.str.contains(r"^\p{L}{2}")
    tells = is_word & ~word.is_in(word_list("filler"))
    opens = tells | word.is_in(["no", "not", "can't", "won't", "doesn't"])
    pair = pl.when(opens & tells.shift(-1) & (pl.col("post") == pl.col("post").shift(-1)))
    found = words.with_columns(
        single=pl.when(tells).then(word), pair=pair.then(word + " " + word.shift(-1))
    )
    return pl.concat(
        found.select("post", "brand", "label", term=name).drop_nulls()
        for name in ("single", "pair")
    ).unique(["post", "term"])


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
    sample = (
        opinions.filter(pl.col("text").hash() % 1_000_000 < rate * 1_000_000)
        .select("brand", "label", pl.col("text").str.head(1000))
        .collect(engine="streaming")
        .unique()
    )
    sample = sample.with_columns(marked(sample, brands))
    sizes = sample.group_by("brand", "label").len("side_size")
    sizes = sizes.with_columns(
        rest_size=pl.col("side_size").sum().over("brand") - pl.col("side_size")
    )
    table = _terms(sample).group_by("brand", "label", "term").len("posts")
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
    """Return each brand's clearest complaints and praise, favouring those that travelled."""
    sure = pl.max_horizontal(map(chance, SIDES))
    weight = (
        sure**4 * (pl.col("reach") + 2).log() * pl.col("text").str.len_chars().clip(0, 80).sqrt()
    )
    best = (
        opinions.filter(pl.col("label").is_in(SIDES))
        .select("row", "brand", "label", weight=weight)
        .collect(engine="streaming")
        .sort("weight", "row", descending=[True, False])
        .group_by("brand", "label")
        .head(_POSTS)
    )
    return (
        opinions.join(best.lazy(), on=["row", "brand", "label"])
        .sort("brand", "label", "weight", "row", descending=[False, False, True, False])
        .select(
            "brand",
            "label",
            "text",
            _speaker(),
            "created_at",
            "reach",
            "link",
            "file",
            "line",
            probability=sure,
        )
        .collect(engine="streaming")
    )


def _speaker() -> pl.Expr:
    """Return who holds the opinion: for a repost, the account that it quotes."""
    return pl.coalesce(reposted_author(pl.col("text")), "author").alias("author")


def top_authors(opinions: pl.LazyFrame) -> pl.DataFrame:
    """Return the authors whose posts about each brand had most reach."""
    net = pl.col(chance("positive")) - pl.col(chance("negative"))
    return (
        opinions.with_columns(_speaker())
        .drop_nulls("author")
        .group_by("brand", "author")
        .agg(pl.col("reach").sum(), posts=pl.len(), net=net.mean().round(4))
        .collect(engine="streaming")
        .sort("brand", "reach", "author", descending=[False, True, False])
        .group_by("brand", maintain_order=True)
        .head(_AUTHORS)
    )
