"""A bag-of-words model in a folder: `bayes`, and whatever `renown train` saves.

The folder holds JSON and plain arrays, so loading one never runs code.
"""

import json
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from renown.errors import InputError
from renown.models.base import Model, softmax, version_of
from renown.text.cleaning import Cleaner
from renown.text.coding import Terms, by_size, to_matrix, weighted

CARD = "renown-model.json"
FORMAT = 1


@dataclass(frozen=True)
class Layers:
    """Linear layers over weighted term counts, with ReLU between them."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]
    rarity: np.ndarray | None = None

    def apply(self, counts: sparse.csr_array) -> np.ndarray:
        """Return the last layer's outputs."""
        values = np.asarray(weighted(counts, self.rarity) @ self.weights[0] + self.biases[0])
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            values = np.maximum(values, 0) @ weight + bias
        return values

    def scaled(self, factor: float) -> "Layers":
        """Return the layers with their outputs multiplied."""
        return Layers(
            [*self.weights[:-1], self.weights[-1] * factor],
            [*self.biases[:-1], self.biases[-1] * factor],
            self.rarity,
        )


class Classic(Model):
    """Predicts a class or, if it has no classes, a number."""

    def __init__(
        self,
        name: str,
        classes: tuple[str, ...],
        terms: Terms,
        vocabulary: pl.Series,
        layers: Layers,
        cleaner: Cleaner | None = None,
    ) -> None:
        self.name, self.classes, self.terms, self.layers, self.cleaner = (
            name,
            classes,
            terms,
            layers,
            cleaner,
        )
        self.vocabulary = vocabulary
        self.version = version_of(layers.weights[-1].astype(np.float32).tobytes())
        self.reads_brand = cleaner is not None and cleaner.does("brands")
        self.languages = ("en",) if cleaner else ()
        self.batch_rows, self.thread_rows = 50_000, 25_000
        self._places = vocabulary.to_frame("term").with_row_index("place")

    def predict(self, texts: pl.Series) -> np.ndarray:
        """Return each class's probability, or the number."""

        def run(part: pl.Series) -> np.ndarray:
            found, _ = self.terms.of(self.cleaner.clean(part) if self.cleaner else part)
            found = found.join(self._places, on="term")
            return self.layers.apply(
                to_matrix(found["document"], found["place"], (len(part), len(self.vocabulary)))
            )

        outputs = np.concatenate(list(map(run, by_size(texts))))
        return softmax(outputs) if self.classes else outputs

    def describe(self, texts: pl.Series) -> pl.DataFrame:
        """Return labels and probabilities or, for a number, the column `prediction`."""
        if self.classes:
            return super().describe(texts)
        return pl.DataFrame(
            {"prediction": self.predict(texts)[:, 0] if len(texts) else []},
            {"prediction": pl.Float64},
        )

    def save(self, folder: Path) -> None:
        """Write the model's two files into an existing folder."""
        card = {
            "format": FORMAT,
            "name": self.name,
            "classes": self.classes,
            "terms": asdict(self.terms),
            "cleaning": self.cleaner
            and {"skip": self.cleaner.skip, "dictionaries": self.cleaner.dictionaries},
            "vocabulary": self.vocabulary.to_list(),
        }
        (folder / CARD).write_text(json.dumps(card, ensure_ascii=False), "utf-8")
        arrays = {f"weights_{at}": w for at, w in enumerate(self.layers.weights)}
        arrays |= {f"biases_{at}": b for at, b in enumerate(self.layers.biases)}
        arrays |= {} if self.layers.rarity is None else {"rarity": self.layers.rarity}
        np.savez_compressed(
            folder / "weights.npz",
            allow_pickle=False,
            **{k: v.astype(np.float32) for k, v in arrays.items()},
        )

    @classmethod
    def load(cls, folder: Path) -> "Classic":
        """Read a folder that `save` wrote."""
        try:
            card = json.loads((folder / CARD).read_text("utf-8"))
            if card["format"] > FORMAT:
                raise ValueError("a newer Renown saved it")
            with np.load(folder / "weights.npz", allow_pickle=False) as saved:
                count = sum(name.startswith("weights") for name in saved)
                weights, biases = (
                    [saved[f"{kind}_{at}"] for at in range(count)] for kind in ("weights", "biases")
                )
                layers = Layers(weights, biases, saved.get("rarity"))
            if len(weights[0]) != len(card["vocabulary"]) or len(biases[-1]) != max(
                len(card["classes"]), 1
            ):
                raise ValueError("its two files do not belong together")
            lists = {key: tuple(card["terms"][key]) for key in ("stop_words", "ngrams")}
            terms = Terms(**card["terms"] | lists)
            cleaner = card["cleaning"] and Cleaner(**card["cleaning"])
            return cls(
                card["name"],
                tuple(card["classes"]),
                terms,
                pl.Series(card["vocabulary"]),
                layers,
                cleaner,
            )
        except (OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(
                f"The model in {folder} cannot be loaded ({error}). "
                "Upgrade Renown, or train it again."
            ) from error
