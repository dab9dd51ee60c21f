"""Train the cues that tell a brand from an ordinary word, and list the ordinary words.

Coined brand names stand for brands, and dictionary words for the other sense. The name itself is
never a cue, so the weights hold for any name.
"""

import argparse
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from recipes.corpus import OWN, Corpus, bare, text_hash
from renown.brands.context import CASE_CUES, SLOTS, contexts, word_slots
from renown.brands.judging import MODEL, STEP
from renown.text.lists import word_list
from renown.text.patterns import HANDLE, LINK, unescape

UNSEEN = "(?i)subway|sprint|visa|windows"
"""The benchmark's unseen names. No post that holds one lends a context."""
STAND_IN, AIRLINES = "qqq", r"americanair|british_airways|southwestair|united\b|delta\b"
VOCABULARY = 20_000
LABELLED = Path(__file__).parents[1] / "benchmarks/data/senses.csv"
CHAT = ["sentiment140_sample", "nltk_twitter_samples", "bluesky_sample"]
CAREFUL = ["goemotions", "senator_tweets", "newsmtsc", "mams", "semeval_message", "federalist"]
TRADE = ["brand_tweets_unlabelled", "stocknet_tweets"]


def lines(name: str) -> list[str]:
    """Return the lines of one of the recipe's own files."""
    text = (OWN / "senses" / f"{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if not line.startswith("# ")]


def listed(name: str) -> list[str]:
    """Return the words of one of the recipe's own files."""
    return " ".join(lines(name)).split()


def permitted(corpus: Corpus) -> pl.DataFrame:
    """Return the `text`, `set` and `hash` of the posts that shipped weights may learn from."""
    parts = []
    for name in CHAT + CAREFUL + TRADE:
        rows = corpus.table(name)
        rows = rows.filter(split="train") if "split" in rows.columns else rows
        rows = rows.filter(pl.col("source") != "twcs") if name == TRADE[0] else rows
        parts.append(rows.select("text", set=pl.lit(name)))
    posts = corpus.trainable(pl.concat(parts).drop_nulls())
    posts = posts.filter(bare(pl.col("text")).str.head(40).is_first_distinct())
    posts = posts.with_columns(hash=pl.col("text").map_elements(text_hash, pl.String))
    return posts.sort("hash").with_columns(unescape(pl.col("text")))


def words_of(posts: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each post and each word in it, as typed."""
    text = pl.col("text").str.replace_all(f"{LINK}|{HANDLE}", " ")
    words = posts.with_row_index().select("index", "set", word=text.str.extract_all("[A-Za-z]{2,}"))
    return words.explode("word").drop_nulls().unique(maintain_order=True)


def ordinary_words(posts: pl.DataFrame, least_share: float) -> list[str]:
    """Return the words that people who use capitals write without one, at least this often."""
    careful = posts.filter(pl.col("set").is_in(CAREFUL), pl.col("text").str.contains("[a-z] [A-Z]"))
    lower = pl.col("word").str.to_lowercase()
    counts = (
        words_of(careful).group_by(lower).agg(uses=pl.len(), lower=(pl.col("word") == lower).sum())
    )
    found = counts.filter(pl.col("lower") >= 2, pl.col("lower") >= least_share * pl.col("uses"))[
        "word"
    ]
    words = {*found, *listed("words")} - {*listed("coined"), *listed("proper")}
    return sorted(word for word in words if len(word) > 2)


def word_classes(posts: pl.DataFrame) -> np.ndarray:
    """Return a class for each common word's slot, by clustering the words found beside it."""
    slots = word_slots(posts["text"].str.replace_all(f"{LINK}|{HANDLE}", " x "))
    by_count = np.argsort(-np.bincount(slots, minlength=SLOTS), kind="stable")
    ranks = np.argsort(by_count)[slots].clip(max=VOCABULARY)
    pairs = sparse.coo_array((np.ones(len(ranks) - 1), (ranks[:-1], ranks[1:]))).tocsr()
    beside = sparse.hstack([pairs[:-1, :1000], pairs.T[:-1, :1000]]).sqrt()
    places = normalize(TruncatedSVD(64, random_state=0).fit_transform(normalize(beside)))
    classes = np.zeros(SLOTS, np.uint8)
    classes[by_count[:VOCABULARY]] = 3 + KMeans(100, random_state=0).fit_predict(places)
    classes[by_count[:60]] = np.arange(103, 163)  # the commonest words stand alone
    for kind, name in enumerate(["proper", "coined"], 1):
        classes[word_slots(pl.Series(listed(name)))] = kind
    return classes


def nouns_in(posts: pl.DataFrame, uses: pl.DataFrame) -> set[str]:
    """Return the words that often follow an article: brands are mostly named after those."""
    after = pl.col("text").str.to_lowercase().str.extract_all(r"\b(?:an?|the|my) [a-z]+")
    words = posts.select(name=after).explode("name")["name"].str.replace(r"\w+ ", "")
    counts = words.value_counts(name="after").join(uses["name"].value_counts(), on="name")
    return set(counts.filter(pl.col("after") >= 0.12 * pl.col("count"))["name"])


def examples(posts: pl.DataFrame, ordinary: list[str]) -> pl.DataFrame:
    """Return `text`, `name`, `is_brand` and `weight`, with no name or set allowed to dominate."""
    uses = words_of(posts).with_columns(name=pl.col("word").str.to_lowercase())
    uses = uses.unique(["index", "name"], keep="first", maintain_order=True)
    uses = uses.sample(fraction=1, shuffle=True, seed=0)
    plain = set(ordinary) - {*word_list("stop_words"), *listed("words")}
    nouns, has_capital = nouns_in(posts, uses), pl.col("word") != pl.col("name")
    by_set = uses.filter(pl.int_range(pl.len()).over("name", "set") < 150)
    is_kept = (pl.col("set") != TRADE[0]) | (pl.col("index") % 2 == 0)
    common = uses.filter(is_kept, pl.len().over("name") >= 25)

    def some(rows: pl.DataFrame, names: Collection[str], most: int) -> pl.DataFrame:
        rows = rows.filter(pl.col("name").is_in(list(names)))
        return rows.filter(pl.int_range(pl.len()).over("name") < most)

    others = [
        some(common, plain & nouns, 40),
        some(common, plain - nouns, 4),
        some(common.filter(has_capital), plain & nouns, 15),
        some(common, listed("proper"), 200),
    ]
    found = [
        some(by_set, listed("coined"), 500).with_columns(is_brand=True, weight=1.0),
        pl.concat(others).with_columns(
            is_brand=False, weight=pl.when(has_capital).then(0.3).otherwise(1.0)
        ),
    ]
    text = pl.lit(posts["text"]).gather("index")
    real = pl.concat(found).select(text, "name", "is_brand", "weight")
    invented = [
        (line[2:].replace("_", name), STAND_IN, line[0] == "+", 8.0 if line[0] == "+" else 24.0)
        for line in lines("invented")
        for name in (STAND_IN, STAND_IN.title())
    ]
    own = pl.DataFrame(invented, schema=real.schema, orient="row")
    return pl.concat([real, addressed(posts), own])


def addressed(posts: pl.DataFrame) -> pl.DataFrame:
    """Return posts to a brand's account, with a name in place of the handle.

    They hold most of the complaints, and some exports strip the @ in just this way.
    """
    names = [name for name in listed("coined") if len(name) > 3]
    handle = rf"(?i)@({'|'.join([*names, AIRLINES])})\w*"
    rows = posts.with_columns(to=pl.col("text").str.extract(handle).str.to_lowercase())
    rows = rows.drop_nulls().filter(pl.int_range(pl.len()).over("to") < 400)
    name = pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit(STAND_IN))
    text = pl.col("text").str.replace(handle, name.otherwise(pl.lit(STAND_IN.title())))
    return rows.select(text, name=pl.lit(STAND_IN), is_brand=True, weight=1.0)


def features(rows: pl.DataFrame, classes: np.ndarray) -> tuple[sparse.csr_array, ...]:
    """Return the words, the cues and the cues of case, whose product with weights is evidence."""
    found, shape = contexts(rows["text"], rows["name"][0], classes), (rows.height, SLOTS)
    lengths = np.diff(found.bounds)
    values = np.repeat(lengths**-0.5, lengths) * (found.words != 0)

    def of(cues: np.ndarray) -> sparse.csr_array:
        at = np.tile(found.rows, len(cues))
        return sparse.csr_array((1 / found.uses[at], (at, cues.ravel())), shape)

    words = sparse.csr_array((values, found.words, found.bounds), shape)
    return words, of(found.cues), of(found.cues[CASE_CUES])


def train(rows: pl.DataFrame, classes: np.ndarray) -> dict[str, Any]:
    """Return the weights of a log likelihood ratio, and its intercept with and without case."""
    parts = rows.partition_by("name")
    matrices = zip(*(features(part, classes) for part in parts), strict=True)
    words, cues, case = (sparse.vstack(each, "csr") for each in matrices)
    rows = pl.concat(parts)

    def common(matrix: sparse.csr_array) -> sparse.csc_array:
        is_common = np.bincount(matrix.indices, minlength=SLOTS) >= 4
        return sparse.eye_array(SLOTS, format="csc")[:, np.flatnonzero(is_common)]

    def fit(matrix: Any) -> LogisticRegression:
        model = LogisticRegression(C=0.15, class_weight="balanced", max_iter=300, tol=3e-4)
        return model.fit(matrix, rows["is_brand"], rows["weight"])

    to_words, to_cues = 3 * common(words), common(cues)  # words are penalised less than cues
    model = fit(sparse.hstack([words @ to_words, cues @ to_cues], "csr"))
    weights = sparse.hstack([to_words, to_cues]) @ model.coef_[0]
    caseless = fit(((words + cues - case) @ weights)[:, None])
    return {
        "weights": np.clip(np.round(weights / STEP), -127, 127).astype(np.int8),
        "intercepts": [model.intercept_[0], caseless.intercept_[0] / caseless.coef_[0, 0]],
    }


def main() -> None:
    """Write the model."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    posts = permitted(Corpus(parser.parse_args().data))
    # The shipped list is lenient, since a brand can all but crowd out the word it is named after.
    ordinary = ordinary_words(posts, 0.05)
    posts = posts.join(pl.read_csv(LABELLED), on="hash", how="anti").sort("hash")
    plainest = ordinary_words(posts, 0.3)
    posts = posts.filter(~pl.col("text").str.contains(UNSEEN), pl.col("set") != "federalist")
    rows, classes = examples(posts, plainest), word_classes(posts)
    listing = np.frombuffer(" ".join(ordinary).encode(), np.uint8)
    np.savez_compressed(MODEL, classes=classes, ordinary=listing, **train(rows, classes))
    print(f"{len(ordinary):,} ordinary words; {rows['is_brand'].sum():,} of {len(rows):,} brands")


if __name__ == "__main__":
    main()
