"""The cues around a word in a post, as slots in a table of weights.

This works on the texts' bytes with NumPy, several times faster than splitting strings. A token is
a run of ASCII letters and digits, and its first eight, in lower case, are its key.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

SLOT_BITS = 19
SLOTS = 1 << SLOT_BITS
CASE_CUES, NEIGHBOUR_CUES = slice(0, 2), slice(2, 4)
"""Which rows of `Contexts.cues` tell of capitals, and which name the two adjacent words."""

_LOWER = bytes(byte if chr(byte).isalnum() and byte < 128 else 0 for byte in range(256)).lower()
_FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_IS_CAPITAL = np.isin(np.arange(256), range(65, 91))
_SIGNS = np.frombuffer(bytes(97 if _LOWER[byte] else byte for byte in range(256)), np.uint8)
_ENDS_SENTENCE = np.isin(np.arange(256), list(b'\0.!?:"\n|-'))
_MIXER, _PAD = np.uint64(0x9E3779B97F4A7C15), "\0" * 8
_NOTHING, _HANDLE, _NUMBER = map(np.uint64, (1, 2, 3))


@dataclass(frozen=True)
class Contexts:
    """The words of some texts, and the cues at each place where one of them is the name."""

    words: np.ndarray
    """The slot of every token, text after text. That of the name itself is 0."""
    bounds: np.ndarray
    """Where each text's tokens start, and where the last end."""
    cues: np.ndarray
    """Slots, with a row for each kind of cue and a column for each use of the name."""
    rows: np.ndarray
    """The text of each use."""

    @property
    def uses(self) -> np.ndarray:
        """Return how often each text holds the name."""
        return np.bincount(self.rows, minlength=len(self.bounds) - 1)

    def word_evidence(self, weights: np.ndarray) -> np.ndarray:
        """Return each text's sum of word weights, over the root of its length."""
        lengths = np.diff(self.bounds)
        sums = np.zeros(len(lengths), np.float32)
        if (filled := lengths > 0).any():
            sums[filled] = np.add.reduceat(weights.take(self.words), self.bounds[:-1][filled])
        return np.asarray(sums / np.sqrt(np.maximum(lengths, 1)))

    def cue_evidence(self, weights: np.ndarray, kinds: slice = slice(None)) -> np.ndarray:
        """Return each text's sum of cue weights, averaged over its uses of the name."""
        uses = self.uses
        sums = np.bincount(self.rows, weights.take(self.cues[kinds]).sum(axis=0), len(uses))
        return np.asarray(sums / np.maximum(uses, 1))


def _slot(*parts: np.ndarray | int) -> np.ndarray:
    state = np.asarray(parts[0], np.uint64) * _MIXER
    for part in parts[1:]:
        state = ((state >> np.uint64(29)) ^ (state + np.asarray(part).astype(np.uint64))) * _MIXER
    state >>= np.uint64(64 - SLOT_BITS)
    return state.view(np.int64)


@dataclass(frozen=True)
class Tokens:
    """The bytes of some texts, and each token's place in them and key."""

    raw: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    keys: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, texts: pl.Series) -> "Tokens":
        """Split texts, of which none is null."""
        padded = pl.concat([pl.Series([_PAD]), texts, pl.Series([_PAD])])
        data = padded.str.join("\0").cast(pl.Binary).item()
        lower = np.frombuffer(data.translate(_LOWER), np.uint8)
        is_word = lower != 0
        edges = np.flatnonzero(is_word[1:] != is_word[:-1]) + 1
        starts, ends = edges[::2], edges[1::2]
        keys = np.ndarray(len(lower) - 7, "<u8", lower, strides=(1,))[starts]
        keys &= _FIRST_BYTES.take(ends - starts, mode="clip")
        limits = np.cumsum(padded.str.len_bytes().to_numpy()[:-1] + 1, dtype=np.int64)
        bounds = np.searchsorted(starts, limits)
        return cls(np.frombuffer(data, np.uint8), starts, ends, keys, bounds)


def word_slots(texts: pl.Series) -> np.ndarray:
    """Return the slot of every token of the texts."""
    return _slot(Tokens.of(texts).keys)


def contexts(texts: pl.Series, name: str, classes: np.ndarray) -> Contexts:
    """Find the cues for a name of lower-case ASCII letters; `classes` groups like words by slot."""
    tokens = Tokens.of(texts)
    raw, starts, keys, bounds = tokens.raw, tokens.starts, tokens.keys, tokens.bounds
    at = np.flatnonzero(keys == np.uint64(int.from_bytes(name[:8].encode(), "little")))
    at = at[tokens.ends[at] - starts[at] == len(name)]
    rows = np.searchsorted(bounds, at, side="right") - 1
    words = _slot(keys)
    words[at] = 0
    first, last = bounds[rows], bounds[rows + 1] - 1

    def beside(step: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a nearby token's key and class, and whether it has a capital."""
        other = np.clip(at + step, first, last)
        start, is_there = starts[other], other == at + step
        key = np.where(raw[start] < ord("A"), _NUMBER, keys[other])
        key = np.where(is_there, np.where(raw[start - 1] == ord("@"), _HANDLE, key), _NOTHING)
        kind = np.where(key <= _NUMBER, key + np.uint64(256), classes[words[other]])
        return key, kind, is_there * (1 + _IS_CAPITAL[raw[start]])

    (left, left_class, left_case), (right, right_class, right_case) = beside(-1), beside(1)
    (far_left, far_left_class, _), (far_right, far_right_class, _) = beside(-2), beside(2)
    start, end = starts[at], tokens.ends[at]
    before = _SIGNS[raw[start - 1]] * np.int64(256) + _SIGNS[raw[start - 2]]
    after = _SIGNS[raw[end]] * np.int64(256) + _SIGNS[raw[end + 1]]
    joins_left, joins_right = before == 0x2061, after == 0x2061  # one space, then a word
    is_capital = _IS_CAPITAL[raw[start]]
    case = is_capital * (1 + _IS_CAPITAL[raw[start + 1]])
    opens = (left <= _HANDLE) | _ENDS_SENTENCE[raw[start - 2]]
    capitals = np.add.reduceat(np.append(_IS_CAPITAL[raw[starts]], 0), bounds[:-1])[rows]
    style = np.ceil(4 * (capitals - is_capital) / (last - first + 1))
    cues = [
        (case, opens, style),
        (case, left_case * joins_left, right_case * joins_right, style > 2),
        (left, joins_left),
        (right, joins_right),
        (before,),
        (after,),
        (far_left_class,),
        (far_right_class,),
        (far_left, left),
        (right, far_right),
        (left_class, joins_left, left_case),
        (right_class, joins_right, right_case),
        (far_left_class, left_class),
        (right_class, far_right_class),
        (left_class, right_class, joins_left, joins_right),
    ]
    slots = [_slot(np.array([kind + 1]), *cue) for kind, cue in enumerate(cues)]
    return Contexts(words, bounds, np.array(slots), rows)
