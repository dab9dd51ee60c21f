"""Read a Spark frame as posts."""

import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame

from renown.errors import InputError, RenownError
from renown.notes import Notes
from renown.options import ReadOptions
from renown.schema import BATCH_ROWS
from renown.sources.files.rows import check_width, located, without_total
from renown.sources.files.table import Table, faults_in
from renown.sources.files.times import unusual_dates
from renown.spark.parts import Parts, pack, unpack
from renown.spark.sources import Batches, Source
from renown.spark.tasks import Task

_FRAME, _SAMPLED_BATCHES = "the frame", 8


def _in_utc(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Drop the session's zone, which may be one that Polars does not know, such as "+05:30"."""
    is_zoned = pa.types.is_timestamp(column.type) and column.type.tz
    return column.cast(pa.timestamp(column.type.unit, "UTC")) if is_zoned else column


def plain(table: pa.Table) -> pl.DataFrame:
    """Return the columns that the reader can use; a field of a struct is named as in JSON files."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    odd = pa.types.is_nested, pa.types.is_interval
    usable = {f.name: at for at, f in enumerate(table.schema) if not any(t(f.type) for t in odd)}
    return pl.DataFrame({name: _in_utc(table[at]) for name, at in usable.items()})


def _check(table: pa.Table) -> int:
    rows = plain(table)
    return zlib.crc32(rows.hash_rows().to_numpy().tobytes()) if rows.width else 0


def _own_rows(frame: DataFrame) -> tuple[Batches, int]:
    """Return a frame's rows as they are, having fixed their order, and their packed size."""
    names = frame.columns

    def bundles(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            table = pa.table(batch).rename_columns(names)
            yield pa.record_batch(
                {"rows": [pack(table)], "height": [len(table)], "check": [_check(table)]}
            )

    def keyed(partition: int, bundles: Iterable[Any]) -> Iterator[Any]:
        for at, (rows, height, check) in enumerate(bundles):
            yield (partition, at, height, check), bytes(rows)

    numbered = frame.toDF(*(f"c{at}" for at in range(len(names))))  # Spark would parse a dot
    rdd = numbered.mapInArrow(Task(bundles), "rows binary, height long, check long").rdd
    # A frame need not give its rows in the same order twice, so a second worker keeps a copy.
    is_alone = str(rdd.context.master).split("[")[0] == "local"
    level = StorageLevel.DISK_ONLY if is_alone else StorageLevel.DISK_ONLY_2
    kept = rdd.mapPartitionsWithIndex(Task(keyed)).persist(level)
    sizes = dict(kept.mapValues(len).collect())
    known = set(sizes)

    def opened(key: Any, packed: bytes) -> pa.Table:
        if key not in known:
            raise RenownError(
                "Workers were lost, and the frame gave its rows in another order when Spark made "
                "it again. Save it as Parquet first, and score what you read from there."
            )
        return unpack(packed)

    return Batches(kept, {key: key[2] for key in sizes}, opened), sum(sizes.values())


class _SpreadTable(Table):
    """Chooses its columns from a few batches, and the order of its dates from all."""

    def __init__(self, batches: Parts, height: int, options: ReadOptions, notes: Notes) -> None:
        self._batches, self._total = batches, height
        filled = pl.concat(batches.each(lambda rows: rows.count())).select(pl.all().clip(0, 200))
        best = sorted({0, *filled.select(pl.all().arg_max()).row(0)})[:_SAMPLED_BATCHES]
        with tempfile.TemporaryDirectory(prefix="renown-") as scratch:
            super().__init__(_FRAME, batches.some(best), options, Path(scratch), notes)

    def _height(self) -> int:
        return self._total

    def _cells(self, column: str) -> Iterable[pl.Series]:
        return self._batches.reduced(
            lambda dates: dates.unique(maintain_order=True).head(BATCH_ROWS),
            lambda rows: unusual_dates(rows[column]).to_frame("date"),
        )


def read_frame(frame: DataFrame, options: ReadOptions, notes: Notes) -> Source:
    """Read a frame in the same batches as one machine would."""
    check_width(_FRAME, len(frame.columns))
    for name, count in Counter(map(str.lower, frame.columns)).items():
        if count > 1:
            raise InputError(f"{_FRAME} has {count} columns named {name!r}. Rename or drop one.")
    own, size = _own_rows(frame)
    if not (height := sum(own.heights.values())):
        raise InputError(f"{_FRAME} is empty: it has no rows of posts. Check its source.")

    def with_lines(number: int, table: pa.Table) -> pl.DataFrame:
        first = number * BATCH_ROWS + 1
        return without_total(located(plain(table), range(first, first + len(table))))

    rows = own.cut(BATCH_ROWS).numbered(with_lines).kept()
    table = _SpreadTable(rows, height, options, notes)
    conversion = table.conversion

    def converted(batch: pl.DataFrame) -> tuple[pl.DataFrame, Any]:
        posts = conversion.posts(batch)
        return posts, (
            posts.height,
            faults_in(batch, posts, conversion),
            posts["created_at"].count(),
        )

    posts = rows.map(converted).kept()
    heights, faults, timed = zip(*posts.each(lambda pair: pair[1]), strict=True)
    table.warn_of(faults, sum(timed))
    batches = Batches(posts.rdd, dict(enumerate(heights)), lambda _, pair: unpack(pair)[0])
    return Source(batches, own, size)
