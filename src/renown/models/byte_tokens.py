"""The tokeniser of the model `fast`: compiled, over UTF-8 bytes, giving a hash for each token.

A token is a word in lower case without apostrophes, an emoji or other sign, or a short run of
punctuation such as ":-(". All links are one token, as are all user names and all long numbers.
A letter or sign repeated more than twice counts twice.
"""

import numpy as np
import polars as pl
from numba import njit

_SPACE, _LETTER, _DIGIT, _PUNCTUATION, _SIGN = range(5)
_KINDS = np.full(256, _PUNCTUATION, np.uint8)
_KINDS[:33] = _KINDS[127] = _KINDS[ord("#")] = _KINDS[ord("_")] = _SPACE
_KINDS[65:91] = _KINDS[97:123] = _KINDS[0x80:0xE0] = _LETTER
_KINDS[48:58] = _DIGIT
_KINDS[0xE0:] = _KINDS[0xC2] = _SIGN
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_LINK, _USER, _NUMBER = 1, 2, 3
_SEED = 0x811C9DC5
_LOOKAHEAD = 8
_AT, _HASH, _APOSTROPHE = map(ord, "@#'")


def as_bytes(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return the texts' bytes, each followed by a space, and where each one starts."""
    starts = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(texts.str.len_bytes().to_numpy() + 1, out=starts[1:])
    joined = texts.clone().append(pl.Series([" " * _LOOKAHEAD])).str.join(" ").cast(pl.Binary)
    return np.frombuffer(joined.item(), np.uint8), starts


@njit(inline="always")
def _mix(state: int, byte: int) -> int:
    return ((state ^ byte) * 0x01000193) & 0xFFFFFFFF  # FNV-1a


@njit(inline="always")
def _word(data: np.ndarray, at: int) -> tuple[int, int]:
    state, last, before, start, digits = _SEED, 0, 0, at, 0
    in_tag = data[at - 1] == _HASH
    while True:
        byte = data[np.uint64(at)]  # unsigned, so that Numba need not test for a negative index
        kind = _KINDS[byte]
        if kind in (_LETTER, _DIGIT):
            low = _LOWER[byte]
            if in_tag and low != byte and at > start and data[at - 1] >= 97:
                break  # "#NeverAgain" is two words
            if low != last or low != before:
                state = _mix(state, low)
            before, last, digits, at = last, low, digits + (kind == _DIGIT), at + 1
        elif byte == _APOSTROPHE and _KINDS[data[at + 1]] == _LETTER:
            at += 1
        elif byte == 0xE2 and data[at + 1] == 0x80 and data[at + 2] == 0x99:
            at += 3
        else:
            break
    return (_NUMBER if digits > 2 else state), at


@njit(inline="always")
def _punctuation(data: np.ndarray, at: int) -> tuple[int, int]:
    state, last, before, kept, eyes = _SEED, 0, 0, 0, 58 <= data[at] <= 61
    while kept < 3 and _KINDS[data[at]] == _PUNCTUATION and (data[at] != _AT or not kept):
        if data[at] != last or data[at] != before:
            state, kept = _mix(state, data[at]), kept + 1
        before, last, at = last, data[at], at + 1
    while data[at] == last:
        at += 1
    mouth = _LOWER[data[at]]
    if eyes and mouth in (100, 112, 51) and not _LETTER <= _KINDS[data[at + 1]] <= _DIGIT:
        return _mix(state, mouth), at + 1  # :D :P <3
    return state, at


@njit(inline="always")
def next_token(data: np.ndarray, at: int) -> tuple[int, int]:
    """Return the hash of the token that starts at a byte, or 0 for none, and where it ends."""
    byte = data[np.uint64(at)]
    kind = _KINDS[byte]
    if kind == _SPACE:
        return 0, at + 1
    if byte == 104 and data[at + 1] == 116 and data[at + 2] == 116 and data[at + 3] == 112:
        while data[at] > 32:
            at += 1
        return _LINK, at
    if kind in (_LETTER, _DIGIT):
        if byte == 82 and data[at + 1] == 84 and data[at + 2] == 32 and data[at + 3] == _AT:
            at += 3  # "RT @name:" is not part of the opinion
            while data[at] > 32:
                at += 1
            return 0, at
        return _word(data, at)
    if byte == _AT and data[at + 1] < 128:
        at += 1
        while data[at] == 95 or (data[at] < 128 and _LETTER <= _KINDS[data[at]] <= _DIGIT):
            at += 1
        return _USER, at
    if kind == _PUNCTUATION:
        return (0, at + 1) if byte == _AT else _punctuation(data, at)
    state, end = _SEED, at + 2 + (byte >= 0xE0) + (byte >= 0xF0)
    for place in range(at, end):
        state = _mix(state, data[place])
    second, third = data[at + 1], data[at + 2]
    is_blank = (byte == 0xC2 and second == 0xA0) or (byte == 0xEF and second == 0xB8)
    is_joiner = byte == 0xE2 and second == 0x80 and third < 0x90
    is_skin_tone = byte == 0xF0 and third == 0x8F and data[at + 3] >= 0xBB
    return (0 if is_blank or is_joiner or is_skin_tone else state), end
