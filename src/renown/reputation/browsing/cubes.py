"""Cells that stand for many mentions each, so that adding them up costs little."""

import polars as pl

from renown.reputation.totals import BY_REACH, SUMS, as_cells

VOICED_POSTS = 40_000
"""Up to this many opinions by authors with several, all such authors are told apart.
Of more, a sample with a third as many is."""
_KEYS = ["brand", "source", "network", "flag"]


def sampled_voices(mentions: pl.DataFrame) -> pl.DataFrame:
    """Keep `voice` for a sample of authors, the busiest most surely, and raise their `voices`.

    Weighing each by `voices` estimates the pairs of posts that share an author without bias.
    """
    posts = pl.col("len")
    sizes, sure = mentions.drop_nulls("voice").group_by("voice").len(), 2.0
    most = VOICED_POSTS if sizes["len"].sum() <= VOICED_POSTS else VOICED_POSTS // 3
    while sizes.select((posts * (posts / sure).clip(0, 1)).sum()).item() > most:
        sure *= 1.5
    chance = (posts / sure).clip(0, 1)
    kept = sizes.filter(pl.col("voice") / 2.0**64 <= chance).select("voice", weight=1 / chance)
    weight = mentions.join(kept, on="voice", how="left", maintain_order="left")["weight"]
    return mentions.with_columns(
        pl.when(weight.is_not_null()).then("voice"), voices=pl.col("voices") * weight
    )


def cube(mentions: pl.LazyFrame, zone: str | None, *more: str) -> pl.DataFrame:
    """Add up mentions by the day in `zone` or, with none, by the quarter of an hour.

    A cell's `created_at` is that of its first post. `more` are further columns to keep apart.
    """
    time = pl.col("created_at")
    step = time.dt.convert_time_zone(zone).dt.date() if zone else time.dt.truncate("15m")
    return (
        as_cells(mentions)
        .group_by(*_KEYS, *more, "voice", step=step)
        .agg(
            pl.col(*SUMS, *BY_REACH, "reach_squared").sum(),
            pl.col("rows").cast(pl.Int64).sum(),
            time.min(),
            pl.col("voices").first(),
        )
        .sort("created_at")
        .with_columns(pl.col(*_KEYS, *more).cast(pl.String))
        .drop("step")
        .collect()
    )
