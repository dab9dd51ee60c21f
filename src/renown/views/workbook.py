"""The findings as a workbook with native charts."""

from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter

from renown.reputation import left_out
from renown.reputation.findings import Findings
from renown.reputation.summary import summary
from renown.reputation.timeline import Changes, Timeline
from renown.schema import SENTIMENTS
from renown.views.charts import PALETTE, TONES
from renown.views.data import INTERNAL
from renown.views.sheets import add_sheet, add_summary, cut_to_fit, new_workbook, titled

_CHARTED_BRANDS = 30
_SHARES = [
    *SENTIMENTS, "net", "favourable", "share_of_voice", "change", "share", "probability",
    "accuracy", "gap", "rivals_net", "confidence", "effect",
]  # fmt: skip
_FORMATS = {
    name + way + ending: "0.00" if name == "ratio" else "0.0%"
    for name in (*_SHARES, "ratio")
    for way in ("", "_by_reach")
    for ending in ("", "_low", "_high", "_before", "_latest", "_with")
} | dict.fromkeys(["volume", "volume_before", "posts", "posts_before", "reach", "rows"], "#,##0")
_KEY = (
    "In the sheets, volume counts every post, reposts too, and posts only the opinions. "
    "Net is the positive share minus the negative. Low and high are the ends of a 95% interval."
)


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


def _causes(changes: Changes) -> pl.DataFrame:
    """Return a row for each cause of each explained change, with its most typical post."""
    rows = [
        {"brand": brand, "rank": rank, "cause": cause.name, "kind": cause.kind}
        | {"part": cause.part, "posts": cause.count, "phrases": ", ".join(cause.phrases)}
        | {name: next(iter(cause.posts[name]), None) for name in ("text", "link")}
        for (brand, rank), why in sorted(changes.explanations.items())
        for cause in why.causes
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def write_workbook(findings: Findings, path: Path) -> None:
    """Write a sheet of sentences and charts, then a sheet for each table."""
    timeline, rows, aside = findings.timeline, findings.rows, findings.left_out
    basis = f"Times are in {findings.timezone}. Model: {findings.model}."
    sentences = [*summary(findings), _KEY, basis]
    account = {"counted as opinions": rows.counted, **rows.set_aside, "read": rows.read}
    said = [
        (name, line)
        for name in findings.brands["brand"]
        for line in (*findings.themes.sentences.get(name, []), *left_out.sentences(aside, name))
    ]
    tables = {
        "Brands": findings.brands,
        "Differences": findings.differences,
        "Trend": timeline.trend if timeline else None,
        "Comparison": timeline.comparison if timeline else None,
        "Changes": findings.changes.table,
        "Causes": _causes(findings.changes),
        "Themes": findings.themes.table,
        "Theme posts": findings.themes.posts,
        "Complaints": findings.complaints.drop(INTERNAL),
        "In words": pl.DataFrame(said, ["brand", "summary"], orient="row"),
        "Words": findings.words,
        "Posts": findings.posts,
        "Authors": findings.authors,
        "Networks": findings.networks,
        "Ratings": findings.ratings,
        "Left out": aside.reasons,
        "Left-out posts": aside.examples,
        "Groups": aside.groups,
        "Group times": aside.group_times,
        "Group posts": aside.group_posts,
        "Suspect accounts": aside.accounts,
        "Rows": pl.DataFrame({"what": list(account), "rows": list(account.values())}),
        "Notes": pl.DataFrame({"note": findings.notes}),
    }
    local = pl.col(pl.Datetime("us", "UTC")).dt.convert_time_zone(findings.timezone)
    with new_workbook(path) as book:
        front = add_summary(book, "Reputation report", sentences)
        for name, table in tables.items():
            if table is not None and table.height:
                add_sheet(
                    book, name, [cut_to_fit(table.with_columns(local))], _FORMATS, is_report=True
                )
        drawn = [_shares_chart(book, findings.brands)]
        if timeline:
            drawn += [
                _trend_chart(book, findings, timeline, *c)
                for c in (("net", "Net sentiment"), ("volume", "Posts"))
            ]
        for at, chart in enumerate(drawn):
            front.insert_chart(len(sentences) + 2 + 18 * at, 0, chart)
