"""What an analysis hands to the views: sentences, tables, and the pictures to draw from them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import polars as pl


@dataclass(frozen=True)
class Picture:
    """Two columns of a table, as dots, lines or bars, coloured by a third.

    Bars are named by `x`, and show the interval in the columns Y_low and Y_high.
    """

    title: str
    rows: pl.DataFrame
    x: str
    y: str
    kind: Literal["dots", "lines", "bars"] = "dots"
    colour: str | None = None
    label: str | None = None
    """A column that names each dot."""
    band: str | None = None
    """A column of usual values to draw behind a line, within BAND_low and BAND_high if given."""
    marks: tuple[datetime, ...] = ()
    """Times to mark, such as a start."""


@dataclass(frozen=True, repr=False)
class Analysis:
    """The first table is the main one: a .csv, .parquet or .jsonl output holds only that."""

    title: str
    sentences: list[str]
    tables: dict[str, pl.DataFrame]
    pictures: list[Picture] = field(default_factory=list)
