"""Frequent and distinctive terms, and a word in its contexts."""

import numpy as np
import polars as pl
from scipy import sparse

from renown.errors import InputError
from renown.result import Analysis
from renown.stats.keyness import keyness
from renown.text.coding import Counts, document_counts, with_values
from renown.text.terms import spelled

_CONTEXT = 60


def by_group(counts: Counts, groups: pl.Series) -> pl.DataFrame:
    """Return, for each group and each of its terms, its counts and its keyness `z`."""
    names = groups.unique().sort()
    member = (groups.rank("dense") - 1).to_numpy()
    members = sparse.csr_array((np.ones(len(groups), np.int32), (member, np.arange(len(groups)))))
    uses, holding = (
        members @ counts.matrix,
        members @ with_values(counts.matrix, np.ones_like(counts.matrix.data)),
    )
    uses.sort_indices()
    holding.sort_indices()
    cells = holding.tocoo()
    size, inside = pl.lit(pl.Series(np.bincount(member)[cells.row])), pl.col("documents")
    outside = pl.lit(pl.Series(document_counts(counts.matrix)[cells.col])) - inside
    table = {
        "group": names.gather(cells.row),
        "term": counts.vocabulary.gather(cells.col),
        "count": uses.data,
        "documents": cells.data,
    }
    return pl.DataFrame(table).with_columns(
        share=(inside / size).round(4),
        z=keyness(inside, size, outside, len(groups) - size).round(2),
    )


def best(table: pl.DataFrame, by: str, top: int) -> pl.DataFrame:
    """Return each group's first terms by a column."""
    return (
        table.sort("group", by, "term", descending=[False, True, False])
        .group_by("group", maintain_order=True)
        .head(top)
    )


def terms(counts: Counts, groups: pl.Series | None, top: int) -> Analysis:
    """List the commonest terms and, where there are groups, those that set each apart."""
    documents = len(counts.lengths)
    sentence = f"{documents:,} documents hold {len(counts.vocabulary):,} different terms."
    table = by_group(counts, pl.repeat("all", documents, eager=True) if groups is None else groups)
    if groups is None:
        return Analysis(
            "Terms", [sentence], {"Frequent": best(table, "count", top).drop("group", "z")}
        )
    tables = {
        "Distinctive": best(table.filter(pl.col("z") > 0), "z", top),
        "Frequent": best(table, "count", top),
    }
    return Analysis(
        "Terms by group",
        [sentence, "A z above 2 is unlikely to be chance for any one term."],
        tables,
    )


def contexts(documents: pl.DataFrame, word: str) -> Analysis:
    """List every use of a word or phrase, with the text on each side."""
    if not word.strip():
        raise InputError("--context needs a word or a phrase.")
    pattern, text = f"(?i:{spelled(word.strip())})", pl.col("text")
    found = documents.filter(text.str.contains(pattern)).with_columns(
        text.str.replace_all(r"[\s\x00]+", " ")
    )
    pieces = text.str.replace_all(pattern, "\0${0}\0").str.split("\0")
    rows = [
        (
            name,
            "".join(parts[max(at - 9, 0) : at])[-_CONTEXT:],
            parts[at],
            "".join(parts[at + 1 : at + 10])[:_CONTEXT],
        )
        for name, parts in found.select("id", pieces).iter_rows()
        for at in range(1, len(parts), 2)
    ]
    table = pl.DataFrame(
        rows, dict.fromkeys(("document_id", "before", "word", "after"), pl.String), orient="row"
    )
    sentence = (
        f"“{word}” is used {len(rows):,} times, "
        f"in {found.height:,} of {documents.height:,} documents."
    )
    return Analysis(f"“{word}” in context", [sentence], {"Contexts": table})
