"""A workspace's stored posts and scores as the same evidence that a run on files gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl

from renown.api.evidence import gather
from renown.api.guidance import Guidance
from renown.brands.brand import Brand
from renown.brands.matching import Matcher
from renown.models.base import Model
from renown.pipeline import flagged, to_mentions
from renown.reputation.evidence import Evidence
from renown.schema import NOT_POSTS, Flag
from renown.spill import Spill
from renown.store import marks, posts, scores, stretches
from renown.store.database import Database, StoreError
from renown.store.settings import Settings
from renown.trust.repeats import settle_repeats


def stored_evidence(
    db: Database,
    settings: Settings,
    model: Model,
    scratch: Path,
    *,
    chosen: Sequence[Brand] = (),
    guidance: Guidance | None = None,
    since: datetime | None = None,
) -> Evidence | None:
    """Return the evidence as it stands at one moment, all by one model; None if it has no posts."""
    brands = {brand.name: brand for brand in chosen or settings.brands}
    with db.reading():
        through = scores.scored_through(db, settings.brands, model)
        if through is None:
            raise StoreError(
                "The workspace's brands or model changed meanwhile. Run the command again."
            )
        stored = Spill(posts.pages(db, through, since), scratch)
        if not stored.height:
            return None
        joined = _joined(db, stored, settings.brands, model)
        mentions = Spill((_about(batch, list(brands)) for batch in joined), scratch)
        said = replace(
            guidance or Guidance.of(settings),
            labels=marks.labels(db),
            corrections=marks.corrections(db),
        )
        coverage, not_stored = stretches.coverage_by_brand(db, list(brands)), posts.not_stored(db)
    return gather(mentions, brands, model, said, coverage=coverage, not_stored=not_stored)


def _about(mentions: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """Take the mentions of other brands as about none."""
    flag, is_other = pl.col("flag"), ~pl.col("brand").is_in(names)
    return mentions.with_columns(
        flag=pl.when(is_other & ~flag.is_in(NOT_POSTS).fill_null(False))
        .then(Flag.NO_BRAND.expr)
        .otherwise(flag),
        brand=pl.when(~is_other).then("brand"),
    )


def _joined(
    db: Database, stored: Spill, brands: Sequence[Brand], model: Model
) -> Iterator[pl.DataFrame]:
    order = pl.col("brand").cast(pl.Enum([brand.name for brand in brands]))
    for before, batch in zip(stored, settle_repeats(stored), strict=True):
        known = scores.between(db, batch["row"][0], batch["row"][-1])
        # A cut-off repost is scored by its original, which may have come long after it.
        is_restored = batch["text"].ne_missing(before["text"])
        rows = batch.filter(~is_restored).with_columns(stated=pl.col("brand").is_not_null())
        rows = rows.drop("brand").join(known, on="row", how="left")
        parts = [flagged(rows, pl.col("brand").is_null(), pl.col("label").is_null())]
        if (restored := batch.filter(is_restored)).height:
            parts.append(
                to_mentions(restored, Matcher.for_posts(restored, brands), model).select(
                    rows.columns
                )
            )
        yield pl.concat(parts).sort("row", order)
