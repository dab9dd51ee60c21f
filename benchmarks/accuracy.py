"""The shipped models beside their peers, on test rows that nothing was trained or chosen on."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import balanced_accuracy_score, f1_score

import renown
from benchmarks import peers
from benchmarks.common import CLASSES, UNSEEN, held_out, parser, show

CHANCES = [f"p_{label}" for label in CLASSES]
Scorer = Callable[[pl.DataFrame], pl.DataFrame]


def ours(model: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Score rows with a shipped model. A post that it leaves unlabelled counts as a miss."""
    return renown.score(rows["text"], rows["brand"], model).with_columns(
        pl.col("label").fill_null("none")
    )


def theirs(peer: peers.Peer, rows: pl.DataFrame) -> pl.DataFrame:
    """Score rows with a peer, which cannot be told the brand."""
    chances = peer(rows["text"].to_list())
    return pl.DataFrame(chances, CHANCES, orient="row").with_columns(
        label=pl.Series(CLASSES)[chances.argmax(1)]
    )


def share_error(rows: pl.DataFrame, scores: pl.DataFrame) -> float:
    """Return the mean absolute error, in points, of each topic's three shares."""
    gaps = [(pl.col(f"p_{c}").mean() - (pl.col("label") == c).mean()).abs() for c in CLASSES]
    return (
        100
        * rows.hstack(scores[CHANCES])
        .group_by("brand")
        .agg(gap=pl.mean_horizontal(gaps))["gap"]
        .mean()
    )


def calibration_error(rows: pl.DataFrame, scores: pl.DataFrame) -> float:
    """Return the expected gap between the top probability and how often it is right, in 10 bins."""
    scored = scores["p_neutral"].is_not_null()
    chances, truth = (
        scores.filter(scored)[CHANCES].to_numpy(),
        rows.filter(scored)["label"].to_numpy(),
    )
    sure, right = chances.max(1), np.array(CLASSES)[chances.argmax(1)] == truth
    return float(np.abs(np.bincount((sure * 9.999).astype(int), sure - right)).sum() / len(sure))


def measure(score: Scorer, sets: dict[str, pl.DataFrame]) -> dict[str, float]:
    """Return one model's figures."""
    scores = {name: score(rows) for name, rows in sets.items()}
    recall = {
        name: balanced_accuracy_score(sets[name]["label"], scores[name]["label"]) for name in sets
    }
    figures = {name: recall[name] for name in ("semeval_message", "semeval_topic", *UNSEEN)}
    figures["unseen, mean"] = float(np.mean([recall[name] for name in UNSEEN]))
    figures["share error"] = share_error(sets["semeval_topic"], scores["semeval_topic"])
    for name in ("semeval_message", "semeval_topic", "twitter_entity"):
        figures[f"negative F1, {name}"] = f1_score(
            sets[name]["label"] == "negative", scores[name]["label"] == "negative"
        )
        if scores[name]["p_neutral"].n_unique() > 3:
            figures[f"calibration error, {name}"] = calibration_error(sets[name], scores[name])
    if "cases" in sets:
        figures["cases right"] = (sets["cases"]["label"] == scores["cases"]["label"]).mean()
    return figures


def stability(model: str, rows: pl.DataFrame) -> dict[str, object]:
    """Return the share of labels that change with the brand's name, the order and the batch."""
    rows = rows.filter(
        pl.col("text")
        .str.to_lowercase()
        .str.contains(pl.col("brand").str.to_lowercase(), literal=True)
    )
    rows = rows.sample(2000, seed=0)
    labels, names = ours(model, rows)["label"], ["Lumo", "Kestrel Air", "Happy", "Grim"] * 500
    texts = [
        re.sub(rf"(?<!\w){re.escape(b)}(?!\w)", name, t, flags=re.I)
        for (t, b), name in zip(rows["text", "brand"].rows(), names, strict=True)
    ]
    others = {
        "name": ours(model, pl.DataFrame({"text": texts, "brand": names})),
        "order": ours(model, rows.reverse()).reverse(),
        "batch": pl.concat(ours(model, part) for part in rows.iter_slices(17)),
    }
    return {"model": model} | {
        what: (labels != scores["label"]).mean() for what, scores in others.items()
    }


def main(data: Path, cases: Path | None) -> None:
    """Print the tables."""
    sets = {name: held_out(data, name) for name in ("semeval_message", "semeval_topic", *UNSEEN)}
    if cases:
        sets["cases"] = pl.read_csv(cases, separator="\t", quote_char=None).rename(
            {"expected": "label"}, strict=False
        )
    scorers = {name: partial(ours, name) for name in ("accurate", "fast", "bayes", "lexicon")}
    others = {
        "VADER": peers.vader(),
        "TextBlob": peers.textblob(),
        "tf-idf": peers.tfidf(data),
        "fastText": peers.fast_text(data),
    }
    scorers |= {name: partial(theirs, peer) for name, peer in others.items()}
    figures = {name: measure(score, sets) for name, score in scorers.items()}
    rows = [
        {"": what} | {name: own.get(what, "") for name, own in figures.items()}
        for what in figures["accurate"]
    ]
    show("Mean recall, and other measures", rows)
    show(
        "Labels changed",
        [stability(model, sets["semeval_topic"]) for model in ("accurate", "fast")],
    )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--cases", type=Path, help="a TSV of text, brand and expected label")
    main(**vars(options.parse_args()))
