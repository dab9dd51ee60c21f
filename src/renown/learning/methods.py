"""The classic methods. Each turns term counts and targets into plain layers of weights."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from renown.models.classic import Layers
from renown.text.coding import document_counts, smooth_rarity, weighted

_DIMENSIONS, _DENSE_TERMS = 200, 20_000


def _per_class(values: np.ndarray) -> np.ndarray:
    """Give a two-class model, which has one output, an output for each class."""
    return np.concatenate([-values / 2, values / 2], axis=-1) if values.shape[-1] == 1 else values


def bayes(counts: sparse.csr_array, targets: np.ndarray) -> Layers:
    """Multinomial Naive Bayes on binary coding, with add-one smoothing."""
    fit = MultinomialNB().fit(weighted(counts, None), targets)
    return Layers([fit.feature_log_prob_.T], [fit.class_log_prior_])


def logistic(counts: sparse.csr_array, targets: np.ndarray) -> Layers:
    """Logistic regression on tf-idf."""
    rarity = smooth_rarity(counts)
    fit = LogisticRegression(C=10, solver="newton-cg").fit(weighted(counts, rarity), targets)
    return Layers([_per_class(fit.coef_.T)], [_per_class(fit.intercept_)], rarity)


def nbsvm(counts: sparse.csr_array, targets: np.ndarray) -> Layers:
    """A support vector machine on Naive Bayes log-count ratios, drawn toward Naive Bayes.

    As in Wang and Manning (2012), a weight keeps a quarter of itself and takes the rest from the
    mean size of all weights.
    """
    present, weights, biases = weighted(counts, None), [], []
    for label in range(targets.max() + 1) if targets.max() > 1 else [1]:
        inside, outside = (
            1 + present[rows].sum(axis=0) for rows in (targets == label, targets != label)
        )
        ratios = np.log(inside / inside.sum() / (outside / outside.sum()))
        fit = LinearSVC(C=0.1, random_state=0).fit(
            present @ sparse.diags_array(ratios), targets == label
        )
        weights.append(ratios * (0.25 * fit.coef_[0] + 0.75 * np.abs(fit.coef_).mean()))
        biases.append(0.25 * fit.intercept_[0])
    return Layers([_per_class(np.array(weights).T)], [_per_class(np.array(biases))])


def _latent(counts: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the terms' rarity, their map to latent dimensions, and the rows in those."""
    rarity = smooth_rarity(counts)
    rows = weighted(counts, rarity)
    size = max(1, min(_DIMENSIONS, rows.shape[0] // 4, rows.shape[1]))
    basis = (
        TruncatedSVD(size, n_iter=3, random_state=0).fit(rows).components_.T
        if rows.shape[1] > 1
        else np.ones((1, 1))
    )
    places = rows @ basis
    return rarity, basis / (spread := places.std() or 1), places / spread


def discriminant(counts: sparse.csr_array, targets: np.ndarray) -> Layers:
    """Linear discriminant analysis, with shrinkage, on latent tf-idf dimensions."""
    rarity, basis, places = _latent(counts)
    fit = LinearDiscriminantAnalysis("lsqr", shrinkage=0.05).fit(places, targets)
    return Layers([basis @ _per_class(fit.coef_.T)], [_per_class(fit.intercept_)], rarity)


def network(counts: sparse.csr_array, targets: np.ndarray) -> Layers:
    """A neural network with 48 hidden units, on latent tf-idf dimensions."""
    rarity, basis, places = _latent(counts)
    passes = int(np.clip(300_000 // len(targets), 8, 300))
    fit = MLPClassifier(
        (48,), alpha=0.3, learning_rate_init=0.003, max_iter=passes, random_state=0
    ).fit(places, targets)
    weights = [basis @ fit.coefs_[0], _per_class(fit.coefs_[1])]
    return Layers(weights, [fit.intercepts_[0], _per_class(fit.intercepts_[1])], rarity)


def regression(counts: sparse.csr_array, targets: np.ndarray) -> Layers:
    """Multiple regression on tf-idf, with a ridge penalty because terms outnumber rows."""
    rarity = smooth_rarity(counts)
    fit = Ridge().fit(weighted(counts, rarity), targets)
    return Layers([fit.coef_[:, None]], [np.array([fit.intercept_])], rarity)


@dataclass(frozen=True)
class Fitted:
    """Layers over some of a count matrix's columns."""

    columns: np.ndarray
    layers: Layers


METHODS: dict[str, Callable[[sparse.csr_array, np.ndarray], Layers]] = {
    method.__name__: method
    for method in (bayes, logistic, nbsvm, discriminant, network, regression)
}


def fit_method(
    method: str, counts: sparse.csr_array, targets: np.ndarray, min_documents: int
) -> Fitted:
    """Choose the vocabulary from these rows alone, and fit a method to them."""
    holding = document_counts(counts)
    columns = np.flatnonzero(holding >= min(min_documents, holding.max()))
    if method in ("discriminant", "network"):
        columns = np.sort(columns[np.argsort(-holding[columns], kind="stable")[:_DENSE_TERMS]])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return Fitted(columns, METHODS[method](counts[:, columns], targets))
