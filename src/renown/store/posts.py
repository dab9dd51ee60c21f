"""Posts into and out of the database."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

import polars as pl

from renown.schema import ACCOUNT_FACTS, POSTS, UTC_TIME, Flag
from renown.sources.files.identity import BY_CONTENT
from renown.store.database import PAGE_ROWS, Database
from renown.store.forgetting import digests, without_forgotten

_COLUMNS = [*POSTS.names(), "author_id"]
FORGOTTEN, ADDED = "forgotten", "added"


def insert(db: Database, posts: pl.DataFrame) -> Counter[str]:
    """Store the posts that are new, inside the caller's transaction, and count what became of all.

    A post whose text was withheld gives way to one with the same key that has it.
    """
    rows = posts.filter(pl.col("flag").ne_missing(Flag.UNREADABLE))
    by_content = rows["key"].str.starts_with(BY_CONTENT)
    long = rows["key"].filter(by_content)
    # The id or time stays in front, so that neighbouring posts are neighbours in the index.
    hashed = long.str.extract("^[^ ]{1,11}", 0) + " " + digests(long)
    short = rows["key"].scatter(by_content.arg_true(), hashed)
    kept = without_forgotten(db, rows.with_columns(short))
    if "author_id" not in kept.columns:
        kept = kept.with_columns(author_id=pl.lit(None, pl.String))
    kept = kept.with_columns(pl.col(UTC_TIME).dt.epoch(), pl.col("brand").fill_null(""))
    replaced = 0
    if kept["text"].null_count():
        has_text = pl.col("text").is_not_null()
        kept_first = kept.filter(has_text | ~has_text.any().over("key", "brand"))
    else:
        kept_first = kept
    withheld = db.query("SELECT key FROM posts WHERE text IS NULL LIMIT ?", PAGE_ROWS)["key"]
    if len(withheld):
        is_withheld = pl.col("key").is_in(withheld.implode()) | (len(withheld) == PAGE_ROWS)
        filled = kept.drop_nulls("text").filter(is_withheld).select("key", "brand")
        replaced = db.each("DELETE FROM posts WHERE key = ? AND brand = ? AND text IS NULL", filled)
    names = [name for name in _COLUMNS if name not in ACCOUNT_FACTS or kept[name].count()]
    places = ", ".join("?" * len(names))
    added = db.each(
        f"INSERT OR IGNORE INTO posts ({', '.join(names)}) VALUES ({places})",
        kept_first.select(names),
    )
    return Counter(
        {
            ADDED: added - replaced,
            Flag.DUPLICATE.value: kept.height - added + replaced,
            Flag.UNREADABLE.value: posts.height - rows.height,
            FORGOTTEN: rows.height - kept.height,
        }
    )


def record_batch(db: Database, posts: pl.DataFrame, counts: Counter[str]) -> None:
    """Remember a file batch's rows that were not stored, once however often it is added."""
    keys = posts.select(
        pl.concat_str("key", "brand", ignore_nulls=True).str.join("\n").cast(pl.Binary)
    ).item()
    db.run(
        "INSERT OR IGNORE INTO batches VALUES (?, ?, ?, ?)",
        hashlib.sha256(keys).hexdigest(),
        posts["file"][0],
        counts[Flag.UNREADABLE],
        counts[Flag.DUPLICATE],
    )


def not_stored(db: Database) -> dict[str, int]:
    """Return how many rows of the added files were unreadable, and how many duplicates."""
    return db.query(
        "SELECT ifnull(sum(unreadable), 0) AS unreadable, ifnull(sum(duplicate), 0) AS duplicate "
        "FROM batches"
    ).row(0, named=True)


def last_row(db: Database) -> int:
    """Return the number of the newest post. Numbers only grow, and are never used twice."""
    return int(db.query("SELECT ifnull(max(row), 0) FROM posts").item())


def to_score(db: Database, after: int, through: int, most: int) -> pl.DataFrame:
    """Return what scoring needs of the next posts."""
    sql = (
        "SELECT row, text, nullif(brand, '') AS brand, language, flag FROM posts "
        "WHERE row > ? AND row <= ? ORDER BY row LIMIT ?"
    )
    return db.query(sql, after, through, min(most, PAGE_ROWS)).cast(
        dict.fromkeys(("text", "brand", "language", "flag"), pl.String)
    )


def pages(db: Database, through: int, since: datetime | None = None) -> Iterator[pl.DataFrame]:
    """Yield the posts that are not hidden, in the order they came, with `row`."""
    recent = (
        f"INDEXED BY posts_by_time WHERE created_at >= {int(since.timestamp() * 1e6)} AND"
        if since
        else "WHERE"
    )
    sql = (
        f"SELECT row, {', '.join(POSTS)} FROM posts {recent} row > ? AND row <= ? "
        f"AND NOT hidden ORDER BY row LIMIT {PAGE_ROWS}"
    )
    after = 0
    while (page := db.query(sql, after, through)).height:
        after = page["row"][-1]
        yield page.with_columns(
            pl.col("created_at").cast(UTC_TIME), pl.col("brand").replace("", None)
        ).cast(POSTS)
