"""Count each voice once: duplicates, reposts and exact copies."""

import shutil
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from renown.schema import Flag
from renown.spill import Spill, shelved
from renown.text.patterns import LINK, REPOST
from renown.threads import in_step

COPY_WORDS = 7
"""Shorter texts are ones that many people really write, such as "worst airline ever"."""
_STEM = 16
SHELF_ROWS = 500_000
"""About how many posts' keys are in memory at once."""
ORIGINALS = pl.Schema({"full_text": pl.String(), "full_key": pl.UInt64(), "body": pl.UInt64()})
_CUT = r"(?:…|\.\.\.)\s*$"


def _body(text: pl.Expr) -> pl.Expr:
    """Return what a repost or copy shares with its original."""
    return (
        text.str.replace_all(rf"{REPOST}|{LINK}|(?: ht?t?p?s?:?/?)?{_CUT}", "")
        .str.to_lowercase()
        .str.strip_chars()
    )


def keys_of(posts: pl.DataFrame) -> pl.DataFrame:
    """Return compact keys; a file that lists a post under two brands holds it twice on purpose."""
    text, id_, author, time = (pl.col(name) for name in ("text", "id", "author", "created_at"))
    body = pl.col("body")
    return posts.with_columns(body=_body(text)).select(
        "at", "repost", "created_at", "audience",
        pl.col("key", "file").hash(),
        flagged=pl.col("flag").is_not_null(),
        unreadable=pl.col("flag").eq_missing(Flag.UNREADABLE),
        brand=pl.when(pl.col("brand").is_not_null()).then(pl.col("brand").hash()),
        by_id=pl.when(id_.is_not_null() & pl.col("file").is_not_null())
        .then(pl.struct(id_, author, "file").hash()),
        by_content=pl.when(author.is_not_null() & time.is_not_null() & text.is_not_null())
        .then(pl.struct(author, time, text).hash()),
        body=body.hash(),
        stem=body.str.head(_STEM).hash(),
        cut=(pl.col("repost") & text.str.contains(_CUT) & (body.str.len_chars() >= _STEM))
        .fill_null(False),
        copyable=pl.col("rating").is_null()
        & body.str.contains(rf"(?:\S+\s+){{{COPY_WORDS - 1}}}\S"),
    )  # fmt: skip


