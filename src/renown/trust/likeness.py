"""Families of texts: near-copies of each other, and texts put together from the same parts."""

from itertools import chain

import numpy as np
import polars as pl

from renown.trust.linking import components, first_alike
from renown.trust.repeats import COPY_WORDS
from renown.trust.wording import Phrases, mixed

NEAR = 0.65
"""Near-copies share this part of their word pairs (the Jaccard index)."""
_BANDS, _ROWS, _CHUNK = 8, 3, 2_000
_REUSED, _COVERED, _KEPT, _CONFINED, _ROUNDS = 3, 0.6, 0.5, 0.6, 3
_CORE_USES, _CORE_COVERED = 6, 0.3


def _signatures(pairs: np.ndarray, starts: np.ndarray) -> np.ndarray:
    from rensa import RMinHash

    parts = []
    for first in range(0, len(starts) - 1, _CHUNK):  # the library answers in Python lists
        own = starts[first : first + _CHUNK + 1]
        rows = RMinHash.digest_matrix_from_flat_token_hashes(
            pairs[own[0] : own[-1]], (own - own[0]).astype(np.uint64), _BANDS * _ROWS, 1
        ).to_rows()
        parts.append(np.fromiter(chain.from_iterable(rows), np.uint32))
    return np.concatenate(parts).reshape(-1, _BANDS, _ROWS)


def near_copies(words: pl.Series, kinds: np.ndarray, tried: np.ndarray) -> np.ndarray:
    """Return each text's family. MinHash proposes pairs of one kind, and each is then checked."""
    chosen = np.flatnonzero(tried)
    if len(chosen) < 2:
        return np.arange(len(words))
    own = words.gather(chosen)
    flat, sizes = own.explode().to_numpy(), own.list.len().to_numpy().astype(np.int64) - 1
    starts = np.r_[0, sizes.cumsum()]
    pairs = np.delete(mixed(flat[:-1], flat[1:]), (sizes + 1).cumsum()[:-1] - 1)
    signatures, places = _signatures(pairs, starts), np.arange(len(chosen))
    proposed = []
    for band in signatures.transpose(1, 2, 0):
        keys = kinds[chosen]
        for row in band:
            keys = mixed(keys, row)
        first = first_alike(keys)
        proposed.append((first << 32 | places)[first != places])
    both = pl.Series(np.concatenate(proposed)).unique().to_numpy()
    left, right = both >> 32, both & 0xFFFFFFFF
    likely = (signatures[left] == signatures[right]).mean(axis=(1, 2)) >= NEAR - 0.2
    left, right = left[likely], right[likely]
    near = _jaccard(pairs, starts, left, right) >= NEAR
    return components(len(words), chosen[left[near]], chosen[right[near]])


def _jaccard(
    items: np.ndarray, starts: np.ndarray, left: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """Return the exact likeness of pairs of sets, where set i is items[starts[i]:starts[i + 1]]."""

    def members(sets: np.ndarray) -> np.ndarray:
        sizes = np.diff(starts)[sets]
        places = np.repeat(starts[sets] - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
        keys = np.sort(np.repeat(np.arange(len(sets)), sizes) << 32 | short[places])
        return keys[np.diff(keys, prepend=-1) != 0]

    short, found = (items >> np.uint64(32)).astype(np.int64), [np.empty(0)]
    for first in range(0, len(left), 10 * _CHUNK):
        part = slice(first, first + 10 * _CHUNK)
        keys = np.sort(np.r_[members(left[part]), members(right[part])])
        pair, again = keys >> 32, np.diff(keys, prepend=-1) == 0
        found.append(np.bincount(pair, again) / np.bincount(pair, ~again))
    return np.concatenate(found)


def templates(phrases: Phrases, lean: np.ndarray, tried: np.ndarray) -> np.ndarray:
    """Return each text's family of texts that are made of the same phrases, or -1.

    Everyday phrases are common too, but mostly among people's own words. So a phrase must keep to
    the texts under suspicion, and each round clears the texts that lack such phrases.
    Only much-used phrases tie a family together, as rarer ones would chain strangers to it.
    """
    count = len(phrases.lengths)
    phrases = phrases.only(phrases.total() >= _REUSED)
    uses, long = phrases.total(), tried & (phrases.lengths >= COPY_WORDS)
    made = long & (phrases.covered(uses > 0) >= _COVERED)
    for _ in range(_ROUNDS):
        made &= phrases.covered(phrases.total(made) >= _CONFINED * uses) >= _KEPT
    inside = phrases.total(made)
    core = inside >= np.maximum(_CONFINED * uses, _CORE_USES)
    covered = phrases.covered(core)
    made &= covered >= _CORE_COVERED
    made |= tried & (phrases.lengths > 4) & (covered >= np.where(long, _KEPT, 1))
    usual = phrases.total(lean * made) / phrases.total(made).clip(1)
    kept = core & made[phrases.text]
    text, phrase = phrases.text[kept], phrases.phrase[kept]
    is_for = np.bincount(text, usual[kept], count) > 0
    families = components(count, text, text[first_alike(2 * phrase + is_for[text])])
    return np.where(made, families, -1)
