"""Small reads for pages: single posts, and whether the posts have changed."""

import json
from collections.abc import Iterable

import polars as pl

from renown.store.database import Database

_SHOWN = pl.Schema({"row": pl.Int64(), **dict.fromkeys(("text", "author", "link"), pl.String())})
_STEP = 600_000_000
"""Coverage counts in steps of ten minutes, so that an idle collector changes little."""


def texts(db: Database, rows: Iterable[int]) -> pl.DataFrame:
    """Return `row`, `text`, `author` and `link` of those posts that are still there to show."""
    sql = (
        f"SELECT {', '.join(_SHOWN)} FROM posts "
        "WHERE row IN (SELECT value FROM json_each(?)) AND NOT hidden"
    )
    return db.query(sql, json.dumps(list(rows))).cast(_SHOWN)


def commits(db: Database) -> int:
    """Return a number that changes whenever another connection commits."""
    return int(db.query("PRAGMA data_version").item())


def standing(db: Database) -> tuple[int, ...]:
    """Return numbers that change when posts come, go or are hidden, or coverage grows."""
    return db.query(
        "SELECT (SELECT ifnull(max(row), 0) FROM posts) AS last, "
        "(SELECT count(*) FROM posts) AS posts, "
        "(SELECT ifnull(sum(row), 0) FROM posts INDEXED BY posts_by_account "
        "WHERE author_id IS NOT NULL AND hidden) AS hidden, "
        f"(SELECT ifnull(sum((end - start) / {_STEP}), 0) FROM coverage) AS covered"
    ).row(0)
