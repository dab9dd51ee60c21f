"""Screen the same stretches as `trust.screening` does, each on a worker."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from renown.api.guidance import Guidance
from renown.brands.brand import Brand
from renown.brands.senses import other_senses, sense_sample
from renown.spark.parts import Parts
from renown.spark.tasks import PerWorker
from renown.trust.own_accounts import OwnAccounts
from renown.trust.screening import ACCOUNTS, VERDICTS, Screening, applying, judge, most_suspect
from renown.trust.stretches import BRAND_BITS, IS_SCREENED, edge_ranks, place_of, placed

MOST_SUSPECTS = 100_000
_MARKS = 16


def _edges(mentions: Parts, place: pl.Expr, brands: int) -> np.ndarray:
    """Return the places at which stretches start, by sorting all places on the cluster."""
    places = mentions.map(lambda batch: batch.filter(IS_SCREENED).select(place=place))

    def outline(rows: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        own = np.sort(rows["place"].to_numpy())
        return np.bincount(own >> BRAND_BITS, minlength=brands), own[:: len(own) // _MARKS + 1]

    counts, marks = zip(*places.each(outline), strict=True)
    ranks = edge_ranks(filter(None, np.sum(counts, axis=0)))
    if not len(ranks):
        return ranks
    bounds = np.sort(np.concatenate(marks))[_MARKS::_MARKS]

    def addressed(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(shelf=bounds.searchsorted(rows["place"].to_numpy()))

    ranges = places.map(addressed).shelved(len(bounds) + 1)
    shelves, heights = zip(*ranges.each(lambda rows: (rows["shelf"][0], rows.height)), strict=True)
    before = dict(zip(shelves, np.cumsum(heights) - heights, strict=True))

    def picked(rows: pl.DataFrame) -> np.ndarray:
        own = ranks - before[rows["shelf"][0]]
        return np.sort(rows["place"].to_numpy())[own[(own >= 0) & (own < rows.height)]]

    return np.concatenate(ranges.each(picked))


def screen(
    mentions: Parts, brands: Mapping[str, Brand], guidance: Guidance
) -> tuple[Parts, Screening]:
    """Return the mentions with `flag`, `why` and `group`, and the most suspect accounts."""
    rows, heights = zip(*mentions.each(lambda batch: (batch["row"][0], batch.height)), strict=True)
    starts = np.cumsum(heights) - heights
    start_of = dict(zip(rows, starts.tolist(), strict=True))
    place, own = place_of(list(brands)), OwnAccounts(brands)
    edges = _edges(mentions, place, len(brands))

    def listed(batch: pl.DataFrame) -> pl.DataFrame:
        return placed(batch.with_row_index("at", start_of[batch["row"][0]]), place, edges)

    stretches = mentions.map(listed).shelved(len(edges) + 1)
    judged = stretches.map(
        lambda posts: (posts["shelf"][0], *judge(posts.drop("shelf"), own))
    ).kept()
    groups = dict(judged.each(lambda found: (found[0], found[1]["group"].drop_nulls().n_unique())))
    before = dict(zip(groups, np.cumsum([0, *groups.values()]).tolist(), strict=False))
    verdicts = judged.map(lambda found: found[1].with_columns(pl.col("group") + before[found[0]]))
    sample = mentions.reduced(lambda batch: sense_sample(batch.lazy(), brands))
    senses = PerWorker(lambda: other_senses(sample.lazy(), brands))

    def flagged(batch: pl.DataFrame, found: pl.DataFrame | None) -> pl.DataFrame:
        found = VERDICTS.to_frame() if found is None else found.sort("at")
        overrules, start = guidance.overrules_for(batch.lazy()), start_of[batch["row"][0]]
        return applying(found, own, senses(), overrules, start)(batch)

    def fewer(accounts: pl.DataFrame) -> pl.DataFrame:
        return most_suspect(accounts).head(MOST_SUSPECTS)

    accounts = (
        judged.reduced(fewer, lambda found: found[2]) if groups else fewer(ACCOUNTS.to_frame())
    )
    return mentions.map(flagged, verdicts.returned(starts)).kept(), Screening(accounts)
