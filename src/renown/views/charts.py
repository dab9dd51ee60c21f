"""The findings as Vega-Lite specifications."""

from typing import Any

import polars as pl

from renown.options import Every
from renown.schema import SENTIMENTS

Spec = dict[str, Any]
TONES = {"negative": "#c8472b", "neutral": "#c9ced6", "positive": "#1f78b4"}
PALETTE = ["#0f766e", "#d98e04", "#7c3aed", "#56b4e9", "#8a2b0e", "#111827"]
INK, MUTED = "#1c2430", "#5b6676"
"""On a dark page, report.css swaps these colours, the palette and "white" for others."""
_TIME_LABELS: dict[Every, str] = {
    "hour": "%-d %b %H:%M",
    "day": "%-d %b %Y",
    "week": "week of %-d %b %Y",
    "month": "%B %Y",
}
_ALIGNED = {"minExtent": 46}  # so that trends drawn one above the other start together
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


def _in_points(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns((pl.col("net", "net_low", "net_high") * 100).round(3))


_NET_TIPS = [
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
    rows = _in_points(brands.drop_nulls("net")).select(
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
                "encoding": {"y": name, "x": net, "tooltip": _NET_TIPS},
            },
            {
                "mark": {"type": "text", "dy": -11, "fontSize": 12, "color": INK},
                "encoding": {"y": name, "x": net, "text": number("net", format="+.0f")},
            },
        ],
    )


def _timed(trend: pl.DataFrame, every: Every, *keep: str) -> tuple[pl.DataFrame, Spec, Spec]:
    """Return rows, an axis and a tooltip that show the report's clock in any reader's zone."""
    clock = pl.col("period").dt.replace_time_zone(None)
    rows = _in_points(trend).select(
        "brand", *keep, at=clock.dt.epoch("ms"), when=clock.dt.to_string(_TIME_LABELS[every])
    )
    label = {"hour": "%-d %b %H:%M", "day": "%-d %b", "week": "%-d %b %y", "month": "%b %Y"}[every]
    axis = {"grid": False, "format": label, "labelOverlap": True, "labelSeparation": 14}
    if (starts := rows["at"].unique().sort()).len() <= 12:
        axis["values"] = starts.cast(pl.Datetime("ms")).dt.to_string("%FT%TZ").to_list()
    time = {
        "field": "at",
        "type": "temporal",
        "title": None,
        "scale": {"type": "utc", "padding": 14},
        "axis": axis,
    }
    return rows, time, {"field": "when", "title": every.title()}


def _source_changes(trend: pl.DataFrame, time: Spec) -> list[Spec]:
    """Mark the periods in which the number of sources changes."""
    steps = trend.filter(pl.col("sources") > 0)
    changes = (
        steps.filter(pl.col("sources").diff().over("brand") != 0)
        .unique("period")
        .sort("period")
        .select(at=pl.col("period").dt.replace_time_zone(None).dt.epoch("ms"))
    )
    rule = {"type": "rule", "strokeDash": [3, 3], "color": MUTED}
    name = {
        "type": "text",
        "text": "sources change",
        "y": 0,
        "dy": -6,
        "fontSize": 11,
        "color": MUTED,
    }
    return [
        {"data": {"values": rows.to_dicts()}, "mark": mark, "encoding": {"x": time}}
        for rows, mark in ((changes, rule), (changes.head(1), name))
        if rows.height
    ]


def _change_marks(changes: pl.DataFrame | None, trend: pl.DataFrame, time: Spec) -> list[Spec]:
    """Mark where changes begin, by their rank, on the period that holds their start."""
    if changes is None or changes.is_empty():
        return []
    starts = trend["period"].unique().sort()
    within = starts.gather(
        (starts.search_sorted(changes["at"], "right").cast(pl.Int64) - 1).clip(0)
    )
    rows = (
        changes.select(
            "brand",
            "rank",
            "sentence",
            since=pl.col("at").dt.to_string("%FT%R"),
            until=pl.col("until").dt.to_string("%FT%R"),
            at=within.dt.replace_time_zone(None).dt.epoch("ms"),
        )
        .sort("rank")
        .unique("at", keep="first", maintain_order=True)
    )
    shared = {"x": time, "tooltip": {"field": "sentence"}}
    layers = [
        ({"type": "rule", "color": MUTED, "opacity": 0.35}, {}),
        ({"type": "circle", "y": -9, "size": 260, "color": INK, "opacity": 1}, {}),
        ({"type": "text", "y": -9, "fontSize": 10, "color": "white"}, {"text": {"field": "rank"}}),
    ]
    return [
        {"data": {"values": rows.to_dicts()}, "mark": mark, "encoding": shared | more}
        for mark, more in layers
    ]


