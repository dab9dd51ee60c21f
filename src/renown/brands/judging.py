"""Weigh whether a name means the brand: shipped weights, adapted to one corpus.

Evidence is the log of a likelihood ratio, brand to word. docs/models/senses.md has the details.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from renown.brands.brand import Brand
from renown.brands.context import CASE_CUES, NEIGHBOUR_CUES, Contexts, contexts, word_slots
from renown.text.lists import word_list
from renown.text.terms import fold, names_any

MODEL, STEP = Path(__file__).parent / "data/senses.npz", 1 / 32
"""The shipped weights, which are whole multiples of STEP."""

_ROUNDS, _WORD_TRUST, _CUE_TRUST, _DESCRIBED = 3, 1.75, 1.0, 10.0
_SMOOTHING, _SMOOTHING_PER_TEXT = 3.0, 0.02
_ASSUMED_BRANDS, _ASSUMED_WORDS = 3.0, 0.5
_MISLED = 0.15
"""A gap this wide between the shares with and without case stops the self-training."""
_UNCAPITALISED = 3.5
"""The least log odds where no one writes the capital: "took the uber" then reads as a noun."""
_NEEDED_ODDS = 1.5
"""Losing an opinion is worse than counting an apple, so the word must be this much likelier."""


@dataclass(frozen=True)
class Shipped:
    """What `recipes/senses.py` writes."""

    weights: np.ndarray
    classes: np.ndarray
    intercept: float
    caseless_intercept: float
    ordinary: frozenset[str]


@cache
def shipped() -> Shipped:
    """Load the weights, and the list of ordinary words."""
    with np.load(MODEL) as file:
        intercept, caseless = file["intercepts"]
        ordinary = frozenset(file["ordinary"].tobytes().decode().split())
        weights = file["weights"] * np.float32(STEP)
        return Shipped(weights, file["classes"], intercept, caseless, ordinary)


class Judge:
    """What a sample of one corpus teaches about one brand, which is named after `word`."""

    def __init__(self, brand: Brand, word: str, sample: pl.Series) -> None:
        self._brand, self._word, model = brand, word, shipped()
        self._added = [(slots := _telling_slots(brand), np.full(len(slots), _DESCRIBED))]
        found = contexts(sample, word, model.classes)
        is_sure = self._is_unmistakable(sample) | (found.uses == 0)
        evidence = np.where(is_sure, np.inf, self._evidence(found))
        case = found.cue_evidence(model.weights, CASE_CUES) + model.intercept
        # Some crowds type every name in lower case, so the share is also estimated without case.
        share, caseless = _share(evidence), _share(evidence - case + model.caseless_intercept)
        self._prior = _prior(evidence, share, caseless)
        # The more that case misleads, the less the first guesses are fit to learn from.
        trust = np.clip(1 - (caseless - share) / _MISLED, 0, 1)
        if sample.str.contains_any([word.title(), word.upper()]).sum() < 0.02 * len(sample):
            self._prior, trust = max(self._prior, _UNCAPITALISED), 0.0
        learned = _adapted(found, evidence + self._prior)
        self._added += [(slots, trust * weights) for slots, weights in learned]

    def means_the_word(self, texts: pl.Series) -> np.ndarray:
        """Tell which texts use the name only in another sense."""
        found = contexts(texts, self._word, shipped().classes)
        is_word = (self._evidence(found) + self._prior < -np.log(_NEEDED_ODDS)) & (found.uses > 0)
        doubted = np.flatnonzero(is_word)
        is_word[doubted] = ~self._is_unmistakable(texts.gather(doubted))
        return np.asarray(is_word)

    def _evidence(self, found: Contexts) -> np.ndarray:
        weights = shipped().weights.copy()
        for slots, added in self._added:
            weights[slots] += added
        weights[0] = 0
        evidence = found.word_evidence(weights) + found.cue_evidence(weights)
        return np.asarray(evidence + shipped().intercept)

    def _is_unmistakable(self, texts: pl.Series) -> np.ndarray:
        """Tell which texts name the brand by a handle, or by a term other than the word."""
        handle = f"@{self._word}"
        is_sure = texts.str.contains(f"(?i-u:{handle})")
        if others := [
            term for term in self._brand.terms if term.lower() not in (self._word, handle)
        ]:
            is_sure |= pl.select(names_any(pl.lit(texts), others)).to_series()
        return is_sure.to_numpy()


def _telling_slots(brand: Brand) -> np.ndarray:
    """Return the slots of the description's words, singular and plural, bar stop words."""
    words = set(re.findall("[a-z]{3,}", fold(brand.description or "")))
    stems = [word.removesuffix("s") for word in words - set(word_list("filler"))]
    return np.unique(word_slots(pl.Series([" ".join(f"{stem} {stem}s" for stem in stems)])))


