"""How suspect an account looks, by stated rules. The score never keeps a post from counting."""

import polars as pl

from renown.schema import ACCOUNT_FACTS

SUSPECT = 0.6
_LEAST_POSTS = 8
_followers, _following = pl.col("followers"), pl.col("following")
_written, _liked, _age = pl.col("author_posts"), pl.col("author_likes"), pl.col("age")

RULES: dict[str, tuple[float, pl.Expr]] = {
    "follows ten times as many as follow it": (
        0.45,
        (_following >= 30) & (_following >= 10 * _followers),
    ),
    "follows almost nobody": (0.35, (_following <= 15) & (_followers < 50_000)),
    "has almost no followers": (0.15, _followers < 30),
    "almost never likes a post": (0.3, (_liked <= 2) | (_liked * 1_000 < _written)),
    "has the default profile": (0.2, pl.col("default_profile")),
    "was opened within 30 days of posting": (0.25, _age < 30),
    "is less than a year old": (0.1, _age.is_between(30, 365)),
    "posts over 50 times a day": (0.35, _written > 50 * _age.clip(7)),
    "posts at regular intervals": (0.45, pl.col("irregularity") < 0.2),
    "repeats itself": (0.4, pl.col("variety") <= 0.5),
    "nearly always posts a link": (0.3, pl.col("link_share") >= 0.9),
    "posts with a coordinated group": (0.4, pl.col("in_group")),
}
"""For each reason, its weight and when it holds. What is not known never holds."""
BEHAVIOUR = ("irregularity", "variety", "link_share")


def scored(accounts: pl.DataFrame) -> pl.DataFrame:
    """Add `score`, which is 1 - the product of (1 - weight) over the rules that hold."""
    clear = pl.lit(1.0)
    for weight, holds in RULES.values():
        clear *= 1 - weight * holds.fill_null(False)
    return accounts.with_columns(score=(1 - clear).round(3))


def suspects(posts: pl.DataFrame) -> pl.DataFrame:
    """Return `author`, `score` and `reasons` for the suspect accounts of a screened stretch."""
    posts, time = posts.drop_nulls("account"), pl.col("created_at")
    gaps = time.drop_nulls().sort().diff().dt.total_seconds()
    habits = (
        posts.filter(pl.len().over("account") >= _LEAST_POSTS)
        .group_by("account")
        .agg(
            irregularity=pl.when(gaps.mean() > 0).then(gaps.std() / gaps.mean()),
            variety=pl.col("family").n_unique() / pl.len(),
            link_share=pl.col("has_link").mean(),
        )
    )
    has_facts = pl.any_horizontal(pl.col(*ACCOUNT_FACTS).is_not_null())
    accounts = (
        posts.filter(has_facts | pl.col("account").is_in(habits["account"].implode()))
        .group_by("account")
        .agg(
            pl.col("author", *ACCOUNT_FACTS).last(ignore_nulls=True),
            age=(time - pl.col("author_since")).dt.total_days().max(),
            in_group=pl.col("group").is_not_null().any(),
        )
        .join(habits, on="account", how="left")
    )
    reasons = [pl.when(holds).then(pl.lit(reason)) for reason, (_, holds) in RULES.items()]
    return (
        scored(accounts)
        .filter(pl.col("score") >= SUSPECT)
        .select(
            "author",
            "score",
            reasons=pl.concat_str(reasons, separator="; ", ignore_nulls=True).cast(pl.Categorical),
        )
    )
