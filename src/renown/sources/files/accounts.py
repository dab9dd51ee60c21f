"""What an export says about a post's author: followers, age and the like."""

import re
from functools import lru_cache

import polars as pl

from renown.options import DateOrder
from renown.schema import ACCOUNT_FACTS
from renown.sources.files.names import spellings
from renown.sources.files.numbers import read_numbers
from renown.sources.files.times import read_times

_OF_OTHERS = re.compile(r"(?i)retweet|quote|referenced|repl(?:y|ied)|parent|mention|entities")
_ONE_NETWORK = re.compile(r"(?i)^x |twitter|facebook|instagram|pinterest|bluesky|youtube|tiktok")
_OWNER = r"(?:user|author|account|owner|profile)"
_NAMES = {
    "followers": r".*(?<!fast)(?<!normal)followers?(?:count)?",
    "following": r".*(?:following|friends|follows|followings)(?:count)?",
    "author_posts": rf".*statuses(?:count)?|.*{_OWNER}.*(?:tweet|post)(?:s|s?count)"
    r"|(?:x|twitter)(?:tweets|posts)",
    "author_likes": rf".*{_OWNER}.*(?:favou?rites|likes?)(?:count)?",
    "author_since": rf".*{_OWNER}(?:resultsresult)?(?:legacy|core)?"
    r"(?:created|creation|since|joined)(?:at|date|utc)?|joined|joindate",
    "default_profile": r".*defaultprofile",
}


@lru_cache(maxsize=8192)
def _fact(column: str) -> str | None:
    """Return the fact that a column's name stands for, if any."""
    if _OF_OTHERS.search(column):
        return None
    name = spellings(column)[0]
    return next((fact for fact, pattern in _NAMES.items() if re.fullmatch(pattern, name)), None)


def _read(cells: pl.Series, fact: str, zone: str, order: DateOrder) -> pl.Series:
    text = cells.cast(pl.String).str.strip_chars()
    if fact == "author_since":
        times = read_times(cells if cells.dtype.is_temporal() else text, zone, order)
        return times.set(~times.dt.year().is_between(1990, 2199), None)
    if fact == "default_profile":
        answers = dict.fromkeys(("true", "yes", "1"), True) | {
            "false": False,
            "no": False,
            "0": False,
        }
        return text.str.to_lowercase().replace_strict(answers, default=None)
    counts = read_numbers(cells if cells.dtype.is_numeric() else text)
    # Listening suites write 0 in one network's columns for the posts of all others.
    least = 1 if _ONE_NETWORK.search(cells.name) else 0
    return counts.set(~counts.is_between(least, 1e12), None).round()


def account_facts(rows: pl.DataFrame, zone: str, order: DateOrder) -> pl.DataFrame:
    """Return ACCOUNT_FACTS for each row, from the first column that has each."""
    found: dict[str, list[pl.Series]] = {fact: [] for fact in ACCOUNT_FACTS}
    for cells in rows:
        is_plain = cells.dtype == pl.String or cells.dtype.is_numeric() or cells.dtype.is_temporal()
        if (fact := _fact(cells.name)) and (is_plain or cells.dtype == pl.Boolean):
            found[fact].append(_read(cells, fact, zone, order).cast(ACCOUNT_FACTS[fact]))
    return pl.select(
        pl.coalesce(*found[fact], pl.repeat(None, rows.height, dtype=kind)).alias(fact)
        for fact, kind in ACCOUNT_FACTS.items()
    )
