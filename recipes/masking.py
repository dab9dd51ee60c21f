"""Make a target of something that a text names, so that any text can teach a view of a target."""

import random
import re

import polars as pl

from renown.text.lists import word_list
from renown.text.patterns import LINK, REPOST
from renown.text.terms import MARK

_NAME = re.compile(r"(?<![\w@#'’])[A-Z][\w-]{2,}(?: [A-Z][\w-]+){0,2}")
_TAG = re.compile(r"[@#]\w{3,}")
_THING = re.compile(r"\b(?:the|my|your|this|new|of|about|on|with|at) ([a-z]{4,})\b")
_COMMON = frozenset(word_list("english_signs")) | frozenset(word_list("stop_words"))


def _masked(text: str, rng: random.Random) -> str:
    prose = re.sub(f"{REPOST}|{LINK}", "", text)
    names = [
        (found[0], 1 if re.search(r"(^|[.!?:\n])\W*$", prose[: found.start()][-4:]) else 12)
        for found in _NAME.finditer(prose)  # a sentence's first word is seldom a name
        if found[0].split()[0].lower() not in _COMMON
    ]
    tags = [(tag, 4) for tag in _TAG.findall(prose)]
    things = [(word, 2) for word in _THING.findall(prose) if word not in _COMMON]
    (target,) = rng.choices(*zip(*names, *tags, *things, ("", 1), strict=True))
    masked = re.sub(rf"[@#]?(?<!\w){re.escape(target)}(?!\w)", MARK, text) if target else text
    return masked if MARK in masked else f"{MARK}: {text}"


def with_any_target(texts: pl.Series, seed: int) -> pl.Series:
    """Mark a name, tag or thing in each text; now and then, address the whole text to a target."""
    rng = random.Random(seed)
    return pl.Series(texts.name, [_masked(text, rng) for text in texts], pl.String)
