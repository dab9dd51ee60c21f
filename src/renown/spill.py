"""Batches kept on disk, so that memory holds only one batch's text at a time."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import polars as pl

from renown.threads import in_step


def _write(job: tuple[pl.DataFrame, Path]) -> pl.DataFrame:
    """Write a batch, and return its shape. Even the lightest compression would triple the time."""
    batch, path = job
    batch.write_parquet(
        draft := path.with_suffix(".new"), compression="uncompressed", statistics=False
    )
    draft.replace(path)
    return batch.clear()


class Spill:
    """Frames written to a scratch folder, to be read back in order or as one lazy frame.

    Batches may differ in their columns; they come back with all columns, in common types.
    """

    def __init__(self, batches: Iterable[pl.DataFrame], scratch: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self._parts: list[Path] = []
        self.height = 0

        def placed(batch: pl.DataFrame) -> tuple[pl.DataFrame, Path]:
            self._parts.append(self.folder / f"{len(self._parts)}.parquet")
            self.height += batch.height
            return batch, self._parts[-1]

        shapes = in_step(_write, (placed(batch) for batch in batches if batch.height))
        self.schema = pl.concat([pl.DataFrame(), *shapes], how="diagonal_relaxed").schema

    def _scans(self) -> Iterator[pl.LazyFrame]:
        for part in self._parts:
            rows = pl.scan_parquet(part, glob=False)
            own = rows.collect_schema()
            yield (
                rows.select(
                    (pl.nth(own.names().index(name)) if name in own else pl.lit(None))
                    .cast(kind)
                    .alias(name)
                    for name, kind in self.schema.items()
                )
                if own != self.schema
                else rows
            )

    def rewrite(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> None:
        """Replace each batch with a changed one of the same rows; all get the same columns."""
        for shape in list(in_step(_write, zip(map(change, self), self._parts, strict=True))):
            self.schema = shape.schema

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """Yield the batches."""
        return (rows.collect() for rows in self._scans())

    def numbered(self) -> Iterator[pl.DataFrame]:
        """Yield the batches with `at`, each row's place among all."""
        start = 0
        for batch in self:
            yield batch.with_row_index("at", start)
            start += batch.height

    def scan(self) -> pl.LazyFrame:
        """Return all batches as one lazy frame."""
        return pl.concat(self._scans())


def shelved(batches: Iterable[pl.DataFrame], scratch: Path) -> Iterator[pl.DataFrame]:
    """Yield the rows of each `shelf` as one frame, in their order, with one shelf in memory."""
    files: dict[int, list[Path]] = {}
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        for number, batch in enumerate(batches):
            for (shelf,), part in batch.partition_by("shelf", as_dict=True).items():
                files.setdefault(shelf, []).append(Path(folder, f"{shelf}-{number}"))
                # The older layout of text leaves behind what only other rows point to.
                part.drop("shelf").write_ipc(files[shelf][-1], compat_level=pl.CompatLevel.oldest())
        for shelf in sorted(files):
            yield pl.concat([pl.read_ipc(file.read_bytes()) for file in files[shelf]], rechunk=True)
