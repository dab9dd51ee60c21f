"""A random sample to label, and the proof that labels came from one.

Each drawn post gets a ticket, which holds its place in the draw, what it was drawn from, and a
check that binds those to its brand and text.
"""

import hashlib

import polars as pl

from renown.picking import picked
from renown.reputation.periods import Span
from renown.schema import IS_OPINION, UTC_TIME

LABELS = pl.Schema(
    {"ticket": pl.String(), "row": pl.Int64(), "brand": pl.String(), "label": pl.String()}
)
"""A drawn post; `label` is null until the user gives one."""
TICKET = (
    r"^t(?<draw>\d{1,9})_(?<pool>\d{1,15})_(?<start>-?\d{0,11})_(?<end>-?\d{0,11})"
    r"_(?<shape>\d{1,15})_[0-9a-f]{12}$"
)
_MOST_SKIPPED = 0.1

_TEXT = pl.col("text").str
_SHAPE = (
    _TEXT.len_bytes().cast(pl.Int64) * 4096
    + _TEXT.count_matches("e", literal=True) % 64 * 64
    + _TEXT.count_matches(" ", literal=True) % 64
)
"""A number that few texts share, so that only those few need be hashed to find a ticket's post."""


def _tickets(rows: pl.DataFrame) -> pl.Series:
    """Return the tickets of rows that have `facts`, `brand` and `text`."""
    checks = [
        hashlib.blake2b("\0".join(row).encode(), digest_size=6).hexdigest()
        for row in rows.select("facts", "brand", "text").iter_rows()
    ]
    return (rows["facts"] + "_" + pl.Series(checks, dtype=pl.String)).alias("ticket")


def draw(mentions: pl.LazyFrame, size: int, period: Span) -> pl.DataFrame:
    """Return `size` of each brand's opinions as LABELS, with `text`. A larger draw extends one."""
    opinions = mentions.filter(IS_OPINION, period.holds())
    second = pl.col("created_at").dt.epoch("s")
    pools = opinions.group_by("brand").agg(pool=pl.len(), start=second.min(), end=second.max() + 1)
    lot = pl.struct("text", "created_at", "author", "id", "brand").hash()
    chosen = (
        opinions.select("row", "brand", lot=lot)
        .collect(engine="streaming")
        .sort("brand", "lot", "row")
        .with_columns(draw=pl.int_range(1, pl.len() + 1).over("brand"))
        .filter(pl.col("draw") <= size)
    )
    parts = pl.col("draw", "pool", "start", "end", "shape").cast(pl.String).fill_null("")
    rows = (
        opinions.select("row", "brand", "text")
        .join(chosen.lazy(), on=["row", "brand"])
        .join(pools, on="brand")
        .with_columns(shape=_SHAPE)
        .with_columns(facts="t" + pl.concat_str(parts, separator="_"))
        .pipe(picked)
        .sort("brand", "draw")
    )
    return rows.select(_tickets(rows), "row", "brand", "text", label=pl.lit(None, pl.String))


def _facts() -> pl.Expr:
    fields = pl.col("ticket").str.extract_groups(TICKET).struct.field("*")
    return fields.cast(pl.Int64, strict=False)


def located(mentions: pl.LazyFrame, tickets: pl.DataFrame) -> pl.DataFrame:
    """Return those of the rows with `ticket` and `label` whose post is here, as LABELS."""
    wanted = tickets.with_columns(_facts(), facts=pl.col("ticket").str.head(-13))
    candidates = (
        mentions.drop_nulls(["brand", "text"])
        .select("row", "brand", "text", "flag", shape=_SHAPE)
        .join(wanted.lazy().select("ticket", "label", "facts", "shape"), on="shape")
        .pipe(picked)
        .sort(~IS_OPINION, "row")
        .unique(["ticket", "brand", "text"], keep="first", maintain_order=True)
    )
    return candidates.filter(pl.col("ticket") == _tickets(candidates)).select(LABELS.names())


def random_labels(mentions: pl.LazyFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Return the labels that are a random sample of opinions, beside the model's scores.

    Of each draw, that is the longest run from its start in which at most a tenth was skipped:
    posts that the user picked out further down are no random sample. Of a brand's draws, the one
    from most posts that has 30 such labels is used.
    """
    one_draw, place = ["brand", "pool", "start", "end"], pl.col("draw")
    given = labels.drop_nulls("label").with_columns(_facts()).sort("draw")
    is_dense = pl.int_range(1, pl.len() + 1) >= (1 - _MOST_SKIPPED) * place
    given = given.filter((place <= place.filter(is_dense).max()).over(one_draw))
    best = (
        given.group_by(one_draw)
        .len()
        .sort(pl.col("len").clip(0, 30), "pool", "len", "end", "start", descending=True)
        .unique("brand", keep="first")
    )
    given = given.join(best, on=one_draw, how="semi", nulls_equal=True)
    scores = mentions.filter(IS_OPINION, pl.col("row").is_in(given["row"].implode())).select(
        "row", "brand", "created_at", "p_negative", "p_positive", guess="label"
    )
    return given.join(scores.collect(engine="streaming"), on=["row", "brand"]).with_columns(
        (pl.col("start", "end") * 1_000_000).cast(UTC_TIME)
    )
