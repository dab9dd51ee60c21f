"""Tell a campaign from a shared headline, and from one account's automated feed."""

import numpy as np
import polars as pl

from renown.schema import Flag
from renown.trust.linking import components, first_alike
from renown.trust.noise import any_of
from renown.trust.wording import ADDRESS

POSTS, ACCOUNTS = 10, 5
"""The least that make a group."""
_DRIP_POSTS, _DRIP_DAYS, _DRIP_PART = 15, 30, 0.01
_SIDE = 15
_LOUD_POSTS, _LOUD_PART = 40, 0.3
_ALIKE, _HEADLINE = ("wording", "copies"), 0.2
_AROUND = r"^https?://(?:www\.)? ?|[?&](?:utm_|ref=|src=|fbclid=).*"
_PLATFORM_LINK = r"^pic\.twitter|(?:twitter|x)\.com/.*/stat"


def _personal() -> pl.Expr:
    """Tell whether a post speaks for its author or passes judgement, as headlines seldom do."""
    return pl.col("plain").str.contains(any_of("personal") + "|!")


def _packed(hours: int, posts: int = POSTS) -> pl.Expr:
    """Tell whether so many of the posts came within so many hours."""
    times = pl.col("created_at").drop_nulls().sort()
    return (times.diff(posts - 1).min() <= pl.duration(hours=hours)).fill_null(False)


def _linked(posts: pl.DataFrame) -> pl.Series:
    """Return a key for posts that push one address for one side, and are not its headline."""
    address = posts.select(pl.when("has_link", "compared").then("plain")).to_series()
    address = (
        address.str.extract(ADDRESS, 0).str.replace_all(_AROUND, "").str.strip_chars_end(".,!?)/")
    )
    is_page = address.str.contains(r"\w/\w") & ~address.str.contains(_PLATFORM_LINK)
    keys = (address.hash() ^ posts["brand"].hash()).set(~is_page.fill_null(False), None)
    time, key = pl.col("created_at"), pl.col("key")
    at_once = time.quantile(0.9, "lower") - time.quantile(0.1, "higher") <= pl.duration(hours=1)
    day = [time.dt.date(), pl.col("brand")]
    # A headline is one text, or near-copies of one, that most of the posts repeat.
    alike = pl.max_horizontal(pl.col(n).drop_nulls().unique_counts().max() for n in _ALIKE)
    is_opinion = (pl.col("personal").mean() >= 0.5) | (pl.col("borrowed").mean() < 0.5)
    is_opinion |= alike < _HEADLINE * pl.len()
    # In a real crisis most people post no link, or different ones.
    drowns_out = (pl.len() >= _LOUD_POSTS) & (pl.col("part_of_day").mean() >= _LOUD_PART)
    pushed = (
        posts.with_columns(key=keys)
        .with_columns(shared=key.is_not_null() & (pl.len().over(key) >= POSTS))
        .with_columns(part_of_day=pl.col("shared").mean().over(day))
        .filter("shared")
        .with_columns(personal=_personal())
        .group_by(key)
        .agg(
            is_pushed=(pl.col("account").n_unique() >= POSTS)
            & is_opinion
            & (pl.col("lean").mean().abs() >= 2 * _SIDE)
            & _packed(24)
            & (at_once | (pl.col("borrowed").mean() >= 0.75) | drowns_out)
        )
        .filter("is_pushed")
    )
    return keys.set(~keys.is_in(pushed["key"].implode()).fill_null(False), None)


def _joined(keys: list[pl.Series]) -> np.ndarray:
    """Return for each post the first one that it is tied to by a chain of equal keys."""
    left = [key.is_not_null().arg_true().to_numpy().astype(np.int64) for key in keys]
    right = [
        places[first_alike(key.drop_nulls().to_numpy())]
        for key, places in zip(keys, left, strict=True)
    ]
    return components(len(keys[0]), np.concatenate(left), np.concatenate(right))


def _verdicts(posts: pl.DataFrame) -> pl.DataFrame:
    """Return the flag that each large `family` earns, if any, and the reason."""
    size, accounts, lean = pl.col("size"), pl.col("accounts"), pl.col("lean")
    posts = posts.with_columns(large=pl.len().over("family") >= POSTS)
    others = pl.col("family").filter(pl.col("long") & ~pl.col("large")).n_unique()
    families = (
        posts.with_columns(others=others.over("brand"))
        .filter("large")
        .with_columns(personal=_personal())
        .group_by("family")
        .agg(
            pl.col("lean", "personal", "has_link", "natural", "others").mean(),
            size=pl.len(),
            accounts=pl.col("account").drop_nulls().n_unique(),
            packed=_packed(24),
            steady=_packed(24 * _DRIP_DAYS, _DRIP_POSTS),
            brief=pl.col("created_at").max() - pl.col("created_at").min() <= pl.duration(days=2),
            variety=pl.col("copies").n_unique() / pl.len(),
            by_link=pl.col("pushed").is_not_null().mean() > 0.5,
        )
    )
    is_varied = pl.col("variety") > 0.3
    is_news = (pl.col("personal") < 0.5) & ~(is_varied & ((pl.col("has_link") < 0.5) | (lean > 50)))
    # In a year of many posts, strangers hit on the same phrase by chance.
    drips = (size >= _DRIP_POSTS) & (pl.col("steady") | (size >= _DRIP_PART * pl.col("others")))
    is_scripted = (~is_news | pl.col("by_link")) & (pl.col("packed") | drips)
    is_scripted &= (pl.col("natural") > 0) | pl.col("brief")
    has_background = pl.col("others") >= POSTS  # or else there is nothing to stand out from
    is_few = accounts.is_between(1, ACCOUNTS - 1)
    what = (
        pl.when("by_link")
        .then(pl.lit("push the same link"))
        .when(is_varied)
        .then(pl.lit("follow one template"))
        .otherwise(pl.lit("say nearly the same"))
    )
    flag = (
        pl.when(is_scripted, lean.abs() >= _SIDE, accounts >= ACCOUNTS, has_background)
        .then(Flag.COORDINATED.expr)
        .when(is_few & (pl.col("has_link") >= 0.9) & (pl.col("personal") < 0.5) & (size >= 20))
        .then(pl.when(pl.col("natural") > 0).then(Flag.SPAM.expr))
        .when(is_scripted)
        .then(Flag.COPY.expr)
    )
    by = pl.format(
        " by {} account{}", accounts, pl.when(accounts > 1).then(pl.lit("s")).fill_null("")
    )
    why = pl.format(
        "one of {} posts{} that {}", size, pl.when(accounts > 0).then(by).fill_null(""), what
    )
    feed = pl.when(flag == Flag.SPAM).then(pl.lit("an automated feed: ")).fill_null("")
    return families.select("family", verdict=flag, reason=feed + why).drop_nulls("verdict")


def with_groups(posts: pl.DataFrame) -> pl.DataFrame:
    """Add each post's `family`, with its `verdict` and `reason` where it has earned one."""
    posts = posts.with_columns(pushed=_linked(posts))
    same = posts["wording"].set(~posts["long"].fill_null(False), None)
    keys = [same, posts["copies"], posts["template"], posts["pushed"]]
    posts = posts.with_columns(family=_joined(keys))
    return posts.join(_verdicts(posts), on="family", how="left", maintain_order="left")
