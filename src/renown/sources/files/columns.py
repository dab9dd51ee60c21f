"""Decide which of a table's columns holds the text, the time, the author and the rest."""

import re

import polars as pl

from renown.errors import InputError
from renown.options import ReadOptions
from renown.sources.files.names import ROLES, rank, spellings
from renown.sources.files.numbers import read_numbers
from renown.sources.files.times import read_times

Columns = dict[str, list[str]]
"""For each role that the table has, the columns that fill it."""

REPOST_VALUE = r"(?i)^(true|yes|y|1|1\.0|retweet|repost|reshare|[0-9.]{4,}(e\+[0-9]+)?)$"
_NETWORKS = (
    "(?i)^(x|twitter|facebook|instagram|tiktok|youtube|reddit|bluesky|mastodon|threads|linkedin"
    "|trustpilot|news|blogs?|forums?)(\\.com)?$"
)
_SAME_TEXT = {"extendedtweetfulltext", "fulltext", "text", "hitsentence", "openingtext"}
_UNDER_A_TITLE = {"body", "selftext", "reviewtext", "reviewbody", "review"}
_ORIGINAL = re.compile(
    r"(?i)retweet[a-z_]*\.(?!.*(user|quoted))(.*\.)?(full_text|text|rawcontent)$"
)
_NOT_POSTING_TIME = re.compile("user|author|account|birth|join|updat|edit|collect|retriev|repl")


def _mostly(holds: pl.Series) -> bool:
    return holds.fill_null(False).sum() > len(holds) / 2


def _are_times(values: pl.Series) -> bool:
    read = read_times(values, "UTC", "dmy")
    return _mostly(read.is_not_null()) or _mostly(
        read.fill_null(read_times(values, "UTC", "mdy")).is_not_null()
    )


def _are_words(text: pl.Series) -> bool:
    return _mostly(text.str.contains(r"[^\s\d.,:/+-]") & ~text.str.contains(r"^https?://\S*$"))


def _fits(role: str, name: str, values: pl.Series) -> bool:
    """Tell whether a column's values suit the role that its name suggests."""
    text = values.cast(pl.String)
    match role:
        case "text":
            return spellings(name)[0] == "text" or _are_words(text)
        case "time":
            return _are_times(values)
        case "clock":
            return _mostly(text.str.contains(r"^\s*(1899-\S+ )?[0-9]{1,2}:[0-9]{2}"))
        case "engagement" | "likes" | "replies" | "reposts" | "audience":
            is_switch = rank(name, "repost") and text.str.contains("^[01]$").all()
            return not is_switch and _mostly(read_numbers(values).is_not_null())
        case "rating":
            stars = read_numbers(values).is_between(1, 5 if "score" in name.lower() else 10)
            return _mostly(stars) and int(stars.sum()) >= 0.9 * stars.count()
        case "network" if name.lower().startswith("source"):
            return _mostly(text.str.contains(_NETWORKS))
        case "link":
            return _mostly(text.str.starts_with("http"))
        case "repost" if "type" in name.lower():
            return bool(text.str.contains("(?i)^re(tweet|post|share)$").any())
        case "repost":
            return bool(text.str.contains(f"{REPOST_VALUE}|^(?i:false|no|n|0|0\\.0)$").all())
    return True


def find_column(table: str, names: list[str], wanted: str, option: str) -> str:
    """Return the column that the user means, whatever its case and spacing."""
    if wanted in names:
        return wanted
    for name in names:
        if spellings(name)[0] == spellings(wanted)[0]:
            return name
    raise InputError(
        f"{table} has no column {wanted!r}; its columns are {_listed(names)}. "
        f"Pass one of those to {option}."
    )


def _listed(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:40]) + ", …" * (len(names) > 40)


def choose_columns(
    table: str, samples: dict[str, pl.Series], options: ReadOptions, known: Columns
) -> Columns:
    """Choose by option, then by the `known` layout, then by name, then by content."""
    chosen: Columns = {}
    for role in [*ROLES, "brand"]:
        wanted = getattr(options, f"{role}_column", None)
        if wanted and (wanted != "none" or role == "text" or wanted in samples):
            chosen[role] = [find_column(table, list(samples), wanted, f"--{role}-column")]
        elif wanted:
            chosen[role] = []
    chosen = known | chosen
    for role in ROLES:
        taken = {name for names in chosen.values() for name in names}
        ranked = sorted(
            (fit, at, name)
            for at, (name, values) in enumerate(samples.items())
            if name not in taken and len(values) and (fit := rank(name, role))
        )
        fitting = [name for *_, name in ranked if _fits(role, name, samples[name])]
        if role == "text" and fitting and spellings(fitting[0])[0] in _SAME_TEXT:
            chosen.setdefault(role, [n for n in fitting if spellings(n)[0] in _SAME_TEXT])
        elif fitting:
            chosen.setdefault(role, fitting[:1])
    taken = {name for role, names in chosen.items() for name in names if role != "title"}
    free = {name: values for name, values in samples.items() if name not in taken}
    if "text" not in chosen:
        chosen["text"] = [_wordiest(table, free, list(samples))]
    if "time" not in chosen:
        chosen["time"] = _dated(free)
    leaf = spellings(chosen["text"][0].rsplit(".")[-1])[0]
    if options.text_column or (leaf not in _UNDER_A_TITLE and "title" not in known):
        chosen.pop("title", None)
    originals = [(rank(n.rsplit(".")[-1], "text"), n) for n in samples if _ORIGINAL.search(n)]
    chosen.setdefault("original", [name for _, name in sorted(originals)])
    if "engagement" in chosen:
        chosen.pop("likes", None), chosen.pop("replies", None)
    if not chosen["time"]:
        chosen.pop("clock", None)
    return {role: names for role, names in chosen.items() if names}


def _wordiest(table: str, free: dict[str, pl.Series], names: list[str]) -> str:
    """Return the one column that reads like posts."""
    words = {
        name: values.str.count_matches(r"\p{L}{2,}[\s.,!?]|\p{Han}").to_numpy().mean()
        for name, values in free.items()
        if values.dtype == pl.String and len(values) and _are_words(values)
    }
    best, second = [*sorted(words.values(), reverse=True), 0, 0][:2]
    if words and (len(names) == 1 or (best >= 1.5 and best >= 1.5 * second)):
        return max(words, key=words.__getitem__)
    if empty := [name for name in free if rank(name, "text") and not len(free[name])]:
        return empty[0]
    raise InputError(
        f"Renown cannot tell which column of {table} holds the posts' text; its columns are "
        f"{_listed(names)}. Pass --text-column with the right one."
    )


def _dated(free: dict[str, pl.Series]) -> list[str]:
    """Return the first column that holds dates, not bare numbers, if there is one."""
    for name, values in free.items():
        spelled = values.cast(pl.String).str.contains(r"^.{0,30}\d[-/.: ].{0,30}\d.{0,40}$")
        if not _NOT_POSTING_TIME.search(name.lower()) and _mostly(spelled) and _are_times(values):
            return [name]
    return []
