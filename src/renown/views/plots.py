"""An analysis's pictures as Vega-Lite specifications."""

import numpy as np
import polars as pl

from renown.result import Picture
from renown.views.charts import INK, MUTED, PALETTE, Spec, chart, names, number, zero


def _has_room(rows: pl.DataFrame) -> pl.Series:
    """Tell which dots can show their names without covering an earlier one's."""
    places = rows.select("x", "y").to_numpy()
    clearance = (places.max(axis=0) - places.min(axis=0)) * [0.08, 0.045]
    named: list[int] = []
    for at, place in enumerate(places):
        if (abs(places[named] - place) > clearance).any(axis=1).all():
            named.append(at)
    return pl.int_range(rows.height, eager=True).is_in(named)


def _on_the_clock(time: pl.Expr) -> pl.Expr:
    """Return milliseconds that show a time's own clock to a reader in any zone."""
    return time.dt.replace_time_zone(None).dt.epoch("ms")


def _bars(picture: Picture) -> Spec:
    """Draw a bar for each name, with a whisker for its interval and its value at the end."""
    value, low, high = (pl.col(picture.y + end) for end in ("", "_low", "_high"))
    rows = picture.rows.select(
        name=picture.x, value=value, low=low, high=high, end=high.clip(lower_bound=0)
    )
    across, x = names("name"), number("value", axis={"tickCount": 5})
    across["axis"] |= {"labelLimit": {"expr": "min(260, 0.6 * width + 20)"}}
    digits = ",.0f" if (rows["value"].abs() >= 20).any() else ",.3~r"
    layers = [
        ({"type": "bar", "height": 16, "color": PALETTE[0], "opacity": 0.55}, {"x": x}),
        ({"type": "rule", "color": INK}, {"x": x | {"field": "low"}, "x2": {"field": "high"}}),
        (
            {"type": "text", "align": "left", "dx": 5, "fontSize": 12, "color": INK},
            {"x": x | {"field": "end"}, "text": number("value", format=digits)},
        ),
    ]
    drawn = [{"mark": mark, "encoding": {"y": across, **parts}} for mark, parts in layers]
    return chart(rows, 28 * rows.height, layer=[*drawn, zero("x")])


def _backdrop(picture: Picture, encoding: Spec) -> list[Spec]:
    """Return the layers behind a line: the usual values, and the marked times."""
    layers: list[Spec] = []
    if picture.band:
        y, named = encoding["y"], {"datum": "usual", "type": "nominal"}
        scale = {"domain": ["seen", "usual"], "range": [PALETTE[0], MUTED]}
        bounds = {"y": y | {"field": "band_low"}, "y2": {"field": "band_high"}}
        layers += [
            {"mark": {"type": "area", "color": MUTED, "opacity": 0.15}, "encoding": bounds},
            {
                "mark": {"type": "line", "strokeWidth": 1, "strokeDash": [4, 3]},
                "encoding": {"y": y | {"field": "band"}, "color": named | {"scale": scale}},
            },
        ][f"{picture.band}_low" not in picture.rows.columns :]
    if picture.marks:
        times = pl.select(x=_on_the_clock(pl.lit(pl.Series(picture.marks))))
        rule = {"type": "rule", "color": INK, "opacity": 0.45}
        layers.append({"data": {"values": times.to_dicts()}, "mark": rule, "encoding": {"y": None}})
    return layers


def plot(picture: Picture) -> Spec:
    """Draw a picture's dots, lines or bars. A few dots show their names; many, on hover."""
    if picture.kind == "bars":
        return _bars(picture)
    x, y, rows = picture.x, picture.y, picture.rows
    names = {"x": x, "y": y, "colour": picture.colour, "label": picture.label}
    names |= {f"band{end}": f"{picture.band}{end}" for end in ("", "_low", "_high")}
    rows = rows.select(
        pl.col(name).alias(role) for role, name in names.items() if name in rows.columns
    )
    scale = {"zero": False, "padding": 20}
    encoding: Spec = {
        role: number(role, name.replace("_", " "), scale=scale)
        for role, name in (("x", x), ("y", y))
    }
    if rows["x"].dtype.is_temporal():
        rows = rows.with_columns(
            _on_the_clock(
                pl.col("x").cast(pl.Datetime) if rows["x"].dtype == pl.Date else pl.col("x")
            )
        )
        encoding["x"] = {"field": "x", "type": "temporal", "title": None, "scale": {"type": "utc"}}
        if picture.marks:
            is_brief = np.ptp(rows["x"].to_numpy()) < 3 * 86_400_000
            labels = "%H:%M" if is_brief else "%-d %b"
            encoding["x"]["axis"] = {
                "grid": False,
                "tickCount": 8,
                "format": labels,
                "labelSeparation": 12,
            }
    if picture.marks and (rows["y"] >= 0).all():
        encoding["y"]["scale"] = {"zero": True}
    colour: Spec = {"datum": "seen", "type": "nominal"} if picture.band else {"value": PALETTE[0]}
    if picture.colour:
        few = rows["colour"].n_unique() <= len(PALETTE)
        colour = {
            "field": "colour",
            "scale": {"range": PALETTE} if few else {"scheme": "tableau20"},
            "legend": {
                "columns": 1 if rows["colour"].str.len_chars().gt(14).any() else 3,
                "labelLimit": 300,
            },
        }
    is_sparse = rows.height <= 40
    mark: Spec = {
        "type": "circle",
        "size": 70 if is_sparse else 22,
        "opacity": 0.9 if is_sparse else 0.6,
    }
    tips = {"tooltip": {"field": "label"}} if picture.label else {}
    layers = [
        *_backdrop(picture, encoding),
        {
            "mark": mark if picture.kind == "dots" else {"type": "line", "strokeWidth": 1.5},
            "encoding": {"color": colour, **tips},
        },
    ]
    if picture.label and is_sparse:
        rows = rows.with_columns(name=pl.when(_has_room(rows)).then("label").otherwise(pl.lit("")))
        text = {"type": "text", "fontSize": 12, "limit": 110, "color": INK, "dy": -11}
        layers.append({"mark": text, "encoding": {"text": {"field": "name"}}})
    return chart(rows, 400 if picture.kind == "dots" else 260, encoding=encoding, layer=layers)
