"""Batches spread over a cluster: what `spill` is to one machine.

Spark sees only packed Arrow batches. It schedules them, moves them and makes lost ones again,
while every rule stays in the Polars code that one machine runs too.
"""

import io
import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark import RDD, StorageLevel

from renown.spark.tasks import Task

Step = Callable[..., Any]
MOST_PIECES = 65_536
"""A shuffle that would cut more pieces than this takes two hops, with far fewer and larger ones."""
_FAN = 8


def _packed_frame(frame: pl.DataFrame) -> tuple[Step, tuple[bytes]]:
    # The older layout of text leaves behind what only other rows point to.
    written = frame.write_ipc(None, compression="lz4", compat_level=pl.CompatLevel.oldest())
    return pl.read_ipc, (written.getvalue(),)


def _read_table(packed: bytes) -> pa.Table:
    return pa.ipc.open_stream(packed).read_all()


def _packed_table(table: pa.Table) -> tuple[Step, tuple[bytes]]:
    sink, options = io.BytesIO(), pa.ipc.IpcWriteOptions(compression="lz4")
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return _read_table, (sink.getvalue(),)


def pack(value: Any) -> bytes:
    """Return a value as bytes, with the frames in it as compressed Arrow."""
    pickler = pickle.Pickler(sink := io.BytesIO())
    pickler.dispatch_table = {pl.DataFrame: _packed_frame, pa.Table: _packed_table}
    pickler.dump(value)
    return sink.getvalue()


unpack = pickle.loads


def _joined(pieces: list[Any]) -> Any:
    if isinstance(pieces[0], pa.Table):
        return pa.concat_tables(pieces)
    return pl.concat(pieces, how="diagonal_relaxed", rechunk=True)


@dataclass(frozen=True)
class Parts:
    """Numbered batches, each in the partition of its number. A number with no rows has none."""

    rdd: "RDD[tuple[int, bytes]]"
    count: int

    @classmethod
    def gather(cls, source: "RDD[Any]", cut: Step, count: int) -> "Parts":
        """Join pieces into parts. `cut` yields an item's pieces as (part, order in it, rows)."""

        def send(items: Iterable[Any]) -> Iterator[tuple[int, tuple[int, bytes]]]:
            return ((to, (order, pack(rows))) for item in items for to, order, rows in cut(item))

        def join(items: Iterable[tuple[int, tuple[int, bytes]]]) -> Iterator[tuple[int, bytes]]:
            if pieces := sorted(items):
                yield pieces[0][0], pack(_joined([unpack(rows) for _, (_, rows) in pieces]))

        sent = source.mapPartitions(Task(send)).partitionBy(count)
        return cls(sent.mapPartitions(Task(join), preservesPartitioning=True), count)

    def map(self, work: Step, *others: "Parts") -> "Parts":
        """Return what `work` makes of each part, beside the same part of the others, or None."""
        rdd: RDD[Any] = self.rdd.mapValues(lambda packed: (0, packed))
        for side, other in enumerate(others, 1):
            rdd = rdd.union(other.rdd.mapValues(lambda packed, side=side: (side, packed)))  # type: ignore[misc]
        sides = range(1 + len(others))

        def run(items: Iterable[tuple[int, tuple[int, bytes]]]) -> Iterator[tuple[int, bytes]]:
            found = {side: (number, unpack(packed)) for number, (side, packed) in items}
            if 0 in found:
                given = (found[side][1] if side in found else None for side in sides)
                yield found[0][0], pack(work(*given))

        together = rdd.partitionBy(self.count)  # moves nothing, as all are partitioned alike
        return Parts(together.mapPartitions(Task(run), preservesPartitioning=True), self.count)

    def numbered(self, work: Step) -> "Parts":
        """Return what `work` makes of each part's number and the part."""
        task = Task(lambda item: (item[0], pack(work(item[0], unpack(item[1])))))
        return Parts(self.rdd.map(task, preservesPartitioning=True), self.count)

    def _sent(self, target: Callable[[int], pl.Expr], count: int) -> "Parts":
        def cut(item: tuple[int, bytes]) -> Iterator[tuple[int, int, pl.DataFrame]]:
            number, packed = item
            rows = unpack(packed).with_columns(_to=target(number))
            for (to,), piece in rows.partition_by("_to", as_dict=True, include_key=False).items():
                yield to, number, piece

        return Parts.gather(self.rdd, cut, count)

    def shelved(self, count: int) -> "Parts":
        """Return a part for each `shelf`, a number below `count`, with its rows in their order."""
        shelf, parts = pl.col("shelf").cast(pl.Int64), self
        if self.count * count > MOST_PIECES:
            senders, shelves = (int(n**0.5) + 1 for n in (self.count, count))
            hubs = (self.count // senders + 1) * shelves
            parts = self._sent(lambda number: number // senders * shelves + shelf % shelves, hubs)
        return parts._sent(lambda _: shelf, count)

    def by_hash(self, key: pl.Expr, count: int) -> "Parts":
        """Return `count` parts, each with all the rows of some hashes."""
        return self.map(lambda rows: rows.with_columns(shelf=key % count)).shelved(count)

    def returned(self, starts: np.ndarray) -> "Parts":
        """Send each row to the part that holds the place `at`, given where each part starts."""

        def addressed(rows: pl.DataFrame) -> pl.DataFrame:
            return rows.with_columns(shelf=starts.searchsorted(rows["at"].to_numpy(), "right") - 1)

        return self.map(addressed).shelved(len(starts)).map(lambda rows: rows.drop("shelf"))

    def kept(self) -> "Parts":
        """Keep the parts on the workers' disks for as long as anything refers to them."""
        return Parts(self.rdd.persist(StorageLevel.DISK_ONLY), self.count)

    def each(self, work: Step) -> list[Any]:
        """Bring to the driver what `work` makes of each part, in order; it must be small."""
        return [unpack(packed) for _, packed in self.map(work).rdd.collect()]

    def reduced(self, shrink: Step, first: Step | None = None) -> pl.DataFrame:
        """Bring to the driver what is left when frames are shrunk, joined and shrunk again."""
        parts = self.map(first or shrink)
        while parts.count > _FAN:
            fewer = -(-parts.count // _FAN)
            parts = parts._sent(lambda number: pl.lit(number // _FAN), fewer).map(shrink)
        return shrink(_joined(parts.each(lambda rows: rows)))

    def some(self, numbers: list[int]) -> list[Any]:
        """Bring these parts to the driver."""
        found = self.rdd.context.runJob(self.rdd, iter, numbers)
        return [unpack(packed) for _, packed in found]

    def __iter__(self) -> Iterator[Any]:
        """Bring the parts to the driver one after another, having made them all at once."""
        self.kept().rdd.count()
        return (unpack(packed) for _, packed in self.rdd.toLocalIterator())
