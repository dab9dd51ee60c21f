"""Split the posts of a change into disjoint groups, each with a subject that marks the change."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from renown.text.lists import word_list
from renown.text.phrases import phrases, stems, vague_stems

MOST_GROUPS = 4
_LEAST_PART, _LEAST_POSTS = 0.04, 3
_THEME_Z, _PHRASE_Z, _TELLING_Z = 2.8, 3.8, 2.5
_LIFT = 3.0
_THEME_FAVOUR = 1.2
"""A theme's name says more than a phrase, so it wins unless the phrase explains clearly more."""


class Subjects:
    """Which themes and phrases each of some posts holds. Subjects are numbered, themes first."""

    def __init__(self, texts: pl.Series, themes: pl.Series) -> None:
        raised = pl.DataFrame({"term": themes}).with_row_index("post").explode("term").drop_nulls()
        said = phrases(texts)
        theme_names = raised["term"].unique().sort()
        common = said.group_by("term").len().filter(pl.col("len") >= _LEAST_POSTS)["term"]
        common = _naming(common).sort()
        self.names: list[str] = [*theme_names, *common]
        self.themes = len(theme_names)
        pairs = pl.concat(
            rows.join(names.to_frame().with_row_index("subject", first), on="term").drop("term")
            for rows, names, first in ((raised, theme_names, 0), (said, common, self.themes))
        ).sort("post")
        self._subjects = pairs["subject"].to_numpy()
        self._starts = np.searchsorted(pairs["post"].to_numpy(), np.arange(len(texts) + 1))

    def of(self, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return pairs of a place in `posts` and a subject that the post there holds."""
        counts = self._starts[posts + 1] - self._starts[posts]
        places = np.repeat(np.arange(len(posts)), counts)
        offsets = self._starts[posts] - (np.cumsum(counts) - counts)
        return places, self._subjects[np.arange(len(places)) + offsets[places]]


def _naming(terms: pl.Series) -> pl.Series:
    """Keep the terms that hold a word for a subject, and no small word of another language."""
    words = terms.str.split(" ")
    distinct = words.explode().drop_nulls().unique().to_list()
    vague = [w for w, stem in zip(distinct, stems(distinct), strict=True) if stem in vague_stems()]
    is_vague = words.list.eval(pl.element().is_in(vague)).list.all()
    is_foreign = words.list.eval(pl.element().is_in(word_list("foreign_signs"))).list.any()
    return terms.filter(~is_vague & ~is_foreign)


@dataclass(frozen=True)
class Group:
    """Some of a change's posts, and what they share."""

    members: np.ndarray
    """For each post, whether it belongs."""
    theme: str | None
    """The standing theme that it is, or that most of its posts raise."""
    is_story: bool
    clear: bool
    phrases: list[str]
    typical: np.ndarray
    """Its posts in the span that does more for the change, the most typical first."""


class _Excess(NamedTuple):
    """For each subject: its posts in focus, their excess as a z-score, and whether it is new."""

    posts: np.ndarray
    z: np.ndarray
    is_new: np.ndarray


class Comparison:
    """The posts of two spans. `focus` marks those of the span in which a cause would show.

    `effects` is what each post adds to the change, counted in the change's direction.
    """

    def __init__(
        self, subjects: Subjects, posts: np.ndarray, focus: np.ndarray, effects: np.ndarray
    ) -> None:
        self._post, numbers = subjects.of(posts)
        used, self._subject = np.unique(numbers, return_inverse=True)
        self._names, self._used, self._is_theme = subjects.names, used, used < subjects.themes
        self._focus, self._effects = focus, effects
        self._sizes = max(int(focus.sum()), 1), max(int((~focus).sum()), 1)

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._subject, values[self._post], len(self._used))

    def _holding(self, subjects: np.ndarray) -> np.ndarray:
        return np.bincount(self._post, subjects[self._subject], len(self._focus)) > 0

    def _excess(self, among: np.ndarray) -> _Excess:
        """Test each subject's share in the two spans by the signed root of the likelihood ratio."""
        (n, m), a, b = self._sizes, self._sum(among & self._focus), self._sum(among & ~self._focus)
        tested, z = a >= _LEAST_POSTS, np.zeros(len(a))
        x, y = a[tested] - 0.5, b[tested] + 0.5  # corrected for continuity
        seen, rate = np.array([x, y, n - x, m - y]), (x + y) / (n + m)
        expected = np.array([n * rate, m * rate, n * (1 - rate), m * (1 - rate)])
        deviance = 2 * (seen * np.log(seen.clip(1e-9) / expected.clip(1e-9))).sum(axis=0)
        z[tested] = np.sign(x / n - y / m) * np.sqrt(deviance.clip(0))
        return _Excess(a, z, (z >= _PHRASE_Z) & (a / n >= _LIFT * (b + 0.5) / m))

    def groups(self, by_share: bool) -> list[Group]:
        """Return groups in the order found: each is the subject that explains most of what is left.

        With `by_share` a clear theme must have grown; otherwise it may also have turned in mood.
        Where clear subjects leave most unexplained, the themes that add most come after them.
        """
        left, whole = np.ones(len(self._focus), bool), float(self._effects.sum())
        found: list[Group] = []
        while whole > 0 and len(self._used) and len(found) < MOST_GROUPS:
            excess, effects = self._excess(left), self._effects * left
            gain = self._sum(effects) * (self._sum(effects > 0) >= _LEAST_POSTS)
            gain[gain < _LEAST_PART * whole] = 0
            z = excess.z if by_share else gain / np.sqrt(self._sum(effects**2) + 1e-18)
            worth = gain * np.where(self._is_theme, _THEME_FAVOUR * (z >= _THEME_Z), excess.is_new)
            if not (clear := bool(worth.any())):
                worth = gain * self._is_theme * (effects.sum() > whole / 2)
            if not worth.any():
                break
            found.append(self._grown(int(worth.argmax()), left, excess, clear))
            left = left & ~found[-1].members
        return found

    def news(self) -> tuple[list[str], np.ndarray]:
        """Return the two phrases that are most surely new, and the places of their posts."""
        excess = self._excess(np.ones(len(self._focus), bool))
        is_new = excess.is_new & ~self._is_theme
        places = np.flatnonzero(self._holding(is_new) & self._focus)
        return self._distinct(excess.z * is_new, excess.posts, 2), places

    def _grown(self, seed: int, left: np.ndarray, excess: _Excess, clear: bool) -> Group:
        """Add to a seed the subjects that are new, and mostly come with it."""
        chosen = np.arange(len(self._used)) == seed
        if not self._is_theme[seed]:  # "gun" brings "gunman"
            for other in np.flatnonzero(excess.is_new):
                chosen[other] |= self._name(other).startswith(self._name(seed))
        members = self._holding(chosen) & left
        for _ in range(2):
            chosen |= excess.is_new & (self._sum(members & self._focus) >= 0.5 * excess.posts)
            members = self._holding(chosen) & left
        sides = members & self._focus, members & ~self._focus
        side = max(sides, key=lambda side: float(self._effects[side].sum()))
        posts, places = self._sum(side), np.flatnonzero(side)
        is_own = (posts >= 0.5 * excess.posts) & (posts >= max(2, 0.05 * len(places)))
        tells = chosen | (is_own & (excess.z >= _TELLING_Z))
        theme = seed if self._is_theme[seed] else int(np.argmax(posts * self._is_theme))
        is_themed = self._is_theme[theme] and (theme == seed or posts[theme] >= len(places) / 2)
        shared = np.bincount(self._post, (posts * (is_own | tells))[self._subject], len(left))
        score = shared / np.sqrt(np.bincount(self._post, minlength=len(left)) + 20)
        return Group(
            members,
            self._name(theme) if is_themed else None,
            not self._is_theme[seed],
            clear,
            self._distinct(excess.z * (tells & ~self._is_theme), posts),
            places[np.argsort(-score[places], kind="stable")],
        )

    def _name(self, subject: int | np.integer) -> str:
        return self._names[self._used[subject]]

    def _distinct(self, strength: np.ndarray, posts: np.ndarray, most: int = 5) -> list[str]:
        """Return the strongest phrases that share no stem; a word gives way to its usual pair."""
        ranked = [int(at) for at in np.argsort(-strength, kind="stable")[:30] if strength[at] > 0]
        words = {at: set(stems(self._name(at).split())) for at in ranked}
        kept: list[str] = []
        used: set[str] = set()
        for at in ranked:
            pairs = (p for p in ranked if words[at] < words[p] and posts[p] >= 0.6 * posts[at])
            best = next(pairs, at)
            if not used & words[best]:
                kept.append(self._name(best))
                used |= words[best]
        return kept[:most]
