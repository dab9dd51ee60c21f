"""How each live source is doing, for other processes to see."""

import time
from collections.abc import Sequence
from typing import Literal

import polars as pl

from renown.schema import UTC_TIME
from renown.store.database import Database

State = Literal["running", "stopped", "failed"]
BEAT_SECONDS = 20
_SILENT_SECONDS = 6 * BEAT_SECONDS
_SOURCES = pl.Schema(
    {"source": pl.String(), "state": pl.String(), "reason": pl.String(), "at": UTC_TIME}
)


def record(db: Database, source: str, state: State, reason: str | None = None) -> None:
    """Record a source's state. The reason for a failure must hold no secret."""
    sql = "INSERT OR REPLACE INTO health VALUES (?, ?, ?, ?)"
    with db.writing():
        db.run(sql, source, state, reason or "", time.time_ns() // 1000)


def beat(db: Database, names: Sequence[str]) -> None:
    """Record that the collector of these sources is still alive."""
    rows = pl.DataFrame({"at": time.time_ns() // 1000, "source": names})
    with db.writing():
        db.each("UPDATE health SET at = ? WHERE source = ? AND state = 'running'", rows)


def sources(db: Database) -> pl.DataFrame:
    """Return each live source's `state`, `reason` and `at`. One long silent has stopped."""
    sql = (
        "SELECT source, iif(state = 'running' AND at < ?, 'stopped', state) AS state, reason, at "
        "FROM health"
    )
    rows = db.query(sql, int((time.time() - _SILENT_SECONDS) * 1e6)).cast(_SOURCES)
    return rows.with_columns(pl.col("reason").replace("", None))
