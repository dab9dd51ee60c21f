"""A coded corpus as a table."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl
from scipy import sparse

DOCUMENT = "document_id"
"""No term holds an underscore, so this name cannot clash with one."""
_WIDE_CELLS, _WIDE_TERMS, _BATCH_CELLS = 5_000_000, 16_383, 2_000_000


@dataclass(frozen=True)
class Coded:
    """A sparse matrix with a row for each of `documents` and a column for each of `terms`."""

    matrix: sparse.csr_array
    documents: pl.Series
    terms: pl.Series

    @property
    def is_small(self) -> bool:
        """Tell whether a column for each term makes a table that a spreadsheet can open."""
        return (
            len(self.terms) <= _WIDE_TERMS and len(self.terms) * len(self.documents) <= _WIDE_CELLS
        )

    def wide(self) -> Iterator[pl.DataFrame]:
        """Yield a row for each document, with a column for each term."""
        step = max(1, _BATCH_CELLS // len(self.terms))
        for start in range(0, len(self.documents), step):
            cells = pl.DataFrame(
                self.matrix[start : start + step].toarray(), self.terms.to_list(), orient="row"
            )
            yield cells.insert_column(0, self.documents.slice(start, step).alias(DOCUMENT))

    def long(self) -> Iterator[pl.DataFrame]:
        """Yield a row for each term of each document."""
        step = max(1, _BATCH_CELLS * len(self.documents) // (4 * self.matrix.nnz))
        for start in range(0, len(self.documents), step):
            cells = self.matrix[start : start + step].tocoo()
            yield pl.DataFrame(
                {
                    DOCUMENT: self.documents.gather(cells.row + start),
                    "term": self.terms.gather(cells.col),
                    "value": cells.data,
                }
            )
