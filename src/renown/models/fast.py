"""The model `fast`: a tiny recurrent network whose every step is a table look-up.

Each token has five vectors: its own, and a gate and an input for each direction. Going forward,
state = gate * state + input, and likewise going back. A gate may be negative, which is how "not"
turns round what follows, and the brand's mark colours the words near it. A token's features are
relu(own + state before + state after); their maximum and sum feed one small hidden layer.
"""

import atexit
import gc
from pathlib import Path

import numpy as np
import polars as pl
from numba import njit

from renown.models.base import READING, SHIPPED, Model, softmax
from renown.models.byte_tokens import as_bytes, next_token
from renown.models.lanes import WIDTH, add, larger, load, prefetch, repeat, store, times
from renown.models.passages import by_passage

RANGE = 4.0
"""Own and input vectors lie within plus and minus this; gates within 1."""
_SLOTS = 1 << 18

# Python would otherwise spend a third of a second at exit, sweeping up Numba's objects.
atexit.register(gc.freeze)


@njit(cache=True)
def _index(hashes: np.ndarray) -> np.ndarray:
    """Return an open-addressing table of (hash, row); row 0 stands for unknown tokens."""
    slots = np.zeros((_SLOTS, 2), np.uint32)
    for row in range(1, len(hashes)):
        slot = hashes[row] % _SLOTS
        while slots[slot, 0]:
            slot = (slot + 1) % _SLOTS
        slots[slot, 0], slots[slot, 1] = hashes[row], row
    return slots


# Counting references to the arrays at every token would take a fifth of the time. Without it
# (`_nrt`) the loop cannot allocate, so it is given its room.
@njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
def _fill(
    logits: np.ndarray,
    room: tuple[np.ndarray, np.ndarray, np.ndarray],
    data: np.ndarray,
    starts: np.ndarray,
    slots: np.ndarray,
    table: np.ndarray,
    hidden: np.ndarray,
    head: np.ndarray,
) -> None:
    rows, before, pooled = room
    zero, gate_step, step = repeat(0), repeat(1 / 127), RANGE / 127
    for text in range(len(logits)):
        at, count = starts[text], 0
        while at < starts[text + 1]:
            token, at = next_token(data, at)
            if token:  # each pass asks early for the memory that the next will read
                prefetch(slots, 2 * (token % _SLOTS))
                rows[count], count = token, count + 1
        for place in range(count):
            token = rows[place]
            slot = token % _SLOTS
            while slots[slot, 0] and slots[slot, 0] != token:
                slot = (slot + 1) % _SLOTS
            rows[place] = 5 * slots[slot, 1]
            for part in range(0, 6, 2):
                prefetch(table, WIDTH * (rows[place] + part))
        state = zero
        for place in range(count):
            row = rows[place]
            store(before, place, add(state, load(table, row)))
            state = add(times(times(load(table, row + 1), gate_step), state), load(table, row + 2))
        state = peak = total = zero
        for place in range(count - 1, -1, -1):
            row, features = rows[place], larger(add(load(before, place), state), zero)
            peak, total = larger(peak, features), add(total, features)
            state = add(times(times(load(table, row + 3), gate_step), state), load(table, row + 4))
        store(pooled, 0, times(peak, repeat(step)))
        store(pooled, 1, times(total, repeat(step / (count + 4))))
        units = load(hidden, 2 * WIDTH)
        for k in range(2 * WIDTH):
            units = add(units, times(repeat(pooled[k]), load(hidden, k)))
        store(pooled, 0, larger(units, zero))
        for label in range(3):
            logit = head[WIDTH, label]
            for k in range(WIDTH):
                logit += pooled[k] * head[k, label]
            logits[text, label] = logit


class Fast(Model):
    """Sentiment toward the marked brand, or of the whole text; see its card in docs/models."""

    name = "fast"
    reads_restored = True
    batch_rows = 50_000
    thread_rows = 100_000

    def __init__(self, folder: Path = SHIPPED / "fast") -> None:
        with np.load(folder / "model.npz") as saved:
            self.version = f"{saved['version']}.{READING}"
            self.label_weights = tuple(saved["label_weights"])
            arrays = (np.ascontiguousarray(saved[name]) for name in ("table", "hidden", "head"))
            self._weights = _index(saved["hashes"]), *arrays

    def predict(self, texts: pl.Series) -> np.ndarray:
        """Return the probabilities of negative, neutral and positive."""
        return by_passage(self._predict, texts)

    def _predict(self, texts: pl.Series) -> np.ndarray:
        data, starts = as_bytes(texts)
        longest, logits = np.diff(starts).max(), np.empty((len(texts), 3), np.float32)
        before, pooled = np.empty((longest, WIDTH), np.float32), np.empty(2 * WIDTH, np.float32)
        _fill(logits, (np.empty(longest, np.int64), before, pooled), data, starts, *self._weights)
        return softmax(logits)
