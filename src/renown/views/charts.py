"""The findings as Vega-Lite specifications."""

from typing import Any

import polars as pl

from renown.schema import SENTIMENTS

Spec = dict[str, Any]
TONES = {"negative": "#c8472b", "neutral": "#c9ced6", "positive": "#1f78b4"}
PALETTE = ["#0f766e", "#d98e04", "#7c3aed", "#56b4e9", "#8a2b0e", "#111827"]
INK, MUTED = "#1c2430", "#5b6676"
"""On a dark page, report.css swaps these colours, the palette and "white" for others."""
_CONFIG = {
    "font": "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 12, "labelColor": MUTED, "titleColor": MUTED,
        "titleFontWeight": "normal", "titleFontSize": 12, "gridColor": "#eceff3", "domain": False,
        "tickColor": "#d5dae1", "labelLimit": 150,
    },
    "legend": {
        "orient": "top", "title": None, "labelFontSize": 12, "labelColor": INK, "columns": 3,
        "symbolOpacity": 1,
    },
}  # fmt: skip


def chart(rows: pl.DataFrame, height: int, **parts: Any) -> Spec:
    """Return a chart of these rows."""
    return {"data": {"values": rows.to_dicts()}, "height": height, "config": _CONFIG, **parts}


def number(field: str, title: str | None = None, **more: Any) -> Spec:
    """Return the encoding of a numeric field."""
    return {"field": field, "type": "quantitative", "title": title, **more}


def names(field: str) -> Spec:
    """Return an axis of names, in the rows' order."""
    axis = {"ticks": False, "labelColor": INK, "labelFontSize": 13, "labelPadding": 8}
    return {"field": field, "type": "nominal", "sort": None, "title": None, "axis": axis}


def in_points(rows: pl.DataFrame) -> pl.DataFrame:
    """Return rows with net sentiment in points."""
    return rows.with_columns((pl.col("net", "net_low", "net_high") * 100).round(3))


NET_TIPS = [
    number("net", "Net sentiment", format="+.0f"),
    number("net_low", "At least", format="+.0f"),
    number("net_high", "At most", format="+.0f"),
    number("posts", "Opinions", format=","),
]


def zero(axis: str) -> Spec:
    """Return a layer with a line at zero."""
    return {
        "data": {"values": [{}]},
        "mark": {"type": "rule", "color": "#8a94a3"},
        "encoding": {axis: {"datum": 0, "type": "quantitative"}},
    }


def shares(table: pl.DataFrame, by: str) -> Spec:
    """Draw the three shares as one bar for each value of a column."""
    parts = [
        table.drop_nulls("net").select(
            name=pl.col(by).cast(pl.String),
            label=pl.lit(label),
            share=label,
            start=pl.sum_horizontal(pl.lit(0.0), *SENTIMENTS[:at]),
        )
        for at, label in enumerate(SENTIMENTS)
    ]
    rows = pl.concat(parts).with_columns(
        end=pl.col("start") + pl.col("share"), middle=pl.col("start") + pl.col("share") / 2
    )
    colour = {"field": "label", "scale": {"domain": list(TONES), "range": list(TONES.values())}}
    ink = {"condition": {"test": "datum.label == 'neutral'", "value": INK}, "value": "#ffffff"}
    bars = {
        "x": number("start", axis=None, scale={"domain": [0, 1]}),
        "x2": {"field": "end"},
        "color": colour,
        "tooltip": [
            {"field": "label", "title": "Opinions"},
            number("share", "Share", format=".0%"),
        ],
    }
    labels = {"x": number("middle"), "text": number("share", format=".0%"), "color": ink}
    return chart(
        rows,
        36 * parts[0].height,
        encoding={"y": names("name")},
        layer=[
            {"mark": {"type": "bar", "height": 24, "stroke": "white"}, "encoding": bars},
            {
                "mark": {"type": "text", "fontSize": 12},
                "transform": [{"filter": "datum.share >= 0.1"}],
                "encoding": labels,
            },
        ],
    )


def standings(brands: pl.DataFrame) -> Spec:
    """Draw each brand's net sentiment as a dot on its interval."""
    rows = in_points(brands.drop_nulls("net")).select(
        "brand", "net", "net_low", "net_high", "posts"
    )
    name, scale = names("brand"), {"padding": 24}
    net = number("net", "Net sentiment", scale=scale, axis={"tickCount": 6})
    return chart(
        rows,
        36 * rows.height,
        layer=[
            zero("x"),
            {
                "mark": {"type": "rule", "strokeWidth": 3, "color": "#8a94a3"},
                "encoding": {
                    "y": name,
                    "x": net | {"field": "net_low"},
                    "x2": {"field": "net_high"},
                },
            },
            {
                "mark": {"type": "circle", "size": 90, "opacity": 1, "color": INK},
                "encoding": {"y": name, "x": net, "tooltip": NET_TIPS},
            },
            {
                "mark": {"type": "text", "dy": -11, "fontSize": 12, "color": INK},
                "encoding": {"y": name, "x": net, "text": number("net", format="+.0f")},
            },
        ],
    )


def bars(rows: pl.DataFrame, name: str, title: str, tone: str) -> Spec:
    """Draw the column `count` as a labelled bar for each value of the column `name`."""
    encoding = {
        "y": names(name),
        "x": number("count", title, axis={"tickCount": 4, "tickMinStep": 1}),
    }
    label = {
        "mark": {"type": "text", "align": "left", "dx": 4, "fontSize": 11, "color": MUTED},
        "encoding": {"text": number("count", format=",")},
    }
    layers = [{"mark": {"type": "bar", "height": 14, "color": TONES.get(tone, MUTED)}}, label]
    return chart(rows.select(name, "count"), 23 * rows.height, encoding=encoding, layer=layers)
