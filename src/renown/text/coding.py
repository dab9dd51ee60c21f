"""Texts as rows of term counts, kept sparse, and the three classic codings of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
import Stemmer
from scipy import sparse

from renown.errors import InputError
from renown.options import Coding
from renown.text.patterns import LINK, WORD

_BATCH_BYTES = 3_000_000


@dataclass(frozen=True)
class Terms:
    """How a text becomes terms: lower-case words, less stop words, stemmed, joined into n-grams."""

    stop_words: tuple[str, ...] = ()
    stem: str | None = None
    """The language of the Snowball stemmer, if any."""
    ngrams: tuple[int, int] = (1, 1)
    pattern: str = rf"{WORD}|\p{{Extended_Pictographic}}"
    lower: bool = True

    def __post_init__(self) -> None:
        """Refuse settings that cannot work."""
        if not 1 <= self.ngrams[0] <= self.ngrams[1] <= 5:
            raise InputError("--ngrams must be from 1 to 5: the most words in a term.")
        if self.stem and self.stem not in Stemmer.algorithms():
            raise InputError(
                f"There is no stemmer for {self.stem!r}. Choose {', '.join(Stemmer.algorithms())}."
            )

    def of(self, texts: pl.Series) -> tuple[pl.DataFrame, np.ndarray]:
        """Return a `document` and `term` per occurrence, and each text's words after stopping."""
        text = pl.lit(texts).str.to_lowercase() if self.lower else pl.lit(texts)
        text = (
            text.str.normalize("NFC")
            .str.replace_all(LINK, " ")
            .str.replace_all("’", "'", literal=True)
        )
        words = pl.select(term=text.str.extract_all(self.pattern)).with_row_index("document")
        words = words.explode("term").drop_nulls()
        term, document = pl.col("term"), pl.col("document")
        if self.stop_words:
            words = words.filter(~term.is_in(self.stop_words))
        if self.stem:
            distinct = words["term"].unique()
            stems = Stemmer.Stemmer(self.stem, 0).stemWords(distinct.to_list())
            words = words.with_columns(
                term.replace_strict(distinct, pl.Series(stems, dtype=pl.String))
            )
        grams = [
            words.with_columns(
                pl.concat_str([term.shift(-k) for k in range(n)], separator=" ")
            ).filter(document == document.shift(1 - n))
            if n > 1
            else words
            for n in range(self.ngrams[0], self.ngrams[1] + 1)
        ]
        return pl.concat(grams), np.bincount(words["document"], minlength=len(texts))


def by_size(texts: pl.Series) -> Iterable[pl.Series]:
    """Cut texts into batches of a few megabytes."""
    marks = texts.str.len_bytes().fill_null(0).cast(pl.Int64).cum_sum().to_numpy() // _BATCH_BYTES
    cuts = [0, *np.flatnonzero(np.diff(marks)) + 1, len(texts)]
    return (texts[start:end] for start, end in pairwise(cuts))


def to_matrix(documents: pl.Series, columns: pl.Series, shape: tuple[int, int]) -> sparse.csr_array:
    """Count occurrences into a sparse matrix."""
    places = (documents.cast(pl.Int32).to_numpy(), columns.cast(pl.Int32).to_numpy())
    return sparse.csr_array((np.ones(len(documents), np.int32), places), shape)


@dataclass(frozen=True)
class Counts:
    """How often each term of `vocabulary` is in each document, and each document's word count."""

    matrix: sparse.csr_array
    vocabulary: pl.Series
    lengths: np.ndarray

    @classmethod
    def of(cls, batches: Iterable[pl.Series], terms: Terms, min_documents: int = 1) -> "Counts":
        """Count the terms that are in at least `min_documents` texts, in alphabetical order."""
        pieces, names, lengths = [], [], []
        for texts in (part for batch in batches for part in by_size(batch)):
            found, sizes = terms.of(texts)
            names.append(found["term"].unique())
            columns = found["term"].cast(pl.Enum(names[-1])).to_physical()
            pieces.append(to_matrix(found["document"], columns, (len(texts), len(names[-1]))))
            lengths.append(sizes)
        every = pl.concat(names)
        vocabulary = every.unique().sort()
        places = np.split(
            (every.rank("dense") - 1).cast(pl.Int32).to_numpy(), np.cumsum([len(n) for n in names])
        )
        matrix = sparse.vstack(
            [
                sparse.csr_array((p.data, own[p.indices], p.indptr), (p.shape[0], len(vocabulary)))
                for p, own in zip(pieces, places, strict=False)
            ],
            format="csr",
        )
        kept = np.flatnonzero(document_counts(matrix) >= min_documents)
        if not len(kept):
            raise InputError(
                "The vocabulary is empty: once stop words are gone, "
                f"no term is in {min_documents} or more "
                "documents. Lower --min-documents, or check --text-column and the stop words."
            )
        matrix = matrix[:, kept] if len(kept) < len(vocabulary) else matrix
        matrix.sort_indices()
        return cls(matrix, vocabulary.gather(kept), np.concatenate(lengths))

    def coded(self, coding: Coding) -> sparse.csr_array:
        """Return 1 or 0, the count, or TF-IDF.

        TF-IDF is count / the document's words * log10(documents / those with the term).
        """
        values = self.matrix.data
        if coding == "binary":
            values = np.ones_like(values)
        elif coding == "tfidf":
            rarity = np.log10(self.matrix.shape[0] / document_counts(self.matrix))
            values = (
                values
                / np.repeat(self.lengths, np.diff(self.matrix.indptr))
                * rarity[self.matrix.indices]
            )
        return with_values(self.matrix, values)


def document_counts(matrix: sparse.csr_array) -> np.ndarray:
    """Return the number of rows that hold each term."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """Return the matrix with other values in its filled cells."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def weighted(matrix: sparse.csr_array, rarity: np.ndarray | None) -> sparse.csr_array:
    """Return what classifiers read.

    That is 1 or 0 without `rarity`, else unit rows of (1 + ln count) * rarity.
    """
    if rarity is None:
        return with_values(matrix, np.ones(matrix.nnz))
    values = (1 + np.log(matrix.data)) * rarity[matrix.indices]
    norms = np.sqrt(with_values(matrix, values**2).sum(axis=1))
    return with_values(matrix, values / np.repeat(norms, np.diff(matrix.indptr)))


def smooth_rarity(matrix: sparse.csr_array) -> np.ndarray:
    """Return 1 + ln((1 + documents) / (1 + those with the term)), which is never zero."""
    return np.asarray(1 + np.log((1 + matrix.shape[0]) / (1 + document_counts(matrix))))
