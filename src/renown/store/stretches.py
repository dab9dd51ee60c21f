"""The stretches of time that each source has covered, whether files or live."""

from collections.abc import Sequence
from datetime import datetime

import polars as pl

from renown.schema import UTC_TIME
from renown.sources.coverage import COVERAGE
from renown.store.database import Database


def cover(db: Database, source: str, start: datetime, end: datetime) -> None:
    """Record that a source has delivered a stretch of time, merged with those that it touches."""
    ends = [int(moment.timestamp() * 1e6) for moment in (start, end)]
    if ends[0] < ends[1]:
        touched = db.query(
            "DELETE FROM coverage WHERE source = ? AND end >= ? AND start <= ? "
            "RETURNING start, end",
            source,
            *ends,
        )
        ends += [*touched["start"], *touched["end"]]
        db.run("INSERT INTO coverage VALUES (?, ?, ?)", source, min(ends), max(ends))


def coverage(db: Database) -> pl.DataFrame:
    """Return every source's covered stretches."""
    return db.query("SELECT * FROM coverage ORDER BY source, start").cast(COVERAGE)


def coverage_by_brand(db: Database, brands: Sequence[str]) -> list[tuple[list[str], pl.DataFrame]]:
    """Group the brands by what covers them: a live source only from when it looked for them."""
    since = {
        (source, brand): time for source, brand, time in db.query("SELECT * FROM followed").rows()
    }
    live, whole = sorted({source for source, _ in since}), coverage(db)
    groups: dict[tuple[int | None, ...], list[str]] = {}
    for brand in brands:
        groups.setdefault(tuple(since.get((source, brand)) for source in live), []).append(brand)

    def clipped(starts: tuple[int | None, ...]) -> pl.DataFrame:
        begins = (
            pl.col("source").replace_strict(live, starts, default=0, return_dtype=pl.Int64)
            if live
            else pl.lit(0)
        )
        rows = whole.with_columns(begins=begins.cast(UTC_TIME)).filter(
            pl.col("begins") < pl.col("end")
        )
        return rows.select("source", start=pl.max_horizontal("start", "begins"), end="end")

    return [(names, clipped(starts)) for starts, names in groups.items()]
