"""Read any number of files or frames as one run of posts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from renown.errors import InputError
from renown.notes import Notes
from renown.options import ReadOptions
from renown.schema import BATCH_ROWS, NOT_POSTS, POSTS
from renown.sources.files.folder import read_folder
from renown.sources.files.formats import read_rows
from renown.sources.files.rows import BROKEN, LINE, located, spellable
from renown.sources.files.table import Table
from renown.sources.files.times import check_zone
from renown.spill import Spill

File = str | os.PathLike[str]


def to_series(values: Any) -> pl.Series:
    """Return a list, an array or a pandas or Polars series as a Polars series; NaN is null."""
    if isinstance(values, pl.Series):
        return values.fill_nan(None) if values.dtype.is_float() else values
    items = values.tolist() if hasattr(values, "tolist") else list(values)
    try:
        return pl.Series(items, dtype=pl.String)
    except (TypeError, ValueError):
        blank = (item is None or str(item) in ("nan", "<NA>", "NaT") for item in items)
        texts = [
            None if gone else str(item).encode(errors="replace")
            for item, gone in zip(items, blank, strict=True)
        ]
        return pl.Series(texts, dtype=pl.Binary).cast(pl.String)


def to_frame(table: Any) -> pl.DataFrame:
    """Return a pandas or Polars frame as a Polars one."""
    if isinstance(table, pl.DataFrame):
        return table
    return pl.DataFrame({str(name): to_series(cells) for name, cells in table.items()})


class Reading:
    """Every row of the sources as a post, in order, with `row` counting them from 0."""

    def __init__(self, source: Any, options: ReadOptions, scratch: Path) -> None:
        self.zone = check_zone(options.timezone)
        self.options = replace(options, timezone=options.timezone and self.zone)
        self.notes = Notes()
        self.tables: list[Table] = []
        if isinstance(source, pl.LazyFrame):
            source = source.collect()
        is_posts = isinstance(source, pl.DataFrame) and source.schema == POSTS and source.height
        if is_posts and not any(
            value for name, value in vars(options).items() if "_column" in name
        ):
            # Which post stands for its repeats depends on which posts are here,
            # so it is settled anew.
            kept = pl.when(pl.col("flag").is_in(NOT_POSTS)).then("flag")
            batches: Iterable[pl.DataFrame] = source.with_columns(kept).iter_slices(BATCH_ROWS)
        else:
            self.tables = list(self._tables(source, scratch))
            batches = (batch for table in self.tables for batch in table.posts())
        self.posts = Spill(_numbered(batches), scratch)

    def own_rows(self) -> Iterator[pl.DataFrame]:
        """Yield the sources' own rows, batch for batch with the posts, with the same columns."""
        spills = [table.rows for table in self.tables] or [self.posts]
        shape = pl.concat([rows.schema.to_frame() for rows in spills], how="diagonal_relaxed")
        for batch in (batch for rows in spills for batch in rows):
            yield pl.concat([shape, batch], how="diagonal_relaxed").drop(LINE, BROKEN, strict=False)

    def _tables(self, source: Any, scratch: Path) -> Iterator[Table]:
        if hasattr(source, "columns"):
            source = to_frame(source)
            rows = located(source, range(1, source.height + 1)).iter_slices(BATCH_ROWS)
            yield Table("the frame", rows, self.options, scratch, self.notes)
            return
        for path in files_in(source):
            name = "standard input" if str(path) == "-" else spellable(str(path))
            rows = (
                read_folder(path, self.options)
                if path.is_dir()
                else read_rows(name, path, self.options, scratch, self.notes)
            )
            yield Table(name, rows, self.options, scratch, self.notes)


def files_in(source: Any) -> list[Path]:
    """Return the files that a source names: one, several, or none for a frame."""
    if hasattr(source, "collect_schema") or hasattr(source, "columns"):
        return []
    files = [source] if isinstance(source, str | os.PathLike) else source
    if (
        not isinstance(files, Sequence)
        or not files
        or not all(isinstance(f, str | os.PathLike) for f in files)
    ):
        raise InputError(
            "Give the posts as a file, a list of files, or a Polars or pandas frame. Join several "
            "frames with concat, and give a series as series.to_frame()."
        )
    return [Path(file) for file in files]


def _numbered(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    start = 0
    for batch in batches:
        yield batch.with_row_index("row", start)
        start += batch.height
