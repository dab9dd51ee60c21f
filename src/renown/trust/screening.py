"""Flag the mentions that are not a real person's own opinion of the brand."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from renown.brands.brand import Brand
from renown.brands.senses import other_senses
from renown.schema import IS_COUNTABLE, Flag
from renown.spill import Spill

COUNT = "count"
"""In place of a flag: count this post, whatever Renown makes of it."""


@dataclass(frozen=True)
class Overrules:
    """The user's word, which outranks every flag."""

    keep: tuple[str, ...] = ()
    """Flags whose posts count all the same."""
    trusted: tuple[str, ...] = ()
    """Authors whose posts always count."""
    blocked: tuple[str, ...] = ()
    """Authors whose posts never count."""
    posts: pl.DataFrame | None = None
    """`row`, `brand`, and the `flag` to give, or COUNT."""


@dataclass(frozen=True)
class Screening:
    """What screening found, beside the flags."""

    accounts: pl.DataFrame
    """Suspect accounts: `author`, `score` and `reasons`."""


def screen(mentions: Spill, brands: Mapping[str, Brand], overrules: Overrules) -> Screening:
    """Set `flag` in place, and add `why` and the number of a coordinated `group`."""
    is_other_sense = other_senses(mentions.scan(), brands)
    mentions.rewrite(
        lambda batch: batch.with_columns(
            flag=pl.when(IS_COUNTABLE & is_other_sense(batch))
            .then(Flag.OFF_TOPIC.expr)
            .otherwise("flag"),
            why=pl.lit(None, pl.String),
            group=pl.lit(None, pl.UInt32),
        )
    )
    return Screening(
        pl.DataFrame(schema={"author": pl.String, "score": pl.Float64, "reasons": pl.String})
    )
