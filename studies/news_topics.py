"""The section of a BBC news article."""

import polars as pl

from studies.common import cross_validate, data_folder

cross_validate(
    "Five sections", pl.read_parquet(data_folder(__doc__) / "bbc_news.parquet"), ngrams=1
)
