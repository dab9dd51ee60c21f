"""A table's rows as posts, once its columns are chosen."""

from dataclasses import dataclass

import polars as pl

from renown.options import DateOrder
from renown.schema import POSTS, Flag, held_text, text_flag
from renown.sources.files.accounts import account_facts
from renown.sources.files.columns import REPOST_VALUE, Columns
from renown.sources.files.identity import identified
from renown.sources.files.layouts import Layout
from renown.sources.files.numbers import read_numbers
from renown.sources.files.rows import BROKEN, LINE
from renown.sources.files.times import read_times
from renown.text.patterns import REPOST, readable

MISSING = ["", "nan", "NaN", "null", "NULL", "None", "N/A", "n/a", "NA", "#N/A", "-", "[deleted]"]

_YEARS = (1901, 2199)  # others are placeholders for "unknown" or "never"
_ZERO_HOURS = 15  # so is Unix time 0, in whichever zone it was written


@dataclass
class Conversion:
    """What is known of a table: which columns to take, and how to read its times."""

    name: str
    source: str
    columns: Columns
    layout: Layout
    zone: str
    order: DateOrder

    def cells(self, rows: pl.DataFrame, role: str) -> pl.Series:
        """Return a role's column, with the usual ways to write "nothing" as null."""
        if role not in self.columns:
            return pl.repeat(None, rows.height, dtype=pl.String, eager=True)
        first, *others = (_filled(rows[name]) for name in self.columns[role])
        return pl.select(pl.coalesce(first, *others)).to_series() if others else first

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
        if self.layout.escaped_line_breaks:
            text = text.str.replace_all("\\n", "\n", literal=True)
        return pl.select(text.replace("", None)).to_series()

    def _times(self, rows: pl.DataFrame) -> pl.Series:
        times = self.cells(rows, "time")
        if "clock" in self.columns:
            day = times.cast(pl.String).str.replace(r"[ T]00:00(:00)?(\.0+)?$", "")
            clock = self.cells(rows, "clock").cast(pl.String).str.replace(r"^1899-\S+ ", "")
            joinable = ~day.str.contains(":", literal=True) & clock.is_not_null()
            times = (day + " " + clock).zip_with(joinable, times.cast(pl.String))
        times = read_times(times, self.zone, self.order)
        is_zero = times.dt.epoch("s").abs() < _ZERO_HOURS * 3600
        return times.set(is_zero | ~times.dt.year().is_between(*_YEARS), None)

    def posts(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Return a post for each row."""

        def count(role: str) -> pl.Expr:
            return pl.lit(read_numbers(self.cells(rows, role))).clip(0, 1e12).round()

        def label(role: str) -> pl.Expr:
            return pl.lit(self.cells(rows, role)).cast(pl.String)

        text, times = pl.lit(self._text(rows)), self._times(rows)
        rating = pl.lit(read_numbers(self.cells(rows, "rating")))
        # Files joined end to end repeat their header.
        named = [
            pl.lit(rows[name]).cast(pl.String) == name
            for names in self.columns.values()
            for name in names
        ]
        is_header = pl.all_horizontal(named[:3]) & (len(named) > 1)
        reactions = [
            count(role) for role in ("engagement", "likes", "replies") if role in self.columns
        ]
        posts = rows.select(
            id=intact_ids(self.cells(rows, "id")),
            text=held_text(text),
            created_at=times,
            author=label("author").str.strip_prefix("@"),
            language=label("language"),
            network=pl.coalesce(
                label("network").str.normalize("NFKC"), pl.lit(self.layout.network, pl.String)
            ),
            rating=pl.when(rating.is_between(0, 100)).then(rating),
            link=label("link").str.replace("^/", self.layout.link_start + "/"),
            engagement=pl.sum_horizontal(reactions) if reactions else None,
            reposts=count("reposts"),
            audience=count("audience"),
            repost=(
                label("repost").str.contains(REPOST_VALUE) | text.str.contains(REPOST)
            ).fill_null(False),
            brand=label("brand"),
            key=None,
            source=pl.lit(self.source),
            file=pl.lit(self.name),
            line=LINE,
            flag=pl.when(BROKEN)
            .then(Flag.UNREADABLE.expr)
            .when(is_header | (text.is_null() & pl.lit(times).is_null() & bool(self.layout.name)))
            .then(Flag.NOT_A_POST.expr)
            .otherwise(text_flag(text)),
        )
        posts = posts.hstack(account_facts(rows, self.zone, self.order))
        posts = identified(posts.cast(POSTS), self.layout.link_is_identity)
        on_x = (
            pl.col("key").str.extract("^x:(.*)")
            if self.layout.network == "X"
            else pl.lit(None, pl.String)
        )
        return posts.with_columns(pl.col("link").fill_null("https://x.com/i/status/" + on_x))


def intact_ids(ids: pl.Series) -> pl.Expr:
    """Return ids as text, and null where floating point has rounded their last digits away."""
    text = pl.lit(ids).cast(pl.String).str.strip_chars("\"'")
    damaged = text.str.contains(
        r"^[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+$|^[0-9]{16,}\.0$|^[0-9]{14,}0000$"
    )
    return pl.when(~damaged).then(text.str.strip_suffix(".0"))


def _filled(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        return values.fill_nan(None)
    if values.dtype.is_numeric() or values.dtype.is_temporal():
        return values
    values = values.cast(pl.String, strict=False).str.strip_chars()
    return values.set(values.is_in(MISSING), None)
