"""What every format's reader yields: frames of the file's own columns, with two of ours."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from renown import limits
from renown.errors import InputError

LINE = "\0line"
"""Where the record starts in its file, counted from 1."""
BROKEN = "\0broken"
"""True for a record that could not be read; its other columns are null."""


def check_width(name: str, columns: int) -> None:
    """Refuse a table with too many columns."""
    if columns > limits.COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {limits.COLUMNS:,}. "
            "Save a copy with only the columns that you need."
        )


def check_unpacked(name: str, size: int) -> None:
    """Refuse a workbook or archive that unpacks to more than the limit."""
    if size > limits.UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to more than the limit of {limits.UNPACKED_BYTES // 10**9} GB. "
            "Give the posts as uncompressed CSV or Parquet, which have no limit."
        )


def check_lines(name: str, path: Path) -> None:
    """Refuse a line too long to hold in memory, by looking for a line's end at intervals."""
    with path.open(encoding="latin-1", newline="") as file:
        for start in range(0, path.stat().st_size - limits.LINE_BYTES, limits.LINE_BYTES):
            file.seek(start)
            if len(file.readline(limits.LINE_BYTES + 1)) > limits.LINE_BYTES:
                raise InputError(
                    f"{name} has a line longer than the limit of {limits.LINE_BYTES // 10**6} MB. "
                    "Check that it is a file of posts."
                )


def spellable(name: str) -> str:
    """Return a file's or a column's name, with an escape for each part that is not Unicode."""
    return name.encode(errors="backslashreplace").decode()


def located(rows: pl.DataFrame, lines: Sequence[int], broken: Sequence[int] = ()) -> pl.DataFrame:
    """Add each row's line, and an empty row for each line in `broken`."""
    # Polars would take a column called "*" or "^...$" for a pattern.
    own = [c.alias(f"{c.name} ") if re.fullmatch(r"\*|\^.*\$", c.name) else c for c in rows]
    good = pl.DataFrame([*own, pl.Series(LINE, lines, pl.Int64)]).with_columns(
        pl.lit(False).alias(BROKEN)
    )
    if not broken:
        return good
    bad = pl.DataFrame({LINE: broken, BROKEN: True})
    return pl.concat([good, bad], how="diagonal").sort(LINE, maintain_order=True)


def without_total(rows: pl.DataFrame) -> pl.DataFrame:
    """Empty a last row that starts with "Total" and holds only figures; it is still counted."""
    own = rows.drop(LINE, BROKEN)
    cells = [str(cell) for row in own.tail(1).rows() for cell in row if cell is not None]
    first, *rest = cells or [""]
    is_total = re.fullmatch(r"(Grand )?(Total|TOTAL|Sum)s?:?", first)
    if not is_total or not rest or any(map(str.isalpha, "".join(rest))):
        return rows
    return pl.concat([rows.head(-1), rows.tail(1).select(LINE, BROKEN)], how="diagonal")
