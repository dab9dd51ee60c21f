"""A workspace's stored posts and scores as the same mentions that a run on files gives."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

import polars as pl

from renown.brands.brand import Brand
from renown.brands.matching import Matcher
from renown.models.base import Model
from renown.pipeline import flagged, to_mentions
from renown.spill import Spill
from renown.store import posts, scores
from renown.store.database import Database, StoreError
from renown.trust.repeats import settle_repeats


def stored_mentions(
    db: Database,
    brands: Sequence[Brand],
    model: Model,
    scratch: Path,
    since: datetime | None = None,
) -> Spill:
    """Return the mentions as they stand at one moment, all by one model; call it while reading."""
    through = scores.scored_through(db, brands, model)
    if through is None:
        raise StoreError(
            "The workspace's brands or model changed meanwhile. Run the command again."
        )
    stored = Spill(posts.pages(db, through, since), scratch)
    return Spill(_joined(db, stored, brands, model) if stored.height else (), scratch)


def _joined(
    db: Database, stored: Spill, brands: Sequence[Brand], model: Model
) -> Iterator[pl.DataFrame]:
    order = pl.col("brand").cast(pl.Enum([brand.name for brand in brands]))
    for before, batch in zip(stored, settle_repeats(stored), strict=True):
        known = scores.between(db, batch["row"][0], batch["row"][-1])
        # A cut-off repost is scored by its original, which may have come long after it.
        is_restored = batch["text"].ne_missing(before["text"])
        rows = batch.filter(~is_restored).drop("brand").join(known, on="row", how="left")
        parts = [flagged(rows, pl.col("brand").is_null(), pl.col("label").is_null())]
        if (restored := batch.filter(is_restored)).height:
            parts.append(
                to_mentions(restored, Matcher.for_posts(restored, brands), model).select(
                    rows.columns
                )
            )
        yield pl.concat(parts).sort("row", order)
