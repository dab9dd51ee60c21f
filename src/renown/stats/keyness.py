"""How strongly a term marks one group of documents against the rest."""

import polars as pl


def keyness(inside: pl.Expr, group_size: pl.Expr, outside: pl.Expr, rest_size: pl.Expr) -> pl.Expr:
    """Return the z-score of the log odds ratio of a document holding the term.

    Each cell of the two-by-two table gains 0.5, and 2 more in the variance, which keeps a term
    that only one group ever uses near the top.
    """
    a, c = inside + 0.5, outside + 0.5
    b, d = group_size + 1 - a, rest_size + 1 - c
    return (a * d / (b * c)).log() / pl.sum_horizontal(
        1 / (cell + 2) for cell in (a, b, c, d)
    ).sqrt()
