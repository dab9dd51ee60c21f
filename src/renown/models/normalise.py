"""What the model `accurate` does to a text before tokenising it, in training and in use."""

import polars as pl

from renown.text.patterns import HANDLE, LINK, REPOST, unescape
from renown.text.terms import MARK

_INVISIBLE = "[\ufe0f\ufe0e\u200d\U0001f3fb-\U0001f3ff]"  # emoji joiners and skin tones


def normalise(texts: pl.Series) -> pl.Series:
    """Shorten what says nothing about sentiment: links, user names and long runs of one sign."""
    text = unescape(pl.lit(texts))
    for pattern, value in (
        (REPOST, ""),
        (LINK, " http "),
        (HANDLE, "@"),
        (_INVISIBLE, ""),
        (r"\s+", " "),
        (r"@(?: @)+", "@"),
        (r"http(?: http)+", "http"),
        (rf"[@#]?{MARK}(?: ?[@#]?{MARK})*", MARK),
        (r"[’‘`´]", "'"),
        (r"[“”]", '"'),
        (r"\.{2,}", "…"),
        (r"!{3,}", "!!"),
        (r"\?{3,}", "??"),
    ):
        text = text.str.replace_all(pattern, value)
    return pl.select(text.str.strip_chars()).to_series()
