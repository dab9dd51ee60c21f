"""`renown.sample`, and labels coming back."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.evidence import evidence_of, inputs_of
from renown.api.run import Brands, Progress, read_options
from renown.errors import InputError
from renown.learning.labels import as_classes, tidy
from renown.models.loading import ModelChoice
from renown.reputation.evidence import Evidence
from renown.reputation.periods import Span, When
from renown.reputation.sample import TICKET, draw
from renown.schema import SENTIMENTS
from renown.sources.files.names import spellings
from renown.sources.files.reading import File, to_frame
from renown.sources.files.sheet import read_sheet
from renown.sources.files.times import check_zone
from renown.views.output import check_output, replacing
from renown.views.tables import WRITERS, write_table

_UNSURE = r"(?i)^(?:skip(?:ped)?|unsure|unclear|can.?t tell)$"


@dataclass(frozen=True, repr=False)
class Sample:
    """Random posts to label, with no sign of what the model makes of them."""

    drawn: pl.DataFrame
    inputs: Iterable[Path] = ()

    @classmethod
    def of(cls, evidence: Evidence, size: int, period: Span, inputs: Iterable[Path]) -> "Sample":
        """Draw `size` opinions of each brand."""
        drawn = draw(evidence.mentions, size, period)
        if drawn.is_empty():
            raise InputError("There are no opinions to draw from. Check the brands and the period.")
        return cls(drawn, inputs)

    @property
    def rows(self) -> pl.DataFrame:
        """Return `brand`, `text`, an empty `label`, and the `ticket` that proves the draw."""
        return self.drawn.select("brand", "text", "label", "ticket")

    def __repr__(self) -> str:
        """Return the rows, and what to do with them."""
        return f"Fill in the labels of .rows, or .save() them, for report(labels=...).\n{self.rows}"

    def save(self, output: File) -> None:
        """Write the sample as .xlsx, or as .csv, .parquet or .jsonl."""
        path = Path(output)
        check_output(path, WRITERS, self.inputs)
        if path.exists():
            raise InputError(f"{path} exists, and could hold labels. Choose another name.")
        if path.suffix.lower() == ".xlsx":
            from renown.views.sample import write_sample

            with replacing(path) as draft:
                write_sample(self.rows, draft)
        else:
            write_table([self.rows], path)


def check_size(size: int) -> None:
    """Refuse a sample of no posts."""
    if size < 1:
        raise InputError(f"A sample cannot have {size} posts. 200 for each brand is a good size.")


def sample(
    posts: Any,
    brands: Brands = None,
    size: int = 200,
    *,
    assign_brand: str | None = None,
    model: ModelChoice = "fast",
    since: When | None = None,
    until: When | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Sample:
    """Draw a random sample of each brand's opinions. The model serves only to screen the posts."""
    check_size(size)
    period = Span.parse(since, until, check_zone(read_options(options).timezone))
    with evidence_of(posts, brands, assign_brand, model, options, progress=progress) as evidence:
        return Sample.of(evidence, size, period, inputs_of(posts))


def read_labels(source: Any) -> pl.DataFrame:
    """Return `ticket` and `label` for the labelled rows of a sample: a file, or a frame."""
    is_file = isinstance(source, str | os.PathLike)
    name = str(source) if is_file else "The frame of labels"
    rows = read_sheet(Path(source), "ticket") if is_file else to_frame(source)
    known = {spellings(column)[0]: column for column in rows.columns}
    if "ticket" not in known or "label" not in known:
        raise InputError(
            f"{name} lacks the column ticket or label. Only a random sample can correct shares: "
            "draw one with renown evaluate --sample 200, and keep its columns. "
            f"To measure the model on other labels, use renown evaluate."
        )
    given = pl.DataFrame({key: rows[known[key]].cast(pl.String) for key in ("ticket", "label")})
    words = given["label"].set(given["label"].str.contains(_UNSURE), None)
    given = given.with_columns(pl.col("ticket").str.to_lowercase(), typed=tidy(words))
    given = given.drop_nulls("typed")
    given = given.with_columns(label=as_classes(given["typed"], SENTIMENTS))
    if len(odd := given.filter(pl.col("label").is_null())["typed"]):
        raise InputError(
            f"{name} has the label {odd[0]!r}. Write negative, neutral or positive, "
            "or leave the cell empty."
        )
    if given.is_empty():
        raise InputError(f"{name} has no labels yet. Fill in its column label.")
    is_drawn = pl.col("ticket").str.contains(TICKET).fill_null(False)
    given = given.select("label", ticket=pl.when(is_drawn).then("ticket"))
    drawn = given.drop_nulls().unique()
    if len(twice := drawn.filter(pl.col("ticket").is_duplicated())["ticket"]):
        raise InputError(f"{name} gives two labels to the ticket {twice[0]}. Keep one.")
    return pl.concat([drawn, given.filter(pl.col("ticket").is_null())])
