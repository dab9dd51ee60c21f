"""The plain sentences that open a report."""

from typing import Any

import polars as pl

from renown.reputation.figures import percent, plural, points
from renown.reputation.findings import Findings
from renown.reputation.levels import difference_between
from renown.reputation.periods import spoken
from renown.reputation.timeline import Timeline
from renown.reputation.trend import THIN

_MOST_BRANDS, _HEADLINES = 6, 2


def standing(brand: dict[str, Any]) -> str:
    """Say where a row of `levels` stands."""
    name = brand["brand"]
    if not brand["posts"]:
        unscored = f"{plural(brand['volume'], 'post')}, but none that could be scored"
        return f"{name} has {unscored if brand['volume'] else 'no posts'}."
    if brand["net_low"] > 0:
        lean = "draws more praise than complaints"
    elif brand["net_high"] < 0:
        lean = "draws more complaints than praise"
    else:
        lean = "has too few posts to call" if brand["posts"] < THIN else "has no clear lean"
    checked = (
        f" That is corrected by your {plural(brand['labels'], 'label')}, "
        f"of which the model had {percent(brand['accuracy'])} right."
    )
    return (
        f"{name} {lean}: of {plural(brand['posts'], 'opinion')}, {percent(brand['positive'])} are "
        f"positive and {percent(brand['negative'])} negative, a net sentiment of "
        f"{points(brand['net'])} ({points(brand['net_low'])} to {points(brand['net_high'])})."
    ) + checked * brand["corrected"]


def movement(name: str, timeline: Timeline | None) -> str:
    """Say how a brand moved between the two compared spans, after a space; or nothing."""
    if timeline is None or timeline.comparison is None:
        return ""
    row = timeline.comparison.filter(brand=name).row(0, named=True)
    if not row["posts"] and not row["posts_before"]:
        return ""
    if row["change"] is None:
        period = "earlier" if row["posts"] else "latest"
        return f" It has no opinions to compare in the {period} period."
    now, then = points(row["net"]), points(row["net_before"])
    posts = (
        ""
        if row["volume"] is None
        else f", and posts went from {row['volume_before']:,} to {row['volume']:,}"
    )
    if row["clear"]:
        moved = "rose" if row["change"] > 0 else "fell"
        return f" In the latest period it {moved} from {then} to {now}{posts}."
    return f" In the latest period it did not clearly move ({then}, then {now}){posts}."


def ranking(brands: pl.DataFrame) -> list[str]:
    """Say which of the rows of `levels` leads, if there are several."""
    scored = brands.drop_nulls("net").sort("net", descending=True, maintain_order=True)
    if scored.height < 2:
        return []
    gap = difference_between(scored[0], scored[1]).row(0, named=True)
    first, second, size = gap["brand"], gap["rival"], plural(round(gap["net"] * 100), "point")
    lead = f"{first} is the best regarded, {size} ahead of {second}."
    level = f"{first} and {second} are too close to rank on sentiment."
    if gap["net"] >= 0.05:
        level = f"{first} scores {size} above {second}, which is too close to rank with confidence."
    loudest = brands.sort("volume", descending=True, maintain_order=True).row(0, named=True)
    talk = (
        f"{loudest['brand']} is the most talked about, "
        f"with {percent(loudest['share_of_voice'])} of the mentions."
    )
    is_tied = (brands["volume"] == loudest["volume"]).sum() > 1
    return [(lead if gap["clear"] else level) + f" {talk}" * (not is_tied)]


def headlines(changes: pl.DataFrame, names: list[str]) -> list[str]:
    """Tell the largest change of each of the first brands that have one, and why it happened."""
    largest = {row["brand"]: row for row in changes.filter(rank=1).iter_rows(named=True)}
    return [
        f"{name}'s largest change: {row['sentence'][0].lower()}{row['sentence'][1:]} {row['why']}"
        for name in names
        if (row := largest.get(name))
    ][:_HEADLINES]


def summary(findings: Findings) -> list[str]:
    """Return a short paragraph on the ranking, and one on each of the busiest brands."""
    busiest = findings.brands.sort("volume", descending=True, maintain_order=True).head(
        _MOST_BRANDS
    )
    timeline = findings.timeline
    lines = ranking(findings.brands) + [
        standing(brand) + movement(brand["brand"], timeline)
        for brand in busiest.iter_rows(named=True)
    ]
    lines += headlines(findings.changes.table, busiest["brand"].to_list())
    if timeline is None:
        lines.append("The posts have no times, so there is no trend.")
    elif timeline.comparison is not None and not timeline.comparison["sources"].sum():
        return [
            *lines,
            "No source covers both the latest period and the one before, so they are not compared.",
        ]
    elif timeline.spans:
        latest, before = (
            spoken(span.start, span.end) for span in timeline.spans if span.start and span.end
        )
        lines.append(f"The latest period, {latest}, is compared with {before}.")
    if timeline and timeline.trend.filter(pl.col("sources") > 0)["sources"].n_unique() > 1:
        lines.append(
            "The sources change along the way; periods are compared only on those that cover both."
        )
    return lines
