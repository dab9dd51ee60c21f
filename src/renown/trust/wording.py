"""Texts as runs of hashed words, and the phrases that they share."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from renown.text.patterns import HANDLE

ADDRESS = r"(?:https?://(?:www\.)? ?|www\.|pic\.twitter\.com/)\S*"
"""A link in lower case. Some scrapers leave a space after its scheme."""
PHRASE_WORDS = 3
_LOOKALIKES = dict(zip("аеорсухіѕјοαι", "aeopcyxisjoai", strict=True))
_MIX = np.uint64(0x9E3779B97F4A7C15)


def plain(texts: pl.Series) -> pl.Series:
    """Return the texts in lower case, with disguised letters and apostrophes made ordinary."""
    odd = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    mended = texts.gather(odd).str.normalize("NFKD").str.to_lowercase()
    mended = mended.str.replace_all(r"[\p{Cf}\u0300-\u036f]+", "")
    lower = texts.str.to_lowercase()
    return lower.scatter(odd, mended.str.replace_many(_LOOKALIKES | {"’": "'"}))


def words_of(text: pl.Expr) -> pl.Expr:
    """Return the hashes of a plain text's words, without links, handles and numbers."""
    bare = text.str.replace_all(f"^rt @|{ADDRESS}|{HANDLE}|'", "")
    return bare.str.extract_all(r"\p{L}+").list.eval(pl.element().hash())


def mixed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return a hash of each ordered pair of hashes."""
    return ((first ^ (first >> np.uint64(29))) * _MIX + second) * _MIX


@dataclass(frozen=True)
class Phrases:
    """Each use of a three-word phrase that is in several texts of one brand, in reading order."""

    lengths: np.ndarray
    """The number of words in each text."""
    text: np.ndarray
    place: np.ndarray
    phrase: np.ndarray
    counts: np.ndarray
    """1 for a text's first use of the phrase, and 0 for later ones."""

    @classmethod
    def of(cls, words: pl.Series, brands: np.ndarray) -> "Phrases":
        """Find the shared phrases of distinct texts."""
        lengths = words.list.len().to_numpy().astype(np.int64)
        flat = words.filter(lengths > 0).explode().to_numpy()
        text = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        place = np.flatnonzero(text[:-2] == text[2:])
        keys = mixed(mixed(flat[:-2] ^ brands[text[:-2]], flat[1:-1]), flat[2:])[place]
        # With its place in a key's low bits, a plain sort does the work of a far slower argsort.
        bits = np.uint64(len(flat).bit_length())
        keys = np.sort(keys >> bits << bits | place.astype(np.uint64))
        same = keys[1:] >> bits == keys[:-1] >> bits
        keys = keys[np.r_[same, False][: len(keys)] | np.r_[False, same][: len(keys)]]
        place = (keys - (keys >> bits << bits)).astype(np.int64)
        opens = np.diff(keys >> bits, prepend=~(keys[:1] >> bits)) != 0
        phrase, counts = np.zeros(len(flat), np.int32), np.zeros(len(flat), np.int8)
        phrase[place] = opens.cumsum()
        counts[place] = opens | (np.diff(text[place], prepend=-1) != 0)
        place = np.flatnonzero(phrase)
        return cls(lengths, text[place], place, phrase[place], counts[place])

    def total(self, values: np.ndarray | None = None) -> np.ndarray:
        """Return for each use the sum of a value, or the count, over the texts with its phrase."""
        weights = self.counts if values is None else self.counts * values[self.text]
        return np.bincount(self.phrase, weights)[self.phrase]

    def only(self, uses: np.ndarray) -> "Phrases":
        """Return the chosen uses."""
        parts = (self.text, self.place, self.phrase, self.counts)
        return Phrases(self.lengths, *(part[uses] for part in parts))

    def covered(self, uses: np.ndarray) -> np.ndarray:
        """Return the share of each text's words that lie within the chosen uses."""
        added = np.diff(self.place[uses], prepend=-PHRASE_WORDS).clip(max=PHRASE_WORDS)
        return np.bincount(self.text[uses], added, len(self.lengths)) / self.lengths.clip(1)
