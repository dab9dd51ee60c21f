"""One file or frame, and its rows as posts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from renown import limits
from renown.errors import InputError
from renown.notes import Notes
from renown.options import ReadOptions
from renown.schema import POSTS, Flag
from renown.sources.files.columns import REPOST_VALUE, choose_columns
from renown.sources.files.names import rank
from renown.sources.files.numbers import read_numbers
from renown.sources.files.rows import BROKEN, LINE, check_width, without_total
from renown.sources.files.times import find_order, read_times
from renown.spill import Spill
from renown.text.patterns import REPOST, readable

_SAMPLE = 200
_MISSING = ["", "nan", "NaN", "null", "NULL", "None", "N/A", "n/a", "NA", "#N/A", "-", "[deleted]"]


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
        self.columns = choose_columns(name, self._samples, options)
        took = (
            f"{role} from {' or '.join(map(repr, names))}" for role, names in self.columns.items()
        )
        notes.tell(f"{name}: {self.rows.height:,} rows; {', '.join(took)}")
        self._zone, self._order = options.timezone, options.date_order or "dmy"
        if time := self.columns.get("time"):
            if re.search(r"(?<![a-z])(utc|gmt)(?![a-z+-])", time[0].lower()):
                self._zone = "UTC"
            spelled = (batch[time[0]] for batch in self.rows)
            self._order = options.date_order or find_order(spelled, f"{name}, column {time[0]!r},")
        elif options.time_column is None:
            for column, values in self._samples.items():
                if rank(column, "time") and len(values):
                    notes.warn(f"{name}: {column!r} holds no times to read, but {values[0]!r:.60}")
        self._named_time = options.time_column is not None

    def _sample(self, batch: pl.DataFrame) -> pl.DataFrame:
        for column in batch.drop(LINE, BROKEN):
            if (
                not column.dtype.is_nested()
                and len(self._samples.get(column.name, ())) < _SAMPLE / 10
            ):
                values = column.drop_nulls()
                if values.dtype in (pl.String, pl.Binary):
                    values = values.head(5 * _SAMPLE).cast(pl.String, strict=False).str.head(500)
                    values = values.filter(~values.str.strip_chars().is_in(_MISSING))
                if len(values) >= len(self._samples.get(column.name, ())):
                    self._samples[column.name] = values.head(_SAMPLE)
        check_width(self.name, len(self._samples))
        return batch

    def posts(self) -> Iterator[pl.DataFrame]:
        """Yield a batch of posts for each batch of rows, and then note what looked wrong."""
        faults: dict[str, tuple[int, list[int]]] = {}
        timed = 0
        for rows in self.rows:
            posts = self._convert(rows)
            timed += posts["created_at"].count()
            for fault, where in {
                "unreadable (broken, cut off, or with too few or too many cells)": rows[BROKEN],
                f"over the limit of {limits.TEXT_CHARACTERS:,} characters": posts["flag"]
                == Flag.TOO_LONG,
                "with a time that cannot be read, kept but left out of the trend": (
                    self._cells(rows, "time").is_not_null() & posts["created_at"].is_null()
                ),
                "with an id damaged by a spreadsheet (such as 1.90E+18), told apart without it": (
                    self._cells(rows, "id").is_not_null() & posts["id"].is_null()
                ),
                "with characters that did not decode (see --encoding)": (
                    posts["text"].str.contains("\ufffd", literal=True)
                ),
            }.items():
                if lines := rows[LINE].filter(where).to_list():
                    count, first = faults.get(fault, (0, []))
                    faults[fault] = count + len(lines), (first + lines)[:5]
            yield posts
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

    def _cells(self, rows: pl.DataFrame, role: str) -> pl.Series:
        """Return a role's column, with the usual ways to write "nothing" as null."""
        if role not in self.columns:
            return pl.repeat(None, rows.height, dtype=pl.String, eager=True)
        values = rows[self.columns[role][0]]
        if values.dtype.is_float():
            return values.fill_nan(None)
        if values.dtype.is_numeric() or values.dtype.is_temporal():
            return values
        values = values.cast(pl.String, strict=False).str.strip_chars()
        return values.set(values.is_in(_MISSING), None)

    def _text(self, rows: pl.DataFrame) -> pl.Series:
        def cleaned(role: str) -> pl.Expr:
            cells = (pl.lit(rows[name]) for name in self.columns[role])
            # The apostrophe is how a CSV keeps a cell from being read as a formula.
            return pl.coalesce(
                readable(c.cast(pl.String).str.replace(r"^'([=+\-@])", "$1")) for c in cells
            )

        text = cleaned("text")
        if "original" in self.columns:  # a repost's own text is often cut off
            quoted = text.str.extract(REPOST, 0).fill_null("") + cleaned("original")
            text = pl.coalesce(quoted, text)
        if "title" in self.columns:
            text = pl.concat_str(cleaned("title"), text, separator="\n\n", ignore_nulls=True)
        return pl.select(text.replace("", None)).to_series()

    def _times(self, rows: pl.DataFrame) -> pl.Series:
        times = self._cells(rows, "time")
        if "clock" in self.columns:
            day = times.cast(pl.String).str.replace(r"[ T]00:00(:00)?(\.0+)?$", "")
            clock = self._cells(rows, "clock").cast(pl.String).str.replace(r"^1899-\S+ ", "")
            joinable = ~day.str.contains(":", literal=True) & clock.is_not_null()
            times = (day + " " + clock).zip_with(joinable, times.cast(pl.String))
        return read_times(times, self._zone, self._order)

    def _convert(self, rows: pl.DataFrame) -> pl.DataFrame:
        def count(role: str) -> pl.Expr:
            return pl.lit(read_numbers(self._cells(rows, role))).clip(0, 1e12).round()

        def label(role: str) -> pl.Expr:
            return pl.lit(self._cells(rows, role)).cast(pl.String)

        text = pl.lit(self._text(rows))
        rating = pl.lit(read_numbers(self._cells(rows, "rating")))
        too_long = text.str.len_chars() > limits.TEXT_CHARACTERS
        reactions = [
            count(role) for role in ("engagement", "likes", "replies") if role in self.columns
        ]
        posts = rows.select(
            id=_intact(self._cells(rows, "id")),
            text=pl.when(~too_long).then(text),
            created_at=self._times(rows),
            author=label("author").str.strip_prefix("@"),
            language=label("language"),
            network=label("network").str.normalize("NFKC"),
            rating=pl.when(rating.is_between(0, 100)).then(rating),
            link=label("link"),
            engagement=pl.sum_horizontal(reactions) if reactions else None,
            reposts=count("reposts"),
            audience=count("audience"),
            repost=(
                label("repost").str.contains(REPOST_VALUE) | text.str.contains(REPOST)
            ).fill_null(False),
            brand=label("brand"),
            file=pl.lit(self.name),
            line=LINE,
            flag=pl.when(BROKEN)
            .then(Flag.UNREADABLE.expr)
            .when(text.is_null())
            .then(Flag.NO_TEXT.expr)
            .when(too_long)
            .then(Flag.TOO_LONG.expr),
        )
        return posts.cast(POSTS)


def _intact(ids: pl.Series) -> pl.Expr:
    """Return ids as text, and null where floating point has rounded their last digits away."""
    text = pl.lit(ids).cast(pl.String).str.strip_chars("\"'")
    damaged = text.str.contains(
        r"^[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+$|^[0-9]{16,}\.0$|^[0-9]{14,}0000$"
    )
    return pl.when(~damaged).then(text.str.strip_suffix(".0"))
