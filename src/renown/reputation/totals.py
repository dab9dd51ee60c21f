"""Additive totals of mentions, and the measures that are worked out from them."""

from collections.abc import Callable

import numpy as np
import polars as pl

from renown.schema import IS_ATTENTION, IS_OPINION, SENTIMENTS, Flag, chance
from renown.stats import intervals
from renown.stats.intervals import columns

CHANCES = [chance(label) for label in SENTIMENTS]
BY_REACH = [f"reach_{label}" for label in SENTIMENTS]
SUMS = ["volume", "posts", *CHANCES]
SAME_AUTHOR = 0.5
"""The correlation that is assumed between two opinions of one author on one brand."""
_VOICED = 100_000
"""About how many opinions have their authors told apart."""
VOICE = pl.when(IS_OPINION & pl.col("author").is_not_null()).then(
    pl.col("author").hash() ^ pl.col("brand").hash(1)
)


def told_apart(voices: np.ndarray, counts: np.ndarray, squares: int) -> pl.DataFrame:
    """Draw from voices with several opinions; `squares` sums the squared counts of all such."""
    weights = (squares // (_VOICED * counts)).clip(1).astype(np.uint64)
    told = pl.DataFrame({"voice": voices, "voices": weights.astype(np.int64)})
    return told.filter(voices % weights == 0)


def counting(mentions: pl.LazyFrame) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Return what adds `voice`, `voices` and `rows` to a batch of these mentions.

    `voice` tells apart the authors with several opinions on a brand, and is null for the rest. Of
    very many, a sample is told apart, and `voices` says how many like it each stands for.
    `rows` is 1 for the one mention that stands for its row in the account of rows.
    """
    every = mentions.select(voice=VOICE).drop_nulls().collect(engine="streaming")
    several, counts = np.unique(every["voice"].to_numpy(), return_counts=True)
    several, counts = several[counts > 1], counts[counts > 1]
    return counting_with(told_apart(several, counts, (counts**2).sum()))


def counting_with(told: pl.DataFrame) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Return `counting` for the voices that are told apart."""
    rank = pl.col("flag").is_not_null().cast(pl.Int8) + pl.col("flag").eq_missing(Flag.NO_BRAND)

    def add(batch: pl.DataFrame) -> pl.DataFrame:
        own = batch.select(voice=VOICE).join(
            told, "voice", "left", coalesce=False, maintain_order="left"
        )
        order = batch.select(pl.arg_sort_by(rank, maintain_order=True)).to_series()
        stands = batch["row"].gather(order).is_first_distinct().gather(order.arg_sort())
        return batch.with_columns(
            own["voices"], voice=own["voice_right"], rows=stands.cast(pl.Int8)
        )

    return add


def as_cells(mentions: pl.LazyFrame) -> pl.LazyFrame:
    """Give each mention the columns that add up; a probability becomes whole millionths.

    Whole numbers add up exactly, so the order of rows cannot change a figure.
    """
    reach = pl.col("reach").cast(pl.Float64) * IS_OPINION
    return mentions.with_columns(
        (pl.col(CHANCES).fill_null(0) * 1e6).round().cast(pl.Int64) * IS_OPINION,
        *((reach * pl.col(p)).alias(name) for p, name in zip(CHANCES, BY_REACH, strict=True)),
        reach_squared=reach**2,
        volume=IS_ATTENTION.cast(pl.Int64),
        posts=IS_OPINION.cast(pl.Int64),
    )


def totals(cells: pl.LazyFrame, *by: str | pl.Expr, authors: bool = True) -> pl.DataFrame:
    """Return `volume`, the `posts` counted as opinions and their summed probabilities, by group.

    `effective` is the number of independent opinions that they are worth: with `authors`,
    posts² / (posts + SAME_AUTHOR * the ordered pairs of posts that share an author). Where
    the cells tell apart only a sample of voices, `voices` says how many each stands for.
    """
    cells, posts = cells.filter(pl.col("volume") > 0), pl.col("posts")
    table = cells.group_by(*by).agg(pl.col(SUMS).sum()).collect(engine="streaming")
    keys, pairs = table.columns[: len(by)], pl.lit(0)
    if authors:
        voices = pl.col("voices").first() if "voices" in cells.collect_schema() else pl.lit(1)
        shared = (
            cells.drop_nulls("voice")
            .group_by(*by, "voice")
            .agg(pairs=posts.sum() * (posts.sum() - 1) * voices)
            .group_by(keys)
            .agg(pl.col("pairs").sum())
        )
        table = table.join(shared.collect(engine="streaming"), keys, "left", nulls_equal=True)
        pairs = pl.col("pairs").fill_null(0)
    return table.select(
        *keys,
        "volume",
        "posts",
        pl.col(CHANCES) / 1e6,
        effective=(posts / (posts + SAME_AUTHOR * pairs) * posts).fill_nan(0),
    )


def widened(table: pl.DataFrame, dispersion: pl.DataFrame) -> pl.DataFrame:
    """Lower the totals' `effective` size by each brand's `dispersion`."""
    joined = table.join(dispersion, on="brand", how="left", maintain_order="left")
    return table.with_columns(joined["effective"] / joined["dispersion"].fill_null(1))


def interval(table: pl.DataFrame, name: str) -> intervals.Interval:
    """Return the columns NAME, NAME_low and NAME_high as an interval."""
    return intervals.Interval(*(table[name + end].to_numpy() for end in ("", "_low", "_high")))


def measured(table: pl.DataFrame) -> pl.DataFrame:
    """Turn totals into the three shares, net sentiment and two ratios, with sampling intervals."""
    table = table.with_columns(pl.col(*SUMS, "effective").fill_null(0))
    size = table["effective"].to_numpy()
    worth = size / table["posts"].clip(1).to_numpy()
    sums = {label: table[chance(label)].to_numpy() * worth for label in SENTIMENTS}
    measures = {label: intervals.share(sums[label], size) for label in SENTIMENTS}
    measures["net"] = intervals.net(sums["positive"], sums["negative"], size)
    measures["favourable"] = intervals.share(sums["positive"], sums["positive"] + sums["negative"])
    measures["ratio"] = intervals.odds(measures["favourable"], table[chance("negative")].to_numpy())
    return table.select(pl.exclude(*SUMS, "effective"), "volume", "posts").with_columns(
        column for name, values in measures.items() for column in columns(name, values)
    )
