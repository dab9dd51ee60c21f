"""What live sources leave in the database: posts, cursors, coverage and spending."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import polars as pl

from renown import limits
from renown.schema import POSTS, UTC_TIME, Flag
from renown.sources.coverage import COVERAGE
from renown.sources.live.base import Post, Update
from renown.store import forgetting, posts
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
    too_long = text.str.len_chars() > limits.TEXT_CHARACTERS
    return frame.with_columns(
        text=pl.when(~too_long).then(text),
        source=pl.lit(source),
        flag=pl.when(text.is_null())
        .then(Flag.NO_TEXT.expr)
        .when(too_long)
        .then(Flag.TOO_LONG.expr),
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
            cover(db, source, *update.covered)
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


def _month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"


def spent(db: Database, platform: str) -> float:
    """Return the dollars booked this month."""
    return float(
        db.query(
            "SELECT total(dollars) FROM spending WHERE platform = ? AND month = ?",
            platform,
            _month(),
        ).item()
    )


def spend(db: Database, platform: str, dollars: float, cap: float) -> bool:
    """Book a cost unless it would pass the cap."""
    with db.writing():
        total = round(max(spent(db, platform) + dollars, 0.0), 6)
        if allowed := dollars <= 0 or total <= cap:
            db.run("INSERT OR REPLACE INTO spending VALUES (?, ?, ?)", platform, _month(), total)
    return allowed
