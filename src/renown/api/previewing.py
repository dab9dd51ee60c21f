"""A look at a file before it is imported: its columns, and what brand names would match."""

import calendar
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.run import read_options
from renown.brands.brand import Brand
from renown.brands.matching import Matcher
from renown.notes import Notes
from renown.sources.files.formats import read_rows
from renown.sources.files.reading import Reading
from renown.sources.files.rows import BROKEN, LINE
from renown.text.lists import word_list
from renown.text.patterns import LINK

_SAMPLED, _SHOWN, _NAMES, _TERMS = 20_000, 5, 8, 6
_DATES = [name.lower() for name in (*calendar.day_name, *calendar.month_name)]
_NAME = r"[@#][A-Za-z]\w{2,30}|\b\p{Lu}[\p{L}\d]{2,30}(?: \p{Lu}[\p{L}\d]{1,30})?"


@dataclass(frozen=True)
class Preview:
    """What reading a file found."""

    rows: int
    roles: dict[str, list[str]]
    """The columns that hold the text, the time, the author and the rest."""
    layout: str | None
    notes: list[str]
    sample: pl.DataFrame
    """`text`, `created_at`, `author` and `brand` of evenly spaced posts."""

    @classmethod
    def of(cls, path: Path, options: dict[str, Any]) -> "Preview":
        """Read a file as an import would."""
        with tempfile.TemporaryDirectory(prefix="renown-") as scratch:
            reading = Reading(path, read_options(options), Path(scratch))
            (table,), rows = reading.tables, reading.posts.height
            posts = reading.posts.scan().gather_every(-(-rows // _SAMPLED))
            sample = posts.select(pl.col("text").str.head(2000), "created_at", "author", "brand")
            notes = [line for line in reading.notes.lines if "text from" not in line]
            return cls(rows, table.columns, table.layout.name or None, notes, sample.collect())

    @property
    def first(self) -> pl.DataFrame:
        """Return a few posts to show."""
        return self.sample.drop_nulls("text").head(_SHOWN)

    @property
    def is_whole(self) -> bool:
        """Tell whether counts are of all posts, rather than scaled up from a sample."""
        return self.sample.height == self.rows

    def _scaled(self, count: int) -> int:
        return round(count * self.rows / self.sample.height)

    def matches(self, brand: Brand) -> int:
        """Return about how many posts are about a brand."""
        return self._scaled(
            Matcher.for_posts(self.sample, [brand]).pair(self.sample)["brand"].count()
        )

    def terms(self, brand: Brand) -> list[dict[str, Any]]:
        """Return terms that the brand misses, each with the `posts` that it would add."""
        from renown.brands.suggestions import suggestions

        found = suggestions(self.sample, [brand], _TERMS).filter(action="add")
        return [{"term": t, "posts": self._scaled(n)} for t, n in found["term", "posts"].rows()]

    def names(self) -> list[str]:
        """Return what the posts name most often, as guesses at their brands."""
        if len(stated := self.sample["brand"].drop_nulls()):
            return stated.value_counts(sort=True)["brand"].head(_NAMES).to_list()
        texts = self.sample["text"].drop_nulls().head(5_000).str.replace_all(LINK, " ")
        name, key, posts = pl.col("name"), pl.col("key"), pl.col("posts")
        # A capital that only opens a sentence says nothing.
        inside = texts.str.replace_all(r"(^|[.!?:\"“]\s*)\p{Lu}\p{L}*", " ")
        found = (
            inside.str.extract_all(_NAME)
            .list.unique()
            .explode()
            .drop_nulls()
            .to_frame("name")
            .group_by(name)
            .len("posts")
            .with_columns(key=name.str.to_lowercase().str.replace_all("[ @#]", ""))
            .filter(~key.is_in([*word_list("filler"), *_DATES]))
            .sort(name.str.contains(r"^\p{Lu}"), posts, name, descending=True)
            .group_by(key)
            .agg(name.first().str.strip_chars_start("@#"), posts.sum())
            .filter(posts >= max(2, 0.02 * len(texts)))
            .sort(posts, name, descending=[True, False])
        )
        kept: dict[str, str] = {}
        for spelled, shown in found["key", "name"].rows():
            if not any(spelled in known or known in spelled for known in kept):
                kept[spelled] = shown
        return list(kept.values())[:_NAMES]


def columns_of(path: Path, options: dict[str, Any]) -> list[str]:
    """Return a file's own columns, to choose among."""
    with tempfile.TemporaryDirectory(prefix="renown-") as scratch:
        batches = read_rows(str(path), path, read_options(options), Path(scratch), Notes())
        return [
            name for name in next(batches, pl.DataFrame()).columns if name not in (LINE, BROKEN)
        ]
