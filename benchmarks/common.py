"""The public test sets, and how results are printed."""

import argparse
import hashlib
import logging
from pathlib import Path

import polars as pl

CLASSES = ["negative", "neutral", "positive"]
UNSEEN = ["brands_sxsw", "twitter_entity", "selfdriving", "dong2014"]


def parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser with the option that every benchmark takes."""
    logging.getLogger("renown").setLevel(logging.ERROR)
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    return result


def held_out(data: Path, name: str, dev: bool = False) -> pl.DataFrame:
    """Return a set's test split or, if it has none, the half whose text hash is odd.

    With `dev`, return the set's other rows.
    """
    rows = pl.read_parquet(data / f"{name}.parquet").drop_nulls("text")
    rows = rows.filter(pl.col("label").is_in(CLASSES))
    if "split" in rows.columns:
        is_test = rows["split"] == "test"
    else:
        is_test = pl.Series(hashlib.sha256(t.encode()).digest()[7] % 2 == 1 for t in rows["text"])
    rows = rows.filter(is_test != dev)
    # In brands_sxsw, having a target at all gives the label away.
    has_target = "target" in rows.columns and name != "brands_sxsw"
    return rows.select("text", "label", brand="target" if has_target else pl.lit(None, pl.String))


def show(title: str, rows: list[dict[str, object]]) -> None:
    """Print rows as a Markdown table."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, ["---"] * len(names)]
    lines += [
        [f"{v:.3f}" if isinstance(v := row.get(n, ""), float) else str(v) for n in names]
        for row in rows
    ]
    print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
