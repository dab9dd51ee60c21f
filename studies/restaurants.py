"""DynaSent's review sentences, favourable or not."""

import tempfile

import polars as pl

import renown
from studies.common import data_folder

rows = pl.read_parquet(data_folder(__doc__) / "dynasent.parquet").filter(
    pl.col("label").is_in(["negative", "positive"])
)
test = rows.filter(split="test")
with tempfile.TemporaryDirectory() as folder:
    renown.train(rows.filter(split="dev"), folder, methods=["bayes", "logistic", "nbsvm"])
    for model in (renown.load_model(folder), renown.load_model("accurate")):
        favourable = renown.score(test["text"], model=model).select(
            pl.col("p_positive") > pl.col("p_negative")
        )
        right = favourable.to_series().eq_missing(test["label"] == "positive").mean()
        print(f"{model.name}: {right:.1%} of {test.height:,} sentences")
