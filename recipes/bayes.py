"""Train the model `bayes` on distant labels alone."""

from pathlib import Path

import polars as pl

import renown
from recipes.corpus import TERMS, Corpus
from recipes.shell import arguments
from renown.models.base import SHIPPED

READY_MADE = 30_000  # more of these old, chatty tweets would drown the other posts
BRANDS = [f"{name}={','.join(terms)}" for name, terms in TERMS.items()]


def posts(corpus: Corpus) -> pl.DataFrame:
    """Return unlabelled posts, and some whose labels came from emoticons that were then removed."""
    brands = corpus.table("brand_tweets_unlabelled").filter(pl.col("source") != "twcs")
    others = map(corpus.table, ["nltk_twitter_samples", "bluesky_sample", "senator_tweets"])
    ready = corpus.table("sentiment140_sample").sample(READY_MADE, seed=0).select("text", "label")
    rows = pl.concat(
        [ready, *(table.select("text") for table in (brands, *others))], how="diagonal"
    )
    return corpus.trainable(rows.drop_nulls("text"))


def main(corpus: Corpus, work: Path) -> None:
    """Write the weights into the package."""
    print(renown.train_distant(posts(corpus), SHIPPED / "bayes", BRANDS).tables["Labels"])


if __name__ == "__main__":
    main(*arguments(__doc__))
