"""Posts that read like nobody's opinion: adverts, giveaways, job posts and support replies."""

import re
from functools import cache

import polars as pl

from renown.text.lists import dictionary, word_list
from renown.text.patterns import EDGE, HANDLE
from renown.trust.own_accounts import OwnAccounts, handle
from renown.trust.wording import ADDRESS

_NAMELESS = ["anonymous", "anon", "unknown", "guest", "deleted", "a google user", "user"]
_NEEDS_LINK = " +link"
_COMPLAINT = -50
_DESK_REPLIES, _DESK_SHARE = 5, 0.2


@cache
def any_of(name: str) -> str:
    """Match any entry of a word list, in which "_" stands for a space."""
    words = (re.escape(word).replace("_", " ") for word in word_list(name))
    return f"{EDGE}(?:{'|'.join(words)}){EDGE}"


def _spam(posts: pl.DataFrame) -> pl.DataFrame:
    """Return `at` and `spam`, the reason. A customer who complains of an offer is no advertiser."""
    text, kinds = pl.col("plain"), dict[str, str]()
    for pattern, kind in dictionary("spam").items():
        kinds[kind] = "|".join(filter(None, [kinds.get(kind), pattern.replace(r"\b", EDGE)]))
    # One loose search picks the few posts that are worth the exact ones.
    rows = posts.filter(text.str.contains(re.sub(r"\{\d+,\d\d\}", "*", "|".join(kinds.values()))))
    is_broadcast = pl.col("has_link") & ~text.str.starts_with("@")
    reasons = (
        pl.when(text.str.contains(pattern), is_broadcast | (_NEEDS_LINK not in kind)).then(
            pl.lit(f"reads like {kind.removesuffix(_NEEDS_LINK)}")
        )
        for kind, pattern in kinds.items()
    )
    complains = (pl.col("lean") <= _COMPLAINT) | text.str.contains(any_of("grievances"))
    return rows.filter(~complains, ~pl.col("rated")).select("at", spam=pl.coalesce(reasons))


def _desk() -> pl.Expr:
    """Return why a post is taken to come from a support desk, whatever its account is called."""
    reply, account = pl.col("is_support"), pl.col("account")
    is_desk = (reply.sum() >= _DESK_REPLIES) & (reply.mean() >= _DESK_SHARE)
    return (
        pl.when(reply)
        .then(pl.lit("reads like a support desk's reply"))
        .when(account.is_not_null() & is_desk.over(account))
        .then(pl.lit("its author writes a support desk's replies"))
    )


def with_signs(posts: pl.DataFrame, own: OwnAccounts) -> pl.DataFrame:
    """Add `account` and `has_link`, and the reasons `spam` and `desk`, from the `plain` text."""
    text, author = pl.col("plain"), handle(pl.col("author"))
    reply = pl.when(text.str.starts_with("@"), ~pl.col("rated")).then(text)
    posts = posts.with_columns(
        account=pl.when(~author.is_in(_NAMELESS)).then(author.hash() ^ pl.col("brand").hash(1)),
        has_link=text.str.contains(ADDRESS),
        is_support=reply.str.contains(any_of("support")).fill_null(False),
    )
    # Customers quote such replies back, and no desk writes to its own brand.
    support = pl.when("is_support").then(text)
    addressed = posts.select(support.str.extract(HANDLE, 0)).to_series()
    is_customer = support.str.contains(any_of("customer") + "|[\"“]| '").fill_null(False)
    is_customer |= own.holds(addressed, posts["brand"])
    posts = posts.with_columns(pl.col("is_support") & ~is_customer)
    return posts.with_columns(desk=_desk()).join(_spam(posts), "at", "left", maintain_order="left")
