"""An analysis as a page, a workbook, JSON, or tables in a terminal."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from renown.notes import printable
from renown.result import Analysis, Picture
from renown.views.output import replacing
from renown.views.plots import plot
from renown.views.tables import WRITERS, write_table

_ROW_BY_ROW = ("Documents", "Items", "Periods")
_PAGE_ROWS, _TERMINAL_ROWS = 100, 60


@dataclass(frozen=True)
class _Shown:
    columns: list[str]
    worded: list[str]
    rows: list[list[str]]


def _cell(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, float):
        size = abs(value)
        decimals = 0 if size >= 1000 else 1 if size >= 100 else 3
        return format(value, ".2g" if 0 < size < 0.01 else f",.{decimals}f")
    return "–" if value is None else f"{value:,}" if type(value) is int else str(value)


def _shown(table: pl.DataFrame, most: int) -> _Shown:
    """Return the first rows as text, with each interval's bounds beside its value."""
    names = [
        n
        for n in table.columns
        if n.rpartition("_")[2] not in ("low", "high") or n.rpartition("_")[0] not in table.columns
    ]

    def cell(row: dict[str, Any], name: str) -> str:
        bounded = row.get(f"{name}_low") is not None
        return _cell(row[name]) + (
            f" ({_cell(row[f'{name}_low'])} to {_cell(row[f'{name}_high'])})" if bounded else ""
        )

    worded = [name.replace("_", " ") for name in names if not table[name].dtype.is_numeric()]
    rows = [[cell(row, name) for name in names] for row in table.head(most).iter_rows(named=True)]
    return _Shown([name.replace("_", " ") for name in names], worded, rows)


def _in_reading_order(analysis: Analysis) -> list[tuple[str, pl.DataFrame]]:
    return sorted(
        analysis.tables.items(),
        key=lambda item: item[0] in _ROW_BY_ROW or item[1].height > _PAGE_ROWS,
    )


def page_values(analysis: Analysis) -> dict[str, Any]:
    """Return what the template analysis_parts.html shows."""
    return {
        "title": analysis.title,
        "sentences": analysis.sentences,
        "pictures": [(picture.title, plot(picture)) for picture in analysis.pictures],
        "tables": [
            (n, _shown(t, _PAGE_ROWS), max(t.height - _PAGE_ROWS, 0))
            for n, t in _in_reading_order(analysis)
        ],
    }


def render_analysis(analysis: Analysis) -> str:
    """Return the analysis as HTML."""
    from renown.views.html import render

    return render("analysis.html", **page_values(analysis))


def print_analysis(analysis: Analysis) -> None:
    """Print the sentences, and the top of each table but those that repeat the input row by row."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(printable("\n".join(analysis.sentences)))
    for name, table in analysis.tables.items():
        if name not in _ROW_BY_ROW and (name != "Predictions" or table.height <= _TERMINAL_ROWS):
            shown = _shown(table, _TERMINAL_ROWS)
            heads = (
                Column(
                    printable(c), justify="left" if c in shown.worded else "right", overflow="fold"
                )
                for c in shown.columns
            )
            more = (
                f"{table.height - _TERMINAL_ROWS:,} more rows: see -o"
                if table.height > _TERMINAL_ROWS
                else None
            )
            printed = Table(
                *heads,
                title=f"\n{name}",
                title_justify="left",
                caption=more,
                box=box.SIMPLE_HEAD,
                show_edge=False,
            )
            for row in shown.rows:
                printed.add_row(*(printable(" ".join(cell.split())) for cell in row))
            console.print(printed)


def _native(book: Any, sheet: str, picture: Picture) -> Any:
    """Return a picture as Excel's own chart, where a band becomes a second line."""
    from renown.views.sheets import add_plot, add_sheet, titled

    if picture.band:
        lines = picture.rows.select(picture.x, seen=picture.y, usual=picture.band).unpivot(
            index=picture.x, variable_name="line", value_name=picture.y
        )
        picture = replace(picture, rows=lines, colour="line")
    if picture.kind != "bars":
        return add_plot(book, sheet, picture)
    value, low, high = (pl.col(picture.y + end) for end in ("", "_low", "_high"))
    rows = picture.rows.select(picture.x, value, below=value - low, above=high - value)
    add_sheet(book, sheet, [rows])
    names, values, below, above = (
        f"='{sheet}'!${column}$2:${column}${rows.height + 1}" for column in "ABCD"
    )
    chart = book.add_chart({"type": "bar"})
    whiskers = {"type": "custom", "minus_values": below, "plus_values": above}
    chart.add_series({"categories": names, "values": values, "x_error_bars": whiskers})
    chart.set_y_axis({"reverse": True, "label_position": "low"})
    return titled(chart, picture.title, legend=False)


def _workbook(analysis: Analysis, path: Path) -> None:
    from renown.views.sheets import add_sheet, add_summary, new_workbook

    with new_workbook(path) as book:
        front = add_summary(book, analysis.title, analysis.sentences)
        for name, table in _in_reading_order(analysis):
            add_sheet(book, name, [table])
        for at, picture in enumerate(analysis.pictures):
            front.insert_chart(
                len(analysis.sentences) + 2 + 18 * at, 0, _native(book, f"Chart {at + 1}", picture)
            )


FORMATS = list(dict.fromkeys([".html", ".xlsx", ".json", *WRITERS]))


def write_analysis(analysis: Analysis, path: Path) -> None:
    """Write everything as .html, .xlsx or .json, or the main table in another format."""
    ending = path.suffix.lower()
    if ending not in FORMATS[:3]:
        write_table([next(iter(analysis.tables.values()))], path)
        return
    with replacing(path) as draft:
        if ending == ".xlsx":
            _workbook(analysis, draft)
        elif ending == ".html":
            draft.write_text(render_analysis(analysis), "utf-8")
        else:
            tables = {
                name.lower(): table.fill_nan(None).to_dicts()
                for name, table in analysis.tables.items()
            }
            draft.write_text(
                json.dumps(
                    {"summary": analysis.sentences, **tables}, ensure_ascii=False, default=str
                )
                + "\n",
                "utf-8",
            )
