"""A senator's party from their posts.

A senator is one document, so none is on both sides of a fold.
"""

import polars as pl

from studies.common import cross_validate, data_folder

posts = pl.read_parquet(data_folder(__doc__) / "senator_tweets.parquet").filter(
    pl.col("label") != "I"
)
rows = posts.group_by("senator", "label", maintain_order=True).agg(pl.col("text").str.join("\n"))
cross_validate(f"{rows.height} senators", rows, methods=["bayes", "logistic", "nbsvm"], ngrams=1)
