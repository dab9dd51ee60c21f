"""Split the posts of a change into disjoint groups, each with a subject that marks the change."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from renown.text.lists import word_list
from renown.text.phrases import phrases, stems, vague_stems

MOST_GROUPS = 4
_LEAST_PART = 0.05
_THEME_Z, _PHRASE_Z, _COMPANION_Z = 2.8, 3.8, 2.5
_PHRASE_LIFT = 3.0


class Subjects:
    """Which themes and phrases each of some posts holds. Subjects are numbered, themes first."""

    def __init__(self, texts: pl.Series, themes: pl.Series) -> None:
        raised = pl.DataFrame({"term": themes}).with_row_index("post").explode("term").drop_nulls()
        said = phrases(texts)
        theme_names = raised["term"].unique().sort()
        common = said.group_by("term").len().filter(pl.col("len") >= 3)["term"].sort()
        common = common.filter(
            pl.Series([_names_something(term) for term in common], dtype=pl.Boolean)
        )
        self.names: list[str] = [*theme_names, *common]
        self.themes = len(theme_names)
        pairs = pl.concat(
            rows.join(names.to_frame().with_row_index("subject", first), on="term")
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


def _names_something(term: str) -> bool:
    words = term.split()
    return not set(words) & set(word_list("foreign_signs")) and not (
        set(stems(words)) <= vague_stems()
    )


@dataclass(frozen=True)
class Group:
    """Some of a change's posts, and what they share."""

    members: np.ndarray
    """For each post, whether it belongs."""
    theme: str | None
    """The standing theme that it is, or that most of its posts raise."""
    is_story: bool
    phrases: list[str]
    typical: np.ndarray
    """The places of its posts, those that say most of what the others say first."""


class Comparison:
    """The posts of two spans. `focus` is the span in which the cause's posts are expected.

    `effects` is what each post adds to the change, where the change is positive.
    """

    def __init__(
        self, subjects: Subjects, posts: np.ndarray, focus: np.ndarray, effects: np.ndarray
    ) -> None:
        self._post, numbers = subjects.of(posts)
        used, self._subject = np.unique(numbers, return_inverse=True)
        self._all, self._used, self._is_theme = subjects, used, used < subjects.themes
        self._focus, self._effects = focus, effects
        self._sizes = max(int(focus.sum()), 1), max(int((~focus).sum()), 1)

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._subject, values[self._post], len(self._used))

    def _holding(self, subjects: np.ndarray) -> np.ndarray:
        return np.bincount(self._post, subjects[self._subject], len(self._focus)) > 0

    def _excess(self, among: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each subject's posts in focus, and their excess as a ratio and as a z-score."""
        (n, m), a, b = self._sizes, self._sum(among & self._focus), self._sum(among & ~self._focus)
        rate = (a + b) / (n + m)
        expected = np.array([n * rate, m * rate, n * (1 - rate), m * (1 - rate)]).clip(1e-9)
        seen = np.array([a, b, n - a, m - b])
        deviance = 2 * (seen * np.log(seen.clip(1e-9) / expected)).sum(axis=0)
        return a, (a / n) / ((b + 0.5) / m), np.sign(a / n - b / m) * np.sqrt(deviance.clip(0))

    def groups(self, by_share: bool) -> list[Group]:
        """Return groups in the order found: each is the subject that explains most of what is left.

        With `by_share` a theme must have grown; otherwise it is enough that its mood has turned.
        """
        left = np.ones(len(self._focus), bool)
        found: list[Group] = []
        least = _LEAST_PART * max(float(self._effects.sum()), 0)
        while len(self._used) and len(found) < MOST_GROUPS:
            posts, lift, z = self._excess(left)
            gain = self._sum(self._effects * left)
            is_new = (z >= _PHRASE_Z) & (lift >= _PHRASE_LIFT) & (posts >= 3)
            moved = z if by_share else gain / np.sqrt(self._sum(self._effects**2 * left) + 1e-18)
            worth = gain * np.where(self._is_theme, moved >= _THEME_Z, is_new)
            seed = int(np.argmax(worth * np.where(self._is_theme, 1.2, 1)))
            if worth[seed] <= least:
                break
            found.append(self._grown(seed, left, posts, lift, z))
            left = left & ~found[-1].members
        return found

    def _grown(
        self, seed: int, left: np.ndarray, posts: np.ndarray, lift: np.ndarray, z: np.ndarray
    ) -> Group:
        """Add to a seed the subjects that are as new, and mostly come with it."""
        chosen = np.arange(len(self._used)) == seed
        members = self._holding(chosen) & left
        is_new = (z >= _COMPANION_Z) & (lift >= _PHRASE_LIFT) & (posts >= 3)
        for _ in range(2):
            chosen |= is_new & (z >= _PHRASE_Z) & (self._sum(members & self._focus) >= 0.5 * posts)
            members = self._holding(chosen) & left
        within, _, own_z = self._excess(members)
        size = int((members & self._focus).sum())
        telling = (
            ~self._is_theme
            & (within >= max(2, 0.05 * size))
            & (within >= 0.5 * posts)
            & (own_z > 0)
        )
        strength = np.where(telling, own_z, 0)
        main = int(np.argmax(within * self._is_theme))
        is_themed = self._is_theme[seed] or (self._is_theme[main] and within[main] >= 0.5 * size)
        score = np.bincount(self._post, (within * (telling | chosen))[self._subject], len(left))
        places = np.flatnonzero(members & self._focus)
        return Group(
            members,
            self._name(seed if self._is_theme[seed] else main) if is_themed else None,
            not self._is_theme[seed],
            self._distinct(strength, within),
            places[np.argsort(-score[places], kind="stable")],
        )

    def _name(self, subject: int) -> str:
        return self._all.names[self._used[subject]]

    def _distinct(self, strength: np.ndarray, posts: np.ndarray, most: int = 5) -> list[str]:
        """Return the strongest phrases that share no word; a word gives way to its usual pair."""
        ranked = [int(at) for at in np.argsort(-strength, kind="stable")[:30] if strength[at] > 0]
        words = {at: self._name(at).split() for at in ranked}
        kept: list[str] = []
        used: set[str] = set()
        for at in ranked:
            pairs = (
                p for p in ranked if set(words[at]) < set(words[p]) and posts[p] >= 0.6 * posts[at]
            )
            best = words[next(pairs, at)]
            if not used & set(stems(best)):
                kept.append(" ".join(best))
                used.update(stems(best))
        return kept[:most]
