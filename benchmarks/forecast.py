"""How often a forecast finds an effect in pure noise, and its time on a million scored posts."""

import tempfile
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import show
from benchmarks.speed import RENOWN, process
from renown.forecasting import launches, series, survey
from renown.forecasting.items import with_buzz

RUNS, START = 500, datetime(2025, 1, 1, tzinfo=UTC)


def mentions(rng: np.random.Generator, count: int, brands: int, days: int) -> pl.DataFrame:
    """Return posts at random times, with random feelings, over brands of very unequal size."""
    positive = rng.random(count)
    return pl.DataFrame(
        {
            "brand": [
                f"Item {n}" for n in rng.choice(brands, count, p=rng.dirichlet([2] * brands))
            ],
            "created_at": pl.Series(np.sort(rng.integers(0, days * 86_400_000_000, count))).cast(
                pl.Duration("us")
            )
            + START,
            "volume": 1,
            "positive": positive,
            "negative": 1 - positive,
        }
    )


def claims(seed: int) -> list[bool]:
    """Tell, for each form, whether it says that buzz helps with outcomes that are noise."""
    rng, names = np.random.default_rng(seed), [f"Item {n}" for n in range(24)]
    items = pl.DataFrame(
        {"item": names, "release": date(2025, 1, 8), "outcome": rng.lognormal(size=24)}
    )
    by_item = mentions(rng, 5000, 24, 8)
    walk = pl.DataFrame(
        {
            "cutoff": [START + timedelta(n) for n in range(120)],
            "value": rng.standard_t(4, 120).cumsum(),
        }
    )
    results = [
        launches.launches(with_buzz(items, by_item, 0, "UTC")[0], [], []),
        series.series(*series.table_of(walk, mentions(rng, 2000, 1, 120))),
        survey.benchmarks(items.select(brand="item", survey="outcome"), by_item),
    ]
    return [" nothing " not in result.sentences[0] for result in results]


def main() -> None:
    """Print both tables."""
    shares = np.mean([claims(seed) for seed in range(RUNS)], axis=0)
    show(
        f"Claims in {RUNS} runs on noise",
        [dict(zip(("launches", "series", "benchmarks"), shares, strict=True))],
    )
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        posts, sheet = Path(folder, "scored.parquet"), Path(folder, "sales.csv")
        rows = mentions(rng, 1_000_000, 1, 1000).rename(
            {"positive": "p_positive", "negative": "p_negative"}
        )
        rows.with_row_index("id").with_columns(
            text=pl.format("Invented post number {} about the item", "id")
        ).write_parquet(posts)
        pl.DataFrame(
            {
                "date": [START.date() + timedelta(n) for n in range(1000)],
                "sales": rng.normal(size=1000).cumsum(),
            }
        ).write_csv(sheet)
        command = ("forecast", "series", posts, "--outcomes", sheet, "-o", Path(folder, "out.html"))
        show(
            "Time",
            [process("A series of 1,000 days over 1,000,000 scored posts", *RENOWN, *command)],
        )


if __name__ == "__main__":
    main()
