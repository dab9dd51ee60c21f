"""Accounts that post so much about a brand that they would move its figures."""

import polars as pl

PACES = {1: 25, 7: 40, 30: 60}
"""For a number of days, how many posts in that time are a flood."""
SHARES = {15: 0.05, 30: 0.01}
"""For a number of posts, the share of the brand's posts at which they are a flood."""
_TIMES_USUAL = 5


def floods(posts: pl.DataFrame) -> pl.DataFrame:
    """Return `at` and `flood`, the reason, for all but the first post of an account's floods.

    An account must also post five times as much as the brand's usual one, so that a file with a
    few regular authors is left alone.
    """
    count, time = pl.col("count"), pl.col("created_at")
    posts = posts.select(
        "at", "brand", "account", "created_at", "rated", total=pl.len().over("brand")
    )
    posts = posts.filter(pl.col("account").is_not_null(), ~pl.col("rated"))
    busy = (
        posts.group_by("account")
        .agg(pl.col("brand").first(), count=pl.len())
        .filter(
            count >= min(SHARES), count >= _TIMES_USUAL * count.quantile(0.5, "lower").over("brand")
        )
        .drop("brand")
    )
    rows = posts.join(busy, on="account", maintain_order="left").sort(
        "account", "created_at", maintain_order=True
    )
    reasons = []
    for days, most in PACES.items():
        ends = (pl.col("account").shift(most - 1) == pl.col("account")) & (
            time.diff(most - 1) <= pl.duration(days=days)
        )
        inside = ends.fill_null(False).cast(pl.Int8).reverse().rolling_max(most, min_samples=1)
        span = "a day" if days == 1 else f"{days} days"
        reasons.append(
            pl.when(inside.reverse() > 0).then(
                pl.lit(f"its author posted {most} times or more in {span}")
            )
        )
    is_large = pl.any_horizontal(
        (count >= least) & (count >= share * pl.col("total")) for least, share in SHARES.items()
    )
    large = pl.when(is_large).then(pl.format("its author wrote {} of {} posts", count, "total"))
    flooded = rows.select("at", "account", flood=pl.coalesce(*reasons, large)).drop_nulls("flood")
    return flooded.filter(~pl.col("account").is_first_distinct()).drop("account")
