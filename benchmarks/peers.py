"""Other tools, each as a function from raw texts to three probabilities."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import CLASSES

Peer = Callable[[list[str]], np.ndarray]


def _by_threshold(scores: list[float]) -> np.ndarray:
    return np.eye(3)[np.digitize(scores, [-0.05, 0.05])]


def _training_rows(data: Path) -> pl.DataFrame:
    """Return SemEval's training rows, the rarer classes repeated to the size of the largest."""
    rows = pl.read_parquet(data / "semeval_message.parquet").filter(split="train")
    parts = rows.partition_by("label")
    size = max(part.height for part in parts)
    return pl.concat(pl.concat([part] * 3).head(size) for part in parts).sample(
        fraction=1, shuffle=True, seed=0
    )


def vader() -> Peer:
    """Return VADER, with its authors' thresholds."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()
    return lambda texts: _by_threshold(
        [analyser.polarity_scores(text)["compound"] for text in texts]
    )


def textblob() -> Peer:
    """Return TextBlob, with VADER's thresholds."""
    from textblob import TextBlob

    return lambda texts: _by_threshold([TextBlob(text).sentiment.polarity for text in texts])


def tfidf(data: Path) -> Peer:
    """Return logistic regression on tf-idf of words and pairs, trained on SemEval."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    rows = _training_rows(data)
    steps = (
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LogisticRegression(max_iter=300),
    )
    return make_pipeline(*steps).fit(rows["text"].to_list(), rows["label"].to_list()).predict_proba


def fast_text(data: Path) -> Peer:
    """Return fastText with word pairs, trained on SemEval, with the tokenising that it needs."""
    import fasttext

    word = re.compile(r"[\w']+|[^\w\s]")

    def tokens(text: str) -> str:
        return " ".join(word.findall(text.lower()))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        rows = _training_rows(data).select("label", "text").rows()
        path.write_text(
            "".join(f"__label__{label} {tokens(text)}\n" for label, text in rows), "utf-8"
        )
        model = fasttext.train_supervised(
            str(path), wordNgrams=2, dim=50, bucket=500_000, epoch=3, thread=1, verbose=0
        )
    place = {f"__label__{label}": at for at, label in enumerate(CLASSES)}

    def predict(texts: list[str]) -> np.ndarray:
        labels, _ = model.predict([tokens(text) for text in texts])
        return np.eye(3)[[place[best] for (best,) in labels]]

    return predict


def roberta() -> Callable[[list[str]], object]:
    """Return the transformers pipeline on sorted batches of 32.

    Its head is untrained: time it only.
    """
    from transformers import pipeline

    classify = pipeline("text-classification", "FacebookAI/roberta-base", device="cpu")
    return lambda texts: classify(sorted(texts, key=len), batch_size=32, truncation=True)
