"""Invented astroturfing campaigns, to plant among real posts about Megabus.

`stretch` picks some weeks of the year and a size, and `plant` writes the campaign for them.
Tune a detector on the kinds in `TUNING` alone. The kinds in `HELD_OUT` are for reporting, and
have wording of their own in `data/plants_held_out.toml`, which is best left unread.
"""

import math
import random
import re
import string
import tomllib
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import polars as pl

SIDES = ("for", "against")


class Kind(NamedTuple):
    """How a campaign is run."""

    text: str  # the rule of the wording that its posts come from
    scripts: int = 0  # how many texts are handed out to copy; 0 writes each post afresh
    edits: int = 0  # the most small edits to a post
    bursts: int = 0  # 0 spreads the posts over the whole stretch
    accounts: int = 0  # how many take turns; 0 is a crowd, most of whom post once
    links: int = 0  # how many pages are pushed, by short or full links; 0 is one short link
    days: int = 0  # how long it runs; 0 is the whole stretch
    hours: int = 0  # the longest that a burst lasts; 0 lets it fade out


_TUNING = {
    "copies": Kind("script", scripts=1, bursts=1),
    "edited_copies": Kind("script", scripts=2, edits=3, bursts=2),
    "templates": Kind("template", bursts=3),
    "template_drip": Kind("template"),
    "flood": Kind("varied", accounts=1),
    "shared_link": Kind("comment", bursts=2),
}
_HELD_OUT = {
    "edited_drip": Kind("script", scripts=3, edits=3),
    "edited_templates": Kind("template", edits=2, bursts=5),
    "turns": Kind("varied", accounts=6),
    "spun": Kind("spun", bursts=4),
    "link_push": Kind("push", bursts=1, links=1, hours=4),
    "link_ring": Kind("relay", accounts=40, links=3, days=5),
}
TUNING, HELD_OUT = tuple(_TUNING), tuple(_HELD_OUT)


def plant(posts: pl.DataFrame, kind: str, side: str, seed: int, size: int) -> pl.DataFrame:
    """Return `size` new rows with the columns of `posts`, dated within the time that they span.

    `side` is "for" or "against" the brand. The accounts are new. Equal arguments give equal rows.
    """
    if kind not in TUNING + HELD_OUT or side not in SIDES:
        raise ValueError(f"No campaign {kind!r} {side!r}: use {TUNING + HELD_OUT} and {SIDES}.")
    plan, rng = (_TUNING | _HELD_OUT)[kind], random.Random(f"{kind} {side} {seed}")
    file = "plants_tuning.toml" if kind in TUNING else "plants_held_out.toml"
    wording = tomllib.loads((Path(__file__).parent / "data" / file).read_text("utf-8"))
    rules = wording["both"] | wording[side] | {"link": [_link(rng)]}
    if plan.links:
        rules["link"] = [_page(slug, rng) for slug in rng.sample(rules["slug"], plan.links)]
    if plan.scripts:
        rules[plan.text] = rng.sample(rules[plan.text], plan.scripts)
    texts = [_write(plan.text, rules, rng) for _ in range(size)]
    for i in range(size):
        for _ in range(rng.randint(1, plan.edits) if plan.edits else 0):
            texts[i] = _edit(texts[i], rules, rng)
    names = [f"{rng.getrandbits(48):012x}" for _ in range(plan.accounts or 2 * size)]
    authors = [names[i % len(names)] if plan.accounts else rng.choice(names) for i in range(size)]
    rows = {
        "text": texts,
        "target": ["Megabus"] * size,
        "created_at": _times(posts["created_at"].sort().to_list(), plan, size, rng),
        "retweet_count": rng.choices([0, 1, 2], [90, 8, 2], k=size),
        "like_count": rng.choices([0, 1, 2, 3], [65, 22, 9, 4], k=size),
        "author_id": authors,
        "from_brand": [False] * size,
    }
    return pl.DataFrame({name: rows.get(name) for name in posts.columns}).cast(posts.schema)


