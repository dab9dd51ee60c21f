"""Any sentiment model, seen as "negative against the rest"."""

import numpy as np
import polars as pl

from renown.errors import InputError
from renown.models.base import Model
from renown.schema import SENTIMENTS


class TwoWay(Model):
    """Calls a text negative exactly when the three-class model does."""

    classes = ("negative", "rest")

    def __init__(self, model: Model) -> None:
        if model.classes != SENTIMENTS:
            raise InputError(f"--two-way needs a sentiment model, and {model.name} is not one.")
        self._model = model
        self.name, self.version, self.languages = model.name, model.version, model.languages
        self.reads_brand, self.reads_restored = model.reads_brand, model.reads_restored
        self.batch_rows, self.thread_rows = model.batch_rows, model.thread_rows

    def predict(self, texts: pl.Series) -> np.ndarray:
        """Return the probabilities of negative and of the rest."""
        return self.describe(texts).drop("label").to_numpy()

    def describe(self, texts: pl.Series) -> pl.DataFrame:
        """Return the label and the two probabilities."""
        label, negative = pl.col("label"), pl.col("p_negative")
        return self._model.describe(texts).select(
            label.replace(["neutral", "positive"], "rest"), negative, p_rest=(1 - negative).round(6)
        )
