"""A change's causes, and how they are put into words."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import polars as pl

from renown.notes import listed
from renown.reputation.periods import Span
from renown.schema import Flag
from renown.text.patterns import HANDLE, REPOST
from renown.text.phrases import ANY_LINK, stems

Measure = Literal["volume", "net", "negative"]
Kind = Literal["theme", "story", "post", "other"]
SET_APART = {
    Flag.OTHER_LANGUAGE: "posts in other languages",
    Flag.COORDINATED: "coordinated posts",
}
"""Posts that count toward volume alone, and stand as themes of their own."""
_QUOTED = 160


@dataclass(frozen=True)
class Question:
    """A change to explain. `size` is signed: added posts for volume, and otherwise a fraction."""

    brand: str
    measure: Measure
    during: Span
    before: Span
    size: float


@dataclass(frozen=True)
class Cause:
    """A group of posts, and its `part` of the change, in the change's own unit."""

    name: str
    kind: Kind
    """A standing theme, a story that only this change has, one much-shared post, or the rest."""
    theme: str | None
    """The theme that most of its posts raise, if any."""
    part: float
    count: int
    """Its posts during the change."""
    phrases: list[str]
    posts: pl.DataFrame
    """A few distinct posts, the most typical first."""
    clear: bool = False
    """Whether it stands out beyond chance; if not, it only moved with the rest."""
    faded: bool = False
    """Whether it acts by its absence, so that its `posts` are from before the change."""


@dataclass(frozen=True)
class Explanation:
    """Causes, the largest first and "other" last, whose parts add up to the change."""

    causes: list[Cause]
    sentence: str


def as_written(phrases: list[str], texts: list[str]) -> list[str]:
    """Return lower-case phrases with their capitals, where the texts nearly always give them."""
    whole = " | ".join(texts)
    lower, written = whole.lower(), []
    for phrase in phrases:
        spans = (match.span() for match in re.finditer(re.escape(phrase), lower))
        forms = [form for a, b in spans if (form := whole[a:b]).lower() == phrase]
        is_plain = forms.count(phrase) >= 0.3 * len(forms)
        written.append(phrase if is_plain else max(dict.fromkeys(forms), key=forms.count))
    return written


def _quoted(text: str) -> str:
    words = re.sub(rf"{REPOST}|^\W*(?:{HANDLE}\s+)+|{ANY_LINK}", " ", text[: 10 * _QUOTED]).split()
    text = " ".join(words).strip(" ,:;-|")
    return f"“{text if len(text) <= _QUOTED else text[:_QUOTED].rsplit(' ', 1)[0] + '…'}”"


def _subject(cause: Cause) -> str:
    return "a fall in " * cause.faded + _posts(cause)


def _posts(cause: Cause) -> str:
    named = set() if cause.kind == "story" else set(stems(cause.name.split()))
    adding = (p for p in cause.phrases if not set(stems(p.lower().split())) <= named)
    phrases = [f"“{phrase}”" for phrase in adding][:3]
    if cause.kind == "post":
        return "shares of one post"
    if cause.kind == "story":
        return f"posts that mention {listed(phrases)}"
    subject = cause.name if cause.name in SET_APART.values() else f"posts about {cause.name}"
    return f"{subject} ({', '.join(phrases)})" if phrases else subject


def retold(question: Question, causes: list[Cause], news: Callable[[], list[str]]) -> str:
    """Return one sentence on the causes, which come largest first and without "other".

    Where none stands out it gives the phrases that are new, which often name the occasion.
    """
    is_volume, size = question.measure == "volume", abs(question.size)
    unit = ("added posts" if question.size > 0 else "missing posts") if is_volume else "points"

    def amount(part: float) -> str:
        return f"{max(abs(part) * (1 if is_volume else 100), 1):,.0f}"

    whole = f"the {amount(size)} {unit}"
    main = [cause for cause in causes if cause.clear and abs(cause.part) >= 0.1 * size]
    if not main or abs(main[0].part) < 0.15 * size:
        themes = [f"{c.name} ({amount(c.part)})" for c in causes if c.kind == "theme"]
        led = f", led by {listed(themes[:3])}" if themes else ""
        new = listed([f"“{phrase}”" for phrase in news()])
        occasion = f"; what is new is talk of {new}" if new else ""
        return f"No one subject stands out: {whole} are spread over many{led}{occasion}."
    first = main[0]
    is_all = abs(first.part) >= 0.97 * size or amount(first.part) == amount(size)
    lead = "All" if is_all else f"About {amount(first.part)}"
    example = f", such as {_quoted(first.posts['text'][0])}" if first.posts.height else ""
    second = "".join(f"; another {amount(c.part)} from {_subject(c)}" for c in main[1:2])
    return f"{lead} of {whole} came from {_subject(first)}{example}{second}."
