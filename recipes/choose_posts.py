"""Choose the real posts to label: a random dev sample, and those that a first model finds hard.

They are written to to_label.parquet in the work folder.
"""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import softmax
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from recipes.corpus import CLASSES, Corpus, marked
from recipes.encoder import Encoder
from recipes.shell import arguments
from recipes.training import Tokens, fit, logits

POOL, TRAIN, DEV = 2200, 620, 60  # rows for each brand, at most


def main(corpus: Corpus, work: Path) -> None:
    """Train a scout on SemEval alone, and rank each brand's posts by its doubt."""
    rows = corpus.trainable(corpus.table("semeval_topic", "train"))
    rows = rows.sample(fraction=1, shuffle=True, seed=0).filter(
        pl.int_range(pl.len()).over("label") < 4000
    )
    rows = marked(rows.sample(fraction=1, shuffle=True, seed=1))
    scout = Encoder("sentence-transformers/all-MiniLM-L6-v2")
    targets = np.eye(3, dtype=np.float32)[[CLASSES.index(label) for label in rows["label"]]]
    tokens = Tokens(scout.ids(rows["text"]))
    fit(scout, tokens, targets[:, None], [np.arange(rows.height)], rate=1e-4, batch_tokens=1024)

    rank, size = pl.int_range(pl.len()).over("brand"), pl.len().over("brand")
    pool = corpus.brand_posts.filter(pl.col("text").str.len_chars().is_between(15, 320))
    pool = pool.sort("hash").filter(rank < POOL)
    is_dev = rank < pl.min_horizontal(DEV, size // 6)
    dev = pool.filter(is_dev)
    pool = pool.join(dev, on="hash", how="anti", maintain_order="left")
    chances = softmax(logits(scout, Tokens(scout.ids(marked(pool)["text"])))[:, 0], axis=1)
    vader = SentimentIntensityAnalyzer()
    mood = np.array([vader.polarity_scores(text)["compound"] for text in pool["text"]])
    # Without labels, a clash with a word-list model is the best sign that the scout is wrong.
    clash = np.abs(chances[:, 2] - chances[:, 0] - mood) / 2
    hard = pool.with_columns(doubt=1 - chances.max(axis=1) + clash / 2)
    hard = hard.sort("doubt", descending=True).filter(rank < TRAIN).drop("doubt")
    chosen = [dev.with_columns(split=pl.lit("dev")), hard.with_columns(split=pl.lit("train"))]
    pl.concat(chosen).write_parquet(work / "to_label.parquet")


if __name__ == "__main__":
    main(*arguments(__doc__))
