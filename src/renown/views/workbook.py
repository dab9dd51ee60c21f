"""The findings as a workbook with native charts."""

from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter

from renown import limits
from renown.reputation.findings import Findings, Timeline
from renown.reputation.summary import summary
from renown.schema import SENTIMENTS
from renown.views.charts import PALETTE, TONES
from renown.views.sheets import add_sheet, add_summary, new_workbook, titled

_CHARTED_BRANDS = 30
_FORMATS = {
    name + ending: "0.00" if name == "ratio" else "0.0%"
    for name in (
        *SENTIMENTS,
        "net",
        "ratio",
        "favourable",
        "share_of_voice",
        "change",
        "share",
        "probability",
    )
    for ending in ("", "_low", "_high", "_before")
}


def _cells(sheet: str, table: pl.DataFrame, column: str, first: int, rows: int) -> list[Any]:
    place = table.columns.index(column)
    return [sheet, first + 1, place, first + rows, place]


def _shares_chart(book: xlsxwriter.Workbook, brands: pl.DataFrame) -> Any:
    chart, rows = (
        book.add_chart({"type": "bar", "subtype": "percent_stacked"}),
        min(brands.height, _CHARTED_BRANDS),
    )
    for label, tone in TONES.items():
        chart.add_series(
            {
                "name": label,
                "categories": _cells("Brands", brands, "brand", 0, rows),
                "values": _cells("Brands", brands, label, 0, rows),
                "fill": {"color": tone},
                "gap": 60,
            }
        )
    chart.set_y_axis({"reverse": True})
    return titled(chart, "Shares of opinion")


def _trend_chart(
    book: xlsxwriter.Workbook, findings: Findings, timeline: Timeline, column: str, title: str
) -> Any:
    chart, trend = book.add_chart({"type": "line"}), timeline.trend
    periods = trend.height // findings.brands.height
    busiest = findings.brands.with_row_index().sort("volume", descending=True, maintain_order=True)
    for at, colour in zip(busiest["index"], PALETTE, strict=False):
        chart.add_series(
            {
                "name": ["Brands", at + 1, 0],
                "categories": _cells("Trend", trend, "period", at * periods, periods),
                "values": _cells("Trend", trend, column, at * periods, periods),
                "line": {"color": colour, "width": 1.75},
                "marker": {
                    "type": "circle",
                    "size": 3,
                    "fill": {"color": colour},
                    "border": {"color": colour},
                },
            }
        )
    shown = "d mmm hh:mm" if timeline.every == "hour" else "d mmm yy"
    chart.set_x_axis({"text_axis": True, "num_format": shown, "label_position": "low"})
    chart.set_y_axis(
        {
            "num_format": "0%" if column == "net" else "#,##0",
            "major_gridlines": {"visible": True, "line": {"color": "#e2e6ec"}},
        }
    )
    return titled(chart, f"{title} by {timeline.every}")


def write_workbook(findings: Findings, path: Path) -> None:
    """Write a sheet of sentences and charts, then a sheet for each table."""
    timeline, rows = findings.timeline, findings.rows
    sentences = [*summary(findings), f"Times are in {findings.timezone}. Model: {findings.model}."]
    account = {"counted as opinions": rows.counted, **rows.set_aside, "read": rows.read}
    text, most = pl.col("text"), limits.CELL_CHARACTERS // 2 - 50
    cut = pl.format("{} [cut; see the file and line]", text.str.head(most))
    tables = {
        "Brands": findings.brands,
        "Trend": timeline.trend if timeline else None,
        "Comparison": timeline.comparison if timeline else None,
        "Words": findings.words,
        "Posts": findings.posts.with_columns(
            text=pl.when(text.str.len_chars() > most).then(cut).otherwise(text)
        ),
        "Authors": findings.authors,
        "Networks": findings.networks,
        "Ratings": findings.ratings,
        "Rows": pl.DataFrame({"what": list(account), "rows": list(account.values())}),
        "Notes": pl.DataFrame({"note": findings.notes}),
    }
    with new_workbook(path) as book:
        front = add_summary(book, "Reputation report", sentences)
        for name, table in tables.items():
            if table is not None and table.height:
                add_sheet(book, name, [table], _FORMATS)
        drawn = [_shares_chart(book, findings.brands)]
        if timeline:
            drawn += [
                _trend_chart(book, findings, timeline, *c)
                for c in (("net", "Net sentiment"), ("volume", "Posts"))
            ]
        for at, chart in enumerate(drawn):
            front.insert_chart(len(sentences) + 2 + 18 * at, 0, chart)
