"""Net sentiment and volume over time, as Vega-Lite specifications."""

import polars as pl

from renown.options import Every
from renown.views.charts import INK, MUTED, NET_TIPS, PALETTE, Spec, chart, in_points, number, zero

_TIME_LABELS: dict[Every, str] = {
    "hour": "%-d %b %H:%M",
    "day": "%-d %b %Y",
    "week": "week of %-d %b %Y",
    "month": "%B %Y",
}
_ALIGNED = {"minExtent": 46}  # so that trends drawn one above the other start together


def _timed(trend: pl.DataFrame, every: Every, *keep: str) -> tuple[pl.DataFrame, Spec, Spec]:
    """Return rows, an axis and a tooltip that show the report's clock in any reader's zone."""
    clock = pl.col("period").dt.replace_time_zone(None)
    rows = in_points(trend).select(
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
    dots = {**common, "y": net, "tooltip": [{"field": "brand", "title": "Brand"}, when, *NET_TIPS]}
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
