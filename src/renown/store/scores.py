"""Keep the stored scores in step with the posts, the brands and the model.

Each brand records its terms and rule, its model and the last post scored for it. When a term, the
rule or the model changes, that brand alone starts again, so no brand holds scores of two models.
"""

import json
from collections.abc import Callable, Sequence

import polars as pl

from renown.brands.brand import Brand
from renown.brands.matching import Matcher
from renown.models.base import Model
from renown.pipeline import to_mentions
from renown.schema import SENTIMENTS, chance
from renown.store import posts
from renown.store.database import Database

SCORE = {"label": pl.String, **dict.fromkeys(map(chance, SENTIMENTS), pl.Float64)}
_Standing = dict[str, tuple[str, str, int]]


def _stored(db: Database) -> _Standing:
    return {name: tuple(rest) for name, *rest in db.query("SELECT * FROM brands").rows()}


def _identity(brand: Brand) -> str:
    """Return all that decides which posts are a brand's, and how they are marked."""
    names = sorted(brand.names)
    return json.dumps(names if brand.rule is None else {"terms": names, "rule": brand.rule})


def _rules(brands: Sequence[Brand], model: Model) -> dict[str, tuple[str, str]]:
    return {brand.name: (_identity(brand), model.signature) for brand in brands}


def scored_through(db: Database, brands: Sequence[Brand], model: Model) -> int | None:
    """Return the last post scored for all these brands by this model, if they are stored."""
    stored = _stored(db)
    if {name: row[:2] for name, row in stored.items()} != _rules(brands, model):
        return None
    return min((row[2] for row in stored.values()), default=posts.last_row(db))


def _adopt(db: Database, brands: Sequence[Brand], model: Model) -> None:
    with db.writing():
        stored, wanted = _stored(db), _rules(brands, model)
        stale = pl.DataFrame(
            {"name": [name for name, row in stored.items() if row[:2] != wanted.get(name)]}
        )
        db.each("DELETE FROM brands WHERE name = ?", stale)
        if stale.height:
            db.run("DELETE FROM scores WHERE brand NOT IN (SELECT name FROM brands)")
        for name, rule in wanted.items():
            db.run("INSERT OR IGNORE INTO brands VALUES (?, ?, ?, 0)", name, *rule)


def catch_up(
    db: Database,
    brands: Sequence[Brand],
    model: Model,
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Score what is not yet scored, a committed batch at a time; return how many mentions."""
    if scored_through(db, brands, model) is None:
        _adopt(db, brands, model)
    last, first, written = posts.last_row(db), None, 0
    while (after := scored_through(db, brands, model)) is not None and after < last:
        stored = _stored(db)
        behind = [brand for brand in brands if stored.get(brand.name, (0, 0, -1))[2] == after]
        limit = min([last, *(row[2] for row in stored.values() if row[2] > after)])
        batch = posts.to_score(db, after, limit, model.batch_rows)
        through = batch["row"][-1] if batch.height else limit
        found = to_mentions(batch, Matcher.for_posts(batch, behind), model).drop_nulls("brand")
        with db.writing():
            if _stored(db) != stored:
                continue  # another process did this batch meanwhile
            # A post may have been forgotten meanwhile, too.
            sql = "INSERT INTO scores SELECT ?1, ?2, ?3, ?4, ?5, ?6 FROM posts WHERE row = ?1"
            written += db.each(sql, found.select("row", "brand", *SCORE))
            db.run("UPDATE brands SET scored_through = ? WHERE scored_through = ?", through, after)
        first = after if first is None else first
        if progress:
            progress(through - first, last - first)
    return written


def between(db: Database, first: int, last: int) -> pl.DataFrame:
    """Return the scores of a run of posts."""
    # With no null in the result, a long one cannot surprise the driver with a late type.
    columns = ", ".join(f"ifnull({name}, -1.0) AS {name}" for name in list(SCORE)[1:])
    rows = db.query(
        f"SELECT row, brand, ifnull(label, '') AS label, {columns} FROM scores "
        "WHERE row BETWEEN ? AND ?",
        first,
        last,
    )
    rows = rows.cast(pl.Schema({"brand": pl.String, **SCORE}))
    return rows.with_columns(
        pl.when(pl.col("label") != "").then(name).alias(name) for name in SCORE
    )
