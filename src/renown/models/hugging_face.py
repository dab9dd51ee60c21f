"""A Hugging Face sentiment model in a folder, as ONNX or, with the extra, as torch weights."""

import json
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from renown.errors import InputError
from renown.models.base import Model, sentiment_named, softmax
from renown.models.passages import by_passage
from renown.models.runtime import Network, equal_lengths
from renown.schema import SENTIMENTS

_LONGEST = 510
TORCH_EXTRA = "Install Renown with its extra: pip install '.[torch]' in its checkout."


def _classes(labels: dict[str, str], folder: Path) -> tuple[tuple[str, ...], np.ndarray]:
    """Return our classes for the model, and the matrix that adds its own up into them."""
    names = [labels[key] for key in sorted(labels, key=int)]
    if len(names) < 2 or any(re.fullmatch(r"LABEL_\d+", name) for name in names):
        raise InputError(
            f"The labels of the model in {folder} ({', '.join(names) or 'none'}) do not say what "
            "they mean. Name them, as negative, neutral or positive, under id2label in its "
            "config.json."
        )
    meanings = [sentiment_named(name) for name in names]
    if None in meanings:
        return tuple(names), np.eye(len(names), dtype=np.float32)
    return SENTIMENTS, np.array([[m == s for s in SENTIMENTS] for m in meanings], np.float32)


def torch_device(gpu: bool) -> Any:
    """Return the CPU or, if asked for, whatever accelerator PyTorch finds."""
    import torch

    device = torch.accelerator.current_accelerator(True) if gpu else "cpu"
    if device is None:
        raise InputError("PyTorch finds no GPU. Leave out --gpu.")
    return device


class _TorchNetwork:
    def __init__(self, folder: Path, gpu: bool) -> None:
        from transformers import AutoModelForSequenceClassification

        self._device = torch_device(gpu)
        model, loading = AutoModelForSequenceClassification.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, weights_only=True,
            output_loading_info=True,
        )  # fmt: skip
        if missing := loading["missing_keys"]:  # they would be filled with random numbers
            raise InputError(
                f"The weights in {folder} lack {min(missing)}. Choose a model that was trained "
                "to classify texts, or train this one with renown train."
            )
        self._model = model.to(self._device)

    def logits(self, tokens: Sequence[list[int]]) -> np.ndarray:
        import torch

        result = np.empty((len(tokens), self._model.config.num_labels), np.float32)
        with torch.inference_mode():
            for rows in equal_lengths(tokens, 2048):
                ids = torch.tensor([tokens[row] for row in rows], device=self._device)
                result[rows] = self._model(ids, torch.ones_like(ids)).logits.float().cpu().numpy()
        return result


def _tokenizer(folder: Path) -> Any:
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(
        folder, local_files_only=True, trust_remote_code=False
    ).backend_tokenizer


def _check_words(tokenizer: Tokenizer, config: dict[str, Any], folder: Path) -> None:
    """Refuse a tokenizer with no words, which stands in for missing files, or with too many."""
    added = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
    ids = [number for token, number in tokenizer.get_vocab().items() if token not in added]
    if not ids or max(ids) >= config.get("vocab_size", np.inf):
        raise InputError(
            f"The tokenizer in {folder} is missing, or is another model's. Save the model's own "
            "tokenizer there."
        )


class HuggingFace(Model):
    """Scores the whole text, as such models were trained to; it is not told the brand."""

    reads_brand = False
    reads_restored = True
    languages = ()

    def __init__(self, folder: Path, gpu: bool = False) -> None:
        files = sorted(
            (p.name, p.stat().st_size, p.stat().st_mtime) for p in folder.iterdir() if p.is_file()
        )
        self.name, self.version = folder.resolve().name, f"{zlib.crc32(repr(files).encode()):08x}"
        graphs = sorted(folder.glob("**/*.onnx"), key=lambda path: (len(path.name), path))
        try:
            config = json.loads((folder / "config.json").read_text("utf-8"))
            self.classes, self._matrix = _classes(config.get("id2label", {}), folder)
            self._network = Network(graphs[0], gpu) if graphs else _TorchNetwork(folder, gpu)
            self._tokenizer = _tokenizer(folder)
        except ImportError:
            raise InputError(
                f"{folder} lacks an .onnx file or tokenizer.json, so it needs torch. {TORCH_EXTRA}"
            ) from None
        except InputError:
            raise
        except Exception as error:  # the three libraries share no narrower class
            raise InputError(
                f"{folder} holds no model that can be loaded ({error}). It needs config.json, "
                "the tokenizer's files and the weights."
            ) from error
        _check_words(self._tokenizer, config, folder)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(
            min(_LONGEST, config.get("max_position_embeddings", 512) - 2)
        )

    def predict(self, texts: pl.Series) -> np.ndarray:
        """Return each class's probability."""
        return by_passage(self._predict, texts, sentiment=self.classes == SENTIMENTS)

    def _predict(self, texts: pl.Series) -> np.ndarray:
        tokens = [row.ids for row in self._tokenizer.encode_batch_fast(texts.to_list())]
        return softmax(self._network.logits(tokens)) @ self._matrix
