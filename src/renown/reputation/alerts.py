"""Which brands are past an alert's threshold, and the posts behind that."""

from dataclasses import dataclass

import polars as pl

from renown.reputation.summary import percent, plural
from renown.reputation.totals import as_cells, measured, totals
from renown.schema import IS_ATTENTION, IS_OPINION
from renown.store.settings import AlertRule

_POSTS = 5
_CALM = 0.8
"""An event ends when its measure falls below this part of the threshold.

That way a wobble is one event.
"""


@dataclass(frozen=True)
class Event:
    """A brand past a threshold."""

    brand: str
    sentence: str
    posts: pl.DataFrame


def check(rule: AlertRule, mentions: pl.LazyFrame) -> tuple[list[Event], list[str]]:
    """Return the events among the rule's recent mentions, and the brands that are not yet calm."""
    table, value = (
        measured(totals(as_cells(mentions), "brand", authors=False)),
        pl.col(rule.measure),
    )
    is_share = rule.measure == "negative"
    events = []
    for row in (
        table.filter(value > rule.above, pl.col("posts") >= rule.min_posts * is_share)
        .sort("brand")
        .iter_rows(named=True)
    ):
        if is_share:
            found = (
                f"{percent(row['negative'])} of {plural(row['posts'], 'opinion')} are negative "
                f"(threshold {percent(rule.above)})"
            )
        else:
            found = f"{plural(row['volume'], 'post')} (threshold {rule.above:,.0f})"
        weight = pl.col("p_negative") * (pl.col("reach") + 2).log() if is_share else pl.col("reach")
        behind = mentions.filter(
            IS_OPINION if is_share else IS_ATTENTION, brand=row["brand"]
        ).drop_nulls("text")
        posts = (
            behind.sort(IS_OPINION, weight, descending=True)
            .head(_POSTS)
            .select("text", "author", "link")
            .collect()
        )
        events.append(
            Event(row["brand"], f"{row['brand']}: {found} in the last {rule.hours:g} hours", posts)
        )
    return events, table.filter(value >= _CALM * rule.above)["brand"].to_list()
