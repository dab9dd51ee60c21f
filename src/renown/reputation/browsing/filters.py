"""Which mentions a page is about."""

from dataclasses import dataclass

import polars as pl

from renown.errors import InputError
from renown.reputation.browsing.snapshot import Outline
from renown.reputation.periods import Span


@dataclass(frozen=True)
class Filters:
    """A period, and at most one brand, source, network and theme."""

    period: Span = Span()  # noqa: RUF009
    brand: str | None = None
    source: str | None = None
    network: str | None = None
    theme: str | None = None

    def brands(self, outline: Outline) -> list[str]:
        """Return the chosen brand, or else all."""
        known = list(outline.evidence.brands)
        if self.brand is not None and self.brand not in known:
            raise InputError(
                f"There is no brand {self.brand[:60]!r}. Choose {', '.join(known[:20])}."
            )
        return known if self.brand is None else [self.brand]

    def on(self, rows: pl.DataFrame | pl.LazyFrame, *names: str) -> pl.LazyFrame:
        """Return the rows that pass the filters of these names."""
        wanted = {name: value for name in names if (value := getattr(self, name)) is not None}
        return rows.lazy().filter(**wanted) if wanted else rows.lazy()
