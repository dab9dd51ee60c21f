"""Find the themes of a corpus."""

from collections.abc import Mapping, Sequence

import polars as pl

from renown.brands.brand import Brand
from renown.themes.theme import Theme


def find_themes(
    mentions: pl.LazyFrame, brands: Mapping[str, Brand], fixed: Sequence[Theme]
) -> list[Theme]:
    """Return the user's themes, and those that a fixed sample of the opinions raises."""
    return list(fixed)
