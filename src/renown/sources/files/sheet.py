"""A small table that holds something other than posts, such as a lexicon."""

import tempfile
from pathlib import Path

import polars as pl

from renown.errors import InputError
from renown.notes import Notes
from renown.options import ReadOptions
from renown.sources.files.formats import read_rows
from renown.sources.files.rows import BROKEN, LINE, without_total


def read_sheet(path: Path, known_column: str | None = None) -> pl.DataFrame:
    """Return the file's rows that hold anything. A broken row is an error, as each one matters."""
    options = ReadOptions(text_column=known_column)
    with tempfile.TemporaryDirectory(prefix="renown-") as scratch:
        batches = list(read_rows(str(path), path, options, Path(scratch), Notes(), prose=False))
    if not batches:
        raise InputError(f"{path} is empty. Check the file.")
    rows = without_total(pl.concat(batches, how="diagonal_relaxed"))
    if rows[BROKEN].any():
        raise InputError(
            f"{path}, line {rows.filter(BROKEN)[LINE][0]}, "
            "is broken or has too few or too many cells. Mend that line."
        )
    rows = rows.drop(LINE, BROKEN).with_columns(
        pl.col(pl.String).str.strip_chars().replace("", None)
    )
    return rows.filter(pl.any_horizontal(pl.all().is_not_null()))
