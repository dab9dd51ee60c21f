"""The evidence at one moment, as compact columns that another process can map into memory."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath

import polars as pl

from renown import limits
from renown.reputation.browsing.cubes import cube, sampled_voices
from renown.reputation.evidence import Evidence
from renown.reputation.left_out import LeftOut, left_out
from renown.reputation.periods import Span, time_range
from renown.reputation.sample import draw
from renown.reputation.scope import Scope
from renown.reputation.themes import aspects_of
from renown.reputation.timeline import Changes, changes
from renown.reputation.totals import CHANCES
from renown.schema import SCREENED, Flag

SEARCHED_CHARACTERS = 2_000
SAMPLE_POSTS, _ALL_SAMPLED = 400, 20_000
_FINE_DAYS, _CHOICES = 14, 50
NAMED = pl.Schema(
    dict.fromkeys(["brand", "source", "network", "label", "theme", "why"], pl.Categorical())
    | {"flag": pl.Enum(Flag)}
)
"""The columns that hold one of few names."""
_KEPT = ["at", "row", "created_at", "reach", "group", "voice", "voices", "rows", *CHANCES, *NAMED]
_TABLES = ("mentions", "aspects", "aside", "cells", "aspect_cells", "search")


@dataclass(frozen=True)
class Outline:
    """What is small in a snapshot, or too costly to work out for each filter."""

    evidence: Evidence
    """With no mentions or cells."""
    timezone: str
    times: tuple[datetime, datetime] | None
    by_day: bool
    """Whether a cell holds a day, rather than a quarter of an hour."""
    changes: Changes
    left_out: LeftOut
    drawn: pl.DataFrame
    """The start of a random sample of each brand's opinions."""
    sources: pl.DataFrame
    """`source`, a `title` for people, its `posts`, and the time of the `last`."""
    networks: list[str]
    themes: list[str]


@dataclass(frozen=True)
class Snapshot:
    """An outline with its tables, none of which has a post's own text."""

    outline: Outline
    mentions: pl.DataFrame
    """`mention` tells them apart, and `at` is each one's place in `search`."""
    aspects: pl.DataFrame
    """The same for each opinion and theme, with that aspect's label and probabilities."""
    aside: pl.DataFrame
    """The mentions that screening left out."""
    cells: pl.DataFrame
    aspect_cells: pl.DataFrame
    search: pl.DataFrame
    """The start of each mention's text, and its author, in lower case."""

    @classmethod
    def open(cls, outline: Outline, folder: Path) -> "Snapshot":
        """Map the tables that `write_snapshot` left in a folder."""
        return cls(outline, *(pl.read_ipc(folder / name) for name in _TABLES))


def mention_number(brands: list[str]) -> pl.Expr:
    """Return one number for each `row` and `brand`."""
    brand = pl.col("brand").cast(pl.Enum(brands), strict=False).to_physical().cast(pl.Int64)
    return (pl.col("row") * (limits.BRANDS + 1) + brand.fill_null(limits.BRANDS)).alias("mention")


def _sources(mentions: pl.LazyFrame) -> pl.DataFrame:
    counted = mentions.group_by("source", "file").agg(
        posts=pl.col("rows").cast(pl.Int64).sum(), last=pl.col("created_at").max()
    )
    table = (
        counted.collect(engine="streaming")
        .sort("last", "file", descending=True)
        .group_by("source", maintain_order=True)
        .agg(pl.col("file").drop_nulls(), pl.sum("posts"), pl.max("last"))
    )

    def title(source: str, files: list[str]) -> str:
        if not files or not source.startswith("files "):
            return source
        return PureWindowsPath(files[0]).name + f" and {len(files) - 1} more" * (len(files) > 1)

    titles = [title(*row) for row in table["source", "file"].rows()]
    return table.select("source", "posts", "last", title=pl.Series(titles, dtype=pl.String))


def _commonest(cells: pl.DataFrame, name: str, most: int | None = None) -> list[str]:
    counts = cells.drop_nulls([name, "brand"]).group_by(name).agg(pl.sum("volume"))
    return counts.sort(-pl.col("volume"), name)[name][:most].to_list()


def write_snapshot(evidence: Evidence, zone: str, folder: Path) -> Outline:
    """Write the tables into a folder, and return the outline that goes with them."""
    numbered, brands = evidence.mentions.with_row_index("at"), list(evidence.brands)
    text, author = pl.col("text").str.head(SEARCHED_CHARACTERS), " @" + pl.col("author")
    searched = pl.concat_str(text, author, ignore_nulls=True).str.to_lowercase()
    numbered.select(text=searched).sink_ipc(folder / "search", compression="uncompressed")

    def compact(rows: pl.LazyFrame) -> pl.DataFrame:
        # Of these two, it matters only whether a post has them.
        known = (pl.when(pl.col(n).is_not_null()).then(True).alias(n) for n in ("id", "rating"))
        named = rows.select(*_KEPT, *known, mention_number(brands))
        return sampled_voices(named.cast(NAMED).collect(engine="streaming"))

    mentions, aspects = compact(numbered), compact(aspects_of(numbered.drop_nulls("brand")))
    times = time_range(mentions.lazy().drop_nulls("brand"), zone)
    by_day = bool(times and times[1] - times[0] > timedelta(_FINE_DAYS))
    cells = cube(mentions.lazy(), zone if by_day else None)
    aspect_cells = cube(aspects.lazy(), zone if by_day else None, "theme")
    aside = mentions.filter(pl.col("flag").is_in(SCREENED)).select(
        pl.col("brand", "source", "network", "flag").cast(pl.String), "created_at", *CHANCES
    )
    for name, table in zip(_TABLES, (mentions, aspects, aside, cells, aspect_cells), strict=False):
        table.rechunk().write_ipc(folder / name, compression="uncompressed")
    size = max(min(SAMPLE_POSTS, _ALL_SAMPLED // len(brands)), 50)
    return Outline(
        evidence=replace(evidence, mentions=pl.LazyFrame(), cells=pl.LazyFrame(), labels=None),
        timezone=zone,
        times=times,
        by_day=by_day,
        changes=changes(evidence, Scope.parse(timezone=zone)),
        left_out=left_out(evidence, Span()),
        drawn=draw(evidence.mentions, size, Span()).drop("text"),
        sources=_sources(evidence.mentions),
        networks=_commonest(cells, "network", _CHOICES),
        themes=_commonest(aspect_cells, "theme"),
    )
