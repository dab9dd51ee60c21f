"""An analysis's pictures as Vega-Lite specifications."""

import polars as pl

from renown.result import Picture
from renown.views.charts import _INK, PALETTE, Spec, _chart, _number


def _has_room(rows: pl.DataFrame) -> pl.Series:
    """Tell which dots can show their names without covering an earlier one's."""
    places = rows.select("x", "y").to_numpy()
    clearance = (places.max(axis=0) - places.min(axis=0)) * [0.08, 0.045]
    named: list[int] = []
    for at, place in enumerate(places):
        if (abs(places[named] - place) > clearance).any(axis=1).all():
            named.append(at)
    return pl.int_range(rows.height, eager=True).is_in(named)


def plot(picture: Picture) -> Spec:
    """Draw a picture's dots or lines. A few dots show their names; many show them on hover."""
    x, y, rows = picture.x, picture.y, picture.rows
    names = {"x": x, "y": y, "colour": picture.colour, "label": picture.label}
    rows = rows.select(pl.col(name).alias(role) for role, name in names.items() if name)
    scale = {"zero": False, "padding": 20}
    encoding: Spec = {
        role: _number(role, name.replace("_", " "), scale=scale)
        for role, name in (("x", x), ("y", y))
    }
    if rows["x"].dtype.is_temporal():
        rows = rows.with_columns(pl.col("x").dt.epoch("ms"))
        encoding["x"] = {"field": "x", "type": "temporal", "title": None, "scale": {"type": "utc"}}
    colour: Spec = {"value": PALETTE[0]}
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
        {
            "mark": mark if picture.kind == "dots" else {"type": "line", "strokeWidth": 1.5},
            "encoding": {"color": colour, **tips},
        }
    ]
    if picture.label and is_sparse:
        rows = rows.with_columns(name=pl.when(_has_room(rows)).then("label").otherwise(pl.lit("")))
        text = {"type": "text", "fontSize": 12, "limit": 110, "color": _INK, "dy": -11}
        layers.append({"mark": text, "encoding": {"text": {"field": "name"}}})
    return _chart(rows, 400 if picture.kind == "dots" else 260, encoding=encoding, layer=layers)