def _chance(log_odds: np.ndarray | float) -> np.ndarray:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def _share(evidence: np.ndarray) -> float:
    """Return the brand's share of a corpus, by EM (Saerens, Latinne and Decaestecker 2002)."""
    share, texts = 0.5, len(evidence) + _ASSUMED_BRANDS + _ASSUMED_WORDS
    for _ in range(60):
        share = (_chance(evidence + np.log(share / (1 - share))).sum() + _ASSUMED_BRANDS) / texts
    return share


def _prior(evidence: np.ndarray, share: float, least: float) -> float:
    """Return the log odds of the brand before a text is read, raised to give the `least` share.

    Odds against the brand are damped, so that a rare brand keeps its posts.
    """
    tried = np.log(share / (1 - share)) + np.arange(0, 8, 0.25)
    shares = _chance(evidence + tried[:, None]).mean(axis=1)
    odds = float(tried[np.abs(shares - max(shares[0], least)).argmin()])
    return max(odds, 0.3 * odds)


def _adapted(found: Contexts, log_odds: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return slots and weights to add for the corpus's words and neighbours, by self-training."""
    lengths, size = np.diff(found.bounds), len(log_odds)
    words = _Tally(found.words, np.repeat(np.arange(size), lengths), size)
    cues = _Tally(found.cues[NEIGHBOUR_CUES].ravel(), np.tile(found.rows, 2), size)
    chances = _chance(log_odds)
    for _ in range(_ROUNDS - 1):
        by_words = _WORD_TRUST * words.by_others(chances) / np.sqrt(lengths.clip(1))
        by_cues = _CUE_TRUST * cues.by_others(chances) / found.uses.clip(1)
        chances = _chance(log_odds + by_words + by_cues)
    return [
        (tally.slots, trust * np.log(np.divide(*tally.counts(chances))))
        for tally, trust in [(words, _WORD_TRUST), (cues, _CUE_TRUST)]
    ]


class _Tally:
    """Which texts hold which slots, for a naive Bayes model of uncertain labels."""

    def __init__(self, slots: np.ndarray, rows: np.ndarray, size: int) -> None:
        pairs = np.unique((slots * size + rows)[slots != 0])
        self.slots, self._slot = np.unique(pairs // size, return_inverse=True)
        self._row, self._smoothing = pairs % size, _SMOOTHING + _SMOOTHING_PER_TEXT * size

    def _votes(self, chances: np.ndarray) -> list[np.ndarray]:
        """Return each pair's vote for the brand and for the word, with the senses balanced."""
        return [side[self._row] / max(side.mean(), 0.02) for side in (chances, 1 - chances)]

    def counts(self, chances: np.ndarray) -> list[np.ndarray]:
        """Return each slot's smoothed votes for the brand and for the word."""
        return [np.bincount(self._slot, votes) + self._smoothing for votes in self._votes(chances)]

    def by_others(self, chances: np.ndarray) -> np.ndarray:
        """Return each text's evidence from the other texts alone, so that none confirms itself."""
        sides = zip(self.counts(chances), self._votes(chances), strict=True)
        brand, word = (counts[self._slot] - own for counts, own in sides)
        return np.bincount(self._row, np.log(brand / word), len(chances))
