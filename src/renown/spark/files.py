"""Read files that the workers can see as posts."""

import contextlib
import logging
import tempfile
from collections.abc import Iterator
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import polars as pl
from pyspark import SparkContext, StorageLevel

from renown.errors import InputError
from renown.notes import Notes, log
from renown.options import ReadOptions
from renown.sources.files.reading import Reading
from renown.spark.parts import pack, unpack
from renown.spark.sources import Batches, Source
from renown.spark.tasks import Task


def _read_file(number: int, path: Path, folder: Path, options: ReadOptions) -> Iterator[Any]:
    """Yield each batch's key, and its posts, own rows and what the driver should know of it."""
    log.addHandler(warned := BufferingHandler(10_000))
    with tempfile.TemporaryDirectory(prefix="renown-") as scratch:
        try:
            with contextlib.chdir(folder if folder.is_dir() else Path()):
                reading = Reading([path], options, Path(scratch))
        finally:
            log.removeHandler(warned)
        warnings = {r.getMessage() for r in warned.buffer if r.levelno >= logging.WARNING}
        told = [(line, line in warnings) for line in reading.notes.lines]
        for at, (posts, own) in enumerate(zip(reading.posts, reading.own_rows(), strict=True)):
            packed = pack(posts.drop("row"))
            facts = posts.height, len(packed), pack(own.clear()), [] if at else told
            yield (number, at), (packed, pack(own), facts)


def read_files(
    context: SparkContext, paths: list[Path], options: ReadOptions, notes: Notes
) -> Source:
    """Read each file on a worker, just as one machine would."""
    folder = Path.cwd()
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise InputError(
                f"There is no file {path}. With Spark, name files that every worker sees at the "
                "same path; for a store such as S3, give renown.spark a Spark frame."
            )
    read = Task(lambda item: _read_file(item[0], item[1], folder, options))
    rdd = context.parallelize(list(enumerate(paths)), len(paths)).flatMap(read)
    facts = dict(rdd.persist(StorageLevel.DISK_ONLY).mapValues(lambda batch: batch[2]).collect())
    heights, sizes, shapes, told = zip(*facts.values(), strict=True)
    for line, is_warning in (note for lines in told for note in lines):
        (notes.warn if is_warning else notes.tell)(line)
    shape = pl.concat(map(unpack, dict.fromkeys(shapes)), how="diagonal_relaxed")
    by_key = dict(zip(facts, heights, strict=True))

    def own(_: Any, batch: Any) -> pl.DataFrame:
        return pl.concat([shape, unpack(batch[1])], how="diagonal_relaxed")

    posts = Batches(rdd, by_key, lambda _, batch: unpack(batch[0]))
    return Source(posts, Batches(rdd, by_key, own), sum(sizes))
