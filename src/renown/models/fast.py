"""The model `fast`: a tiny recurrent network whose every step is a table look-up.

Each token has five vectors: its own, and a gate and an input for each direction. Going forward,
state = gate * state + input, and likewise going back. A gate may be negative, which is how "not"
turns round what follows, and the brand's mark colours the words near it. A token's features are
relu(own + state before + state after); their maximum and sum feed one small hidden layer.
"""

from pathlib import Path

import numpy as np
import polars as pl
from numba import njit

from renown.models.base import SHIPPED, Model, on_all_cores, softmax
from renown.models.byte_tokens import as_bytes, next_token
from renown.models.passages import by_passage

WIDTH = 32
RANGE = 4.0
"""Own and input vectors lie within plus and minus this; gates within 1."""
_SLOTS = 1 << 18
_CHUNK = 16_384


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


@njit(cache=True, nogil=True, fastmath={"contract"})
def _logits(
    data: np.ndarray,
    starts: np.ndarray,
    slots: np.ndarray,
    table: np.ndarray,
    hidden: np.ndarray,
    head: np.ndarray,
) -> np.ndarray:
    logits = np.empty((len(starts) - 1, 3), np.float32)
    rows = np.empty(np.diff(starts).max(), np.int64)
    before = np.empty((len(rows), WIDTH), np.float32)
    state, pooled = np.empty(WIDTH, np.float32), np.empty(2 * WIDTH, np.float32)
    units = np.empty(WIDTH, np.float32)
    gate, zero, step = np.float32(1 / 127), np.float32(0), np.float32(RANGE / 127)
    for text in range(len(logits)):
        at, count = starts[text], 0
        while at < starts[text + 1]:
            token, at = next_token(data, at)
            if token:
                slot = token & (_SLOTS - 1)
                while slots[slot, 0] and slots[slot, 0] != token:
                    slot = (slot + 1) & (_SLOTS - 1)
                rows[count], count = slots[slot, 1], count + 1
        state[:] = 0
        for place in range(count):
            vectors = table[rows[place]]
            for k in range(WIDTH):
                before[place, k] = state[k] + np.float32(vectors[0, k])
                state[k] = np.float32(vectors[1, k]) * gate * state[k] + np.float32(vectors[2, k])
        state[:] = 0
        pooled[:] = 0
        for place in range(count - 1, -1, -1):
            vectors = table[rows[place]]
            for k in range(WIDTH):
                feature = max(before[place, k] + state[k], zero)
                pooled[k] = max(pooled[k], feature)
                pooled[WIDTH + k] += feature
                state[k] = np.float32(vectors[3, k]) * gate * state[k] + np.float32(vectors[4, k])
        for k in range(WIDTH):
            pooled[k] *= step
            pooled[WIDTH + k] *= step / np.float32(count + 4)
            units[k] = hidden[2 * WIDTH, k]
        for j in range(2 * WIDTH):
            value = pooled[j]
            for k in range(WIDTH):
                units[k] += value * hidden[j, k]
        for label in range(3):
            total = head[WIDTH, label]
            for k in range(WIDTH):
                total += max(units[k], zero) * head[k, label]
            logits[text, label] = total
    return logits


class Fast(Model):
    """Sentiment toward the marked brand, or of the whole text; see its card in docs/models."""

    name = "fast"
    batch_rows = 200_000

    def __init__(self, folder: Path = SHIPPED / "fast") -> None:
        with np.load(folder / "model.npz") as saved:
            self.version, self.label_weights = str(saved["version"]), tuple(saved["label_weights"])
            self._weights = _index(saved["hashes"]), saved["table"], saved["hidden"], saved["head"]

    def predict(self, texts: pl.Series) -> np.ndarray:
        """Return the probabilities of negative, neutral and positive."""
        return by_passage(self._predict, texts)

    def _predict(self, texts: pl.Series) -> np.ndarray:
        def run(start: int) -> np.ndarray:
            return softmax(_logits(*as_bytes(texts.slice(start, _CHUNK)), *self._weights))

        return np.concatenate(on_all_cores(run, range(0, len(texts), _CHUNK)))
