"""What live sources leave in the database: posts, cursors, and when each was checked."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC
from typing import Any

import polars as pl

from renown.schema import POSTS, held_text, text_flag
from renown.sources.live.base import Post, Update
from renown.store import forgetting, posts, stretches
from renown.store.database import Database


def _now() -> int:
    return time.time_ns() // 1000


def _as_json(values: Sequence[str]) -> str:
    return json.dumps(list(values))


def _frame(given: Sequence[Post], source: str) -> pl.DataFrame:
    def safe(value: Any) -> Any:  # a cut-off emoji leaves half a surrogate pair
        return value.encode(errors="replace").decode() if isinstance(value, str) else value

    rows = [
        {k: safe(v) for k, v in asdict(post).items()}
        | {"created_at": post.created_at.astimezone(UTC)}
        for post in given
    ]
    frame = pl.DataFrame(rows, {**POSTS, "author_id": pl.String}, strict=False)
    text = pl.col("text").str.strip_chars().replace("", None)
    return frame.with_columns(
        text=held_text(text),
        source=pl.lit(source),
        flag=text_flag(text),
    )


def apply(db: Database, source: str, update: Update) -> int:
    """Commit an update whole, with its cursor, and return how many posts are new."""
    with db.writing():
        added = _store(db, source, update) if update.posts or update.edited else 0
        gone = []
        if update.deleted:  # an id that is an address means the same in every source
            sql = (
                "SELECT key FROM sightings WHERE id IN (SELECT value FROM json_each(?)) "
                "AND (source = ? OR id LIKE '%://%')"
            )
            gone += db.query(sql, _as_json(update.deleted), source)["key"].to_list()
        if update.deleted_authors:
            sql = "SELECT key FROM posts WHERE author_id IN (SELECT value FROM json_each(?))"
            gone += db.query(sql, _as_json(update.deleted_authors))["key"].to_list()
        if gone:
            forgetting.remove(db, pl.Series(gone, dtype=pl.String))
        hidden = update.hidden_authors
        db.each(
            "UPDATE posts SET hidden = ? WHERE author_id = ?",
            pl.DataFrame({"is": list(hidden.values()), "of": list(hidden)}),
        )
        if update.covered:
            stretches.cover(db, source, *update.covered)
        db.run("INSERT OR REPLACE INTO cursors VALUES (?, ?)", source, json.dumps(update.state))
    return added


def _store(db: Database, source: str, update: Update) -> int:
    edits = _frame(update.edited, source).unique("key", keep="last", maintain_order=True)
    # An edited post is stored anew, so that it is scored anew.
    replaced = db.each(
        "DELETE FROM posts WHERE key = ? AND text IS NOT ?", edits.select("key", "text")
    )
    counts = edits.select("engagement", "reposts", "key")
    db.each(
        "UPDATE posts SET engagement = ifnull(?, engagement), reposts = ifnull(?, reposts) "
        "WHERE key = ?",
        counts,
    )
    seen = pl.concat([edits, _frame(update.posts, source)])
    added = posts.insert(db, seen)[posts.ADDED]
    db.each(
        "INSERT OR IGNORE INTO sightings SELECT ?1, ?2, key, ?4 FROM posts WHERE key = ?3",
        seen.select("id", "source", "key", now=pl.lit(_now())),
    )
    return added - replaced


def follow(db: Database, source: str, brands: Sequence[str]) -> None:
    """Record from when a source looks for each brand: always for its first, now for new ones."""
    with db.writing():
        since = _now() * bool(cursor(db, source))
        db.run(
            "DELETE FROM followed "
            "WHERE source = ? AND brand NOT IN (SELECT value FROM json_each(?))",
            source,
            _as_json(brands),
        )
        db.run(
            "INSERT OR IGNORE INTO followed SELECT ?, value, ? FROM json_each(?)",
            source,
            since,
            _as_json(brands),
        )


def cursor(db: Database, source: str) -> dict[str, Any]:
    """Return a source's last committed state."""
    states = db.query("SELECT state FROM cursors WHERE source = ?", source)["state"]
    return json.loads(states[0]) if len(states) else {}


def due_for_check(db: Database, source: str, most: int, hours: float) -> list[str]:
    """Return the ids that have gone longest, and at least so long, without a check."""
    sql = (
        "SELECT id FROM sightings WHERE source = ? AND checked_at <= ? ORDER BY checked_at LIMIT ?"
    )
    return db.query(sql, source, _now() - int(hours * 3.6e9), most)["id"].to_list()


def checked(db: Database, source: str, ids: Sequence[str]) -> None:
    """Record that these posts were checked just now."""
    sql = (
        "UPDATE sightings SET checked_at = ? "
        "WHERE source = ? AND id IN (SELECT value FROM json_each(?))"
    )
    db.run(sql, _now(), source, _as_json(ids))
