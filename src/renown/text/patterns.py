"""The furniture of a social post, as regular expressions for Polars."""

from collections.abc import Iterable

import polars as pl

LINK = r"(?:[Hh]ttps?://|www\.|pic\.twitter\.com/)\S*"
HANDLE = r"@[A-Za-z0-9_]+(?:[.@][A-Za-z0-9-]+)*"
REPOST = r"^RT @[A-Za-z0-9_.]+:?\s"
WORD = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:'\p{L}+)*"
EDGE = r"(?-u:\b)"
"""The edge of an ASCII word. A Unicode one would keep a search off its fast path."""

_ENTITIES = {
    "&amp;": "&",
    "&lt;": "<",
    "&gt;": ">",
    "&quot;": '"',
    "&apos;": "'",
    "&#39;": "'",
    "&#039;": "'",
    "&#x27;": "'",
    "&nbsp;": " ",
}


def unescape(text: pl.Expr) -> pl.Expr:
    """Decode, once, the HTML entities that platforms leave in post text."""
    return text.str.replace_many(_ENTITIES)


def readable(text: pl.Expr) -> pl.Expr:
    """Return a post's text, decoded and trimmed, or null where it has none."""
    gap = r"(?:[\s\p{C}]|&nbsp;)*"
    nothing = rf"^{gap}(?:(?:NaN|nan|NULL|null|#N/A|\[deleted\]|\[removed\]){gap})?$"
    return pl.when(~text.str.contains(nothing)).then(unescape(text).str.strip_chars())


def bare(text: pl.Expr) -> pl.Expr:
    """Return what is left of a text without case, links, handles, spaces and punctuation."""
    return (
        text.str.replace_all(f"{REPOST}|{LINK}|{HANDLE}", "")
        .str.to_lowercase()
        .str.replace_all(r"[\s\p{P}]+", "")
    )


def reposted_author(text: pl.Expr) -> pl.Expr:
    """Return the account that a repost quotes, or null if the text is no repost."""
    return text.str.extract(REPOST, 0).str.slice(4).str.strip_chars_end(": \n")


def any_word(words: Iterable[str]) -> str:
    """Match any of these ASCII words or phrases, whole and in any case."""
    return rf"(?i-u:\b(?:{'|'.join(map(pl.escape_regex, words))})\b)"


def holding(texts: pl.Series, wide: str) -> pl.Series:
    """Return the places of the texts that match a pattern which no ASCII text can."""
    places = (texts.str.len_bytes() > texts.str.len_chars()).arg_true()
    return places.filter(texts.gather(places).str.contains(wide)) if len(places) else places
