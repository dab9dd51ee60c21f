"""The mentions behind a figure, and the complaint queue, a page at a time."""

import re
from dataclasses import dataclass
from typing import Literal

import polars as pl

from renown.reputation import queue
from renown.reputation.browsing.filters import Filters
from renown.reputation.browsing.snapshot import NAMED, Snapshot, mention_number
from renown.schema import IS_ATTENTION, IS_OPINION, SCREENED, Flag
from renown.trust.overrules import COUNT

SEARCHED_POSTS, SEARCHED_TERMS = 1_000_000, 6
Order = Literal["newest", "oldest", "reach", "negative", "positive"]
Kind = Literal["opinions", "volume", "left out"]
_TIME = pl.col("created_at").dt.epoch()
_ORDERS: dict[Order, pl.Expr] = {
    "newest": _TIME,
    "oldest": -_TIME,
    "reach": pl.col("reach"),
    "negative": pl.col("p_negative"),
    "positive": pl.col("p_positive"),
}
_KINDS: dict[str, pl.Expr] = {
    "opinions": IS_OPINION,
    "volume": IS_ATTENTION,
    "left out": pl.col("flag").is_in(SCREENED),
}


@dataclass(frozen=True)
class Listing:
    """A page of mentions, out of `total`."""

    posts: pl.DataFrame
    total: int
    unsearched: int = 0
    """How many older posts a search did not reach."""
    themes: pl.DataFrame | None = None
    """For complaints: each `theme`, and its `posts`."""


def _marked(rows: pl.DataFrame, corrections: pl.DataFrame, brands: list[str]) -> pl.LazyFrame:
    """Apply the user's word on single posts, which may be newer than the snapshot."""
    said = corrections.with_columns(mention_number(brands))

    def among(chosen: pl.DataFrame) -> pl.Expr:
        return pl.col("mention").is_in(chosen["mention"].implode())

    marked = rows.lazy().with_columns(handled=among(said.filter("handled")))
    for name in ("label", "flag"):
        for (value,), chosen in said.drop_nulls(name).group_by(name):
            given = pl.lit(None if value == COUNT else value, NAMED[name])
            marked = marked.with_columns(
                pl.when(among(chosen)).then(given).otherwise(name).alias(name)
            )
    return marked


def _found(snapshot: Snapshot, rows: pl.DataFrame, words: str) -> tuple[pl.DataFrame, int]:
    """Return the rows with all the words and "quoted phrases", and how many were not searched."""
    terms = {phrase or word for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', words.lower())}
    unsearched = max(rows.height - SEARCHED_POSTS, 0) if terms else 0
    if unsearched:
        rows = rows.top_k(SEARCHED_POSTS, by="created_at")
    for term in sorted(terms, key=lambda term: (-len(term), term))[:SEARCHED_TERMS]:
        texts, holds = snapshot.search.lazy(), pl.col("text").str.contains(term, literal=True)
        if 4 * rows.height < snapshot.search.height:
            texts = snapshot.search[rows["at"]].lazy()
            rows = rows.filter(texts.select(holds).collect().to_series())
        else:  # reading straight through is quicker than picking most of the texts out
            hits = texts.select(holds).collect(engine="streaming").to_series()
            rows = rows.filter(hits.gather(rows["at"]))
    return rows, unsearched


def _keys(rows: pl.LazyFrame, order: pl.Expr, *more: str) -> pl.DataFrame:
    return rows.select("place", "at", "created_at", *more, order=order).collect()


def _page(table: pl.DataFrame, keys: pl.DataFrame, page: slice) -> pl.DataFrame:
    best = keys.lazy().sort("order", "place", descending=True, nulls_last=True).head(page.stop)
    return table[best.select("place").collect().to_series()[page]]


def listing(
    snapshot: Snapshot,
    filters: Filters,
    corrections: pl.DataFrame,
    page: slice,
    *,
    kind: Kind | Flag = "opinions",
    label: str | None = None,
    group: int | None = None,
    words: str = "",
    order: Order = "newest",
) -> Listing:
    """Return the mentions of a kind, or with a flag. Under a theme, a label is that aspect's."""
    filters.brands(snapshot.outline)
    brands = list(snapshot.outline.evidence.brands)
    by_aspect = filters.theme is not None and kind in ("opinions", "volume")
    table = snapshot.aspects if by_aspect else snapshot.mentions
    wanted = [filters.period.holds(), _KINDS.get(kind, pl.col("flag") == str(kind))]
    if kind in _KINDS:
        wanted.append(pl.col("brand").is_not_null())
    if label is not None:
        wanted.append(pl.col("label") == label)
    if group is not None:
        wanted.append(pl.col("group") == group)
    rows = _marked(table.with_row_index("place"), corrections, brands).filter(wanted)
    rows = filters.on(rows, "brand", "source", "network", "theme")
    keys, unsearched = _found(snapshot, _keys(rows, _ORDERS[order]), words)
    posts = _marked(_page(table, keys, page), corrections, brands).collect()
    return Listing(posts, keys.height, unsearched)


def complaints(
    snapshot: Snapshot,
    filters: Filters,
    corrections: pl.DataFrame,
    page: slice,
    *,
    handled: bool = False,
    words: str = "",
) -> Listing:
    """Return the open complaints, or the handled ones, the most pressing first."""
    filters.brands(outline := snapshot.outline)
    brands, table = list(outline.evidence.brands), snapshot.mentions
    rows = _marked(table.with_row_index("place"), corrections, brands)
    rows = rows.filter(filters.period.holds(), queue.is_open([]), handled=handled)
    ends = [time for time in (outline.times and outline.times[1], filters.period.end) if time]
    order = queue.priority(min(ends, default=None))
    keys = _keys(filters.on(rows, "brand", "source", "network"), order, "theme")
    keys, unsearched = _found(snapshot, keys, words)
    theme = pl.col("theme").cast(pl.String).fill_null(queue.NO_THEME)
    themes = keys.group_by("theme").len("posts").with_columns(theme)
    if filters.theme == queue.NO_THEME:
        keys = keys.filter(pl.col("theme").is_null())
    else:
        keys = filters.on(keys, "theme").collect()
    return Listing(
        _marked(_page(table, keys, page), corrections, brands).collect(),
        keys.height,
        unsearched,
        themes.sort(theme == queue.NO_THEME, -pl.col("posts").cast(pl.Int64), theme),
    )
