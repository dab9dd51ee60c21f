"""A full report on one and on ten million distinct posts, beside pandas and VADER."""

import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.common import parser, show
from benchmarks.speed import RENOWN, as_rows, posts, process

PANDAS_AND_VADER = (
    "import sys, pandas; from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer as S;"
    "pandas.read_csv(sys.argv[1])['text'].map(S().polarity_scores)"
)
_TURN = 200_000


def write_posts(data: Path, path: Path, size: int) -> None:
    """Write a year of posts, each the start of one real post and the end of another."""
    words = pl.Series(posts(data)).str.split(" ")
    words = words.filter(words.list.len() >= 6)
    starts, ends = (
        part.list.join(" ").unique(maintain_order=True)[:_TURN]
        for part in (words.list.head(9), words.list.tail(9))
    )
    with path.open("wb") as file:
        for turn in range(size // _TURN):
            texts = starts + " " + pl.concat([ends[turn + 1 :], ends[: turn + 1]])
            rows = as_rows(texts.shuffle(turn), turn * _TURN).with_columns(
                created_at=pl.datetime(2025, 1, 1)
                + pl.duration(seconds=pl.col("id").cast(pl.Int64) * 365 * 86_400 // size),
                author=pl.format("a{}", pl.col("id").hash() % (size // 2)),
            )
            rows.write_csv(file, include_header=not turn)


def main(data: Path, millions: int) -> None:
    """Print the table."""
    with tempfile.TemporaryDirectory() as folder:
        file, page, rows = Path(folder, "posts.csv"), Path(folder, "report.html"), []
        for size in (1_000_000, millions * 1_000_000):
            write_posts(data, file, size)
            if not rows:
                peer = (sys.executable, "-c", PANDAS_AND_VADER, file)
                rows.append(process(f"pandas and VADER, {size:,} posts", *peer))
            report = ("report", file, "--assign-brand", "Megabus", "--model", "fast", "-o", page)
            row = process(f"`renown report --model fast`, {size:,} posts", *RENOWN, *report)
            rows.append(row | {"× the peer": rows[0]["seconds"] * size / 1e6 / row["seconds"]})
    show("From CSV", rows)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--millions", type=int, default=10)
    main(**vars(options.parse_args()))
