"""Why a change happened: the themes and stories behind it, each with its part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from renown.pipeline import marked
from renown.reputation.evidence import Evidence
from renown.reputation.periods import Span
from renown.reputation.stories import Comparison, Group, Subjects
from renown.reputation.themes import listed
from renown.reputation.voices import speaker
from renown.schema import IS_ATTENTION, IS_OPINION, Flag, chance
from renown.text.patterns import HANDLE, LINK, REPOST, bare
from renown.text.phrases import READ_CHARACTERS

Measure = Literal["volume", "net", "negative"]
OTHER = "other"
_TEXTS, _MOST_TEXTS, _LEAST_TEXTS = 40_000, 2_000, 150
"""Texts read for all changes, and the bounds on those read for one span."""
_POSTS = 3
_MOST_STRETCH = 3.0
_KINDS = {Flag.OTHER_LANGUAGE: "posts in other languages", Flag.COORDINATED: "coordinated posts"}
_SHOWN = ["text", "author", "created_at", "reach", "link", "row", "key", "file", "line"]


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
    kind: Literal["theme", "story", "post", "other"]
    """A standing theme, a story that only this change has, one much-shared post, or the rest."""
    theme: str | None
    """The theme that most of its posts raise, if any."""
    part: float
    count: int
    """Its posts during the change."""
    phrases: list[str]
    posts: pl.DataFrame
    """A few distinct posts, the most typical first."""


@dataclass(frozen=True)
class Explanation:
    """Causes, the largest first and "other" last, whose parts add up to the change."""

    causes: list[Cause]
    sentence: str


def explain(
    evidence: Evidence, brand: str, measure: Measure, during: Span, before: Span, size: float
) -> Explanation:
    """Explain one change."""
    return explain_all(evidence, [Question(brand, measure, during, before, size)])[0]


def explain_all(evidence: Evidence, questions: Sequence[Question]) -> list[Explanation]:
    """Explain many changes, reading the text of a bounded sample of posts for each."""
    if not questions:
        return []
    posts, draws = _sampled(evidence.mentions, questions)
    themes = pl.col("aspects").list.eval(pl.element().struct.field("theme"))
    kind = pl.col("flag").replace_strict(_KINDS, default=None, return_dtype=pl.String)
    is_foreign = pl.col("flag").eq_missing(Flag.OTHER_LANGUAGE)
    read = posts.select(
        "brand",
        text=pl.when(~is_foreign).then(pl.col("text").str.head(READ_CHARACTERS)).fill_null(""),
        themes=pl.when(kind.is_null()).then(themes).otherwise(pl.concat_list(kind)),
    )
    subjects = Subjects(marked(read, evidence.brands), read["themes"])
    posts = posts.with_columns(speaker(), bare=bare(pl.col("text")).str.head(60))
    return [
        _explained(question, posts, subjects, during, before, count / evidence.sampled)
        for question, (during, before, count) in zip(questions, draws, strict=True)
    ]


def _sampled(
    mentions: pl.LazyFrame, questions: Sequence[Question]
) -> tuple[pl.DataFrame, list[tuple[np.ndarray, np.ndarray, int]]]:
    """Return posts and, for each change, its places among them in both spans and its full count."""
    names = sorted({question.brand for question in questions})
    wanted = (
        mentions.filter(IS_ATTENTION, pl.col("brand").is_in(names))
        .with_columns(
            number=pl.col("brand").cast(pl.Enum(names), strict=False).to_physical().cast(pl.UInt16)
        )
        .with_columns(mention=pl.col("row").cast(pl.Int64) * len(names) + pl.col("number"))
    )
    keys = wanted.select(
        "number", "mention", "created_at", lot=pl.col("key").hash(), counts=IS_OPINION
    )
    by_brand = keys.collect(engine="streaming").partition_by("number", as_dict=True)
    quota = int(np.clip(_TEXTS // (2 * len(questions)), _LEAST_TEXTS, _MOST_TEXTS))

    def draw(question: Question, span: Span) -> tuple[np.ndarray, int]:
        own = by_brand.get((names.index(question.brand),))
        if own is None:
            return np.empty(0, np.int64), 0
        rows = own.filter(span.holds() & (pl.col("counts") | (question.measure == "volume")))
        return rows["mention"].to_numpy()[np.argsort(rows["lot"].to_numpy())[:quota]], rows.height

    draws = [(*draw(q, q.during), draw(q, q.before)[0]) for q in questions]
    chosen = np.unique(np.concatenate([ids for now, _, then in draws for ids in (now, then)]))
    posts = (
        wanted.filter(pl.col("mention").is_in(pl.Series(chosen).implode()))
        .select(
            "mention", "brand", "flag", "aspects", chance("negative"), chance("positive"), *_SHOWN
        )
        .collect(engine="streaming")
        .sort("mention")
    )
    return posts, [(chosen.searchsorted(a), chosen.searchsorted(b), n) for a, n, b in draws]


def _effects(
    question: Question, rows: pl.DataFrame, during: np.ndarray, count: float
) -> np.ndarray:
    """Return what each sampled post adds to the change; docs/themes.md has the formulas."""
    n, m = int(during.sum()), int((~during).sum())
    if question.measure == "volume":
        return np.where(during, count / max(n, 1), -max(count - question.size, 0) / max(m, 1))
    if not n or not m:
        return np.zeros(n + m)
    value = rows[chance("negative")].to_numpy()
    if question.measure == "net":
        value = rows[chance("positive")].to_numpy() - value
    effects = (value - value[~during].mean()) * np.where(during, 1 / n, -1 / m)
    seen = float(effects.sum())
    return effects * (min(question.size / seen, _MOST_STRETCH) if seen * question.size > 0 else 0)


def _explained(
    question: Question,
    posts: pl.DataFrame,
    subjects: Subjects,
    now: np.ndarray,
    then: np.ndarray,
    count: float,
) -> Explanation:
    places = np.concatenate([now, then])
    rows, during = posts[places], np.arange(len(places)) < len(now)
    effects, is_volume = _effects(question, rows, during, count), question.measure == "volume"
    toward = effects * np.sign(question.size)
    focus = ~during if is_volume and question.size < 0 else during
    groups = (
        Comparison(subjects, places, focus, toward).groups(is_volume)
        if len(now) and len(then)
        else []
    )
    weight = count / max(len(now), 1)
    causes = [
        _cause(
            group,
            rows,
            toward,
            float(effects[group.members].sum()),
            round(weight * (group.members & during).sum()),
        )
        for group in groups
    ]
    causes = sorted((c for c in causes if c.part * question.size > 0), key=lambda c: -abs(c.part))
    rest = focus & ~np.any([np.zeros_like(focus), *(group.members for group in groups)], axis=0)
    strongest = np.lexsort([-rows["reach"].to_numpy(), -toward])
    other = Cause(
        OTHER,
        "other",
        None,
        question.size - sum(cause.part for cause in causes),
        max(round(count) - sum(cause.count for cause in causes), 0),
        [],
        _distinct(rows[strongest[rest[strongest]][:20]]),
    )
    return Explanation([*causes, other], _sentence(question, causes))


def _distinct(rows: pl.DataFrame) -> pl.DataFrame:
    return (
        rows.drop_nulls("text")
        .unique("bare", keep="first", maintain_order=True)
        .head(_POSTS)
        .select(_SHOWN)
    )


def _cause(group: Group, rows: pl.DataFrame, toward: np.ndarray, part: float, count: int) -> Cause:
    strong = toward[group.typical] >= np.median(toward[group.typical]) if len(group.typical) else []
    own = rows[group.typical[strong]]
    phrases = [
        _as_written(phrase, own["text"].head(30).drop_nulls().to_list()) for phrase in group.phrases
    ]
    name = (
        ", ".join(phrases[:3]) if group.is_story and phrases else group.theme or "a passing story"
    )
    kind: Literal["theme", "story", "post"] = "story" if group.is_story else "theme"
    if own.height > 3 and own["bare"].unique_counts().to_numpy().max() > 0.6 * own.height:
        kind = "post"
    return Cause(name, kind, group.theme, part, count, phrases, _distinct(own))


def _as_written(phrase: str, texts: list[str]) -> str:
    """Return a phrase with its capitals, if the posts never write it without."""
    pattern = re.compile(r"\b" + re.escape(phrase) + r"\b", re.IGNORECASE)
    found = [form for text in texts for form in pattern.findall(text)]
    return phrase if not found or phrase in found else max(found, key=found.count)


def _quoted(text: str) -> str:
    text = " ".join(re.sub(rf"{REPOST}|^(?:{HANDLE}\s+)+|{LINK}", " ", text).split())
    return f"“{text if len(text) <= 160 else text[:160].rpartition(' ')[0] + '…'}”"


def _subject(cause: Cause) -> str:
    quoted = listed([f"“{phrase}”" for phrase in cause.phrases[:3]])
    if cause.kind == "post":
        return "shares of one post"
    if cause.name in _KINDS.values():
        return cause.name
    if cause.kind == "story":
        return f"posts that mention {quoted or cause.name}"
    return f"posts about {cause.name}"


def _sentence(question: Question, causes: list[Cause]) -> str:
    if not causes:
        return "No one theme or story accounts for it: it is spread over many subjects."
    first, size = causes[0], abs(question.size)
    scale, unit = (
        (1, "added posts" if question.size > 0 else "missing posts")
        if question.measure == "volume"
        else (100, "points")
    )
    whole = f"the {size * scale:,.0f} {unit}"
    amount = (
        f"All of {whole}"
        if abs(first.part) >= 0.995 * size
        else f"About {abs(first.part) * scale:,.0f} of {whole}"
    )
    fewer = "fewer " * (question.measure == "volume" and question.size < 0)
    example = f", such as {_quoted(first.posts['text'][0])}" if first.posts.height else ""
    more = [
        f"{abs(c.part) * scale:,.0f} from {_subject(c)}"
        for c in causes[1:2]
        if abs(c.part) >= 0.15 * size
    ]
    return (
        f"{amount} came from {fewer}{_subject(first)}{example}" + "; and ".join(["", *more]) + "."
    )
