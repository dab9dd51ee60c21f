"""The words that drove a post's score, found by scoring it without each, and each alone."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from renown.brands.brand import Brand
from renown.models.base import Model
from renown.pipeline import marked
from renown.reputation.voices import SIDES
from renown.schema import chance
from renown.text.lists import word_list
from renown.text.patterns import HANDLE, LINK
from renown.text.restoring import with_restored
from renown.text.terms import MARK, mark_named

_TRIED, _MARKED, _READ_CHARACTERS = 80, 4, 1_000
_LEAST_WEIGHT, _LEAST_PART = 0.25, 0.6
_TOKEN = re.compile(
    rf"{LINK}|{HANDLE}|(?P<word>#?\w+(?:['’]\w+)*|[\u2600-\u27bf\U0001f300-\U0001faff]+)"
)


@dataclass(frozen=True)
class Driver:
    """The characters from `start` up to `end`, and how far they raise the log odds of a `side`."""

    start: int
    end: int
    word: str
    side: str
    weight: float


def drivers(text: str, brand: Brand, model: Model) -> list[Driver]:
    """Return the few words that most sway the model, in the text's order."""
    text = text[:_READ_CHARACTERS]
    places: dict[str, list[re.Match[str]]] = {}
    idle = set(word_list("stop_words"))  # taking one out would only break the grammar
    for found in _TOKEN.finditer(text):
        if found["word"] and found[0].lower() not in idle:
            places.setdefault(found[0].lower(), []).append(found)
    named = mark_named(pl.Series(list(places), dtype=pl.String), brand.subject)
    words = [word for word, seen in zip(places, named, strict=True) if MARK not in seen][:_TRIED]

    def without(word: str) -> str:
        return _TOKEN.sub(lambda found: "" if found[0].lower() == word else found[0], text)

    texts = [text, *map(without, words), "", *(places[word][0][0] for word in words)]
    rows = pl.DataFrame({"text": texts, "brand": brand.name})
    rows = with_restored(rows) if model.reads_restored else rows
    shown = marked(rows, {brand.name: brand}) if model.reads_brand else rows["text"]
    scores = model.describe(shown)
    chances = scores.select(map(chance, SIDES)).to_numpy().clip(1e-5, 1 - 1e-5)
    odds = np.log(chances / (1 - chances))
    taken, alone = np.split(odds, 2)
    weights = taken[0] - taken[1:]
    if (label := scores["label"][0]) in SIDES:
        # Where several words say the same, no one is missed, so each is also tried by itself.
        weights = (weights + alone[1:] - alone[0]) / 2
        weights[:, 1 - SIDES.index(label)] = 0
    # Words barely count in a post that the model takes for neutral, unless they count strongly.
    least = max(_LEAST_WEIGHT * (1 if label in SIDES else 4), _LEAST_PART * weights.max(initial=0))
    best = np.argsort(-weights.max(axis=1), kind="stable")[:_MARKED]
    marks = [
        Driver(found.start(), found.end(), found[0], SIDES[weights[at].argmax()], round(weight, 3))
        for at in best
        if (weight := float(weights[at].max())) >= least
        for found in places[words[at]]
    ]
    return sorted(marks, key=lambda mark: mark.start)
