"""Which rows each stage of training sees, with their targets."""

import numpy as np
import polars as pl
from scipy.special import softmax

from recipes import own_rows
from recipes.corpus import CLASSES, Corpus, marked
from renown.text.terms import MARK

EVEN_HANDED = np.array([0.275, 0.45, 0.275])
"""The class mix that public sets are adjusted to: SemEval's neutral share, and no lean."""
NOTHING = pl.lit([0, 0, 0], pl.Array(pl.Float32, 3))


def shuffled(rows: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Return the rows in a seeded random order."""
    return rows.sample(fraction=1, shuffle=True, seed=seed)


def labelled(rows: pl.DataFrame, adjust: bool) -> pl.DataFrame:
    """Return marked text, a one-hot `target` and the source's logit `offset`."""
    targets = np.eye(3, dtype=np.float32)[rows["label"].replace_strict(CLASSES, range(3))]
    offset = np.log(targets.mean(axis=0) / EVEN_HANDED) * adjust
    offsets = np.tile(offset, (len(rows), 1)).astype(np.float32)
    return marked(rows).select("text", target=targets, offset=offsets)


def public(corpus: Corpus, most: dict[str, int], seed: int) -> pl.DataFrame:
    """Return at most so many rows of each class from each named set that people labelled."""
    parts = []
    for name, count in most.items():
        rows = corpus.trainable(corpus.table(name, "train")).filter(pl.col("label").is_in(CLASSES))
        rows = shuffled(rows, seed).filter(pl.int_range(pl.len()).over("label") < count)
        parts.append(labelled(rows, adjust=True))
    return pl.concat(parts)


def teacher_first(corpus: Corpus) -> pl.DataFrame:
    """Return the teacher's first pass: people's labels alone."""
    most = {"semeval_message": 13000, "semeval_topic": 5000, "newsmtsc": 1200, "mams": 500}
    return shuffled(public(corpus, most | {"goemotions": 1000}, seed=1), seed=1)


def unnamed(rows: pl.DataFrame) -> pl.DataFrame:
    """Hide the brand in a third of the posts addressed to it, as if a column had given it."""
    hidden = pl.col("text").str.replace(f"^@?{MARK} ", f"{MARK}: ")
    return rows.with_columns(
        text=pl.when(pl.int_range(pl.len()) % 3 == 0).then(hidden).otherwise("text")
    )


def invented(seed: int) -> pl.DataFrame:
    """Return the invented posts for each brand, and a quarter of them for their mood."""
    rows = own_rows.invented("train", seed)
    moods = own_rows.moods(rows).sample(fraction=0.25, seed=seed)
    return labelled(pl.concat([rows, moods]), adjust=False)


def real(corpus: Corpus) -> pl.DataFrame:
    """Return the model-labelled real posts for their brand, and a quarter also for their mood."""
    rows = own_rows.real(corpus, "train")
    moods = own_rows.moods(rows).sample(fraction=0.25, seed=0)
    return unnamed(labelled(pl.concat([rows, moods]), adjust=False))


def teacher_second(corpus: Corpus) -> pl.DataFrame:
    """Return the teacher's second pass: the model-labelled rows, among people's labels."""
    people = public(corpus, {"semeval_message": 7500, "semeval_topic": 2200}, seed=2)
    rows = shuffled(pl.concat([people, real(corpus), invented(1)]), seed=2)
    again = invented(2).sample(fraction=0.6, seed=2)
    return shuffled(pl.concat([rows, again]), seed=3)


def unlabelled(corpus: Corpus, sizes: dict[str, int], seed: int) -> pl.DataFrame:
    """Return marked texts with no labels: so many from each named set."""
    dev = own_rows.real(corpus, "dev")["hash"].implode()
    posts = shuffled(corpus.brand_posts.filter(~pl.col("hash").is_in(dev)), seed)
    posts = posts.sort(pl.int_range(pl.len()).over("brand"), maintain_order=True)  # brands in turn
    no_brand = pl.lit(None, pl.String)
    parts = []
    for name, size in sizes.items():
        if name == "brands":
            rows = posts
        elif name == "brand moods":
            rows = shuffled(posts.head(3 * size), seed).with_columns(brand=no_brand)
        else:
            rows = corpus.table(name)
            rows = rows.filter(split="train") if "split" in rows.columns else rows
            rows = shuffled(corpus.trainable(rows.drop_nulls("text")), seed)
            rows = rows.filter(
                ~pl.col("text").is_in(own_rows.real(corpus, "dev")["text"].implode())
            )
        parts.append(rows.select("text", "brand").unique(maintain_order=True).head(size))
    return unnamed(marked(pl.concat(parts)))


def transfer(corpus: Corpus) -> pl.DataFrame:
    """Return the real texts on which the student imitates the teacher; some have labels too."""
    people = public(corpus, {"semeval_message": 12000, "semeval_topic": 4000}, seed=4)
    sizes = {
        "brands": 30000,
        "brand moods": 3000,
        "sentiment140_sample": 14000,
        "goemotions": 14000,
    }
    sizes |= {
        "bluesky_sample": 5000,
        "senator_tweets": 4000,
        "isarcasmeval": 3000,
        "newsmtsc": 2000,
    }
    rows = pl.concat([people, real(corpus), unlabelled(corpus, sizes, seed=4)], how="diagonal")
    return rows.unique("text", keep="first", maintain_order=True)


def student(taught: pl.DataFrame, passes: int) -> pl.DataFrame:
    """Return the student's passes over the transfer rows, with `teacher` logits, and the invented.

    Where a row has a label, the target mixes it with the teacher's view under that source's class
    mix. People's labels are noisy and weigh a quarter; the model-labelled ones weigh half.
    """
    offsets = taught["offset"].fill_null(NOTHING).to_numpy()
    labels = taught["target"].fill_null(NOTHING).to_numpy()
    trust = labels.sum(1, keepdims=True) * np.where(offsets.any(1, keepdims=True), 0.25, 0.5)
    views = softmax(taught["teacher"].to_numpy() + offsets, axis=1)
    targets = (trust * labels + (1 - trust) * views).astype(np.float32)
    rows = taught.select("text", target=targets, offset=offsets)
    made_up = [invented(10 + n) for n in range(2 * passes)]
    made_up = [r.with_columns(target=0.94 * r["target"].to_numpy() + 0.02) for r in made_up]
    return pl.concat(
        shuffled(pl.concat([rows, *made_up[2 * n : 2 * n + 2]]), n) for n in range(passes)
    )
