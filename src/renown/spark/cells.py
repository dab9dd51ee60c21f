"""Reduce mentions to cells: a row of totals for many that are alike."""

from datetime import UTC

import polars as pl

from renown.errors import InputError
from renown.reputation.changes import rules_for
from renown.reputation.periods import time_range
from renown.reputation.scope import Scope
from renown.reputation.totals import BY_REACH, SUMS, VOICE, as_cells, counting_with, told_apart
from renown.spark.parts import Parts, Step
from renown.stats.changes import DAYS

MOST_CELLS = 5_000_000
_ALIKE = ["brand", "source", "network", "rating", "flag", "voice", "voices", "side", "step"]
_ADDED = [*SUMS, *BY_REACH, "reach_squared", "rows"]


def counter(mentions: Parts) -> Step:
    """Return `totals.counting` for these mentions, whose voices are counted on the cluster."""

    def several(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.group_by("voice").agg(pl.sum("len")).filter(pl.col("len") > 1)

    def listed(batch: pl.DataFrame) -> pl.DataFrame:
        return (
            batch.select(voice=VOICE).drop_nulls().group_by("voice").len().cast({"len": pl.Int64})
        )

    voices = mentions.map(listed).by_hash(pl.col("voice"), mentions.count).map(several)
    squares = sum(voices.each(lambda rows: (rows["len"] ** 2).sum()))

    def drawn(rows: pl.DataFrame) -> pl.DataFrame:
        return told_apart(rows["voice"].to_numpy(), rows["len"].to_numpy(), squares)

    none = pl.DataFrame(schema={"voice": pl.UInt64, "len": pl.Int64})
    return counting_with(pl.concat([drawn(none), *(voices.each(drawn) if squares else ())]))


def _merged(cells: pl.DataFrame) -> pl.DataFrame:
    """Add up cells that are alike. Each takes the time of its first post."""
    return cells.group_by(_ALIKE, maintain_order=True).agg(
        pl.col("created_at").min(), pl.col(_ADDED).sum()
    )


def cells_of(mentions: Parts, counted: Step, scope: Scope, ends: pl.DataFrame) -> pl.DataFrame:
    """Return cells by the hour of the report's clock or, if those are too many, by the day.

    No cell straddles the edge of a span that findings compare, or holds one of the `ends`
    (the last times that findings name) together with an earlier time.
    """
    time, zone = pl.col("created_at"), scope.timezone
    spans = [scope.period, scope.history, *filter(None, [scope.against])]
    has_days = False
    if times := time_range(ends.lazy().filter(scope.period.holds()), zone):
        spans.append(scope.period.before(times[1]))
        has_days = scope.every != "hour" and rules_for(*times) is DAYS
    edges = [edge.astimezone(UTC) for span in spans for edge in (span.start, span.end) if edge]
    sides = [time >= edge for edge in (*edges, *ends["created_at"].drop_nulls())]
    side = pl.sum_horizontal(pl.lit(0), *sides)

    def by(step: str) -> Parts:
        start = time.dt.convert_time_zone(zone).dt.truncate(step).dt.epoch()

        def summed(batch: pl.DataFrame) -> pl.DataFrame:
            cells = as_cells(counted(batch).lazy()).with_columns(
                pl.col("rows").cast(pl.Int64), side=side, step=start
            )
            return _merged(cells.collect())

        return mentions.map(summed).by_hash(pl.struct(_ALIKE).hash(), mentions.count).map(_merged)

    for step in ("1h", "1d") if has_days else ("1h",):
        cells = by(step).kept()
        if (count := sum(cells.each(len))) <= MOST_CELLS:
            return pl.concat(cells.each(lambda rows: rows.drop("side", "step")), rechunk=True)
    raise InputError(
        f"The totals would take {count:,} rows, and the limit is {MOST_CELLS:,}. Report on fewer "
        "brands or a shorter time, or pass --network-column none."
    )
