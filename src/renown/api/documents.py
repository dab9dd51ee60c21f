"""Any corpus as documents: files, a folder, a frame, or a list of texts."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.run import read_options
from renown.errors import InputError
from renown.notes import spoken_counts
from renown.options import TermOptions
from renown.schema import NOT_POSTS
from renown.sources.files.columns import find_column
from renown.sources.files.reading import Reading, files_in, to_series
from renown.text.coding import Terms
from renown.text.lists import word_list


def split_options(options: dict[str, Any]) -> tuple[TermOptions, dict[str, Any]]:
    """Return the options about terms, and the rest, which are about reading."""
    names = {field.name for field in fields(TermOptions)}
    own = {name: value for name, value in options.items() if name in names}
    return TermOptions(**own), {name: value for name, value in options.items() if name not in names}


def terms_of(
    options: TermOptions, *, ngrams: int = 1, stop_list: str | None = "stop_words"
) -> Terms:
    """Return how to make terms; the arguments are the caller's defaults."""
    stop_words = word_list(stop_list) if stop_list and not options.stop_words else []
    if options.stop_words and options.stop_words != "none":
        try:
            listed = Path(options.stop_words).read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"--stop-words needs a UTF-8 file of words, or 'none' ({error})."
            ) from None
        stop_words = listed.lower().replace(",", " ").replace("’", "'").split()
    longest = ngrams if options.ngrams is None else options.ngrams
    return Terms(tuple(stop_words), options.stem_language if options.stem else None, (1, longest))


class Documents:
    """A corpus that has been read. Times are read only on request, so odd dates stop nothing."""

    def __init__(self, source: Any, options: dict[str, Any], scratch: Path, timed: bool) -> None:
        is_texts = isinstance(source, list | tuple) and not any(isinstance(s, Path) for s in source)
        if is_texts or hasattr(source, "dtype"):
            source = to_series(source).to_frame("text")
        self.inputs = files_in(source)
        self.reading = Reading(
            source, read_options(options if timed else options | {"time_column": "none"}), scratch
        )
        self.names = next(self.reading.own_rows()).columns

    def column(self, wanted: str, option: str) -> str:
        """Return the name of the column that an option asks for."""
        name = find_column("The corpus", self.names, wanted, option)
        if option == "--label-column" and any(
            name in t.columns["text"] for t in self.reading.tables
        ):
            raise InputError(f"{name!r} cannot be both the label and the text. Pass --text-column.")
        return name

    def rows(self, **own: str) -> pl.DataFrame:
        """Return the rows with text: `id`, `text` and more, and the named columns of their own."""
        kept = ["row", "id", "text", "created_at", "repost", "brand", "language", "line", "flag"]
        rows = self.reading.posts.scan().select(kept).collect()
        if own:
            rows = rows.hstack(
                pl.concat(
                    b.select(**{k: b[v] for k, v in own.items()}) for b in self.reading.own_rows()
                )
            )
        is_aside = pl.col("flag").is_in(NOT_POSTS).fill_null(False)
        if aside := dict(rows.filter(is_aside)["flag"].value_counts(sort=True).rows()):
            if sum(aside.values()) == rows.height:
                raise InputError(
                    f"No row has text to read ({spoken_counts(aside)}). Check --text-column."
                )
            self.reading.notes.warn(f"Rows set aside: {spoken_counts(aside)}")
            rows = rows.filter(~is_aside)
        return rows.with_columns(pl.col("id").fill_null((pl.col("row") + 1).cast(pl.String)))

    def having(self, rows: pl.DataFrame, column: str, what: str) -> pl.DataFrame:
        """Return the rows with a value in a column, and note how many have none."""
        if missing := rows[column].null_count():
            if missing == rows.height:
                raise InputError(f"No row has {what}. Check the column that you named.")
            self.reading.notes.warn(f"Rows set aside for want of {what}: {missing:,}")
        return rows.drop_nulls(column)


@contextmanager
def opened(source: Any, options: dict[str, Any], timed: bool = False) -> Iterator[Documents]:
    """Read a corpus into a private scratch folder that lasts for the block."""
    with tempfile.TemporaryDirectory(prefix="renown-") as scratch:
        yield Documents(source, options, Path(scratch), timed)
