"""Posts that are nobody's opinion: a brand's own, adverts, giveaways, job posts and feeds."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from renown.brands.brand import Brand
from renown.text.lists import dictionary, word_list
from renown.text.terms import MARK, mark_named
from renown.trust.wording import ADDRESS

_EDGE = r"(?-u:\b)"
_AROUND_A_NAME = r"^(?:ask_?|u/)|(?:\.bsky\.social|\.com|@.+)$|[ .'’&-]"
_NAMELESS = [
    "anonymous",
    "anon",
    "unknown",
    "guest",
    "deleted",
    "a google user",
    "customer",
    "user",
]


def handle(author: pl.Expr) -> pl.Expr:
    """Return an author's name as it is compared: without case, spaces around it or "@"."""
    return author.str.strip_chars().str.strip_prefix("@").str.to_lowercase()


def handles(authors: Sequence[str]) -> pl.Expr:
    """Return the names as one list, to look a `handle` up in."""
    return handle(pl.lit(pl.Series(authors, dtype=pl.String))).implode()


def is_own(authors: pl.Series, of: pl.Series, brands: Mapping[str, Brand]) -> pl.Series:
    """Tell whether each author is an account of the brand beside it."""
    rows = pl.DataFrame({"author": authors, "brand": of}).with_row_index().drop_nulls()
    author = handle(pl.col("author"))
    rows = rows.with_columns(author, bare="@" + author.str.replace_all(_AROUND_A_NAME, ""))
    own = pl.repeat(False, len(authors), eager=True)
    for (name,), part in rows.partition_by("brand", as_dict=True).items():
        brand = brands[name]
        listed = [*brand.accounts, *(term for term in brand.terms if term[0] == "@")]
        found = part.select(pl.col("author").is_in(handles(listed))).to_series()
        found |= mark_named(part["bare"], brand.terms) == MARK
        own.scatter(part["index"].filter(found), True)
    return own


def _any_of(name: str) -> str:
    words = (re.escape(word).replace("_", " ") for word in word_list(name))
    return f"{_EDGE}(?:{'|'.join(words)}){_EDGE}"


def with_signs(posts: pl.DataFrame) -> pl.DataFrame:
    """Add `account`, `has_link`, `personal` and `spam`, the reason, from the `plain` text."""
    text, author = pl.col("plain"), handle(pl.col("author"))
    posts = posts.with_columns(
        account=pl.when(~author.is_in(_NAMELESS)).then(author.hash() ^ pl.col("brand").hash(1)),
        has_link=text.str.contains(ADDRESS),
        personal=text.str.contains(_any_of("personal") + "|!"),
    )
    kinds: dict[str, list[str]] = {}
    for pattern, kind in dictionary("spam").items():
        kinds.setdefault(kind, []).append(pattern.replace(r"\b", _EDGE))
    patterns = {kind: "|".join(own) for kind, own in kinds.items()}
    has_sign = pl.any_horizontal(text.str.contains(pattern) for pattern in patterns.values())
    suspect = posts.select("at", "plain", "has_link", "rated", "label").filter(has_sign)
    reasons = (
        pl.when(text.str.contains(pattern) & (pl.col("has_link") | (not kind.endswith(" +link"))))
        .then(pl.lit(f"reads like {kind.removesuffix(' +link')}"))
        for kind, pattern in patterns.items()
    )  # fmt: skip
    is_customer = pl.col("rated") | text.str.contains(_any_of("grievances"))
    spam = suspect.filter(~is_customer).select("at", spam=pl.coalesce(reasons))
    return posts.join(spam, on="at", how="left", maintain_order="left")
