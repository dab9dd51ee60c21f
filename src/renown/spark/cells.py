"""Reduce mentions to cells: a row of totals for many that are alike."""

from datetime import UTC

import polars as pl

from renown.errors import InputError
from renown.reputation.changes import rules_for
from renown.reputation.periods import time_range
from renown.reputation.scope import Scope
from renown.reputation.totals import BY_REACH, SUMS, as_cells, counting
from renown.schema import IS_OPINION
from renown.spark.parts import Parts, Step
from renown.stats.changes import DAYS

MOST_CELLS = 5_000_000
VOICE_POSTS = 500_000
"""How many opinions, those of the most prolific authors, are told apart by their author."""
_ALIKE = ["brand", "source", "network", "rating", "flag", "voice", "side", "step"]
_ADDED = [*SUMS, *BY_REACH, "reach_squared", "rows"]


def _most_prolific(authors: pl.DataFrame) -> pl.DataFrame:
    ranked = authors.filter(pl.col("posts").is_between(2, VOICE_POSTS)).sort(
        "posts", "brand", "author", descending=[True, False, False]
    )
    return ranked.filter(pl.col("posts").cum_sum() <= VOICE_POSTS)


def _prolific(mentions: Parts) -> pl.DataFrame:
    """Return the `brand` and `author` of the voices that are told apart."""

    def summed(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.group_by("brand", "author").agg(pl.col("posts").sum())

    def listed(batch: pl.DataFrame) -> pl.DataFrame:
        is_voice = IS_OPINION & pl.col("author").is_not_null()
        return summed(batch.with_columns(posts=is_voice.cast(pl.Int64)))

    authors = mentions.map(listed).by_hash(pl.col("author").hash(), mentions.count)
    return authors.reduced(_most_prolific, lambda rows: _most_prolific(summed(rows)))


def counter(mentions: Parts) -> Step:
    """Return `totals.counting` for these mentions, with a `voice` for the most prolific authors."""
    voices = _prolific(mentions).with_columns(flag=pl.lit(None, pl.String))
    return counting(pl.concat([voices, voices]).lazy())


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
