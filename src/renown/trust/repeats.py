"""Count each voice once: duplicates, reposts and exact copies."""

from collections.abc import Iterator

import polars as pl

from renown.schema import Flag
from renown.spill import Spill
from renown.text.patterns import LINK, REPOST

COPY_WORDS = 7
"""Shorter texts are ones that many people really write, such as "worst airline ever"."""
_STEM = 16
_CUT = r"(?:…|\.\.\.)\s*$"


def _body(text: pl.Expr) -> pl.Expr:
    """Return what a repost or copy shares with its original."""
    return (
        text.str.replace_all(rf"{REPOST}|{LINK}|(?: ht?t?p?s?:?/?)?{_CUT}", "")
        .str.to_lowercase()
        .str.strip_chars()
    )


def _keys(posts: pl.DataFrame) -> pl.DataFrame:
    """Return compact keys; a file that lists a post under two brands holds it twice on purpose."""
    text, id_, author, time = (pl.col(name) for name in ("text", "id", "author", "created_at"))
    body = pl.col("body")
    return posts.with_columns(body=_body(text)).select(
        "row", "repost", "flag", "created_at", "engagement", "reposts", "audience",
        pl.col("key", "file").hash(),
        brand=pl.when(pl.col("brand").is_not_null()).then(pl.col("brand").hash()),
        by_id=pl.when(id_.is_not_null() & pl.col("file").is_not_null())
        .then(pl.struct(id_, author, "file").hash()),
        by_content=pl.when(author.is_not_null() & time.is_not_null() & text.is_not_null())
        .then(pl.struct(author, time, text).hash()),
        body=body.hash(),
        stem=body.str.head(_STEM).hash(),
        cut=pl.col("repost") & text.str.contains(_CUT) & (body.str.len_chars() >= _STEM),
        copyable=pl.col("rating").is_null()
        & body.str.contains(rf"(?:\S+\s+){{{COPY_WORDS - 1}}}\S"),
    )  # fmt: skip


def _flag_duplicates(keys: pl.DataFrame) -> pl.DataFrame:
    """Flag a post met before. Of a row with text and one without, the one with text is kept."""

    def met(name: str) -> pl.Expr:
        return pl.col(name).is_not_null() & ~pl.struct(name, "brand").hash().is_first_distinct()

    seen = met("key") | met("by_id")
    if keys["file"].n_unique() > 1:  # the ids of one file may be damaged, or a vendor's own
        seen |= met("by_content") & (pl.col("file") != pl.col("file").first().over("by_content"))
    if 0 < keys["brand"].null_count() < keys.height:  # a stated brand outranks a search of the text
        seen |= pl.col("brand").is_null() & pl.col("brand").is_not_null().any().over("key")
    is_duplicate = seen & pl.col("flag").ne_missing(Flag.UNREADABLE)
    ordered = keys.sort(pl.col("flag").is_not_null(), "row") if keys["flag"].count() else keys
    return ordered.with_columns(
        flag=pl.when(is_duplicate).then(Flag.DUPLICATE.expr).otherwise("flag")
    ).sort("row")


def _originals(posts: Spill, keys: pl.DataFrame) -> pl.DataFrame:
    """Return the full text of each cut-off repost whose original is among the posts."""
    stems = keys.filter("cut")["stem"].unique()
    near = keys.filter(pl.col("stem").is_in(stems.implode())).select("row", "cut", key="body")
    near = near.unique(["key", "cut"], keep="first")
    texts = (
        posts.scan().select("row", "text").join(near.lazy(), on="row").collect(engine="streaming")
    )
    # In alphabetical order, a text comes right before the texts that begin with it.
    texts = texts.with_columns(body=_body(pl.col("text"))).sort("body", ~pl.col("cut"))
    whole = {
        f"full_{name}": pl.when(~pl.col("cut")).then(name).backward_fill()
        for name in ("text", "body", "key")
    }
    found = texts.with_columns(**whole).filter(
        "cut", pl.col("full_body").str.starts_with(pl.col("body"))
    )
    return found.select("cut", "full_text", "full_key", body="key")


def settle_repeats(posts: Spill) -> Iterator[pl.DataFrame]:
    """Yield the posts with repeats flagged, cut-off reposts made whole, and `reach`.

    Of posts that say the same, the earliest original stands for the opinion or, if there is
    none, the earliest repost.
    Reach is 1 + audience + reactions + reposts + the reposters' audience.
    """
    keys = _flag_duplicates(pl.concat(map(_keys, posts)))
    keys = keys.join(_originals(posts, keys), on=["body", "cut"], how="left", maintain_order="left")
    voice = [pl.coalesce("full_key", "body"), "brand", pl.col("flag").is_null()]
    keys = keys.with_columns(voice=pl.struct(voice).hash()).sort(
        "repost", "created_at", "row", nulls_last=True
    )
    first, repost = pl.col("voice").is_first_distinct(), pl.col("repost")
    audience, stated = pl.col("audience").fill_null(0), pl.col("reposts").fill_null(0)
    settled = keys.select(
        "row",
        "full_text",
        flag=pl.when(pl.col("flag").is_not_null() | first)
        .then("flag")
        .when(repost)
        .then(Flag.REPOST.expr)
        .when("copyable")
        .then(Flag.COPY.expr),
        reach=1
        + pl.col("engagement").fill_null(0)
        + pl.when(first)
        .then(
            pl.max_horizontal(stated, repost.sum().over("voice"))
            + (audience * (repost | first)).sum().over("voice")
        )
        .otherwise(audience + stated * ~repost),
    ).sort("row")
    start = 0
    for batch in posts:
        own = settled.slice(start, batch.height)
        start += batch.height
        full = pl.lit(own["full_text"]).str.replace(REPOST, "")
        restored = pl.col("text").str.extract(REPOST, 0).fill_null("") + full
        yield batch.with_columns(own["flag"], own["reach"], text=pl.coalesce(restored, "text"))
