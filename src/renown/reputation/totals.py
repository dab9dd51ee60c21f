"""Additive totals of mentions, and the measures that are worked out from them."""

import polars as pl

from renown.schema import SENTIMENTS, Flag, chance
from renown.stats import intervals
from renown.stats.intervals import columns

IS_OPINION = pl.col("flag").is_null()
_HAS_SUBSTANCE = pl.any_horizontal(pl.col("id", "created_at", "rating").is_not_null())
IS_ATTENTION = (
    IS_OPINION
    | pl.col("flag").is_in([Flag.REPOST, Flag.COPY, Flag.OTHER_LANGUAGE, Flag.TOO_LONG])
    | ((pl.col("flag") == Flag.NO_TEXT) & _HAS_SUBSTANCE)
)
SUMS = ["volume", "posts", *map(chance, SENTIMENTS)]


def totals(mentions: pl.LazyFrame, *by: str | pl.Expr) -> pl.DataFrame:
    """Return `volume`, the `posts` counted as opinions and their summed probabilities, by group."""
    # Whole millionths add up exactly, so the order of rows cannot change a figure.
    chances = (pl.col(map(chance, SENTIMENTS)) * 1e6).round().cast(pl.Int64)
    return (
        mentions.filter(IS_ATTENTION)
        .group_by(*by)
        .agg((chances * IS_OPINION).sum() / 1e6, volume=pl.len(), posts=IS_OPINION.sum())
        .collect(engine="streaming")
    )


def interval(table: pl.DataFrame, name: str) -> intervals.Interval:
    """Return the columns NAME, NAME_low and NAME_high as an interval."""
    return intervals.Interval(*(table[name + end].to_numpy() for end in ("", "_low", "_high")))


def measured(table: pl.DataFrame) -> pl.DataFrame:
    """Turn totals into the three shares, net sentiment and two ratios, with their intervals."""
    table = table.with_columns(pl.col(SUMS).fill_null(0))
    sums = {label: table[chance(label)].to_numpy() for label in SENTIMENTS}
    posts = table["posts"].to_numpy()
    measures = {label: intervals.share(sums[label], posts) for label in SENTIMENTS}
    measures["net"] = intervals.net(sums["positive"], sums["negative"], posts)
    measures["favourable"] = intervals.share(sums["positive"], sums["positive"] + sums["negative"])
    measures["ratio"] = intervals.ratio(sums["positive"], sums["negative"])
    return table.select(pl.exclude(SUMS), "volume", "posts").with_columns(
        column for name, values in measures.items() for column in columns(name, values)
    )
