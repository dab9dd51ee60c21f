"""Themes as Vega-Lite specifications."""

import polars as pl

from renown.views.charts import MUTED, TONES, Spec, chart, names, number

_THEMES, _BRANDS = 12, 6
_ON_SHADE = "#141b26"  # stays dark on a dark page


def theme_bars(themes: pl.DataFrame) -> Spec:
    """Draw one brand's themes, with complaints to the left and praise to the right."""
    sided = themes.top_k(_THEMES, by=pl.col("complaints") + pl.col("praise"))
    sided = sided.sort(pl.col("praise") - pl.col("complaints"), "theme")
    rows = pl.concat(
        sided.select("brand", "theme", side=pl.lit(side), count=side, end=pl.col(side) * sign)
        for side, sign in (("complaints", -1), ("praise", 1))
    )
    tones = {"domain": ["complaints", "praise"], "range": [TONES["negative"], TONES["positive"]]}
    label = {
        "type": "text",
        "fontSize": 11,
        "color": MUTED,
        "align": {"expr": "datum.side == 'praise' ? 'left' : 'right'"},
        "dx": {"expr": "datum.side == 'praise' ? 4 : -4"},
    }
    tips = [{"field": "theme", "title": "Theme"}, {"field": "side", "title": "Side"}]
    tips.append(number("count", "Opinions", format=","))
    return chart(
        rows,
        24 * sided.height,
        encoding={
            "y": names("theme"),
            "x": number("end", axis=None, scale={"padding": 40}, stack=None),
        },
        layer=[
            {
                "mark": {"type": "bar", "height": 15},
                "encoding": {"color": {"field": "side", "scale": tones}, "tooltip": tips},
            },
            {"mark": label, "encoding": {"text": number("count", format=",")}},
        ],
    )


def theme_grid(themes: pl.DataFrame, brands: list[str]) -> Spec | None:
    """Draw net sentiment for each theme and brand, where two brands or more raise the theme."""
    rows = themes.filter(pl.col("brand").is_in(brands[:_BRANDS]), pl.col("posts") >= 5)
    rows = rows.filter(pl.len().over("theme") > 1)
    order = (
        rows.group_by("theme").agg(pl.sum("posts")).sort(-pl.col("posts"), "theme").head(_THEMES)
    )
    if order.is_empty():
        return None
    rows = order.select("theme").join(rows, on="theme", maintain_order="left_right")
    shades = {
        "domain": [-100, 0, 100],
        "range": ["#e8967f", "#f1f3f6", "#7fb5dc"],
        "interpolate": "rgb",
    }
    across: Spec = {**names("brand"), "sort": brands}
    across["axis"] = across["axis"] | {"orient": "top", "labelAngle": 0}
    tips = [number("net", "Net sentiment", format="+.0f"), number("posts", "Opinions", format=",")]
    return chart(
        rows.select("brand", "theme", "posts", net=(pl.col("net") * 100).round(1)),
        26 * order.height,
        encoding={"y": names("theme"), "x": across, "tooltip": tips},
        layer=[
            {
                "mark": {"type": "rect", "stroke": "white", "strokeWidth": 2},
                "encoding": {"color": number("net", scale=shades, legend=None)},
            },
            {
                "mark": {"type": "text", "fontSize": 12, "color": _ON_SHADE},
                "encoding": {"text": number("net", format="+.0f")},
            },
        ],
    )
