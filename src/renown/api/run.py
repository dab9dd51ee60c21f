"""One pass from files or a frame to mentions, shared by reports and scored files."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import tzinfo
from pathlib import Path
from typing import Any

import polars as pl

from renown.brands.brand import Brand, parse_brands
from renown.brands.matching import Matcher
from renown.errors import InputError
from renown.models.base import Model
from renown.options import ReadOptions
from renown.pipeline import to_mentions
from renown.reputation.findings import no_match
from renown.sources.files.reading import Reading
from renown.trust.repeats import settle_repeats

Brands = Iterable[str | Brand] | str | Brand | None
Progress = Callable[[int, int], None]
"""Is told how many posts are done, and of how many."""


def read_options(given: dict[str, Any]) -> ReadOptions:
    """Return keyword arguments as options."""
    known = [field.name for field in fields(ReadOptions)]
    if "brand" in given:
        raise InputError('There is no option brand. Name one or several with brands=["Lumo"].')
    if unknown := set(given) - set(known):
        raise InputError(f"There is no option {min(unknown)!r}. Reading takes {', '.join(known)}.")
    if given.get("date_order") not in (None, "dmy", "mdy", "ymd"):
        raise InputError(f"date_order cannot be {given['date_order']!r}. Choose dmy, mdy or ymd.")
    try:
        "".encode(given.get("encoding") or "utf-8")
    except LookupError:
        raise InputError(
            f"There is no encoding {given['encoding']!r}. Try utf-8 or cp1252."
        ) from None
    if isinstance(zone := given.get("timezone"), tzinfo):
        given = given | {"timezone": str(zone)}
    return ReadOptions(**given)


def with_index(source: Any) -> Any:
    """Give a pandas frame its index as columns, where that has a name or holds times."""
    if not hasattr(source, "reset_index") or not hasattr(source, "columns"):
        return source
    more = {}
    for level, name in enumerate(source.index.names):
        cells = source.index.get_level_values(level)
        if name is not None or cells.dtype.kind == "M":
            more["index" if name is None else str(name)] = cells
    return source.assign(**{name: more[name] for name in more if name not in source.columns})


@dataclass(frozen=True)
class BrandChoice:
    """Which brands a run is about, and how its posts come by them."""

    brands: list[Brand]
    assigned: bool

    @classmethod
    def parse(cls, brands: Brands, assign_brand: str | None, options: ReadOptions) -> "BrandChoice":
        """Read the brand options, of which assigning one brand excludes the others."""
        named = parse_brands(brands)
        if assign_brand is None:
            return cls(named, assigned=False)
        merged = parse_brands([assign_brand, *named])
        if options.brand_column or len(merged) > 1:
            raise InputError(
                "--assign-brand gives every post to one brand, so it cannot go with "
                "--brand-column or another --brand. Use one of them."
            )
        return cls(merged, assigned=True)

    def matcher(self, stated: pl.Series, options: ReadOptions) -> Matcher | None:
        """Return what pairs posts with brands, given the distinct brands that the posts state."""
        if self.assigned:
            return Matcher.from_column([self.brands[0].name], self.brands)
        if options.brand_column or len(stated):
            return Matcher.from_column(stated, self.brands)
        return Matcher(self.brands) if self.brands else None

    def given_to(self, posts: pl.DataFrame) -> pl.DataFrame:
        """Give posts the assigned brand, if there is one."""
        return posts.with_columns(brand=pl.lit(self.brands[0].name)) if self.assigned else posts


class Run:
    """Posts that have been read, and the brands to score them for."""

    def __init__(
        self, source: Any, choice: BrandChoice, options: ReadOptions, scratch: Path
    ) -> None:
        self.scratch = scratch
        self.reading = Reading(with_index(source), options, scratch)
        self._choice = choice
        stated = self.reading.posts.scan().select(pl.col("brand").drop_nulls())
        values = stated.unique(maintain_order=True).collect()["brand"]
        self.matcher = choice.matcher(values, options)

    def posts(self) -> Iterator[pl.DataFrame]:
        """Yield the posts with their repeats settled, batch for batch as they were read."""
        return map(self._choice.given_to, settle_repeats(self.reading.posts))

    def mentions(
        self,
        batches: Iterable[pl.DataFrame],
        model: Model,
        progress: Progress | None,
        whole: bool = False,
    ) -> Iterator[pl.DataFrame]:
        """Yield the mentions of each batch of posts; raise at the end if no post had a brand."""
        done, matched, total = 0, whole, self.reading.posts.height
        for batch in batches:
            parts = []
            for posts in batch.iter_slices(model.batch_rows):
                parts.append(to_mentions(posts, self.matcher, model, whole))
                matched = matched or parts[-1]["brand"].count() > 0
                done += posts.height
                if progress:
                    progress(done, total)
            if parts:
                yield pl.concat(parts)
        if not matched:
            raise InputError(
                no_match(list(self.matcher.brands) if self.matcher else [], f"{total:,} read")
            )


@contextmanager
def start(source: Any, choice: BrandChoice, options: ReadOptions) -> Iterator[Run]:
    """Read the source into a private scratch folder that lasts for the block."""
    with tempfile.TemporaryDirectory(prefix="renown-") as scratch:
        yield Run(source, choice, options, Path(scratch))
