"""Compare methods by cross-validation, and fit the best to all rows."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from renown.learning import metrics
from renown.learning.folds import Fold
from renown.learning.methods import fit_method
from renown.models.classic import Classic, Layers
from renown.notes import log
from renown.result import Analysis
from renown.schema import SENTIMENTS
from renown.text.coding import Counts, Terms

_NEVER = -1e4  # the logit of a class that training never saw


def _held_out(
    method: str, counts: Counts, targets: np.ndarray, folds: list[Fold], width: int, least: int
) -> np.ndarray:
    """Return each fold's outputs for its test rows, one fold after another."""
    outputs = []
    for train, test in folds:
        seen, renumbered = np.unique(targets[train], return_inverse=True)
        fitted = fit_method(
            method, counts.matrix[train], renumbered if width else targets[train], least
        )
        values = fitted.layers.apply(counts.matrix[test][:, fitted.columns])
        outputs.append(np.full((len(test), width), _NEVER) if width else values)
        if width:
            outputs[-1][:, seen] = values
    return np.concatenate(outputs)


def _sharpness(logits: np.ndarray, truth: np.ndarray) -> float:
    """Return the factor that makes held-out logits the best probabilities."""
    rows = np.flatnonzero(logits[np.arange(len(truth)), truth] > _NEVER)
    sure = len(truth) / (len(truth) + 2)  # a few rows, all right, do not prove certainty

    def loss(log_factor: float) -> float:
        logs = log_softmax(np.exp(log_factor) * logits[rows], axis=1)
        others = logs[logits[rows] > _NEVER].mean()
        return float(-sure * logs[np.arange(len(rows)), truth[rows]].mean() - (1 - sure) * others)

    return float(np.exp(minimize_scalar(loss, bounds=(-6, 4)).x))


def as_sentiments(classes: tuple[str, ...], layers: Layers) -> tuple[tuple[str, ...], Layers]:
    """Give a model of two sentiments the third, at no probability, so that reports accept it."""
    if not classes or not set(classes) < set(SENTIMENTS):
        return classes, layers
    at = next(at for at, name in enumerate(SENTIMENTS) if name not in classes)
    weights, biases = (
        np.insert(layers.weights[-1], at, 0, axis=1),
        np.insert(layers.biases[-1], at, _NEVER),
    )
    return SENTIMENTS, Layers(
        [*layers.weights[:-1], weights], [*layers.biases[:-1], biases], layers.rarity
    )


def compare(
    truth: np.ndarray, outputs: dict[str, np.ndarray], usual: np.ndarray, classes: tuple[str, ...]
) -> Analysis:
    """Rank methods by their held-out outputs, beside a baseline that always gives `usual`."""
    if classes:
        names = pl.Series(classes)
        guesses = {name: values.argmax(1) for name, values in outputs.items()} | {
            "majority baseline": usual
        }
        rows = [
            {
                "method": name,
                **metrics.overall(metrics.confusion(names[truth], names[guess], classes)),
            }
            for name, guess in guesses.items()
        ]
    else:
        guesses = {name: values[:, 0] for name, values in outputs.items()} | {
            "mean baseline": usual
        }
        rows = [{"method": name, **metrics.errors(truth, guess)} for name, guess in guesses.items()]
    measure = "accuracy" if classes else "r2"
    ranked = sorted(rows[:-1], key=lambda row: -row["mean_f1" if classes else "r2"])  # type: ignore[operator]
    best, baseline = ranked[0], rows[-1]
    shown = "an accuracy of {:.1%}" if classes else "an R² of {:.2f}"
    sentences = [
        f"On {len(truth):,} held-out rows, {best['method']} has {shown.format(best[measure])}; "
        f"the {baseline['method']} has {shown.format(baseline[measure])}."
    ]
    if len(ranked) > 1:
        sentences.append(
            "It was chosen by mean F1 on these same rows, so its figure is a little flattering."
        )
    return Analysis("Training", sentences, {"Methods": pl.DataFrame([*ranked, baseline])})


def baseline(targets: np.ndarray, folds: list[Fold], is_number: bool) -> np.ndarray:
    """Return, for each fold's test rows, the mean or the commonest class of its training rows."""
    usual = (targets[a].mean() if is_number else np.bincount(targets[a]).argmax() for a, _ in folds)
    return np.repeat(list(usual), [len(test) for _, test in folds])


def train_classic(
    texts: pl.Series,
    targets: np.ndarray,
    classes: tuple[str, ...],
    methods: Sequence[str],
    folds: list[Fold],
    terms: Terms,
    least: int,
) -> tuple[Classic, Analysis]:
    """Return the best method, fitted to all rows and calibrated on the held-out ones."""
    counts = Counts.of([texts], terms, least)
    truth, outputs = targets[np.concatenate([test for _, test in folds])], {}
    for method in methods:
        log.info("Cross-validating %s", method)
        outputs[method] = _held_out(method, counts, targets, folds, len(classes), least)
    analysis = compare(truth, outputs, baseline(targets, folds, not classes), classes)
    best = analysis.tables["Methods"]["method"][0]
    fitted = fit_method(best, counts.matrix, targets, least)
    layers = fitted.layers.scaled(_sharpness(outputs[best], truth)) if classes else fitted.layers
    classes, layers = as_sentiments(classes, layers)
    return Classic(best, classes, terms, counts.vocabulary.gather(fitted.columns), layers), analysis
