"""Which rows the teachers learn from, and which rows they then score for the students."""

import numpy as np
import polars as pl

from recipes import own_rows
from recipes.corpus import CLASSES, Corpus, marked
from recipes.masking import with_any_target
from renown.text.terms import MARK

EVEN_HANDED = np.array([0.275, 0.45, 0.275])
"""The class mix that public sets are adjusted to: SemEval's neutral share, and no lean."""
VIEWS = ("mood", "topic", "guideline", "other")
"""Labellers differ on what counts as an opinion, so the teachers have a head for each kind."""
PEOPLE = {
    "semeval_message": ("mood", 50_000),
    "semeval_topic": ("topic", 50_000),
    "newsmtsc": ("other", 9_000),
    "mams": ("other", 4_000),
    "goemotions": ("other", 12_000),
}
"""The sets that people labelled, with their view and the most rows that one pass takes."""
UNLABELLED = {
    "semeval_message": (50_000, 4),
    "sentiment140_sample": (200_000, 0.5),
    "goemotions": (44_000, 1),
    "senator_tweets": (35_000, 1),
    "bluesky_sample": (12_000, 2),
    "nltk_twitter_samples": (10_000, 1),
    "newsmtsc": (9_000, 2),
    "stocknet_tweets": (8_000, 1),
    "isarcasmeval": (4_000, 3),
    "mams": (4_000, 1),
}
"""Sets whose texts the teachers score: the most texts, and how many targets each is given."""
LABEL = pl.col("label").replace_strict(CLASSES, range(3), return_dtype=pl.Int8)


def shuffled(rows: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Return the rows in a seeded random order."""
    return rows.sample(fraction=1, shuffle=True, seed=seed)


def people(corpus: Corpus, name: str, seed: int) -> pl.DataFrame:
    """Return one pass over a set that people labelled, with each source's logit `offset`."""
    view, most = PEOPLE[name]
    rows = corpus.trainable(corpus.table(name, "train")).filter(pl.col("label").is_in(CLASSES))
    rows = marked(shuffled(rows, seed).head(most))
    if view == "mood":  # a mood is the same whichever target is marked
        some = pl.int_range(pl.len()) % 5 < 2
        masked = with_any_target(rows["text"], seed)
        rows = rows.with_columns(text=pl.when(some).then(masked).otherwise("text"))
    source = pl.col("source") if "source" in rows.columns else pl.col("split")
    offsets = [
        (((pl.col("label") == label).sum() + 10) / (pl.len() + 30) / share).log().over(source)
        for label, share in zip(CLASSES, EVEN_HANDED, strict=True)
    ]
    return rows.select("text", LABEL, view=VIEWS.index(view), offset=pl.concat_arr(offsets))


def unnamed(rows: pl.DataFrame) -> pl.DataFrame:
    """Hide the brand in a third of the posts addressed to it, as if a column had given it."""
    hidden = pl.col("text").str.replace(f"^@?{MARK} ", f"{MARK}: ")
    return rows.with_columns(
        text=pl.when(pl.int_range(pl.len()) % 3 == 0).then(hidden).otherwise("text")
    )


def _with_moods(rows: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Return model-labelled posts for each brand, and a quarter of them for their mood."""
    moods = own_rows.moods(rows).sample(fraction=0.25, seed=seed)
    return marked(pl.concat([rows, moods])).select("text", LABEL)


def labelled(corpus: Corpus, seeds: range) -> pl.DataFrame:
    """Return a pass for each `seed` over people's labels and the model-labelled rows."""
    passes = []
    for seed in seeds:
        real = unnamed(_with_moods(own_rows.real(corpus, "train"), seed))
        own = pl.concat([real, _with_moods(own_rows.invented("train", seed), seed)]).with_columns(
            view=VIEWS.index("guideline"), offset=pl.lit([0, 0, 0], pl.Array(pl.Float64, 3))
        )
        rows = pl.concat([*(people(corpus, name, seed) for name in PEOPLE), own])
        passes.append(rows.with_columns(seed=seed))
    return pl.concat(passes)


def transfer(corpus: Corpus) -> pl.DataFrame:
    """Return the texts on which students imitate the teachers; invented ones have a `label`."""
    dev = own_rows.real(corpus, "dev")["text"].implode()
    posts = shuffled(corpus.brand_posts.filter(~pl.col("text").is_in(dev)), 0)
    posts = posts.filter(pl.int_range(pl.len()).over("brand") < 15_000)
    parts = [unnamed(marked(posts))["text"]]
    for name in ("semeval_topic", "newsmtsc"):
        parts.append(marked(corpus.trainable(corpus.table(name, "train")))["text"])
    sets = [(posts.head(50_000), 0.5)]
    for name, (most, targets) in UNLABELLED.items():
        rows = corpus.table(name).drop_nulls("text").filter(~pl.col("text").is_in(dev))
        rows = rows.filter(split="train") if "split" in rows.columns else rows
        sets.append((shuffled(corpus.trainable(rows), 0).head(most), targets))
    for rows, targets in sets:
        texts = marked(rows.with_columns(brand=None))["text"]
        again = pl.concat([texts] * int(np.ceil(targets))).head(int(targets * len(texts)))
        parts += [texts, with_any_target(again, seed=0)]
    invented = [_with_moods(own_rows.invented("train", seed), seed) for seed in range(10, 14)]
    real = pl.concat(parts).unique().to_frame()
    return pl.concat([real, *invented], how="diagonal").sort(
        pl.col("text").str.replace_all(MARK, "").str.head(12), "text", "label"
    )