def _brand_colour(brands: list[str], legend: bool) -> Spec:
    scale = {"domain": brands, "range": PALETTE}
    return {"field": "brand", "scale": scale} | ({} if legend else {"legend": None})


def net_trend(
    trend: pl.DataFrame, every: Every, brands: list[str], changes: pl.DataFrame | None = None
) -> Spec:
    """Draw net sentiment through time, with a band for its interval and hollow thin periods."""
    rows, time, when = _timed(trend, every, "net", "net_low", "net_high", "posts", "thin")
    several, periods = trend["brand"].n_unique() > 1, trend["period"].n_unique()
    colour = _brand_colour(brands, several)
    net = number("net", "Net sentiment", axis={"tickCount": 5, "grid": True, **_ALIGNED})
    common = {"x": time, "color": colour}
    bounds = {**common, "y": net | {"field": "net_low"}, "y2": {"field": "net_high"}}
    broken = {"invalid": "break-paths-show-domains"}
    dots = {**common, "y": net, "tooltip": [{"field": "brand", "title": "Brand"}, when, *_NET_TIPS]}
    size = 36 if periods <= 70 else 10
    # A period with gaps on both sides has no band, so it gets a whisker.
    gap = pl.col("net").is_null()
    rows = rows.with_columns(
        alone=(gap.shift(1, fill_value=True) & gap.shift(-1, fill_value=True)).over("brand")
    )

    def only(test: str, mark: Spec, encoding: Spec) -> Spec:
        return {"transform": [{"filter": test}], "mark": mark, "encoding": encoding}

    return chart(
        rows,
        240,
        layer=[
            {
                "mark": {"type": "area", "opacity": 0.09 if several else 0.16, **broken},
                "encoding": bounds,
            },
            zero("y"),
            *_source_changes(trend, time),
            *_change_marks(changes, trend, time),
            only("datum.alone", {"type": "rule", "opacity": 0.3, "strokeWidth": 3}, bounds),
            {
                "mark": {"type": "line", "strokeWidth": 1.8, **broken},
                "encoding": {**common, "y": net},
            },
            only("!datum.thin", {"type": "circle", "size": size, "opacity": 1}, dots),
            only(
                "datum.thin",
                {"type": "point", "size": size, "fill": "white", "opacity": 1, "strokeWidth": 1.2},
                dots,
            ),
        ],
    )


def volume_trend(
    trend: pl.DataFrame, every: Every, brands: list[str], changes: pl.DataFrame | None = None
) -> Spec:
    """Draw the number of posts through time: bars for one brand, lines for several."""
    rows, time, when = _timed(trend, every, "volume", "complete")
    several, periods = trend["brand"].n_unique() > 1, trend["period"].n_unique()
    encoding: Spec = {
        "x": time,
        "y": number(
            "volume", f"Posts each {every}", axis={"tickCount": 4, "tickMinStep": 1, **_ALIGNED}
        ),
        "color": _brand_colour(brands, several),
        "tooltip": [
            {"field": "brand", "title": "Brand"},
            when,
            number("volume", "Posts", format=","),
        ],
    }
    # A period that the sources cover only in part is set off, so that it is not read as a fall.
    if several:
        whole = encoding | {"y": encoding["y"] | {"field": "whole"}}
        rows = rows.with_columns(whole=pl.when("complete").then("volume"))
        dots = {"type": "point", "size": 22, "fill": "white", "opacity": 0.5, "strokeWidth": 1}
        layers = [
            {"transform": [{"filter": "!datum.complete"}], "mark": dots, "encoding": encoding},
            {
                "mark": {
                    "type": "line",
                    "strokeWidth": 1.8,
                    "point": {"size": 14},
                    "invalid": "break-paths-show-domains",
                },
                "encoding": whole,
            },
        ]
    else:
        bar = {
            "type": "bar",
            "width": {"expr": f"clamp(0.7 * width / {periods}, 1, 24)"},
            "opacity": {"expr": "datum.complete ? 1 : 0.25"},
        }
        layers = [{"mark": bar, "encoding": encoding}]
    return chart(
        rows,
        150,
        layer=[*_change_marks(changes, trend, time), *layers, *_source_changes(trend, time)],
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
