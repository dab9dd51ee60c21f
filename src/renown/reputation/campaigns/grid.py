"""A brand's posts and its rivals', counted in periods that begin at the campaign's start."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from renown.reputation.campaigns.watched import Watched, minutes
from renown.reputation.periods import place_among
from renown.reputation.totals import totals
from renown.sources.files.times import to_utc
from renown.stats.lift import Calendar, Series, log_rates

HOUR, DAY = timedelta(hours=1), timedelta(1)
REACH = 56
"""How many periods before the start are the baseline, and how many after it are looked at."""
_SHRINK = 50


@dataclass(frozen=True)
class Counted:
    """One side's totals: `periods` has a row for each of the calendar's, and `slots` its hours."""

    periods: pl.DataFrame
    slots: pl.DataFrame
    volume: Series
    net: Series


class Grid:
    """Periods on the wall clock, made of slots of at most an hour, less those that were missed.

    If the campaign is shorter than a `step`, so is every period: it is the same hours of its day.
    """

    def __init__(self, start: datetime, end: datetime, step: timedelta, watched: Watched) -> None:
        self.step, zone, slot = step, str(start.tzinfo), min(step, HOUR)
        zero = start.replace(tzinfo=None)
        length = end.replace(tzinfo=None) - zero
        self.is_sliced, final = length < step, max(-(-length // step), REACH)
        even = pl.datetime_range(zero - REACH * step, zero + final * step, slot, eager=True)
        cuts = [zero + length + k * step for k in (range(-REACH, 1) if self.is_sliced else [0])]
        clock = pl.col("clock")
        since, size = (clock - zero).dt.total_microseconds(), step // timedelta(microseconds=1)
        edges = (
            pl.DataFrame({"clock": pl.concat([even, pl.Series(cuts)]).sort()})
            .with_columns(time=to_utc(clock, zone), position=since // size)
            .unique("time", keep="last")
            .sort("time")
            .with_columns(phase=since % size // (slot // timedelta(microseconds=1)))
        )
        self._edges, at = edges["time"], minutes(edges["time"])
        is_after = clock >= zero + length
        is_spare = is_after & (pl.col("position") == length // step) & bool(length % step)
        if self.is_sliced:
            is_spare = is_after | (since % size >= length // timedelta(microseconds=1))
        self.slots = (
            edges.head(-1)
            .with_row_index("slot")
            .with_columns(
                width=np.diff(at) / (slot / timedelta(minutes=1)),
                share=watched.share(at[:-1], at[1:]),
                during=(since >= 0) & ~is_after,
            )
            .filter(~is_spare)
        )

    def count(self, cells: pl.LazyFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return the cells' totals by period and by slot.

        `exposure` is the part of a usual period's posts that falls in its watched slots, and
        `net` is less what those hours of the day usually add to it.
        """
        slots = self.slots.with_columns(
            pl.col("slot").cast(pl.Int64), share=pl.col("share") * (pl.col("share") >= 0.5)
        )
        placed = (
            cells.drop_nulls("created_at")
            .with_columns(slot=place_among(self._edges))
            .join(slots.filter(pl.col("share") > 0).select("slot", "position").lazy(), on="slot")
        )

        def usual(value: pl.Expr) -> pl.Expr:
            return (value * (pl.col("position") < 0)).sum()

        volume, posts, net, share, width = map(pl.col, ("volume", "posts", "net", "share", "width"))
        rate = ((usual(volume) + 0.02) / (usual(share * width) + 1)).over("phase")
        lean = usual(net - posts * pl.col("mean")) / (usual(posts) + _SHRINK)
        slots = (
            slots.join(totals(placed, "slot", authors=False), on="slot", how="left")
            .sort("slot")
            .fill_null(0)
            .with_columns(net=pl.col("p_positive") - pl.col("p_negative"), due=rate * width)
            .with_columns(mean=usual(net) / usual(posts).clip(1), exposure=pl.col("due") * share)
            .with_columns(raw_net=net, net=net - posts * lean.over("phase"))
        )
        sums = ["volume", "posts", "net", "raw_net", "p_neutral", "due", "exposure"]
        periods = (
            slots.group_by("position", maintain_order=True)
            .agg(pl.col("clock", "time", "during", "mean").first(), pl.col(sums).sum())
            .join(totals(placed, "position").select("position", "effective"), "position", "left")
            .sort("position")
            .with_columns(
                pl.col("effective").fill_null(0),
                pl.col("exposure", "due") / pl.col("due").max(),
            )
        )
        return periods, slots

    def calendar(self, periods: pl.DataFrame) -> Calendar:
        """Return the periods' weekdays and weekends or, for short ones, their hours."""
        day, hour = periods["clock"].dt.weekday().to_numpy(), periods["clock"].dt.hour().to_numpy()
        seasons = (day, day > 5) if self.step == DAY else (hour, hour // 6)
        return Calendar(periods["position"].to_numpy(), seasons)


def counted(periods: pl.DataFrame, slots: pl.DataFrame, calendar: Calendar) -> Counted:
    """Add the two series that are forecast."""
    posts, mean = periods["posts"].to_numpy(), periods["mean"][0]
    values = np.where(posts > 0, periods["net"].to_numpy() / posts.clip(1), mean)
    variance = max(1 - float(periods["p_neutral"].sum()) / max(posts.sum(), 1) - mean**2, 0.1)
    noise = variance / periods["effective"].to_numpy().clip(0.25)
    volume = log_rates(periods["volume"].to_numpy(), periods["exposure"].to_numpy(), calendar)
    return Counted(periods, slots, volume, Series(values, noise, 0.03, (0.3, 3)))
