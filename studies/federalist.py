"""Hamilton or Madison: the disputed Federalist papers, by function words alone."""

import tempfile

import polars as pl

import renown
from studies.common import data_folder

FUNCTION_WORDS = """a all also although an and any are as at be been both but by can could do down
either enough even every for from had has have her his however if in into is it its may more must
my no nor not now of on one only or our shall should so some such than that the their then there
these this those though thus to up upon was were what when which while whilst who will with would
your"""

words = pl.col("text").str.to_lowercase().str.extract_all("[a-z]+")
kept = words.list.filter(pl.element().is_in(FUNCTION_WORDS.split())).list.join(" ")
papers = pl.read_parquet(data_folder(__doc__) / "federalist.parquet").with_columns(kept)
known = papers.filter(
    ~pl.col("disputed"), pl.col("label").str.to_lowercase().is_in(["hamilton", "madison"])
)
disputed = papers.filter("disputed")
with tempfile.TemporaryDirectory() as folder:
    result = renown.train(
        known, folder, methods="discriminant", ngrams=1, group_column="number", folds=known.height
    )
    print("Leave one out:", result.analysis.sentences[0])
    print(
        disputed.select("number")
        .hstack(renown.score(disputed["text"], model=folder).drop("flag"))
        .rows()
    )
