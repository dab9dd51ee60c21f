"""Why a change happened: the themes and stories behind it, each with its part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from renown.picking import picked
from renown.pipeline import marked
from renown.reputation.evidence import Evidence
from renown.reputation.explanation import (
    SET_APART,
    Cause,
    Explanation,
    Kind,
    Measure,
    Question,
    as_written,
    retold,
)
from renown.reputation.periods import Span
from renown.reputation.stories import Comparison, Group, Subjects
from renown.reputation.voices import LOT, SIDES, speaker
from renown.schema import IS_ATTENTION, IS_OPINION, Flag, chance
from renown.text.patterns import bare
from renown.text.phrases import ANY_LINK, READ_CHARACTERS
from renown.text.restoring import with_restored

_TEXTS, _MOST_TEXTS, _LEAST_TEXTS = 72_000, 3_000, 150
"""Texts read for all changes, and the bounds on those read for one span."""
_POSTS = 3
_MOST_STRETCH = 3.0
_SHOWN = ["text", "author", "created_at", "reach", "link", "row", "key", "file", "line"]


@dataclass(frozen=True)
class _Draw:
    """A change's sampled posts, whether each is `during` it, and the `count` of all that are."""

    places: np.ndarray
    during: np.ndarray
    count: float


def explain(
    evidence: Evidence, brand: str, measure: Measure, during: Span, before: Span, size: float
) -> Explanation:
    """Explain one change."""
    return explain_all(evidence, [Question(brand, measure, during, before, size)])[0]


def explain_all(evidence: Evidence, questions: Sequence[Question]) -> list[Explanation]:
    """Explain many changes, reading the text of a bounded sample of posts for each."""
    if not questions:
        return []
    posts, draws = _sampled(evidence, questions)
    reader = _Reader(posts, evidence)
    return [reader.explain(*change) for change in zip(questions, draws, strict=True)]


