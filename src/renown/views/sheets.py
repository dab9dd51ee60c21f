"""Tables as worksheets, where text always stays text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter

from renown import limits
from renown.errors import InputError
from renown.result import Picture

_WIDE = {"text": 80, "link": 30, "summary": 130, "sentence": 70, "why": 60, "note": 130}

_MOST_LINKS = 65_000


@contextmanager
def new_workbook(path: Path) -> Iterator[xlsxwriter.Workbook]:
    """Yield a workbook that streams its rows to disk."""
    book = xlsxwriter.Workbook(
        path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    )
    try:
        yield book
    finally:
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise OSError(str(error)) from error


def check_fits(rows: int, longest_cell: int) -> None:
    """Refuse a table that Excel would cut."""
    if rows >= limits.SHEET_ROWS:
        problem = f"{rows:,} rows, and a sheet's limit is {limits.SHEET_ROWS:,} with the header"
    elif longest_cell > limits.CELL_CHARACTERS:
        problem = (
            f"a text of {longest_cell:,} characters, "
            f"and a cell's limit is {limits.CELL_CHARACTERS:,}"
        )
    else:
        return
    raise InputError(f"The workbook would have {problem}. Write another format, such as .csv.")


def longest_cell(table: pl.DataFrame) -> int:
    """Return the length of the table's longest text."""
    lengths = (column.str.len_chars().max() for column in table if column.dtype == pl.String)
    return max((length for length in lengths if isinstance(length, int)), default=0)


def cut_to_fit(table: pl.DataFrame) -> pl.DataFrame:
    """Cut a quoted `text` that no cell could hold, and say so in it."""
    if "text" not in table.columns:
        return table
    text, most = pl.col("text"), limits.CELL_CHARACTERS // 2 - 50
    cut = pl.format("{} [cut; see the file and line]", text.str.head(most))
    return table.with_columns(text=pl.when(text.str.len_chars() > most).then(cut).otherwise(text))


def _for_cells(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Datetime):
        return column.dt.replace_time_zone(None)
    if column.dtype.is_float():
        return column.set(~column.is_finite(), None)
    keeps_digits = column.dtype.is_integer() and column.cast(pl.Float64).abs().lt(1e15).all()
    return (
        column if keeps_digits or column.dtype in (pl.Boolean, pl.Date) else column.cast(pl.String)
    )


def add_sheet(
    book: xlsxwriter.Workbook,
    name: str,
    batches: Iterable[pl.DataFrame],
    formats: dict[str, str] | None = None,
    is_report: bool = False,
) -> Any:
    """Write a table with a frozen, filtered header; `formats` gives columns a number format.

    In a report, long texts wrap, and a `link` to a web page can be clicked.
    """
    sheet = book.add_worksheet(name)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    at, width = 0, 0
    for batch in batches:
        check_fits(at + batch.height, longest_cell(batch))
        batch = pl.DataFrame(list(map(_for_cells, batch)))
        if not width:
            width, heading = batch.width, book.add_format({"bold": True, "bottom": 1})
            for place, (column, kind) in enumerate(batch.schema.items()):
                shown = (
                    "yyyy-mm-dd hh:mm"
                    if kind == pl.Datetime
                    else "yyyy-mm-dd"
                    if kind == pl.Date
                    else (formats or {}).get(column)
                )
                size = _WIDE.get(
                    column, max(len(column) + 4, 18 if kind in (pl.String, pl.Datetime) else 9)
                )
                style = (
                    {"num_format": shown} if shown else {"text_wrap": is_report and column in _WIDE}
                )
                sheet.set_column(place, place, size, book.add_format(style))
                sheet.write_string(0, place, column, heading)
        writers = [_writer(sheet, kind) for kind in batch.dtypes]
        if is_report and "link" in batch.columns:
            writers[batch.columns.index("link")] = _link_writer(sheet)
        for row in batch.iter_rows():
            at += 1
            for place, value in enumerate(row):
                if value is not None:
                    writers[place](at, place, value)
    sheet.freeze_panes(1, int(is_report and batch.columns[0] == "brand"))
    sheet.set_landscape()
    sheet.repeat_rows(0)
    sheet.autofilter(0, 0, at, width - 1)
    return sheet


def _writer(sheet: Any, kind: pl.DataType) -> Any:
    if kind == pl.String:

        def write_text(row: int, place: int, text: str) -> None:
            # XlsxWriter takes a string between <r> and </r> for its own markup.
            is_markup = text.startswith("<r>") and text.endswith("</r>")
            sheet.write_string(row, place, text + " " * is_markup)

        return write_text
    if kind.is_temporal():
        return sheet.write_datetime
    return sheet.write_boolean if kind == pl.Boolean else sheet.write_number


def _link_writer(sheet: Any) -> Any:
    def write_link(row: int, place: int, link: str) -> None:
        is_plain = re.fullmatch(r"https?://[!#-;=?-~]{1,250}", link) and row < _MOST_LINKS
        (sheet.write_url if is_plain else _writer(sheet, pl.String()))(row, place, link)

    return write_link


def add_summary(book: xlsxwriter.Workbook, title: str, sentences: list[str]) -> Any:
    """Write the front sheet's title and sentences; charts go below them."""
    front = book.add_worksheet("Summary")
    front.hide_gridlines(2)
    front.fit_to_pages(1, 0)
    front.set_column(0, 0, 102, book.add_format({"text_wrap": True, "valign": "top"}))
    front.write_string(0, 0, title, book.add_format({"bold": True, "font_size": 16}))
    for at, sentence in enumerate(sentences, 1):
        front.set_row(at, 15 * (len(sentence) // 100 + 1) + 5)
        _writer(front, pl.String())(at, 0, sentence)
    return front


def titled(chart: Any, title: str, legend: bool = True) -> Any:
    """Give a native chart its title, legend and size."""
    chart.set_title({"name": title, "name_font": {"size": 13}})
    chart.set_legend({"position": "bottom", "none": not legend})
    chart.set_size({"width": 720, "height": 340})
    return chart


def add_plot(book: xlsxwriter.Workbook, sheet: str, picture: Picture) -> Any:
    """Write a picture's rows to a sheet of their own, and return a native chart of them."""
    rows = picture.rows.select(
        picture.x,
        picture.y,
        *filter(None, [picture.label]),
        series=picture.colour or pl.lit(picture.y),
    )
    rows = rows.sort("series", maintain_order=True)
    add_sheet(book, sheet, [rows])
    chart, first = (
        book.add_chart(
            {"type": "scatter"} | ({"subtype": "straight"} if picture.kind == "lines" else {})
        ),
        1,
    )
    for part in rows.partition_by("series")[:255]:
        cells = [[sheet, first, column, first + part.height - 1, column] for column in (0, 1)]
        marker = (
            {"marker": {"type": "circle", "size": 5}}
            if picture.kind == "dots"
            else {"line": {"width": 1.5}}
        )
        chart.add_series(
            {
                "name": [sheet, first, rows.width - 1],
                "categories": cells[0],
                "values": cells[1],
                **marker,
            }
        )
        first += part.height
    for set_axis, name in ((chart.set_x_axis, picture.x), (chart.set_y_axis, picture.y)):
        set_axis(
            {"name": f" {name.replace('_', ' ')}", "label_position": "low"}
            | ({"num_format": "d mmm yy"} if rows[name].dtype.is_temporal() else {})
        )
    return titled(chart, picture.title, legend=picture.colour is not None)
