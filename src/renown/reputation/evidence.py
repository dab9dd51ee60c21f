"""What findings are worked out from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from renown.brands.brand import Brand
from renown.reputation.model_error import ModelError
from renown.themes.theme import Theme
from renown.trust.screening import Screening

Coverage = list[tuple[list[str], pl.DataFrame]]
"""Groups of brands, each with the stretches of time that sources cover for them."""


@dataclass(frozen=True)
class Evidence:
    """Screened and themed mentions, and their additive totals."""

    mentions: pl.LazyFrame
    """Mentions with their text. Rows that are about no brand have a null `brand`."""
    cells: pl.LazyFrame
    """What `totals.totals` adds up: a row for each mention, or for many that are alike."""
    brands: Mapping[str, Brand]
    coverage: Coverage
    model: str
    """The signature of the model that scored them."""
    themes: list[Theme]
    screening: Screening
    error: ModelError = field(default_factory=ModelError)
    sampled: float = 1.0
    """The share of all mentions that `mentions` holds; the cells always cover all."""
    pressing: pl.LazyFrame | None = None
    """Beside a sample: the most pressing complaints of all, and the period's latest opinion."""
    labels: pl.DataFrame | None = None
    """The user's labels for a random sample."""
    notes: list[str] = field(default_factory=list)
    not_stored: Mapping[str, int] = field(default_factory=dict)
