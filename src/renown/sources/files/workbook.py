"""Excel workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase, digits
from typing import IO

import fastexcel
import polars as pl

from renown import limits
from renown.errors import InputError
from renown.notes import Notes
from renown.options import ReadOptions
from renown.schema import BATCH_ROWS
from renown.sources.files.header import SAMPLE_ROWS, Header, find_header
from renown.sources.files.rows import check_unpacked, check_width, located

_FILLED_CELL = r' r="[A-Z]{1,3}[0-9]{1,9}"[^>/]*><(?:\w+:)?(?:v|is|f)(?-u:\b)'
_STATED_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})([0-9]{1,9})"')
_BLOCK_BYTES = 4_000_000


def _corner(cells: IO[bytes]) -> tuple[str, int]:
    """Return the last column and the last row that hold a value, from a sheet's XML."""
    column, row, rest = "A", 0, b""
    while block := cells.read(_BLOCK_BYTES):
        found = pl.Series([(rest + block).decode("latin-1")]).str.extract_all(_FILLED_CELL)[0]
        places = found.str.splitn('"', 3).struct[1]
        columns = places.str.strip_chars_end(digits).unique()
        column = max([column, *columns], key=lambda letters: (len(letters), letters))
        rows = places.str.strip_chars_start(ascii_uppercase).cast(pl.Int64)
        row, rest = max([row, *rows.top_k(1)]), block[-200:]
    return column, row


def _fits(column: str, row: int, size: int) -> bool:
    width = sum((ord(letter) - 64) * 26**at for at, letter in enumerate(column[::-1]))
    return bool(width * row <= max(limits.SPARSE_CELLS, size // 4))


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse a stray cell far from the rest: every cell up to it would be held in memory."""
    check_unpacked(name, sum(item.file_size for item in archive.infolist()))
    for item in archive.infolist():
        if re.search(r"worksheets/[^/]+\.xml$", item.filename):
            with archive.open(item) as cells:
                # Searching a large sheet takes half as long as loading it, so its word is taken.
                stated = item.file_size > _BLOCK_BYTES and _STATED_CORNER.search(cells.read(4096))
                if stated and _fits(stated[1].decode(), int(stated[2]), item.file_size):
                    continue
                cells.seek(0)
                column, row = _corner(cells)
            if not _fits(column, row, item.file_size):
                raise InputError(
                    f"{name} has a mostly empty sheet with values as far out as column {column} "
                    f"and row {row:,}; the limit for such a sheet is {limits.SPARSE_CELLS:,} "
                    "cells. Delete the stray cells, or save the table as CSV."
                )


def _grid(name: str, book: fastexcel.ExcelReader, sheet: str) -> pl.DataFrame:
    cells = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
    check_width(name, cells.width)
    return cells.to_polars()


def _header(grid: pl.DataFrame, options: ReadOptions) -> Header:
    top = [[cell or "" for cell in row] for row in grid.head(SAMPLE_ROWS).rows()]
    return find_header(top, options.text_column)


def read_workbook(
    name: str, path: Path, options: ReadOptions, notes: Notes
) -> Iterator[pl.DataFrame]:
    """Yield the rows of the named sheet, or of all sheets laid out like the likeliest one."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_size(name, archive)
        book = fastexcel.read_excel(path.read_bytes())
        wanted = [s for s in book.sheet_names if (options.sheet or s).lower() == s.lower()]
        if not wanted:
            raise InputError(
                f"{name} has no sheet {options.sheet!r}; its sheets are "
                f"{', '.join(book.sheet_names)}. Pass one of those to --sheet."
            )
        grids = {sheet: _grid(name, book, sheet) for sheet in wanted}
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"{name} is not a workbook that can be opened; it may be damaged, protected by a "
            "password, or a zip archive. Unpack it, or save it again as .xlsx or CSV."
        ) from error
    headers = {sheet: _header(grid, options) for sheet, grid in grids.items() if grid.height}
    if not headers:
        return
    best = max(headers, key=lambda s: (min(headers[s].familiarity, 5), grids[s].height))
    taken = [sheet for sheet in headers if headers[sheet].names == headers[best].names]
    if len(headers) > 1:
        notes.warn(f"{name}: read {', '.join(taken)} of its {len(headers)} sheets (--sheet)")
    for sheet in taken:
        start = headers[sheet].start
        body = grids[sheet].slice(start)
        body.columns = headers[sheet].names
        rows = located(body, range(start + 1, start + 1 + body.height))
        yield from rows.iter_slices(BATCH_ROWS)
