"""The interface that every model has."""

import hashlib
import re
from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
import polars as pl

from renown.schema import SENTIMENTS, chance

SHIPPED = Path(__file__).parent / "weights"
READING = 2
"""Part of the version of `accurate` and `fast`. Raise it when restoring or marking changes."""
_MEANINGS = (
    "neg(ative)?|bearish|[12] stars?",
    "neu(tral)?|mixed|3 stars",
    "pos(itive)?|bullish|[45] stars",
)


class Model(ABC):
    """Gives each text a probability for each of its classes."""

    name: str
    version: str
    classes: tuple[str, ...] = SENTIMENTS
    languages: tuple[str, ...] = ("en",)
    """The languages that it knows; empty if it takes any."""
    reads_brand: bool = True
    """Whether texts should reach it with the brand replaced by `renown.text.terms.MARK`."""
    reads_restored: bool = False
    """Whether texts should first go through `renown.text.restoring.restored`."""
    batch_rows: int = 10_000
    """How many posts to give it between two reports of progress."""
    thread_rows: int | None = None
    """For a model that uses one core: the most posts in one job for a thread."""
    label_weights: tuple[float, ...] | None = None
    """Each probability is multiplied by its weight before the largest is taken as the label."""

    @property
    def signature(self) -> str:
        """Return the name and version, which change whenever the scores could."""
        return f"{self.name} {self.version}"

    @abstractmethod
    def predict(self, texts: pl.Series) -> np.ndarray:
        """Return a row of probabilities per text, whatever texts come with it; none is null."""

    def describe(self, texts: pl.Series) -> pl.DataFrame:
        """Return the columns that the model adds to a row: a label and the probabilities."""
        return self.labelled(
            self.predict(texts) if len(texts) else np.empty((0, len(self.classes)))
        )

    def labelled(self, chances: np.ndarray) -> pl.DataFrame:
        """Return probabilities as columns, after the label that they give."""
        labels = pl.Series("label", self.classes, pl.String).gather(self.choose(chances))
        columns = zip(self.classes, chances.astype(np.float64).T.round(6), strict=True)
        return pl.DataFrame(
            [labels, *(pl.Series(chance(name), values) for name, values in columns)]
        )

    def choose(self, chances: np.ndarray) -> np.ndarray:
        """Return the index of each row's label."""
        return np.argmax(chances * np.array(self.label_weights or 1, np.float32), axis=1)


def version_of(content: bytes) -> str:
    """Return a short version that changes with the content."""
    return hashlib.sha256(content).hexdigest()[:8]


def sentiment_named(label: str) -> str | None:
    """Return the sentiment that a class's name stands for, such as "NEG" or "4 stars", if any."""
    name = re.sub(r"^(very|strongly|somewhat|slightly)[ _]|\.$", "", label.strip().lower())
    return next(
        (s for s, m in zip(SENTIMENTS, _MEANINGS, strict=True) if re.fullmatch(m, name)), None
    )


def softmax(logits: np.ndarray) -> np.ndarray:
    """Return each row of logits as probabilities."""
    by_class = np.ascontiguousarray(logits.T)  # NumPy is slow along a short last axis
    odds = np.exp(by_class - by_class.max(axis=0))
    return (odds / odds.sum(axis=0)).T
