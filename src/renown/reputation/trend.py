"""Each brand's measures through time."""

from datetime import UTC, datetime, timedelta

import polars as pl

from renown import limits
from renown.errors import InputError
from renown.options import Every
from renown.reputation.periods import STEPS, Span
from renown.reputation.totals import interval, measured, totals
from renown.sources.files.times import to_utc
from renown.stats.intervals import columns, difference

THIN = 30
"""A figure from fewer opinions than this is shown as uncertain."""


def periods(first: datetime, last: datetime, every: Every, brands: int) -> pl.Series:
    """Return the start of every period from the first post to the last, in their time zone."""
    hours = {"hour": 1, "day": 24, "week": 168, "month": 730}[every]
    points = int((last - first) / timedelta(hours=hours)) * brands
    if points > limits.TREND_POINTS:
        raise InputError(
            f"A trend by {every} would have {points:,} points, and the limit is "
            f"{limits.TREND_POINTS:,}. Choose a longer --every, or narrow --since and --until."
        )
    if every == "hour":
        start = first.replace(minute=0, second=0, microsecond=0).astimezone(UTC)
        starts = pl.datetime_range(start, last.astimezone(UTC), "1h")
    else:  # days are counted on the wall clock, whose midnight a clock change may skip
        ends = pl.Series([first.date(), last.date()]).dt.truncate(STEPS[every])
        starts = to_utc(pl.datetime_range(ends[0], ends[1], STEPS[every]), str(first.tzinfo))
    return pl.select(period=starts.dt.convert_time_zone(str(first.tzinfo))).to_series()


def trend(mentions: pl.LazyFrame, brands: pl.DataFrame, starts: pl.Series) -> pl.DataFrame:
    """Return a row for each brand and period. A period with no opinions has null measures."""

    def period_of(times: pl.Series) -> pl.Series:
        return starts.gather(starts.dt.epoch().search_sorted(times.dt.epoch(), "right") - 1)

    period = pl.col("created_at").map_batches(period_of, starts.dtype, is_elementwise=True)
    counted = totals(mentions.drop_nulls("created_at"), "brand", period.alias("period"))
    grid = brands.join(starts.to_frame(), how="cross", maintain_order="left_right")
    table = measured(grid.join(counted, on=["brand", "period"], how="left", maintain_order="left"))
    return table.with_columns(thin=pl.col("posts") < THIN)


def comparison(
    mentions: pl.LazyFrame, brands: pl.DataFrame, latest: Span, before: Span
) -> pl.DataFrame:
    """Return each brand's net sentiment in two spans, and the change with its interval."""
    now, then = (
        measured(
            brands.join(
                totals(mentions.filter(span.holds()), "brand"),
                on="brand",
                how="left",
                maintain_order="left",
            )
        )
        for span in (latest, before)
    )
    shown = ["volume", "posts", "net"]
    change = columns("change", difference(interval(now, "net"), interval(then, "net")))
    return (
        now.select("brand", *shown)
        .hstack(then.select(pl.col(shown).name.suffix("_before")))
        .with_columns(change)
        .with_columns(
            clear=((pl.col("change_low") > 0) | (pl.col("change_high") < 0)).fill_null(False)
        )
    )
