"""The plain sentences that open a report."""

from typing import Any

import polars as pl

from renown.reputation.findings import Findings, Timeline
from renown.reputation.periods import spoken
from renown.reputation.totals import interval
from renown.reputation.trend import THIN
from renown.stats.intervals import difference

_MOST_BRANDS = 6


def points(net: float | None) -> str:
    """Return net sentiment on the scale of -100 to +100."""
    return "–" if net is None else f"{round(net * 100):+d}".replace("-", "−").replace("+0", "0")


def percent(share: float | None) -> str:
    """Return a share as a whole percentage."""
    return "–" if share is None else f"{share:.0%}"


def plural(count: int, noun: str) -> str:
    """Return a count with its noun."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _standing(brand: dict[str, Any]) -> str:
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
    return (
        f"{name} {lean}: of {plural(brand['posts'], 'opinion')}, {percent(brand['positive'])} are "
        f"positive and {percent(brand['negative'])} negative, "
        f"a net sentiment of {points(brand['net'])}."
    )


def _movement(name: str, timeline: Timeline | None) -> str:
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


def _ranking(findings: Findings) -> list[str]:
    scored = findings.brands.drop_nulls("net").sort("net", descending=True, maintain_order=True)
    if scored.height < 2:
        return []
    first, second = scored["brand"][:2]
    gap = difference(interval(scored[0], "net"), interval(scored[1], "net"))
    lead = (
        f"{first} is the best regarded, "
        f"{plural(round(gap.value[0] * 100), 'point')} ahead of {second}."
    )
    level = f"{first} and {second} are too close to rank on sentiment."
    loudest = findings.brands.sort("volume", descending=True, maintain_order=True).row(
        0, named=True
    )
    talk = (
        f"{loudest['brand']} is the most talked about, "
        f"with {percent(loudest['share_of_voice'])} of the mentions."
    )
    is_tied = (findings.brands["volume"] == loudest["volume"]).sum() > 1
    return [(lead if gap.low[0] > 0 else level) + f" {talk}" * (not is_tied)]


def summary(findings: Findings) -> list[str]:
    """Return a short paragraph on the ranking, and one on each of the busiest brands."""
    busiest = findings.brands.sort("volume", descending=True, maintain_order=True).head(
        _MOST_BRANDS
    )
    timeline = findings.timeline
    lines = _ranking(findings) + [
        _standing(brand) + _movement(brand["brand"], timeline)
        for brand in busiest.iter_rows(named=True)
    ]
    if timeline is None:
        lines.append("The posts have no times, so there is no trend.")
    elif timeline.comparison is not None and not timeline.comparison["sources"].sum():
        lines.append(
            "No source covers both the latest period and the one before, so they are not compared."
        )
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
