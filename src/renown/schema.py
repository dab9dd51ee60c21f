"""The columns of posts and mentions, and the flags that set a row aside."""

from enum import StrEnum

import polars as pl

from renown import limits

SENTIMENTS = ("negative", "neutral", "positive")
BATCH_ROWS = 50_000
UTC_TIME = pl.Datetime("us", "UTC")


class Flag(StrEnum):
    """Why a row is not counted as an opinion. A row carries at most one flag."""

    UNREADABLE = "unreadable"
    NOT_A_POST = "not a post"
    NO_TEXT = "no text"
    TOO_LONG = "too long"
    DUPLICATE = "duplicate"
    NO_BRAND = "no brand"
    OUTSIDE_PERIOD = "outside period"
    OTHER_LANGUAGE = "other language"
    REPOST = "repost"
    COPY = "copy"
    OFF_TOPIC = "off topic"
    OWN_ACCOUNT = "own account"
    SPAM = "spam"
    FLOODING = "flooding"
    COORDINATED = "coordinated"

    @property
    def expr(self) -> pl.Expr:
        """Return the flag as a Polars literal."""
        return pl.lit(self.value)


NOT_POSTS = [Flag.UNREADABLE, Flag.NOT_A_POST, Flag.NO_TEXT, Flag.TOO_LONG, Flag.DUPLICATE]
"""Rows with these flags are not posts at all; other flags mark posts."""

SCREENED = [
    Flag.OWN_ACCOUNT, Flag.OFF_TOPIC, Flag.SPAM, Flag.COORDINATED, Flag.FLOODING, Flag.COPY,
    Flag.REPOST,
]  # fmt: skip
"""The flags of posts that could have counted as opinions, which the user may overrule."""

IS_COUNTABLE = pl.col("flag").is_null() | pl.col("flag").is_in([Flag.REPOST, Flag.COPY])
"""True for a post that counts, as an opinion or its repeat, unless a later stage flags it."""

IS_OPINION = pl.col("flag").is_null()
"""True for a mention that counts toward sentiment: each real voice once."""

_ECHOES = [Flag.REPOST, Flag.COPY, Flag.COORDINATED, Flag.OTHER_LANGUAGE, Flag.TOO_LONG]
_HAS_SUBSTANCE = pl.any_horizontal(pl.col("id", "created_at", "rating").is_not_null())
IS_ATTENTION = (
    IS_OPINION | pl.col("flag").is_in(_ECHOES) | ((pl.col("flag") == Flag.NO_TEXT) & _HAS_SUBSTANCE)
)
"""True for a mention that counts toward volume."""

ACCOUNT_FACTS = pl.Schema(
    {
        "followers": pl.Int64(),
        "following": pl.Int64(),
        "author_posts": pl.Int64(),
        "author_likes": pl.Int64(),
        "author_since": UTC_TIME,
        "default_profile": pl.Boolean(),
    }
)
"""What a source says of a post's author. Null is unknown."""

POSTS = pl.Schema(
    {
        "id": pl.String(),
        "text": pl.String(),
        "created_at": UTC_TIME,
        "author": pl.String(),
        "language": pl.String(),
        "network": pl.String(),
        "rating": pl.Float64(),
        "link": pl.String(),
        "engagement": pl.Int64(),
        "reposts": pl.Int64(),
        "audience": pl.Int64(),
        "repost": pl.Boolean(),
        "brand": pl.String(),
        "key": pl.String(),
        "source": pl.String(),
        "file": pl.String(),
        "line": pl.Int64(),
        "flag": pl.String(),
        **ACCOUNT_FACTS,
    }
)
"""One row of a source. `brand` is set only where the source itself names one.

`key` is the same wherever the post is met. `source` is the live source or the series of exports.
"""


def chance(label: str) -> str:
    """Return the name of the column that holds a class's probability."""
    return f"p_{label}"


def _too_long(text: pl.Expr) -> pl.Expr:
    return text.str.len_chars() > limits.TEXT_CHARACTERS


def held_text(text: pl.Expr) -> pl.Expr:
    """Return the text, or null where it is over the limit."""
    return pl.when(~_too_long(text)).then(text)


def text_flag(text: pl.Expr) -> pl.Expr:
    """Return the flag of a text that is null or over the limit, and null for any other."""
    missing = pl.when(text.is_null()).then(Flag.NO_TEXT.expr)
    return missing.when(_too_long(text)).then(Flag.TOO_LONG.expr)
