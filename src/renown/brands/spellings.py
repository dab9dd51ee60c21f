"""Words that look like a brand's name: its misspellings, short forms, hashtags and handles."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

import polars as pl

from renown.brands.brand import Brand
from renown.brands.judging import shipped
from renown.text.lists import word_list
from renown.text.terms import fold

_KIND = (
    pl.col("term")
    .str.head(1)
    .replace_strict({"@": "handle", "#": "hashtag", "$": "ticker"}, default=None)
)


def look_alikes(brand: Brand, vocabulary: pl.Series) -> dict[str, str]:
    """Return terms, each with its kind. The vocabulary is in lower case, without ordinary words.

    Forms made from the name alone come too, whether or not any post holds them.
    """
    found: dict[str, str] = {}
    tokens = vocabulary.to_frame("term").with_columns(kind=_KIND)
    tags, plain = tokens.drop_nulls(), tokens.filter(pl.col("kind").is_null())["term"]
    for words in (re.findall(r"[^\W_]+", fold(term).replace("'", "")) for term in brand.subject):
        if len(name := "".join(words)) < 3:
            continue
        short = list(_short_forms(words))
        found |= dict.fromkeys(short, "nickname")
        found |= dict.fromkeys(_misspellings(name, plain), "misspelling")
        is_coined = name not in shipped().ordinary
        if len(words) == 1 and is_coined:
            halves = (f"{name[:at]} {name[at:]}" for at in range(3, len(name) - 2))
            found |= dict.fromkeys(halves, "misspelling")
        parts = "|".join(part for part in [name, *short] if len(part) > 2)
        # A short or ordinary name turns up by chance inside longer words.
        held = f"^.(?:{parts})" + f"|{name}" * (len(name) > 4 and is_coined) + f"|{name}$"
        found |= dict(tags.filter(pl.col("term").str.contains(held)).rows())
        bare = tags.select(pl.col("term").str.slice(1)).to_series()
        found |= dict(tags.filter(bare.is_in(_misspellings(name, bare))).rows())
    return found


def _short_forms(words: list[str]) -> Iterator[str]:
    """Yield the initials of a name of several words, and those words that could stand for it."""
    if len(words) > 1:
        initials = "".join(word[0] for word in words)
        yield from (w for w in [initials, *words] if len(w) > 2 and w not in shipped().ordinary)
        if len(words[0]) > 3 and words[0] not in word_list("filler"):
            yield words[0]


def _misspellings(name: str, words: pl.Series) -> list[str]:
    is_near = (words.str.len_chars().cast(pl.Int64) - len(name)).abs() <= 2
    is_near &= words.str.starts_with(name[0]) | words.str.ends_with(name[-4:])
    matcher, least = SequenceMatcher(b=name), 0.75 if len(name) == 4 else 0.8

    def is_slip(word: str) -> bool:
        matcher.set_seq1(word)
        shared = matcher.quick_ratio()
        return shared == 1 or (shared >= least and matcher.ratio() >= least)

    return [word for word in words.filter(is_near) if len(word) > 3 and is_slip(word)]
