"""The dev rows that every choice is made on, and the calibration that is fitted to them."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from benchmarks.common import UNSEEN, held_out
from recipes import own_rows
from recipes.corpus import CLASSES, Corpus, marked
from recipes.mixtures import EVEN_HANDED


class Dev:
    """SemEval's dev rows, two model-labelled sets, and the dev part of sets never trained on."""

    def __init__(self, corpus: Corpus) -> None:
        topics = corpus.table("semeval_topic", "train")
        sets = {
            "message": corpus.table("semeval_message", "dev"),
            "topic": topics.filter(pl.col("brand").is_in(corpus.dev_topics)),
            "real": own_rows.real(corpus, "dev"),
            "invented": own_rows.invented("dev", seed=0),
        }
        sets |= {name: held_out(corpus.folder, name, dev=True) for name in UNSEEN}
        rows = pl.concat(r.select("text", "brand", "label", set=pl.lit(n)) for n, r in sets.items())
        self.texts, self._brands = marked(rows)["text"], rows["brand"]
        self.truth = rows["label"].replace_strict(CLASSES, range(3)).to_numpy()
        self.sets = {name: (rows["set"] == name).to_numpy() for name in sets}

    def recalls(self, guesses: np.ndarray) -> dict[str, float]:
        """Return each set's recall, averaged over the classes."""
        right = guesses == self.truth
        return {
            name: round(
                float(np.mean([right[rows & (self.truth == k)].mean() for k in range(3)])), 3
            )
            for name, rows in self.sets.items()
        }

    def share_errors(self, chances: np.ndarray) -> dict[str, float]:
        """Return the mean error of a target's shares, in points, for the sets with many targets."""
        gaps = pl.DataFrame(chances - np.eye(3)[self.truth]).with_columns(brand=self._brands)
        errors = {}
        for name in ("topic", "real", "twitter_entity", "dong2014"):
            rows = gaps.filter(self.sets[name]).filter(pl.len().over("brand") >= 40)
            means = rows.group_by("brand").mean().drop("brand").to_numpy()
            errors[name] = round(100 * float(np.abs(means).mean()), 1)
        return errors

    def report(self, chances: np.ndarray, label_weights: Sequence[float]) -> str:
        """Return the figures that models are chosen by."""
        recalls = self.recalls((chances * label_weights).argmax(1))
        return f"recall {recalls}, share error {self.share_errors(chances)}"

    def calibration(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the scale and the class offsets that make logits the best probabilities.

        They are fitted to the real posts. People's sets are weighed to an even-handed class mix,
        because SemEval's training years lean positive in a way that brands do not.
        """
        weights = self.sets["real"] / self.sets["real"].sum()
        for name, k in product(("message", "topic"), range(3)):
            rows = self.sets[name] & (self.truth == k)
            weights = weights + rows * EVEN_HANDED[k] / rows.sum()

        def loss(x: np.ndarray) -> float:
            chances = log_softmax(x[0] * logits + [x[1], 0, x[2]], axis=1)
            return -weights @ chances[np.arange(len(logits)), self.truth]

        x = minimize(loss, [1, 0, 0]).x
        return float(x[0]), np.array([x[1], 0, x[2]], np.float32)

    def label_weights(self, logits: np.ndarray) -> list[float]:
        """Return the weight of neutral that gives the best mean recall, smoothed over a grid."""
        grid, chances = np.arange(0.4, 1.11, 0.05).round(2), softmax(logits, axis=1)
        merit = [np.mean([*self.recalls((chances * [1, w, 1]).argmax(1)).values()]) for w in grid]
        return [1.0, float(grid[2 + np.convolve(merit, np.ones(5), "valid").argmax()]), 1.0]
