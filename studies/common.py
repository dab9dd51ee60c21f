"""What the studies share: the data folder, and cross-validation in a scratch folder."""

import argparse
import tempfile
from pathlib import Path

import polars as pl

import renown


def data_folder(description: str | None) -> Path:
    """Return the folder of public data sets that the command line names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    return parser.parse_args().data


def cross_validate(title: str, rows: pl.DataFrame, **options: object) -> None:
    """Print each method's held-out accuracy."""
    with tempfile.TemporaryDirectory() as folder:
        table = renown.train(rows, folder, **options).tables["Methods"]
    print(
        f"{title}:",
        ", ".join(
            f"{name} {accuracy:.2%}" for name, accuracy in table["method", "accuracy"].rows()
        ),
    )
