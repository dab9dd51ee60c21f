"""Write batches of rows as CSV, Parquet, JSON Lines or a workbook."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl

from renown.spill import Spill
from renown.views.output import replacing

ISO_TIME = "%Y-%m-%dT%H:%M:%S%.fZ"
_FORMULA = r"^([=+\-@\t\r])"
_NUMBER = r"^-?(?:0|[1-9][0-9]{0,10})(?:\.[0-9]{1,4})?$"


def _flat(column: pl.Series) -> pl.Series:
    """Spell out what a cell cannot hold."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        values = (
            v if v is None else json.dumps(v, ensure_ascii=False, default=str)
            for v in column.to_list()
        )
        return pl.Series(column.name, list(values), pl.String)
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column


def _inert(texts: pl.Series) -> pl.Series:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    risky = texts.str.contains(_FORMULA) & ~texts.str.contains(r"^[-+]?[0-9.,]*$")
    return ("'" + texts).zip_with(risky.fill_null(False), texts).alias(texts.name)


def _csv(batches: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for at, batch in enumerate(batches):
            safe = pl.DataFrame(
                [_inert(c) if c.dtype == pl.String else c for c in map(_flat, batch)]
            )
            safe = safe.with_columns(pl.col(pl.Datetime("us", "UTC")).dt.to_string(ISO_TIME))
            safe.columns = _inert(pl.Series(safe.columns)).to_list()
            safe.write_csv(file, include_header=not at, float_scientific=False)


def _json_lines(batches: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for batch in batches:
            batch.with_columns(pl.col(pl.Binary).bin.encode("base64")).write_ndjson(file)


def _parquet(batches: Iterable[pl.DataFrame], path: Path) -> None:
    Spill(batches, path.parent).scan().sink_parquet(path)


def _as_numbers(column: pl.Series) -> pl.Series:
    """Let a workbook sum a column that a text file gave as digits; "007" stays text."""
    if column.dtype == pl.String and column.name != "text" and column.str.contains(_NUMBER).all():
        return column.cast(pl.Float64) if column.count() else column
    return column


def _workbook(batches: Iterable[pl.DataFrame], path: Path) -> None:
    from renown.views.sheets import add_sheet, new_workbook

    with new_workbook(path) as book:
        add_sheet(
            book, "Posts", (pl.DataFrame([_as_numbers(_flat(c)) for c in b]) for b in batches)
        )


WRITERS: dict[str, Callable[[Iterable[pl.DataFrame], Path], None]] = {
    ".csv": _csv,
    ".parquet": _parquet,
    ".xlsx": _workbook,
    ".jsonl": _json_lines,
}


def beside(own: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    """Put our columns after a file's own; one of its own with the same name becomes input_NAME."""
    for name in (name for name in added.columns if name in own.columns):
        kept = f"input_{name}"
        while kept in own.columns:
            kept = f"input_{kept}"
        own = own.rename({name: kept})
    return pl.DataFrame([*own, *added])


def write_table(batches: Iterable[pl.DataFrame], path: Path) -> None:
    """Write the batches in the format that the path's ending names."""
    with replacing(path) as draft:
        WRITERS[path.suffix.lower()](batches, draft)
