"""Train the model that names a post's reaction, on GoEmotions."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_fscore_support

from recipes.corpus import Corpus
from recipes.shell import arguments
from renown.models.base import SHIPPED
from renown.models.classic import Classic, Layers
from renown.text.coding import Counts, Terms, smooth_rarity, weighted

EMOTIONS = {
    "amused": ["amusement"],
    "delighted": ["admiration", "excitement", "joy", "love"],
    "angry": ["anger", "annoyance", "disgust"],
    "disappointed": ["disappointment", "grief", "sadness"],
}
CLASSES = (*EMOTIONS, "none")
LEAST_DOCUMENTS = 4


def labelled(corpus: Corpus, split: str) -> tuple[pl.Series, np.ndarray]:
    """Return a split's texts and classes, less the comments that show two of the reactions."""
    rows = corpus.table("goemotions", split)
    rows = corpus.trainable(rows) if split == "train" else rows
    shown = rows.select(
        pl.col("emotions").list.set_intersection(emotions).list.len().gt(0).alias(name)
        for name, emotions in EMOTIONS.items()
    ).to_numpy()
    is_clear = shown.sum(axis=1) <= 1
    return rows["text"].filter(is_clear), np.c_[shown, ~shown.any(axis=1)].argmax(1)[is_clear]


def trained(texts: pl.Series, truth: np.ndarray, terms: Terms, strength: float) -> Classic:
    """Fit logistic regression to tf-idf. Rare classes weigh more, by the root of their rarity."""
    counts = Counts.of([texts], terms, LEAST_DOCUMENTS)
    rarity, sizes = smooth_rarity(counts.matrix), np.bincount(truth)
    fit = LogisticRegression(
        C=strength, solver="newton-cg", class_weight=dict(enumerate(np.sqrt(sizes.mean() / sizes)))
    ).fit(weighted(counts.matrix, rarity), truth)
    layers = Layers([fit.coef_.T.round(2)], [fit.intercept_], rarity.round(2))
    return Classic("reactions", CLASSES, terms, counts.vocabulary, layers)


def main(corpus: Corpus, work: Path) -> None:
    """Choose on dev, write the weights into the package, and print the test figures."""
    train, dev, test = (labelled(corpus, split) for split in ("train", "dev", "test"))
    stemmed, models = Terms(stem="english"), []
    for ngrams, strength in product([(1, 1), (1, 2)], [1, 3]):
        model = trained(*train, replace(stemmed, ngrams=ngrams), strength)
        merit = f1_score(dev[1], model.predict(dev[0]).argmax(1), average="macro")
        print(f"Terms of up to {ngrams[1]} words, C = {strength}: mean F1 on dev {merit:.3f}")
        models.append((merit, model))
    best = max(models, key=lambda pair: pair[0])[1]
    (SHIPPED / "reactions").mkdir(exist_ok=True)
    best.save(SHIPPED / "reactions")
    guesses = best.predict(test[0]).argmax(1)
    scores = precision_recall_fscore_support(test[1], guesses)
    print(pl.DataFrame([CLASSES, *scores], ["reaction", "precision", "recall", "f1", "posts"]))
    print(f"Test: accuracy {np.mean(guesses == test[1]):.3f}, mean F1 {scores[2].mean():.3f}")


if __name__ == "__main__":
    main(*arguments(__doc__))