def _sampled(evidence: Evidence, questions: Sequence[Question]) -> tuple[pl.DataFrame, list[_Draw]]:
    """Return all sampled posts, and each change's places among them."""
    names = sorted({question.brand for question in questions})
    number = pl.col("brand").cast(pl.Enum(names), strict=False).to_physical()
    wanted = evidence.mentions.with_columns(number=number).filter(IS_ATTENTION)
    lot = (LOT // 2**32).cast(pl.UInt32)
    keys = (
        wanted.select("number", "row", pl.col("created_at").dt.epoch(), lot=lot, counts=IS_OPINION)
        .drop_nulls()
        .collect(engine="streaming")
    )
    by_brand = keys.partition_by("number", as_dict=True)
    keys = keys.clear()
    quota = int(np.clip(_TEXTS // (2 * len(questions)), _LEAST_TEXTS, _MOST_TEXTS))

    def draw(question: Question, span: Span) -> tuple[np.ndarray, int]:
        own = by_brand.get((place := names.index(question.brand),), keys)
        times = own["created_at"].to_numpy()
        inside = own["counts"].to_numpy() | (question.measure == "volume")
        inside &= times >= (span.start.timestamp() * 1e6 if span.start else -np.inf)
        inside &= times < (span.end.timestamp() * 1e6 if span.end else np.inf)
        lots, rows = (own[name].to_numpy()[inside] for name in ("lot", "row"))
        first = np.argpartition(lots, quota)[:quota] if len(lots) > quota else slice(None)
        return rows[first][lots[first].argsort()].astype(np.int64) * len(names) + place, len(lots)

    drawn = [(*draw(q, q.during), draw(q, q.before)[0]) for q in questions]
    chosen = np.unique(np.concatenate([ids for now, _, then in drawn for ids in (now, then)]))
    mention = pl.col("row").cast(pl.Int64) * len(names) + pl.col("number")
    posts = (
        wanted.filter(mention.is_in(pl.Series(chosen).implode()))
        .select("number", "brand", "flag", "aspects", *map(chance, SIDES), *_SHOWN)
        .pipe(picked)
        .sort(mention)
    )
    return posts, [
        _Draw(
            chosen.searchsorted(np.concatenate([now, then])),
            np.arange(len(now) + len(then)) < len(now),
            count / evidence.sampled,
        )
        for now, count, then in drawn
    ]


class _Reader:
    """Reads the sampled posts once, for all changes."""

    def __init__(self, posts: pl.DataFrame, evidence: Evidence) -> None:
        themes = pl.col("aspects").list.eval(pl.element().struct.field("theme"))
        apart = pl.col("flag").replace_strict(SET_APART, default=None, return_dtype=pl.String)
        read = with_restored(posts).select(
            "brand",
            pl.col("text").str.head(READ_CHARACTERS).fill_null(""),
            themes=pl.when(apart.is_null()).then(themes).otherwise(pl.concat_list(apart)),
        )
        self._subjects = Subjects(marked(read, evidence.brands), read["themes"])
        self._texts = read["text"].str.replace_all(f"{ANY_LINK}|[#@]\\w+", " ")
        self._has_text = posts["text"].is_not_null().to_numpy()
        self._sameness = read.select(bare(pl.col("text")).str.head(50).hash())["text"].to_numpy()
        self._shown = posts.with_columns(speaker()).select(_SHOWN).rechunk()
        negative, positive = (posts[chance(side)].to_numpy() for side in SIDES)
        self._values = {"negative": negative, "net": positive - negative}
        self._is_echo = posts["flag"].is_in([Flag.REPOST, Flag.COPY]).fill_null(False).to_numpy()
        self._reach = posts["reach"].to_numpy()

    def _effects(self, question: Question, draw: _Draw) -> np.ndarray:
        """Return what each sampled post adds to the change; docs/themes.md has the formulas."""
        n, m = int(draw.during.sum()), int((~draw.during).sum())
        if question.measure == "volume":
            expected = max(draw.count - question.size, 0)
            added = draw.count if m else min(draw.count, max(question.size, 0))
            return np.where(draw.during, added / max(n, 1), -expected / max(m, 1))
        if not n or not m:
            return np.zeros(n + m)
        values = self._values[question.measure][draw.places]
        effects = (values - values[~draw.during].mean()) * np.where(draw.during, 1 / n, -1 / m)
        seen = float(effects.sum())
        stretch = min(question.size / seen, _MOST_STRETCH) if seen * question.size > 0 else 0
        return effects * stretch

    def explain(self, question: Question, draw: _Draw) -> Explanation:
        """Return the causes of one change."""
        sign, is_volume = float(np.sign(question.size)), question.measure == "volume"
        toward = sign * self._effects(question, draw)
        focus = ~draw.during if is_volume and sign < 0 else draw.during
        groups = Comparison(self._subjects, draw.places, focus, toward).groups(is_volume)
        causes = [self._cause(group, draw, toward, sign) for group in groups]
        causes.sort(key=lambda cause: -abs(cause.part))
        rest = np.flatnonzero(focus & ~np.any([~focus, *(g.members for g in groups)], axis=0))
        rest = rest[np.lexsort([-self._reach[draw.places[rest]], -toward[rest]])]
        part = question.size - sum(cause.part for cause in causes)
        count = max(round(draw.count) - sum(cause.count for cause in causes), 0)
        posts = self._distinct(draw.places[rest])
        other = Cause("other", "other", None, part, count, [], posts)
        return Explanation([*causes, other], retold(question, causes, lambda: self._news(draw)))

    def _news(self, draw: _Draw) -> list[str]:
        """Return the phrases that are new during a change, however few posts hold them."""
        phrases, places = Comparison(self._subjects, draw.places, draw.during, draw.during).news()
        return as_written(phrases, self._texts.gather(draw.places[places[:20]]).to_list())

    def _cause(self, group: Group, draw: _Draw, toward: np.ndarray, sign: float) -> Cause:
        """Describe a group by the half of its posts that add most to the change."""
        own = toward[group.typical]
        places = draw.places[group.typical[own >= np.median(own)]]
        phrases = as_written(group.phrases, self._texts.gather(places[:20]).to_list())
        faded = not draw.during[group.typical[0]]
        kind: Kind = "story" if group.is_story else "theme"
        name = ", ".join(phrases[:3]) if group.is_story else str(group.theme)
        echoes = np.unique_counts(self._sameness[places[self._is_echo[places]]]).counts
        if echoes.max(initial=0) > 0.6 * len(places):
            kind = "post"
        part = round(sign * float(toward[group.members].sum()), 6)
        count = round(draw.count * (group.members & draw.during).sum() / max(draw.during.sum(), 1))
        posts = self._distinct(places)
        return Cause(name, kind, group.theme, part, count, phrases, posts, group.clear, faded)

    def _distinct(self, places: np.ndarray) -> pl.DataFrame:
        places = places[self._has_text[places]]
        firsts = np.unique(self._sameness[places], return_index=True)[1]
        return self._shown[places[np.sort(firsts)[:_POSTS]]]
