"""The model `accurate`: a small transformer, quantised to 8 bits."""

import json
from pathlib import Path

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from renown.models.base import READING, SHIPPED, Model, softmax
from renown.models.normalise import normalise
from renown.models.passages import by_passage
from renown.models.runtime import Network
from renown.text.terms import MARK

MAX_TOKENS = 128
_CHUNK = 8192


class Accurate(Model):
    """Sentiment toward the marked brand, or of the whole text; see its card in docs/models."""

    name = "accurate"
    reads_restored = True

    def __init__(self, folder: Path = SHIPPED / "accurate", gpu: bool = False) -> None:
        card = json.loads((folder / "model.json").read_text("utf-8"))
        self.version = f"{card['version']}.{READING}"
        self.label_weights = tuple(card["label_weights"])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._mark = self._tokenizer.token_to_id(MARK)
        self._network = Network(folder / "model.onnx", gpu)

    def predict(self, texts: pl.Series) -> np.ndarray:
        """Return the probabilities of negative, neutral and positive."""
        return by_passage(self._predict, texts)

    def _predict(self, texts: pl.Series) -> np.ndarray:
        texts = normalise(texts)
        distinct = texts.unique().to_frame("text").sort(pl.col("text").str.len_bytes())["text"]
        logits = []
        for start in range(0, len(distinct), _CHUNK):
            encoded = self._tokenizer.encode_batch_fast(distinct.slice(start, _CHUNK).to_list())
            logits.append(self._network.logits([self._fitted(row.ids) for row in encoded]))
        places = texts.replace_strict(distinct, range(len(distinct)), return_dtype=pl.Int64)
        return softmax(np.concatenate(logits))[places.to_numpy()]

    def _fitted(self, ids: list[int]) -> list[int]:
        """Cut a passage that is dense with signs or figures to the stretch round the brand."""
        if len(ids) <= MAX_TOKENS:
            return ids
        (first, *inner, last), room = ids, MAX_TOKENS - 2
        at = inner.index(self._mark) if self._mark in inner else 0
        start = min(max(at - room // 2, 0), len(inner) - room)
        return [first, *inner[start : start + room], last]
