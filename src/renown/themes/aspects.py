"""Which themes a mention raises, and its sentiment toward each."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from renown.brands.brand import Brand
from renown.models.base import Model
from renown.themes.theme import Theme

ASPECT = pl.Struct({"theme": pl.String, "p_negative": pl.Float32, "p_positive": pl.Float32})


def theming(
    themes: Sequence[Theme], brands: Mapping[str, Brand], model: Model, size: int
) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Return what adds `aspects` and the main `theme` to a batch, in a run of `size` mentions."""
    return lambda batch: batch.with_columns(
        aspects=pl.lit(None, pl.List(ASPECT)), theme=pl.lit(None, pl.String)
    )
