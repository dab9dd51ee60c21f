"""US airlines' posts of autumn 2015 against that year's customer satisfaction index."""

import polars as pl

import renown
from studies.common import data_folder

HANDLES = {
    "American": "@AmericanAir",
    "Southwest": "@SouthwestAir",
    "US Airways": "@USAirways",
    "Alaska": "@AlaskaAir",
}
LEAST_POSTS = 30

data = data_folder(__doc__)
posts = (
    pl.read_parquet(data / "brand_tweets_unlabelled.parquet")
    .filter(source="us_airlines")
    .select("text")
)
survey = pl.read_csv(data / "acsi_airlines.csv").filter(
    ~pl.col("airline").is_in(["Industry", "All others"]), year=2015
)
# Names such as United and American are ordinary words, so only the handles are searched for.
survey = survey.select(
    "score", airline=pl.col("airline").replace_strict(HANDLES, default="@" + pl.col("airline"))
)
counts = renown.report(posts, survey["airline"], model="lexicon").brands.filter(
    pl.col("posts") >= LEAST_POSTS
)
survey = survey.filter(pl.col("airline").is_in(counts["brand"].implode()))
for model in (
    renown.load_model("lexicon", lexicon=data / "lexicon_hu_liu.csv"),
    renown.load_model("accurate"),
):
    print(model.name, renown.forecast.benchmarks(posts, survey, model=model).analysis.sentences[0])
print(counts["brand", "posts"].rows())
