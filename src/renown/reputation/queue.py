"""The complaint queue: what the support team should answer first."""

from datetime import datetime, timedelta

import polars as pl

from renown.picking import best_of, picked
from renown.reputation.evidence import Evidence
from renown.reputation.periods import Span
from renown.reputation.voices import LOT, speaker
from renown.schema import IS_OPINION, chance

NO_THEME = "other"
HALVED_AFTER = timedelta(days=3)
MOST = 500


def is_open(columns: list[str]) -> pl.Expr:
    """Tell whether a mention is an unhandled complaint, in a frame of these columns."""
    is_complaint = IS_OPINION & (pl.col("label") == "negative")
    return (
        is_complaint & pl.col("handled").ne_missing(True) if "handled" in columns else is_complaint
    )


def priority(latest: datetime | None) -> pl.Expr:
    """Return confidence² * log2(1 + reach) / (1 + age / HALVED_AFTER), with ages from `latest`.

    It reads `p_negative`, `reach` and `created_at`. An undated post is taken as a month old.
    """
    urgency = pl.col(chance("negative")) ** 2 * (pl.col("reach") + 1).log(2)
    if latest is None:
        return urgency
    age = (latest.timestamp() - pl.col("created_at").dt.epoch("ms") / 1000).clip(0)
    age = age.fill_null(timedelta(30).total_seconds())
    return urgency / (1 + age / HALVED_AFTER.total_seconds())


def complaint_queue(
    evidence: Evidence, period: Span, timezone: str = "UTC", most: int = MOST
) -> pl.DataFrame:
    """Return each brand's `most` pressing complaints, by theme; `rank` orders them across themes.

    A brand's themes come in the order of their most pressing complaint, and NO_THEME last.
    """
    mentions = evidence.mentions if evidence.pressing is None else evidence.pressing
    inside = mentions.filter(period.holds()).drop_nulls("brand")
    latest = inside.filter(IS_OPINION).select(pl.col("created_at").max()).pipe(picked).item()
    complaints = inside.filter(is_open(inside.collect_schema().names()))
    best = best_of(complaints, ["brand"], most, priority=priority(latest).round(9), tie=LOT)
    brand = pl.col("brand").cast(pl.Enum(list(evidence.brands)))
    return (
        best.select(
            "brand",
            pl.col("theme").fill_null(NO_THEME),
            "priority",
            pl.col(chance("negative")).alias("confidence"),
            "reach",
            pl.col("created_at").dt.convert_time_zone(timezone),
            speaker(),
            *("text", "link", "id", "row", "key", "file", "line"),
        )
        .pipe(picked)
        .sort("priority", LOT, descending=True)
        .insert_column(2, pl.int_range(1, pl.len() + 1).over("brand").alias("rank"))
        .sort(
            brand, pl.col("theme") == NO_THEME, pl.col("rank").min().over("brand", "theme"), "rank"
        )
    )
