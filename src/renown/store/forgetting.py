"""Remove posts for good: from the tables, from the file's bytes, and from later imports.

What was forgotten is remembered only as hashes, and as the one date.
"""

import hashlib
from datetime import datetime

import polars as pl

from renown.store.database import PAGE_ROWS, Database, StoreError
from renown.text.patterns import REPOST, reposted_author

_OPENING = 40


def digests(values: pl.Series) -> pl.Series:
    """Return a hash of each text that is the same in every release."""
    hashed = [
        v and hashlib.blake2b(v, digest_size=12).hexdigest()
        for v in values.cast(pl.Binary).to_list()
    ]
    return pl.Series(values.name, hashed, pl.String)


def _signs(posts: pl.DataFrame, kind: str) -> list[pl.Series]:
    """Return the values by which each post could have been forgotten."""
    author, quoted = (
        pl.col("author").str.to_lowercase(),
        reposted_author(pl.col("text")).str.to_lowercase(),
    )
    opening = pl.col("text").str.replace(REPOST, "").str.replace_all(r"\s+", " ").str.head(_OPENING)
    account = [pl.col("author_id").str.to_lowercase()] if "author_id" in posts.columns else []
    signs = {
        "post": [pl.col("key")],
        "author": [author, quoted, *account],
        "repost": [quoted + " " + opening],
        "words": [author + " " + pl.col("text")],
    }
    return [digests(posts.select(sign).to_series()) for sign in signs[kind]]


def _is_forgotten(db: Database, posts: pl.DataFrame) -> pl.Series:
    gone = pl.repeat(False, posts.height, eager=True)
    for kind in ("post", "author", "repost", "words"):
        if db.query("SELECT 1 FROM forgotten WHERE kind = ? LIMIT 1", kind).height:
            for values in _signs(posts, kind):
                asked = (
                    values.drop_nulls()
                    .implode()
                    .to_frame("v")
                    .select(pl.struct("v").struct.json_encode())
                    .item()
                )
                sql = (
                    "SELECT value FROM forgotten "
                    "WHERE kind = ? AND value IN (SELECT value FROM json_each(?, '$.v'))"
                )
                gone |= values.is_in(
                    db.query(sql, kind, asked)["value"].cast(pl.String).implode()
                ).fill_null(False)
    before = db.query(
        "SELECT max(CAST(value AS INTEGER)) FROM forgotten WHERE kind = 'before'"
    ).item()
    return (
        gone
        if before is None
        else gone | (posts["created_at"].dt.epoch() < before).fill_null(False)
    )


def without_forgotten(db: Database, posts: pl.DataFrame) -> pl.DataFrame:
    """Return the posts that may be stored."""
    return posts.filter(~_is_forgotten(db, posts))


def _remember(db: Database, kind: str, values: pl.Series) -> None:
    db.each(f"INSERT OR IGNORE INTO forgotten VALUES ('{kind}', ?)", values.drop_nulls().to_frame())


def remove(db: Database, keys: pl.Series) -> int:
    """Delete the posts with these keys inside the caller's transaction, and bar their return."""
    _remember(db, "post", digests(keys))
    db.each("DELETE FROM sightings WHERE key = ?", keys.to_frame())
    return db.each("DELETE FROM posts WHERE key = ?", keys.to_frame())


def forget(db: Database, keys: list[str], author: str | None, before: datetime | None) -> int:
    """Forget posts by key, id or link, an author, or all before a time; reposts go with them."""
    with db.writing():
        for wanted in keys:
            sql = "SELECT key, author, text FROM posts WHERE ? IN (key, id, link)"
            found = db.query(sql, wanted).cast(pl.String)
            _remember(db, "post", digests(pl.concat([found["key"], pl.Series([wanted])])))
            _remember(db, "words", _signs(found, "words")[0])
            as_reposts = found.with_columns(text=pl.format("RT @{}: {}", "author", "text"))
            _remember(db, "repost", _signs(as_reposts, "repost")[0])
        if author:
            _remember(db, "author", digests(pl.Series([author.removeprefix("@").lower()])))
        if before:
            _remember(db, "before", pl.Series([str(int(before.timestamp() * 1e6))]))
        removed, after = 0, 0
        sql = (
            "SELECT row, key, author, author_id, text, created_at FROM posts "
            f"WHERE row > ? ORDER BY row LIMIT {PAGE_ROWS}"
        )
        while (page := db.query(sql, after)).height:
            after = page["row"][-1]
            page = page.with_columns(
                pl.exclude("row", "created_at").cast(pl.String),
                pl.col("created_at").cast(pl.Datetime("us")),
            )
            removed += remove(db, page.filter(_is_forgotten(db, page))["key"])
    db.run("VACUUM")  # rewrites the file, which drops old copies in its free space
    if db.query("PRAGMA wal_checkpoint(TRUNCATE)").row(0)[0]:
        raise StoreError(
            "The posts are gone from the tables, but a program that is reading the database keeps "
            "old bytes in its log. Close that program, and run forget again."
        )
    return removed
