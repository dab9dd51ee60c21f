"""What the user has said of single posts: labels for the random sample, and corrections.

Both are kept by post and brand, so they outlast rescoring and go when their post is forgotten.
"""

import time
from typing import Literal

import polars as pl

from renown.store.database import PAGE_ROWS, Database

CORRECTIONS = pl.Schema(
    {
        "row": pl.Int64(),
        "brand": pl.String(),
        "label": pl.String(),
        "flag": pl.String(),
        "handled": pl.Boolean(),
    }
)


def _all(db: Database, table: str, columns: str) -> pl.DataFrame:
    """Read a table in pages; an empty text stands for null, which the driver cannot type."""
    pages = [db.query(f"SELECT {columns} FROM {table} LIMIT {PAGE_ROWS}")]
    while pages[-1].height == PAGE_ROWS:
        sql = f"SELECT {columns} FROM {table} LIMIT {PAGE_ROWS} OFFSET ?"
        pages.append(db.query(sql, PAGE_ROWS * len(pages)))
    rows = pl.concat(pages, how="vertical_relaxed")
    return rows.with_columns(
        pl.exclude("row", "handled", "labelled_at").cast(pl.String).replace("", None)
    )


def labels(db: Database) -> pl.DataFrame:
    """Return the drawn posts: `ticket`, `row`, `brand`, `label` and `labelled_at`."""
    columns = (
        "ticket, row, brand, ifnull(label, '') AS label, ifnull(labelled_at, 0) AS labelled_at"
    )
    return _all(db, "labels", columns)


def store_labels(db: Database, drawn: pl.DataFrame) -> None:
    """Store drawn posts. A row with no label leaves a stored label as it is."""
    sql = (
        "INSERT INTO labels SELECT ?1, row, ?3, ?4, ?5 FROM posts WHERE row = ?2 "
        "ON CONFLICT DO UPDATE SET label = ifnull(excluded.label, label)"
    )
    with db.writing():
        db.each(sql, drawn.select("ticket", "row", "brand", "label", at=time.time_ns() // 1000))


def set_label(db: Database, ticket: str, label: str | None) -> bool:
    """Label a drawn post, or take its label back. Tell whether there is such a post."""
    sql = "UPDATE labels SET label = nullif(?, ''), labelled_at = ? WHERE ticket = ? RETURNING row"
    with db.writing():
        return bool(db.query(sql, label or "", time.time_ns() // 1000, ticket).height)


def corrections(db: Database) -> pl.DataFrame:
    """Return the corrections."""
    columns = "row, brand, ifnull(label, '') AS label, ifnull(flag, '') AS flag, handled"
    return _all(db, "corrections", columns).cast(CORRECTIONS)


def correct(
    db: Database,
    row: int,
    brand: str,
    what: Literal["label", "flag", "handled"],
    value: str | bool | None,
) -> bool:
    """Set one thing about a mention; None takes it back. Tell whether there is such a mention."""
    sql = (
        f"INSERT INTO corrections (row, brand, {what}) "
        "SELECT row, brand, nullif(?, '') FROM scores WHERE row = ? AND brand = ? "
        f"ON CONFLICT DO UPDATE SET {what} = excluded.{what} RETURNING row"
    )
    given = int(bool(value)) if what == "handled" else value or ""
    with db.writing():
        return bool(db.query(sql, given, row, brand).height)
