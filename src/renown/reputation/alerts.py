"""Which brands have really changed or are past a threshold, and the posts behind that."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl

from renown.reputation.changes import find_changes, spoken_change
from renown.reputation.evidence import Evidence
from renown.reputation.figures import percent, plural
from renown.reputation.periods import Span, time_range
from renown.reputation.totals import measured, totals
from renown.schema import IS_ATTENTION, IS_OPINION
from renown.stats.changes import DAYS, HOURS
from renown.store.settings import AlertRule

_POSTS = 5
_CLOCK_ERROR = timedelta(minutes=5)
_CALM = 0.8
"""An event ends when its measure falls below this part of the threshold, so a wobble is one."""


@dataclass(frozen=True)
class Event:
    """Something to tell the user of a brand."""

    brand: str
    sentence: str
    posts: pl.DataFrame
    began: datetime | None = None


def _behind(rule: AlertRule, evidence: Evidence, brand: str, span: Span) -> pl.DataFrame:
    is_share, reach = rule.measure == "negative", pl.col("reach")
    weight = pl.col("p_negative") * (reach + 2).log() if is_share else reach
    return (
        evidence.mentions.filter(
            IS_OPINION if is_share else IS_ATTENTION, span.holds(), brand=brand
        )
        .drop_nulls("text")
        .sort(IS_OPINION, weight, descending=True)
        .head(_POSTS)
        .select("text", "author", "link")
        .collect()
    )


def real_changes(rule: AlertRule, evidence: Evidence, now: datetime, zone: str) -> list[Event]:
    """Return the rises in volume, or falls in sentiment, that showed in the rule's last hours."""
    cells = evidence.cells.filter(Span(end=now + _CLOCK_ERROR).holds())
    times, error = time_range(cells, zone), evidence.error
    wanted = (
        [("net", "down"), ("negative", "up")] if rule.measure == "negative" else [("volume", "up")]
    )
    return [
        Event(
            change.brand,
            f"{change.brand}: {spoken_change(change)}",
            _behind(rule, evidence, change.brand, Span(change.at, change.until)),
            change.at,
        )
        for rules in (HOURS, DAYS)
        for change in (find_changes(cells, evidence.coverage, times, rules, error) if times else [])
        if (change.measure, change.direction) in wanted
        and change.posts >= rule.min_posts
        and min(change.found, change.until) >= now - timedelta(hours=rule.hours)
    ]


def over_threshold(
    rule: AlertRule, evidence: Evidence, now: datetime
) -> tuple[list[Event], list[str]]:
    """Return the events of the rule's last hours, and the brands that are not yet calm."""
    span, above = Span(now - timedelta(hours=rule.hours), now + _CLOCK_ERROR), rule.above or 0
    table = measured(totals(evidence.cells.drop_nulls("brand").filter(span.holds()), "brand"))
    is_share = rule.measure == "negative"
    value, events = pl.col("negative" if is_share else "volume"), []
    past = table.filter(value > above, pl.col("posts") >= rule.min_posts * is_share)
    for row in past.sort("brand").iter_rows(named=True):
        if is_share:
            found = (
                f"{percent(row['negative'])} of {plural(row['posts'], 'opinion')} are negative "
                f"(threshold {percent(above)})"
            )
        else:
            found = f"{plural(row['volume'], 'post')} (threshold {above:,.0f})"
        sentence = f"{row['brand']}: {found} in the last {rule.hours:g} hours"
        events.append(Event(row["brand"], sentence, _behind(rule, evidence, row["brand"], span)))
    return events, table.filter(value >= _CALM * above)["brand"].to_list()
