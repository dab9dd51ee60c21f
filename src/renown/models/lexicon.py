"""The model `lexicon`: positive words minus negative words."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl

from renown.errors import InputError
from renown.models.base import Model, sentiment_named, version_of
from renown.notes import log
from renown.sources.files.numbers import read_decimals
from renown.sources.files.sheet import read_sheet
from renown.text.coding import Terms, by_size

_WORD = r"[\p{L}\p{N}]+(?:['*-]+[\p{L}\p{N}]+)*\+?|\p{Extended_Pictographic}"
_STRONG, _MOST_WORDS = 1.0, 3


def default_words() -> dict[str, int]:
    """Return the words that VADER's raters put at least 1 from neutral, on their scale of 4."""
    lines = files("vaderSentiment").joinpath("vader_lexicon.txt").read_text("utf-8").splitlines()
    rated = ((word, float(mean)) for word, mean, *_ in (line.split("\t") for line in lines))
    return {w: 1 if mean > 0 else -1 for w, mean in rated if abs(mean) >= _STRONG and w.isalpha()}


def _signs(column: pl.Series) -> list[float | None]:
    texts = column.cast(pl.String).str.normalize("NFKC")
    named = {"negative": -1.0, "neutral": 0.0, "positive": 1.0}
    return [
        n if n is not None else named.get(sentiment_named(t or "") or "")
        for n, t in zip(read_decimals(texts).sign(), texts, strict=True)
    ]


def read_words(path: Path) -> dict[str, int]:
    """Read a table of words with a label or a signed score, or one with a column for each side."""
    table = read_sheet(path).cast(pl.String).select(pl.all().str.normalize("NFC"))
    sides = {
        name: 1 if side == "positive" else -1
        for name in table.columns
        if (side := sentiment_named(name)) in ("positive", "negative")
    }
    signs = {name: _signs(table[name]) for name in table.columns}
    rated = [
        name
        for name in signs
        if sum(s is not None for s in signs[name]) > 0.8 * table[name].count() > 0
    ]
    rated.sort(key=lambda name: (-1 not in signs[name], "score" not in name.lower()))
    spelled = [name for name in table.columns if name not in rated and table[name].count()]
    if len(sides) == 2 and not rated:
        return _usable(path, ((word, sides[name]) for name in sides for word in table[name]))
    if not rated or not spelled:
        raise InputError(
            f"{path} is not a lexicon. It needs a column of words, "
            "and one of positive or negative, or of signed scores."
        )
    pairs = list(zip(table[spelled[0]], signs[rated[0]], strict=True))
    pairs.append((spelled[0], _signs(pl.Series(rated[:1]))[0]))  # with no header, it is an entry
    if odd := [word for word, sign in pairs[:-1] if word and sign is None]:
        raise InputError(
            f"{path} gives no polarity that can be read for {odd[0]!r}. "
            "Write positive, negative or a signed number."
        )
    return _usable(path, pairs)


def _usable(path: Path, pairs: Iterable[tuple[str | None, float | None]]) -> dict[str, int]:
    """Spell entries as the words of posts are spelled, and name those that cannot count."""
    entries = pl.DataFrame(
        [(word, int(sign)) for word, sign in pairs if word and sign],
        {"entry": pl.String, "sign": pl.Int8},
        orient="row",
    ).with_row_index("document")
    found, sizes = Terms(pattern=_WORD).of(entries["entry"])
    spelled = found.group_by("document").agg(pl.col("term").str.join(" "))
    entries = entries.with_columns(size=sizes).join(spelled, on="document", how="left")
    # ":D" must not become the word "d", nor "abandon*" the word "abandon".
    is_words = pl.col("entry").str.replace_all(rf"{_WORD}|[\s\p{{C}}\p{{M}}’]", "") == ""
    fits = is_words & pl.col("size").is_between(1, _MOST_WORDS)
    agreed = pl.col("sign").filter(fits).n_unique().over("term") == 1
    faults = {f"not 1 to {_MOST_WORDS} words": ~fits, "on both sides": fits & ~agreed}
    for fault, where in faults.items():
        if len(odd := entries.filter(where)["entry"].sort()):
            log.warning("%s: left out %d entries, such as %r: %s", path, len(odd), odd[0], fault)
    if (usable := entries.filter(fits & agreed)).is_empty():
        raise InputError(f"{path} has no positive or negative word that can count. Add some.")
    return dict(usable.select("term", "sign").iter_rows())


class Lexicon(Model):
    """Calls a text positive at `threshold` or more, and negative at minus that or less.

    Its probabilities are 0 or 1, so its shares are counts of labels.
    """

    name = "lexicon"
    batch_rows = 50_000
    thread_rows = 12_500

    def __init__(self, words: Path | None = None, threshold: int = 2) -> None:
        if threshold < 1:
            raise InputError("--threshold must be 1 or more.")
        signs = read_words(words) if words else default_words()
        self.threshold = threshold
        self.version = version_of(repr((sorted(signs.items()), threshold)).encode())
        self.languages = () if words else ("en",)
        self._signs = pl.DataFrame(
            {"term": list(signs), "sign": list(signs.values())},
            {"term": pl.String, "sign": pl.Int8},
        )
        longest = max((term.count(" ") + 1 for term in signs), default=1)
        self._terms = Terms(ngrams=(1, longest), pattern=_WORD)

    def _counts(self, texts: pl.Series) -> np.ndarray:
        parts = []
        for part in by_size(texts):
            found = self._terms.of(part)[0].join(self._signs, on="term")
            parts.append(
                [
                    np.bincount(found.filter(sign=s)["document"], minlength=len(part))
                    for s in (1, -1)
                ]
            )
        return np.concatenate(parts, axis=1)

    def _chances(self, counts: np.ndarray) -> np.ndarray:
        balance = counts[0] - counts[1]
        return np.eye(3)[1 + (balance >= self.threshold) - (balance <= -self.threshold)]

    def predict(self, texts: pl.Series) -> np.ndarray:
        """Return 1 for each text's label, and 0 for the other two."""
        return self._chances(self._counts(texts))

    def describe(self, texts: pl.Series) -> pl.DataFrame:
        """Return the labels, with the counts behind them."""
        counts = self._counts(texts)
        return self.labelled(self._chances(counts)).with_columns(
            positive_words=counts[0], negative_words=counts[1]
        )
