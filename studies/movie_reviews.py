"""Pang and Lee's movie reviews, on their ten folds."""

import polars as pl

from studies.common import cross_validate, data_folder

rows = pl.read_parquet(data_folder(__doc__) / "movie_reviews.parquet")
folds = {"group_column": "fold", "folds": 10}
cross_validate("Words, binary", rows, methods="bayes", ngrams=1, **folds)
cross_validate("Words and pairs", rows, methods=["logistic", "nbsvm"], **folds)
