"""Excel workbooks."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import fastexcel
import polars as pl

from renown.errors import InputError
from renown.notes import Notes
from renown.options import ReadOptions
from renown.schema import BATCH_ROWS
from renown.sources.files.header import SAMPLE_ROWS, Header, find_header
from renown.sources.files.rows import check_unpacked, check_width, located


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
                check_unpacked(name, sum(item.file_size for item in archive.infolist()))
        book = fastexcel.read_excel(path.read_bytes())
        wanted = [s for s in book.sheet_names if (options.sheet or s).lower() == s.lower()]
        if not wanted:
            raise InputError(
                f"{name} has no sheet {options.sheet!r}; its sheets are "
                f"{', '.join(book.sheet_names)}. Pass one of those to --sheet."
            )
        grids = {sheet: _grid(name, book, sheet) for sheet in wanted}
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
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
