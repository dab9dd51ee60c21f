"""Each brand's measures through time."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from renown import limits
from renown.errors import InputError
from renown.options import Every
from renown.reputation.model_error import ModelError
from renown.reputation.overlap import on_their_own
from renown.reputation.periods import STEPS, Span
from renown.reputation.totals import interval, measured, totals, widened
from renown.sources.coverage import WHOLE, covered, covered_rows
from renown.sources.files.times import to_utc
from renown.stats.intervals import columns, difference

THIN = 30
"""A figure from fewer opinions than this is shown as uncertain."""


def periods(first: datetime, last: datetime, every: Every, brands: int) -> pl.Series:
    """Return the edges of every period from the first post to the last, in their time zone."""
    hours = {"hour": 1, "day": 24, "week": 168, "month": 730}[every]
    points = int((last - first) / timedelta(hours=hours)) * brands
    if points > limits.TREND_POINTS:
        raise InputError(
            f"A trend by {every} would have {points:,} points, and the limit is "
            f"{limits.TREND_POINTS:,}. Choose a longer --every, or narrow --since and --until."
        )
    if every == "hour":
        start = first.replace(minute=0, second=0, microsecond=0).astimezone(UTC)
        starts = pl.datetime_range(start, last.astimezone(UTC) + timedelta(hours=1), "1h")
    else:  # days are counted on the wall clock, whose midnight a clock change may skip
        ends = pl.Series([first.date(), last.date()]).dt.truncate(STEPS[every])
        starts = to_utc(
            pl.datetime_range(ends[0], ends.dt.offset_by(STEPS[every])[1], STEPS[every]),
            str(first.tzinfo),
        )
    return pl.select(period=starts.dt.convert_time_zone(str(first.tzinfo))).to_series()


def trend(
    cells: pl.LazyFrame, brands: pl.DataFrame, edges: pl.Series, coverage: pl.DataFrame
) -> pl.DataFrame:
    """Return a row for each brand and period. A period with no opinions has null measures.

    `brands` has each brand's `dispersion`, which widens its band.

    `sources` counts those that cover some of a period, and it is `complete` if every source that
    was running covers nearly all of it. In a hole between sources, `volume` is null.
    """

    def period_of(times: pl.Series) -> pl.Series:
        return edges.gather(edges.dt.epoch().search_sorted(times.dt.epoch(), "right") - 1)

    period = pl.col("created_at").map_batches(period_of, edges.dtype, is_elementwise=True)
    counted = widened(
        totals(cells.drop_nulls("created_at"), "brand", period.alias("period")), brands
    )
    shares = covered_rows(coverage, edges)
    sources = (shares > 0).sum(axis=0)
    steps = (
        edges[:-1]
        .to_frame()
        .with_columns(sources=sources, complete=(sources > 0) & ~(shares < WHOLE).any(axis=0))
    )
    grid = brands.select("brand").join(steps, how="cross", maintain_order="left_right")
    table = measured(grid.join(counted, on=["brand", "period"], how="left", maintain_order="left"))
    is_known = (pl.col("sources") > 0) | (pl.col("volume") > 0)
    return table.with_columns(pl.when(is_known).then("volume"), thin=pl.col("posts") < THIN)


def comparison(
    cells: pl.LazyFrame,
    brands: pl.DataFrame,
    spans: tuple[Span, Span],
    coverage: pl.DataFrame,
    error: ModelError,
) -> pl.DataFrame:
    """Return each brand's net sentiment in the latest span and another, and the change.

    `change` is as the model shows it, and `size` allows for the part that it does not show.
    Only sources that cover half of both spans count, so a new source is never read as a change;
    and volumes are given only if those cover nearly all of both.
    """
    ends = [[edge for edge in (span.start, span.end) if edge] for span in spans]

    def in_both(stretches: pl.DataFrame) -> dict[str, float]:
        latest, other = (covered(stretches, edges) for edges in ends)
        least = {name: np.minimum(latest[name], other[name]).item() for name in latest}
        return {name: share for name, share in least.items() if share >= 0.5}

    window = min(edges[0] for edges in ends), max(edges[-1] for edges in ends)
    shares = in_both(on_their_own(cells, coverage, list(in_both(coverage)), window))
    steady, names = cells.filter(pl.col("source").is_in(list(shares))), brands.select("brand")
    now, then = (
        measured(names.join(widened(own, brands), "brand", "left", maintain_order="left"))
        for own in (totals(steady.filter(span.holds()), "brand") for span in spans)
    )
    is_whole = bool(min(shares.values(), default=0) >= WHOLE)
    shown = [pl.when(is_whole).then("volume"), *map(pl.col, ("posts", "net"))]
    was = interval(then, "net")
    change = difference(interval(now, "net"), was)
    return (
        now.select("brand", *shown)
        .hstack(then.select(shown).select(pl.all().name.suffix("_before")))
        .with_columns(
            *columns("change", change),
            *columns("size", error.true_size(change, -1 - was.value, 1 - was.value)),
            sources=len(shares),
            clear=(change.low > 0) | (change.high < 0),
        )
    )