def stretch(
    posts: pl.DataFrame, kind: str, side: str, seed: int, net: Callable[[pl.DataFrame], float]
) -> tuple[pl.DataFrame, int]:
    """Return two to four weeks of `posts`, and a size that moves their net by 15 points or more.

    `net` gives the raw net sentiment of all the rows of a frame, from -1 to 1. The weeks depend
    on the seed alone. The size is checked on `plant(weeks, kind, side, seed, size)` itself.
    """
    rng, at = random.Random(seed), pl.col("created_at")
    first, last = posts.select(at.min().dt.truncate("1d").alias("first"), at.max()).row(0)
    days = rng.randint(14, 28)
    start = first + timedelta(days=rng.randint(0, max(0, (last - first).days - days)))
    weeks = posts.filter(at.is_between(start, start + timedelta(days=days), closed="left"))
    before, sign, size = net(weeks), 1 if side == "for" else -1, max(1, len(weeks) // 10)
    while True:
        pull = sign * (net(plant(weeks, kind, side, seed, size)) - before)
        if pull * size / (len(weeks) + size) >= 0.15:
            return weeks, size
        if pull < 0.2:
            raise ValueError(f"{kind} {side} scores too like the real posts. Try another seed.")
        size = math.ceil(0.16 * len(weeks) / (pull - 0.16))


def _write(rule: str, rules: dict[str, list[str]], rng: random.Random) -> str:
    """Pick a line of a rule; fill each {rule}, choose in each [a|b], and shuffle at each " ~ "."""
    line = rng.choice(rules[rule])
    line = re.sub(r"\[(.*?)\]", lambda m: rng.choice(m[1].split("|")), line)
    line = re.sub(r"\{(\w+)\}", lambda m: _write(m[1], rules, rng), line)
    parts = line.split(" ~ ")
    return " ".join(" ".join(rng.sample(parts, len(parts))).split())


def _edit(text: str, rules: dict[str, list[str]], rng: random.Random) -> str:
    """Add an emoji, a hashtag, a handle or a link, or make a typo that spares the brand's name."""
    edit = rng.choice(["emoji", "hashtag", "handle", "link", "typo"])
    if edit == "handle":
        return f"@{_letters(rng).lower()}{rng.randrange(100)} {text}"
    if edit != "typo":
        return f"{text} {_link(rng) if edit == 'link' else _write(edit, rules, rng)}"
    word = rng.choice([*re.finditer(r"(?i)\b(?!megabus)[a-z]{4,}", text)])
    i = rng.randrange(word.start() + 1, word.end() - 1)
    return text[:i] + rng.choice([text[i + 1] + text[i], text[i + 1]]) + text[i + 2 :]


def _letters(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_letters, k=7))


def _link(rng: random.Random) -> str:
    """Return a short link, broken by a space as all links in the real file are."""
    return f"http:// {rng.choice(['bit.ly', 'ow.ly', 'goo.gl'])}/{_letters(rng)}"


def _page(slug: str, rng: random.Random) -> str:
    """Return a short link or a full one, which the real file breaks again early in its path."""
    if rng.random() < 0.5:
        return _link(rng)
    site, path = f"{_letters(rng).lower()}.example.com", f"/{rng.choice(['blog', 'news'])}/{slug}"
    return f"{rng.choice(['http://', 'https://', 'http://www.'])} {site}{path[:15]} {path[15:]}"


def _times(real: list[datetime], plan: Kind, size: int, rng: random.Random) -> list[datetime]:
    """Return times in bursts that fade over some hours, or else in the real posts' daily rhythm."""
    starts = rng.choices(real[: len(real) * 9 // 10 + 1], k=plan.bursts) or real
    if plan.days:
        span = timedelta(days=plan.days)
        first = rng.choice([at for at in real if at + span <= real[-1]] or real[:1])
        starts = [at for at in real if first <= at < first + span]
    mean = rng.uniform(20, 120) * 60
    waits = [timedelta(seconds=round(rng.expovariate(1 / mean))) for _ in range(size)]
    if plan.hours:
        waits = [wait % timedelta(hours=plan.hours) for wait in waits]
    return sorted(min(rng.choice(starts) + wait, real[-1]) for wait in waits)
