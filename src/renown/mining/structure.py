"""Clusters of documents, and principal components of their terms."""

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from renown.errors import InputError
from renown.mining.terms import best, by_group
from renown.result import Analysis, Picture
from renown.text.coding import Counts, smooth_rarity, weighted

_DIMENSIONS, _MOST_CLUSTERS, _SAMPLE, _DOTS = 100, 10, 20_000, 2_000


def _sample(count: int, size: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:size])


def _check_size(counts: Counts, wanted: int, what: str) -> None:
    documents, terms = counts.matrix.shape
    if wanted < 1 or min(documents, terms) <= wanted:
        raise InputError(
            f"{documents:,} documents with {terms:,} terms cannot give {wanted} {what}: there must "
            f"be more of both. Ask for fewer {what}, or lower --min-documents."
        )


def _excerpts(documents: pl.DataFrame) -> pl.DataFrame:
    return documents.select(document_id="id", excerpt=pl.col("text").str.head(140))


def clusters(documents: pl.DataFrame, counts: Counts, wanted: int | None) -> Analysis:
    """Group documents by k-means on their latent tf-idf dimensions; k is chosen by silhouette."""
    _check_size(counts, 2 if wanted is None else wanted, "clusters")
    matrix = weighted(counts.matrix, smooth_rarity(counts.matrix))
    fitted = _sample(documents.height, _SAMPLE)
    reducer = TruncatedSVD(min(_DIMENSIONS, *matrix.shape), random_state=0).fit(matrix[fitted])
    places = normalize(reducer.transform(matrix[fitted]))
    # Copies would make perfect little clusters, so the silhouette sees each document once.
    _, unlike = np.unique(places.round(6), axis=0, return_index=True)
    distinct = len(unlike)
    if distinct < max(wanted or 2, 2):
        raise InputError(
            f"Only {distinct} of the documents differ in their terms, too few for these clusters."
        )
    sizes = [wanted] if wanted else range(2, max(min(_MOST_CLUSTERS, distinct - 1), 2) + 1)
    fits = [KMeans(size, n_init=4, random_state=0).fit(places) for size in sizes]
    fit = (
        fits[0]
        if len(fits) == 1
        else max(
            fits,
            key=lambda f: silhouette_score(
                places[unlike], f.labels_[unlike], sample_size=3000, random_state=0
            ),
        )
    )
    starts = range(0, documents.height, _SAMPLE)
    distances = np.concatenate(
        [fit.transform(normalize(reducer.transform(matrix[s : s + _SAMPLE]))) for s in starts]
    )
    by_size = np.argsort(
        np.argsort(-np.bincount(distances.argmin(1), minlength=fit.n_clusters), kind="stable")
    )
    number = pl.Series("cluster", by_size[distances.argmin(1)] + 1)
    marks = best(by_group(counts, number), "z", 10).rename({"group": "cluster"})
    names = marks.group_by("cluster").agg(name=pl.col("term").head(3).str.join(", "))
    rows = _excerpts(documents).with_columns(number, distance=distances.min(1).round(4))
    rows = rows.join(names, on="cluster", how="left", maintain_order="left")
    table = rows.group_by("cluster", "name").agg(
        documents=pl.len(),
        share=(pl.len() / rows.height).round(4),
        typical=pl.col("excerpt").sort_by("distance", "document_id").first(),
    )
    flat, shown = PCA(2, random_state=0).fit_transform(places), _sample(len(places), _DOTS)
    dots = rows[fitted[shown]].select(
        "excerpt",
        cluster=pl.format("{}. {}", "cluster", "name"),
        across=flat[shown, 0],
        up=flat[shown, 1],
    )
    chosen = "" if wanted else ", the number with the best silhouette"
    return Analysis(
        "Clusters",
        [
            f"{rows.height:,} documents fall into {table.height} clusters{chosen}. "
            "Each is named after the terms that most set it apart."
        ],
        {
            "Documents": rows.select("document_id", "cluster", "name", "distance", "excerpt"),
            "Clusters": table.sort("cluster"),
            "Terms": marks,
        },
        [
            Picture(
                "Documents by cluster; near ones use like words",
                dots,
                "across",
                "up",
                colour="cluster",
                label="excerpt",
            )
        ],
    )


def components(documents: pl.DataFrame, counts: Counts, wanted: int) -> Analysis:
    """Find the principal components of the centred, unit-length tf-idf rows."""
    _check_size(counts, wanted, "components")
    matrix = weighted(counts.matrix, smooth_rarity(counts.matrix))
    if not (matrix.max(axis=0) != matrix.min(axis=0)).nnz:
        raise InputError(
            "All documents have the same terms, so there is no variation to find components in."
        )
    analysis = PCA(wanted, svd_solver="arpack", random_state=0)
    names = [f"component_{at + 1}" for at in range(wanted)]
    scores = _excerpts(documents).hstack(
        pl.DataFrame(analysis.fit_transform(matrix).round(6), names, orient="row")
    )
    loadings = pl.DataFrame(analysis.components_.T.round(6), names, orient="row").insert_column(
        0, counts.vocabulary.alias("term")
    )
    loadings = loadings.sort(
        pl.sum_horizontal(pl.col(names) ** 2), descending=True, maintain_order=True
    )

    def ends(name: str, sign: int) -> str:
        strongest = loadings.filter(pl.col(name) * sign > 0).sort(name, descending=sign > 0)
        return ", ".join(strongest["term"].head(6))

    table = pl.DataFrame(
        {
            "component": names,
            "variance_share": analysis.explained_variance_ratio_.round(6),
            "high": [ends(name, 1) for name in names],
            "low": [ends(name, -1) for name in names],
        }
    )
    pictures = []
    if wanted > 1:
        x, y = names[:2]
        strongest = loadings.sort(pl.col(x) ** 2 + pl.col(y) ** 2, descending=True).head(24)
        pictures = [
            Picture("The terms that load most", strongest, x, y, label="term"),
            Picture(
                "Documents on the first two components",
                scores[_sample(scores.height, _DOTS)],
                x,
                y,
                label="excerpt",
            ),
        ]
    sentence = (
        f"{wanted} components hold {table['variance_share'].sum():.1%} of the variance "
        f"among {scores.height:,} documents."
    )
    return Analysis(
        "Principal components",
        [sentence],
        {"Documents": scores, "Components": table, "Loadings": loadings},
        pictures,
    )
