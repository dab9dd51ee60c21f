"""Every command, Python call and web route, on small, large and awkward inputs.

The floor beside each is what pandas and VADER take just to score the same posts.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import peers
from benchmarks.common import parser, show
from benchmarks.speed import RENOWN, posts, process, seconds

FAST = "--brand Lumo --model fast"
BRANDS = [
    f"{a}{b}{c}" for a in ("Zor", "Vex", "Quil", "Brax", "Dul") for b in "aeiou" for c in "klmnprtx"
]
ON_EVERY_INPUT = [
    "report {file} {brands} -o out.html",
    "score {file} {brands} -o out.csv",
]
COMMANDS = [
    f"report {{file}} {FAST} -o out.xlsx",
    f"score {{file}} {FAST} -o out.xlsx",
    f"evaluate {{file}} {FAST} --sample 200 -o {{name}}-sample.xlsx",
    f"campaign {{file}} {FAST} --start 2024-09-01 -o out.html",
    "campaign {file} --airings airings.csv --model fast -o out.html",
    "suggest {file} --brand Lumo",
    "forecast series {file} --outcomes sales.csv --model fast --brand Lumo",
    f"init {{name}} {FAST}",
    "add {file} --workspace {name}",
    "report --workspace {name} -o out.html",
    "export --workspace {name} -o out.parquet",
    "forget --workspace {name} --author a7",
    "mine clean {file} -o out.csv",
    "mine code {file} -o out.parquet",
    "mine terms {file} --group-column kind",
    "mine clusters {file} --clusters 8",
    "mine components {file} --components 5",
    "train {file} --label-column kind --model bayes -o {name}-model",
    "evaluate {file} --label-column kind --model {name}-model",
]
CALLS = [
    "renown.read('{file}')",
    "renown.score(renown.read('{file}')['text'], 'Lumo', 'fast')",
    "renown.report(pandas.read_csv('{file}'), 'Lumo', model='fast')",
]


def rows(texts: pl.Series, brands: list[str], days: int = 366) -> pl.DataFrame:
    """Return the texts as posts that each name one of the brands."""
    rng, size = np.random.default_rng(0), len(texts)
    offsets = pl.duration(seconds=pl.Series(np.sort(rng.integers(0, days * 86_400, size))))
    return pl.select(
        id=pl.int_range(size),
        text="@" + pl.Series(rng.choice(brands, size)) + " " + texts,
        created_at=datetime(2025, 1, 1) - timedelta(days) + offsets,
        author="a" + pl.Series(rng.integers(0, size, size)).cast(pl.String),
        kind=pl.Series(rng.choice(["one", "two"], size)),
    )


def inputs(data: Path) -> dict[str, tuple[pl.DataFrame, str]]:
    """Return each input's posts and options, by its file's name."""

    def texts(name: str) -> pl.Series:
        return (
            pl.read_parquet(data / f"{name}.parquet")["text"]
            .drop_nulls()
            .unique()
            .sort()
            .shuffle(0)
        )

    short, signs = (
        texts("brand_tweets_unlabelled"),
        pl.read_csv(data / "lexicon_emoji.csv")["emoji"],
    )
    emoji = [signs.sample(100_000, with_replacement=True, seed=n) for n in range(12)]
    with_emoji = pl.select(pl.concat_str(*emoji[:6], short[:100_000], *emoji[6:])).to_series()
    long = pl.concat([texts("movie_reviews"), texts("bbc_news")])
    half_million = pl.concat(
        [short, pl.Series(posts(data)), texts("stocknet_tweets"), texts("goemotions")]
    )
    many = " ".join(f"--brand {name}" for name in BRANDS) + " --model fast"
    return {
        "small.csv": (rows(short[:500], ["Lumo"]), FAST),
        "large.csv": (rows(short[:150_000], ["Lumo"]), FAST),
        "long-reviews.csv": (rows(long, ["Lumo"]), FAST),
        "emoji.csv": (rows(with_emoji, ["Lumo"]), FAST),
        "200-brands.csv": (rows(half_million[:200_000], BRANDS), many),
        "workbook.xlsx": (rows(half_million[:500_000], ["Lumo"]), FAST),
        "ten-years.csv": (rows(half_million[:300_000], ["Lumo"], 3653), FAST),
    }


def write_sheets() -> None:
    """Write invented sales and airings."""
    days = pl.date_range(datetime(2024, 1, 1), datetime(2024, 12, 31), eager=True)
    pl.DataFrame(
        {"date": days, "sales": np.random.default_rng(0).poisson(900, len(days))}
    ).write_csv("sales.csv")
    airings = {
        "ad": "Spot",
        "brand": "Lumo",
        "show": "News",
        "time": [f"{day} 20:15" for day in days[30::20]],
    }
    pl.DataFrame(airings).write_csv("airings.csv")


def time_input(file: str, table: pl.DataFrame, brands: str) -> None:
    """Print the times of all that is run on one input."""
    table.write_excel(file) if file.endswith(".xlsx") else table.write_csv(file)
    some, vader = (
        table["text"].sample(max(table.height // 20, 200), seed=0).to_list(),
        peers.vader(),
    )
    floor, name = seconds(lambda: vader(some)) * table.height / len(some), Path(file).stem
    is_plain, found = name in ("small", "large"), []
    for command in ON_EVERY_INPUT + COMMANDS * is_plain:
        given = command.format(file=file, name=name, brands=brands)
        hourly = ["--every", "hour"] * (name == "ten-years" and given.startswith("report"))
        shown = command.format(file="", name="w", brands="").replace(FAST, "")
        found.append(process(f"`{' '.join(shown.split())}`", *RENOWN, *shlex.split(given), *hourly))
    for call in CALLS * is_plain:
        code = f"import {'pandas, ' * ('pandas' in call)}renown; {call.format(file=file)}"
        found.append(process(f"`{call.format(file='')}`", sys.executable, "-c", code))
    show(f"{file}: {table.height:,} posts, which VADER scores in {floor:.2f} s", found)


def main(data: Path, only: list[str]) -> None:
    """Print a table for each input, and then those of the web app."""
    data, home = data.resolve(), Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_sheets()
        for file, (table, brands) in inputs(data).items():
            if not only or Path(file).stem in only:
                time_input(file, table, brands)
        os.chdir(home)
    if not only or "web" in only:
        subprocess.run([sys.executable, "-m", "benchmarks.web", "--data", data], check=True)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", default=[], help="inputs by name, or web")
    main(**vars(options.parse_args()))
