"""What an analysis hands to the views: sentences, tables, and the pictures to draw from them."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl


@dataclass(frozen=True)
class Picture:
    """Two columns of a table, as dots or as lines, coloured by a third."""

    title: str
    rows: pl.DataFrame
    x: str
    y: str
    kind: Literal["dots", "lines"] = "dots"
    colour: str | None = None
    label: str | None = None
    """A column that names each dot."""


@dataclass(frozen=True, repr=False)
class Analysis:
    """The first table is the main one: a .csv, .parquet or .jsonl output holds only that."""

    title: str
    sentences: list[str]
    tables: dict[str, pl.DataFrame]
    pictures: list[Picture] = field(default_factory=list)
