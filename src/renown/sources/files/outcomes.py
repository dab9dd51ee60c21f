"""A sheet of outcomes: names, dates and numbers, with a message for any other kind of cell."""

import os
import re
from pathlib import Path
from typing import Any

import polars as pl

from renown.errors import InputError
from renown.options import DateOrder
from renown.sources.files.columns import find_column
from renown.sources.files.conversion import MISSING
from renown.sources.files.names import spellings
from renown.sources.files.numbers import read_decimals
from renown.sources.files.reading import to_frame
from renown.sources.files.sheet import read_sheet
from renown.sources.files.times import find_order, read_times


class Outcomes:
    """Hands out each column once: the one named, or else the only one that could be meant."""

    def __init__(self, source: Any, known_column: str | None, called: str = "the outcomes") -> None:
        is_file = isinstance(source, str | os.PathLike)
        self.name = str(source) if is_file else called
        self.inputs = [Path(source)] if is_file else []
        self._rows = read_sheet(Path(source), known_column) if is_file else to_frame(source)
        self._free = [name for name in self._rows.columns if self._rows[name].count()]

    def _filled(self, name: str) -> pl.Series:
        values = self._rows[name]
        return (
            values.set(values.is_in([*MISSING, "TBD", "tbd", "?"]), None)
            if values.dtype == pl.String
            else values
        )

    def _is_mostly(self, name: str, read: pl.Series) -> bool:
        return read.count() > self._filled(name).count() / 2

    def _take(self, wanted: str | None, option: str, usual: str, fitting: list[str]) -> pl.Series:
        if wanted is None:
            known = [
                name
                for name in fitting
                if any(word in spellings(name)[0] for word in usual.split())
            ]
            if len(choices := known or fitting) != 1:
                raise InputError(
                    f"Renown cannot tell which column of {self.name} is meant; its columns are "
                    f"{', '.join(self._rows.columns)}. Name it with {option}."
                )
            wanted = choices[0]
        name = find_column(self.name, self._rows.columns, wanted, option)
        self._free = [other for other in self._free if other != name]
        return self._filled(name)

    def _checked(self, values: pl.Series, read: pl.Series, kind: str) -> pl.Series:
        if len(
            odd := values.filter(
                values.is_not_null() & read.is_null() & (not values.dtype.is_float())
            )
        ):
            raise InputError(
                f"{self.name} has {odd[0]!r} in {values.name!r}, which is not {kind}. "
                "Mend it, or empty the cell."
            )
        return read.alias(values.name)

    @property
    def columns(self) -> list[str]:
        """Return the names of all columns."""
        return self._rows.columns

    def called(self, *patterns: str) -> pl.Series | None:
        """Return the column whose name, run together, fits the earliest pattern, if any does."""
        for pattern in patterns:
            for name in self._free:
                if re.fullmatch(pattern, spellings(name)[0]):
                    return self._take(name, "", "", [])
        return None

    def unused_numbers(self) -> list[str]:
        """Return the columns of numbers that have not been handed out."""
        plain = [
            n
            for n in self._free
            if self._rows[n].dtype.is_numeric() or self._rows[n].dtype == pl.String
        ]
        return [name for name in plain if self._is_mostly(name, read_decimals(self._rows[name]))]

    def numbers(self, wanted: str | None, option: str, usual: str = "") -> pl.Series:
        """Return a column of numbers, with null for an empty cell."""
        return self.as_numbers(self._take(wanted, option, usual, self.unused_numbers()))

    def as_numbers(self, values: pl.Series) -> pl.Series:
        """Read a column that was handed out as numbers."""
        text = values.drop_nulls().cast(pl.String)
        grouped, small = (
            text.str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$"),
            text.str.contains(r"^-?\d{1,3}$"),
        )
        if values.dtype == pl.String and grouped.any() and small.any() and (grouped | small).all():
            raise InputError(
                f"{self.name} has {text.filter(grouped)[0]!r} in {values.name!r}, "
                "where the point could mark decimals or thousands. "
                "Save the column with no thousands mark, or with another number of decimals."
            )
        return self._checked(values, read_decimals(values), "a number")

    def times(
        self, wanted: str | None, option: str, zone: str, order: DateOrder | None
    ) -> pl.Series:
        """Return a column of times in `zone`, each filled."""
        dated = [
            n
            for n in self._free
            if any(self._is_mostly(n, read_times(self._rows[n], "UTC", o)) for o in ("dmy", "mdy"))
        ]
        spelled = [name for name in dated if name not in self.unused_numbers()]
        values = self._take(
            wanted, option, "date release launch day week month time", spelled or dated
        )
        return self.as_times(values, zone, order)

    def as_times(self, values: pl.Series, zone: str, order: DateOrder | None) -> pl.Series:
        """Read a column that was handed out as times."""
        order = order or find_order([values], f"{self.name}, column {values.name!r},", None)
        return self.whole(
            self._checked(values, read_times(values, zone, order), "a date")
        ).dt.convert_time_zone(zone)

    def names(self, wanted: str | None, option: str) -> tuple[pl.Series, pl.Series]:
        """Return a column of different names, and each one's other terms from a column `terms`."""
        other = [name for name in self._free if spellings(name)[0] in ("terms", "aliases")]
        terms = (
            self._take(other[0], option, "", []).cast(pl.String)
            if other
            else pl.repeat("", self._rows.height, eager=True)
        )
        worded = [name for name in self._free if name not in self.unused_numbers()]
        names = self.whole(
            self._take(
                wanted, option, "name item title film movie product brand company airline", worded
            ).cast(pl.String)
        )
        if len(twice := names.filter(names.str.to_lowercase().is_duplicated())):
            raise InputError(
                f"{self.name} has more than one row for {twice[0]!r}. Keep one row for each."
            )
        return names.str.strip_chars(), terms.fill_null("")

    def whole(self, values: pl.Series) -> pl.Series:
        """Return the column, unless one of its cells is empty."""
        if values.null_count():
            raise InputError(
                f"{self.name} has an empty {values.name!r} "
                f"in data row {values.is_null().arg_true()[0] + 1}. "
                "Fill it in, or remove the row."
            )
        return values
