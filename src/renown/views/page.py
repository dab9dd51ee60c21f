"""The findings as one HTML file that needs no network."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from renown.reputation.findings import Findings
from renown.reputation.periods import spoken_days
from renown.reputation.trend import THIN
from renown.schema import Flag
from renown.views import charts
from renown.views.data import as_data
from renown.views.html import render
from renown.views.theme_charts import theme_bars, theme_grid
from renown.views.trends import net_trend, volume_trend

DETAILED_BRANDS, SHOWN_CHANGES = 12, 8
REASONS = {
    Flag.UNREADABLE: "A broken or cut-off record",
    Flag.NOT_A_POST: "A notice or placeholder among the posts",
    Flag.NO_TEXT: "Nothing to read",
    Flag.TOO_LONG: "Over a million characters",
    Flag.DUPLICATE: "The same post, listed again",
    Flag.NO_BRAND: "About none of these brands",
    Flag.OUTSIDE_PERIOD: "Before or after the chosen period, or without a time",
    Flag.OTHER_LANGUAGE: "In a language that the model does not know; counts as volume",
    Flag.REPOST: "Repeats an opinion already counted; counts as volume and reach",
    Flag.COPY: "The same long text as an earlier post, or nearly; counts as volume",
    Flag.OFF_TOPIC: "Uses the brand's name as an ordinary word",
    Flag.OWN_ACCOUNT: "Written by the brand itself",
    Flag.SPAM: "An advert, a giveaway, a job post or an automated feed",
    Flag.FLOODING: "One of very many posts by one account",
    Flag.COORDINATED: "Part of a group that posts alike and together; counts as volume",
}


def _brand_charts(findings: Findings, name: str, names: list[str]) -> dict[str, charts.Spec]:
    specs = {}
    if findings.timeline and (trend := findings.timeline.trend.filter(brand=name))["volume"].sum():
        every, is_volume = findings.timeline.every, pl.col("measure") == "volume"
        changes = findings.changes.table.filter(pl.col("rank") <= SHOWN_CHANGES, brand=name)
        specs["net"] = net_trend(trend, every, names, changes.filter(~is_volume))
        specs["volume"] = volume_trend(trend, every, names, changes.filter(is_volume))
    if (themes := findings.themes.table.filter(brand=name)).height:
        specs["themes"] = theme_bars(themes)
    for (side,), words in findings.words.filter(brand=name).group_by("label"):
        specs[side] = charts.bars(words.rename({"posts": "count"}), "term", "Posts", side)
    if (networks := findings.networks.filter(brand=name))["posts"].sum():
        specs["networks"] = charts.shares(networks, "network")
    if (ratings := findings.ratings.filter(brand=name)).height:
        stars = ratings.reverse().select(stars=pl.format("{} ★", "rating"), count="volume")
        specs["ratings"] = charts.bars(stars, "stars", "Ratings", "")
    return specs


def _overview_charts(findings: Findings, names: list[str]) -> dict[str, charts.Spec]:
    shown = findings.brands.filter(pl.col("brand").is_in(names))
    specs = {}
    if shown["posts"].sum():
        specs = {"shares": charts.shares(shown, "brand"), "standings": charts.standings(shown)}
    if grid := theme_grid(findings.themes.table, names):
        specs["themes"] = grid
    if findings.timeline and len(names) > 1:
        lined = names[: len(charts.PALETTE)]
        trend = findings.timeline.trend.filter(pl.col("brand").is_in(lined))
        specs["net"] = net_trend(trend, findings.timeline.every, lined)
        specs["volume"] = volume_trend(trend, findings.timeline.every, lined)
    return specs


def render_page(findings: Findings) -> str:
    """Return the report as HTML."""
    findings = replace(findings, timeline=findings.drawn)
    data: dict[str, Any] = as_data(findings)
    busiest = sorted((b for b in data["brands"] if b["volume"]), key=lambda b: -b["volume"])
    names = [brand["name"] for brand in busiest[:DETAILED_BRANDS]]
    timeline = findings.timeline
    return render(
        "report.html",
        **data,
        detailed=[
            (b, _brand_charts(findings, b["name"], names)) for b in busiest[:DETAILED_BRANDS]
        ],
        undetailed=len(busiest) - len(names),
        shown_changes=SHOWN_CHANGES,
        overview=_overview_charts(findings, names),
        covered=timeline and spoken_days(timeline.first, timeline.last),
        reasons=REASONS,
        thin=THIN,
    )


def write_page(findings: Findings, path: Path) -> None:
    """Write the report as HTML."""
    path.write_text(render_page(findings), "utf-8", errors="replace")
