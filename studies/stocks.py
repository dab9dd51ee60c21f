"""Tomorrow's direction of 20 shares from tweets, and of the Dow from news headlines."""

import polars as pl

import renown
from studies.common import data_folder

NEW_YORK = {
    "timezone": "America/New_York",
    "cutoff": "16:00",
    "outcome_column": "adj_close",
    "model": "fast",
}


def show(title: str, results: list) -> None:
    """Print the mean share of directions right, and how many series claim that buzz helps."""
    tables = pl.concat(result.tables["Methods"] for result in results)
    means = tables.group_by("method", maintain_order=True).agg(pl.col("directions_right").mean())
    claims = sum(result.analysis.sentences[0].startswith("Buzz helps") for result in results)
    print(
        f"{title}: buzz helps in {claims} of {len(results)};",
        ", ".join(f"{m} {s:.1%}" for m, s in means.rows()),
    )


data = data_folder(__doc__)
tweets, prices = (
    pl.read_parquet(data / f"stocknet_{name}.parquet") for name in ("tweets", "prices")
)
tickers = prices["target"].unique().sort()
show(
    "Shares",
    [
        renown.forecast.series(tweets.filter(target=t), prices.filter(target=t), **NEW_YORK)
        for t in tickers
    ],
)
# A day's top headlines are known only when it ends, so they are placed after that day's close.
news = pl.read_parquet(data / "reddit_news_djia.parquet").select(
    "text", date=pl.format("{} 23:59", pl.col("date").cast(pl.Date))
)
show(
    "Dow", [renown.forecast.series(news, pl.read_parquet(data / "djia_prices.parquet"), **NEW_YORK)]
)
