"""Read a long text as a few passages, and combine what a model says of them."""

import re
import textwrap
from collections.abc import Callable

import numpy as np
import polars as pl

from renown.text.terms import MARK

PASSAGE_CHARACTERS = 420
MOST_PASSAGES = 8
_SENTENCE = re.compile(r"(?<=[.!?…。])\s+|\n+")
_UNBROKEN = re.compile(rf"[^\s{MARK}]{{60}}")


def passages(text: str) -> list[str]:
    """Cut a text at sentence ends, and keep the passages with the brand, then those after them.

    A repeated sentence is read once. Without a brand, passages are taken evenly from end to end.
    """
    packed = [""]
    for sentence in dict.fromkeys(filter(None, map(str.strip, _SENTENCE.split(text)))):
        pieces = [sentence]
        if len(sentence) > PASSAGE_CHARACTERS:
            pieces = textwrap.wrap(_UNBROKEN.sub(r"\g<0> ", sentence), PASSAGE_CHARACTERS // 3)
        for piece in pieces:
            if len(packed[-1]) + len(piece) > PASSAGE_CHARACTERS:
                packed.append("")
            packed[-1] = f"{packed[-1]} {piece}".lstrip()
    if text.startswith(f"{MARK}: ") and text.count(MARK) == 1:  # all of it is about the brand
        return [p if MARK in p else f"{MARK}: {p}" for p in _spread(packed)]
    named = [at for at, passage in enumerate(packed) if MARK in passage]
    if not named:
        return _spread(packed)
    after = [at + 1 for at in named if at + 1 < len(packed) and MARK not in packed[at + 1]]
    chosen = _spread([packed[at] for at in named]) + [f"{MARK}: {packed[at]}" for at in after]
    return chosen[:MOST_PASSAGES]


def _spread(items: list[str]) -> list[str]:
    places = np.linspace(0, len(items) - 1, min(len(items), MOST_PASSAGES)).round().astype(int)
    return [items[at] for at in places]


def by_passage(
    predict: Callable[[pl.Series], np.ndarray], texts: pl.Series, sentiment: bool = True
) -> np.ndarray:
    """Predict short texts whole, and long ones as a weighted mean over their passages.

    For `sentiment`, a passage weighs the square of its chance of holding an opinion, so plain
    narrative does not drown one verdict, and a mean is never more extreme than its most extreme
    passage.
    """
    is_long = texts.str.len_bytes() > PASSAGE_CHARACTERS
    if not is_long.any():
        return predict(texts)
    parts = [passages(text) for text in texts.filter(is_long)]
    flat = pl.Series([passage for part in parts for passage in part], dtype=pl.String)
    short, long = np.split(
        predict(pl.concat([texts.filter(~is_long), flat])), [len(texts) - len(parts)]
    )
    weights = (1 - sentiment * long[:, 1:2]) ** 2 + 1e-4
    starts = np.cumsum([0, *map(len, parts[:-1])])
    chances = np.empty((len(texts), long.shape[1]), np.float32)
    chances[~is_long.to_numpy()] = short
    chances[is_long.to_numpy()] = np.add.reduceat(long * weights, starts) / np.add.reduceat(
        weights, starts
    )
    return chances
