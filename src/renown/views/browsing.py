"""An overview as JSON, and as the values and charts of its page."""

from dataclasses import asdict
from typing import Any

import polars as pl

from renown.reputation.browsing.overview import DETAILED_BRANDS, Overview
from renown.reputation.figures import points
from renown.reputation.periods import Span, spoken
from renown.reputation.summary import movement, ranking, standing
from renown.reputation.themes import theme_sentences
from renown.views import charts
from renown.views.data import by_brand, changes_by_brand, left_out_by_brand, period_of
from renown.views.page import SHOWN_CHANGES
from renown.views.theme_charts import theme_bars, theme_grid
from renown.views.trends import net_trend, volume_trend

_THEMED_BRANDS, _GRID_THEMES = 4, 3


def overview_data(found: Overview, trend: bool = True) -> dict[str, Any]:
    """Return the overview under the names that the JSON report uses."""
    timeline = found.timeline
    lists: dict[str, dict[str, Any]] = {
        "changes": changes_by_brand(found.changes),
        "trend": by_brand(timeline.trend if timeline and trend else None),
        "themes": by_brand(found.themes),
        "theme_summary": theme_sentences(_detailed(found, found.themes)),
    }
    compared = by_brand(timeline.comparison if timeline else None)
    aside = left_out_by_brand(found.left_out)
    brands = [
        {
            "name": name,
            **row,
            "comparison": compared.get(name, [None])[0],
            "left_out": aside.get(name),
            **{key: rows.get(name, []) for key, rows in lists.items()},
        }
        for name, (row,) in by_brand(found.brands).items()
    ]
    standings = [
        standing(row) + movement(row["brand"], timeline if row["brand"] in compared else None)
        for row in found.brands.head(DETAILED_BRANDS).to_dicts()
    ]
    return {
        "rows": asdict(found.rows),
        "brands": brands,
        "summary": ranking(found.brands) + standings,
        "period": period_of(timeline),
    }


def _detailed(found: Overview, table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(pl.col("brand").is_in(found.brands["brand"][:DETAILED_BRANDS].implode()))


def leading_changes(found: Overview) -> pl.DataFrame:
    """Return the largest changes, each brand's first, with their `own_rank` and a new `rank`."""
    order = pl.col("brand").cast(pl.Enum(found.brands["brand"]))
    return (
        _detailed(found, found.changes.table)
        .sort(pl.col("rank").rank().over("brand"), order)
        .head(SHOWN_CHANGES)
        .with_columns(own_rank="rank", rank=pl.int_range(1, pl.len() + 1))
    )


def _cause(found: Overview, brand: str, change: float, latest: Span) -> list[str]:
    """Say what lay behind the brand's largest change that goes with a move in the latest span."""
    same = found.changes.table.filter(
        pl.col("until") > latest.start, pl.col("size") * change > 0, brand=brand, measure="net"
    )
    for rank in same.sort("rank")["rank"].head(1):
        why = found.changes.explanations.get((brand, rank))
        names = [cause.name for cause in why.causes if cause.kind == "theme"] if why else []
        if names:
            return [f"The themes behind it: {', '.join(names[:3])}."]
    return []


def answer(found: Overview, is_whole: bool) -> tuple[str, str]:
    """Return a headline and the sentences below it: the largest recent move, or who stands where.

    Causes are told only if the overview `is_whole`, as they are found in all a brand's posts.
    """
    timeline, first = found.timeline, found.brands.row(0, named=True)
    stands = ranking(found.brands) or [standing(first)]
    if timeline and timeline.spans and timeline.comparison is not None:
        latest, moved = timeline.spans[0], timeline.comparison.filter("clear")
        for row in moved.top_k(1, by=pl.col("change").abs()).to_dicts():
            when = spoken(latest.start or timeline.first, latest.end or timeline.last)
            verb = "rose" if row["change"] > 0 else "fell"
            causes = _cause(found, row["brand"], row["change"], latest) if is_whole else []
            return (
                f"{row['brand']}'s net sentiment {verb} from {points(row['net_before'])} "
                f"to {points(row['net'])}",
                " ".join([f"That is for {when}, against the period before.", *causes, *stands]),
            )
    if found.brands["net"].count() > 1:
        headline, _, rest = stands[0].partition(f". {first['brand']} is the most")
        lead = [stands[0][len(headline) + 2 :]] if rest else []
    else:
        headline, _, rest = stands[0].partition(": of ")
        lead = [f"Of {rest}"] if rest else []
    for brand, told in leading_changes(found)["brand", "sentence"].head(int(is_whole)).rows():
        lead.append(f"{brand}'s largest change: {told[0].lower()}{told[1:]}")
    return headline.removesuffix("."), " ".join(lead)


def overview_charts(found: Overview, colours: list[str]) -> dict[str, charts.Spec]:
    """Return the charts. `colours` are the brands in the order of the palette."""
    names, specs = found.brands.filter(pl.col("volume") > 0)["brand"].to_list(), {}
    if timeline := found.timeline:
        lined = [name for name in colours if name in names]
        trend = timeline.trend.filter(pl.col("brand").is_in(lined))
        marks = leading_changes(found).filter(
            pl.col("brand").is_in(lined),
            pl.col("at").dt.date() >= timeline.trend["period"][0].date(),
        )
        is_volume, every = pl.col("measure") == "volume", timeline.every
        if trend.height:
            specs["net"] = net_trend(trend, every, colours, marks.filter(~is_volume))
            specs["volume"] = volume_trend(trend, every, colours, marks.filter(is_volume))
    grid = theme_grid(found.themes, names)
    if grid and len({cell["theme"] for cell in grid["data"]["values"]}) >= _GRID_THEMES:
        specs["grid"] = grid
    for name in names[:_THEMED_BRANDS]:
        if (themes := found.themes.filter(brand=name)).height:
            specs[f"themes of {name}"] = theme_bars(themes)
    return specs
