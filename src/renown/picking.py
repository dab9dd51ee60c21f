"""Take a few rows out of a large lazy frame, in memory that does not grow with its text."""

from collections.abc import Sequence

import polars as pl


def picked(rows: pl.LazyFrame) -> pl.DataFrame:
    """Collect the rows with their texts copied; else each would hold on to its whole batch."""
    return rows.with_columns(pl.col(pl.String) + "").collect(engine="streaming")


def best_of(rows: pl.LazyFrame, by: Sequence[str], most: int, **ranks: pl.Expr) -> pl.LazyFrame:
    """Return the `most` rows of each group that rank highest, with the ranks as columns.

    The rows need `row`, which with `by` tells them apart.
    """
    group, names = pl.struct(by).hash().alias("group_"), list(ranks)
    keys = rows.select("row", group, **ranks)
    best = keys.clear().collect()
    for batch in keys.collect_batches(chunk_size=500_000):
        kept = pl.concat([best, batch]).group_by("group_").agg(pl.all().top_k_by(names, most))
        best = kept.explode("row", *names).select(best.columns)
    near = rows.filter(pl.col("row").is_in(best["row"].implode())).with_columns(group)
    return near.join(best.lazy(), on=["row", "group_"]).drop("group_")