def _together(batches: Iterable[pl.DataFrame], by: str, keys: Spill) -> Iterable[pl.DataFrame]:
    """Return the rows in frames of bounded size, each with all the rows of some hashes."""
    if (shelves := -(-keys.height // SHELF_ROWS)) == 1:
        return [pl.concat(batches)]
    return shelved((b.with_columns(shelf=pl.col(by) % shelves) for b in batches), keys.folder)


def duplicate_tests(files: int, stated: int, rows: int) -> dict[str, pl.Expr]:
    """Return what makes a duplicate, by each key that matters. `stated` rows came with a brand."""
    file, brand = pl.col("file"), pl.col("brand")

    def met(name: str) -> pl.Expr:
        return ~(pl.col(name) ^ brand.hash()).is_first_distinct()

    tests = {"key": met("key"), "by_id": met("by_id")}
    if files > 1:  # the ids of one file may be damaged, or a vendor's own
        tests["by_content"] = met("by_content") & (file != file.first().over("by_content"))
    if 0 < stated < rows:  # a stated brand outranks a search of the text
        tests["key"] |= brand.is_null() & brand.is_not_null().any().over("key")
    return tests


def keyed_by(keys: pl.DataFrame, name: str) -> pl.DataFrame:
    """Keep what the test of one key reads."""
    return keys.select("at", "flagged", "unreadable", "file", "brand", name).drop_nulls(name)


def met_before(rows: pl.DataFrame, test: pl.Expr) -> pl.Series:
    """Return the places of the duplicates in rows that are in order. Text outranks no text."""
    ordered = rows.sort("flagged", "at") if rows["flagged"].any() else rows
    return ordered.filter(test & ~pl.col("unreadable"))["at"]


def _duplicates(keys: Spill) -> np.ndarray:
    """Tell which posts were met before."""
    counts = keys.scan().select(pl.col("file").n_unique(), pl.col("brand").count(), pl.len())
    found = np.zeros(keys.height, bool)
    for name, test in duplicate_tests(*counts.collect().row(0)).items():
        for rows in _together((keyed_by(batch, name) for batch in keys), name, keys):
            found[met_before(rows, test).to_numpy()] = True
    return found


def _places(ordered: pl.Series, values: pl.Series) -> pl.Series:
    """Return where each value is in a sorted series, or null."""
    places = ordered.search_sorted(values)
    return places.set(ordered.gather(places, null_on_oob=True).ne_missing(values), None)


def originals_among(rows: pl.DataFrame) -> pl.DataFrame:
    """Return ORIGINALS, from the `cut`, `key` (of the body) and `text` of all of some stems."""
    whole = {
        f"full_{name}": pl.when(~pl.col("cut")).then(name).backward_fill()
        for name in ("text", "body", "key")
    }
    # In alphabetical order, a text comes right before the texts that begin with it.
    texts = rows.unique(["key", "cut"], keep="first").with_columns(body=_body(pl.col("text")))
    texts = texts.sort("body", ~pl.col("cut")).with_columns(**whole)
    texts = texts.filter("cut", pl.col("full_body").str.starts_with(pl.col("body")))
    return texts.select("full_text", "full_key", body="key")


def _originals(posts: Spill, keys: Spill) -> pl.DataFrame:
    """Return, by `body`, the full text of each cut-off repost whose original is among the posts."""
    stems = keys.scan().filter("cut").select("stem").unique().sort("stem").collect()["stem"]
    near = (
        own.select("stem", "cut", key="body", text=batch["text"])
        .filter(_places(stems, own["stem"]).is_not_null())
        .unique(["key", "cut"], keep="first", maintain_order=True)
        for batch, own in zip(posts, keys, strict=True)
    )
    found = map(originals_among, _together(near, "stem", keys) if len(stems) else ())
    return pl.concat([ORIGINALS.to_frame(), *found], rechunk=True).sort("body")


def _original_of(own: pl.DataFrame, originals: pl.DataFrame) -> pl.DataFrame:
    places = _places(originals["body"], own["body"]).set(~own["cut"], None)
    return originals.select(pl.all().gather(places))


def merged_voices(rows: pl.DataFrame) -> pl.DataFrame:
    """Keep the post that stands for each `voice`, with its `echoes` and their `audience`."""
    is_shared = pl.col("voice").is_duplicated()
    merged = (
        rows.filter(is_shared)
        .sort("repost", "created_at", "at", nulls_last=True)
        .group_by("voice")
        .agg(pl.first("at", "repost", "created_at"), pl.sum("echoes", "audience"))
    )
    return pl.concat([rows.filter(~is_shared), merged])


def voices_of(keys: pl.DataFrame, full_key: pl.Series, is_duplicate: pl.Series) -> pl.DataFrame:
    """Return the voices in a batch, to be merged with those of the other batches."""
    repost = pl.col("repost")
    rows = keys.with_columns(body=full_key.fill_null(keys["body"])).select(
        pl.struct("body", "brand", pl.col("flagged") | is_duplicate).hash().alias("voice"),
        "at", "repost", "created_at",
        echoes=repost.cast(pl.Int64),
        audience=pl.col("audience").fill_null(0) * repost,
    )  # fmt: skip
    return merged_voices(rows)


def settled(batch: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Give a batch its flags, whole texts and reach, from the `facts` that the corpus shows."""
    names = "again", "stands", "echoes", "heard", "copyable", "full_text"
    again, first, reposts, reposters, copyable, full = (pl.lit(facts[name]) for name in names)
    repost, audience = pl.col("repost"), pl.col("audience").fill_null(0)
    stated, start = pl.col("reposts").fill_null(0), pl.col("text").str.extract(REPOST, 0)
    return batch.with_columns(
        text=pl.coalesce(start.fill_null("") + full.str.replace(REPOST, ""), "text"),
        flag=pl.when(again)
        .then(Flag.DUPLICATE.expr)
        .when(pl.col("flag").is_not_null() | first)
        .then("flag")
        .when(repost)
        .then(Flag.REPOST.expr)
        .when(copyable)
        .then(Flag.COPY.expr),
        reach=pl.col("engagement").fill_null(0)
        + 1
        + pl.when(first)
        .then(pl.max_horizontal(stated, reposts) + reposters + audience * ~repost)
        .otherwise(audience + stated * ~repost),
    )


def settle_repeats(posts: Spill) -> Iterator[pl.DataFrame]:
    """Yield the posts with repeats flagged, cut-off reposts made whole, and `reach`.

    Of posts that say the same, the earliest original stands for the opinion or, if there is
    none, the earliest repost.
    Reach is 1 + audience + reactions + reposts + the reposters' audience.
    """
    keys = Spill(in_step(keys_of, posts.numbered()), posts.folder)
    is_duplicate, originals = _duplicates(keys), _originals(posts, keys)

    def voices(own: pl.DataFrame) -> pl.DataFrame:
        again = pl.Series(is_duplicate[own["at"].to_numpy()])
        return voices_of(own, _original_of(own, originals)["full_key"], again)

    stands, echoes, heard = (np.zeros(keys.height, kind) for kind in (bool, np.int32, np.int64))
    for rows in map(merged_voices, _together(map(voices, keys), "voice", keys)):
        stands[rows["at"].to_numpy()] = True
        places, counts, audiences = rows.filter(pl.col("echoes") > 0)["at", "echoes", "audience"]
        echoes[places.to_numpy()], heard[places.to_numpy()] = counts, audiences
    known = {"again": is_duplicate, "stands": stands, "echoes": echoes, "heard": heard}
    for batch, own in zip(posts, keys, strict=True):
        facts = (pl.Series(name, values[own["at"].to_numpy()]) for name, values in known.items())
        yield settled(batch, _original_of(own, originals).with_columns(own["copyable"], *facts))
    shutil.rmtree(keys.folder)
