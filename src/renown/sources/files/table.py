"""One file or frame: which columns it has, and what in it the user should hear of."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from renown import limits
from renown.errors import InputError
from renown.notes import Notes
from renown.options import ReadOptions
from renown.schema import Flag
from renown.sources.files.columns import choose_columns
from renown.sources.files.conversion import MISSING, Conversion, intact_ids
from renown.sources.files.layouts import recognise
from renown.sources.files.names import rank
from renown.sources.files.rows import BROKEN, LINE, check_width, without_total
from renown.sources.files.times import find_order
from renown.spill import Spill
from renown.threads import in_step

_SAMPLE = 200
Faults = dict[str, tuple[int, list[int]]]
"""For each fault, how many rows have it, and the lines of the first."""


def faults_in(rows: pl.DataFrame, posts: pl.DataFrame, conversion: Conversion) -> Faults:
    """Return what looks wrong in a batch of rows and their posts."""
    tests = {
        "unreadable (broken, cut off, or with too few or too many cells)": rows[BROKEN],
        f"over the limit of {limits.TEXT_CHARACTERS:,} characters": posts["flag"] == Flag.TOO_LONG,
        "with a time that cannot be read, kept but left out of the trend": (
            conversion.cells(rows, "time").is_not_null() & posts["created_at"].is_null()
        ),
        "with an id damaged by a spreadsheet (such as 1.90E+18), told apart without it": (
            conversion.cells(rows, "id").is_not_null() & posts["id"].is_null()
        ),
        "with characters that did not decode (see --encoding)": (
            posts["text"].str.contains("\ufffd", literal=True)
        ),
    }
    found = {fault: rows[LINE].filter(where) for fault, where in tests.items()}
    return {
        fault: (len(lines), lines.head(5).to_list()) for fault, lines in found.items() if len(lines)
    }


class Table:
    """The rows of one source, with the columns that Renown took from it."""

    def __init__(
        self,
        name: str,
        rows: Iterable[pl.DataFrame],
        options: ReadOptions,
        scratch: Path,
        notes: Notes,
    ) -> None:
        self.name, self._notes = name, notes
        self._samples: dict[str, pl.Series] = {}
        self.rows = Spill(map(self._sample, map(without_total, rows)), scratch)
        if not self.rows.height:
            raise InputError(f"{name} is empty: it has no rows of posts. Check the export.")
        if not self._samples:
            raise InputError(f"No record in {name} can be read. Check that the export is whole.")
        self.layout = recognise(self._samples)
        self.columns = choose_columns(name, self._samples, options, self.layout.columns)
        zone = self.layout.zone or options.timezone or "UTC"
        self.conversion = Conversion(name, self._source(), self.columns, self.layout, zone, "dmy")
        self._check_ids()
        known = self.layout.name and f" ({self.layout.name})"
        took = (
            f"{role} from {' or '.join(map(repr, names))}" for role, names in self.columns.items()
        )
        notes.tell(f"{name}: {self._height():,} rows{known}; {', '.join(took)}")
        self._warn_of_layout(options)
        if time := self.columns.get("time"):
            if re.search(r"(?<![a-z])(utc|gmt)(?![a-z+-])", time[0].lower()):
                self.conversion.zone = "UTC"
            self.conversion.order = options.date_order or find_order(
                self._cells(time[0]), f"{name}, column {time[0]!r},", self.layout.date_order
            )
        elif options.time_column is None:
            for column, values in self._samples.items():
                if rank(column, "time") and len(values):
                    notes.warn(f"{name}: {column!r} holds no times to read, but {values[0]!r:.60}")
        self._named_time = options.time_column is not None

    def _height(self) -> int:
        return self.rows.height

    def _cells(self, column: str) -> Iterable[pl.Series]:
        return (batch[column] for batch in self.rows)

    def _check_ids(self) -> None:
        """Do without an id column whose values stand for threads or products, not posts."""
        first = next(iter(self.rows))
        pairs = (
            pl.select(
                id=intact_ids(self.conversion.cells(first, "id")),
                text=first[self.columns["text"][0]],
            )
            .drop_nulls()
            .unique()
        )
        if 2 * pairs["id"].n_unique() < pairs.height:
            self._notes.warn(
                f"{self.name}: different texts share the ids in {self.columns.pop('id')[0]!r}, "
                "so it is not used"
            )

    def _warn_of_layout(self, options: ReadOptions) -> None:
        if self.layout.warning:
            self._notes.warn(f"{self.name}: {self.layout.warning}")
        if self.layout.zone_is_local and not options.timezone and "time" in self.columns:
            self._notes.warn(
                f"{self.name}: its times are local and name no zone, "
                "so they were read as UTC; pass --timezone"
            )
        if self.layout.reviews:
            self._notes.tell(
                f"{self.name}: reviews seldom name their brand; --assign-brand gives them one"
            )

    def _source(self) -> str:
        """Name the series of exports that this table is one of: by layout, columns and network."""
        if self.layout.name:
            return self.layout.name
        networks: Sequence[str] | pl.Series = (
            self._samples[self.columns["network"][0]].unique() if "network" in self.columns else []
        )
        shape = zlib.crc32(repr(sorted(name.lower() for name in self._samples)).encode())
        return f"files {shape:08x}" + (f" from {networks[0]}" if len(networks) == 1 else "")

    def _sample(self, batch: pl.DataFrame) -> pl.DataFrame:
        for column in batch.drop(LINE, BROKEN):
            if (
                not (column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration))
                and len(self._samples.get(column.name, ())) < _SAMPLE / 10
            ):
                values = column.drop_nulls()
                if values.dtype == pl.String:
                    values = values.head(5 * _SAMPLE).str.head(500)
                    values = values.filter(~values.str.strip_chars().is_in(MISSING))
                if len(values) >= len(self._samples.get(column.name, ())):
                    self._samples[column.name] = values.head(_SAMPLE)
        check_width(self.name, len(self._samples))
        return batch

    def posts(self) -> Iterator[pl.DataFrame]:
        """Yield a batch of posts for each batch of rows, and then note what looked wrong."""
        faults, timed = [], 0

        def converted(rows: pl.DataFrame) -> tuple[pl.DataFrame, Faults]:
            posts = self.conversion.posts(rows)
            return posts, faults_in(rows, posts, self.conversion)

        for posts, found in in_step(converted, self.rows):
            timed += posts["created_at"].count()
            faults.append(found)
            yield posts
        self.warn_of(faults, timed)

    def warn_of(self, batches: Iterable[Faults], timed: int) -> None:
        """Note the faults of all batches, given how many of their posts have a time."""
        faults: Faults = {}
        for fault, (more, lines) in (item for batch in batches for item in batch.items()):
            count, first = faults.get(fault, (0, []))
            faults[fault] = count + more, (first + lines)[:5]
        if self._named_time and "time" in self.columns and not timed:
            raise InputError(
                f"{self.name} has no readable times in {self.columns['time'][0]!r}. "
                "Pass --time-column with another column, or 'none'."
            )
        for fault, (count, first) in faults.items():
            places = ", ".join(map(str, first)) + ", …" * (count > len(first))
            self._notes.warn(
                f"{self.name}: {count:,} {'row' if count == 1 else 'rows'} {fault}: line {places}"
            )
