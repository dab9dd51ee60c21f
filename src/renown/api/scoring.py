"""`renown.score`, for texts, and `renown.score_files`, for files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.run import BrandChoice, Brands, Progress, Run, read_options, start
from renown.brands.brand import Brand
from renown.brands.matching import Matcher
from renown.errors import InputError
from renown.models.base import Model
from renown.models.loading import ModelChoice, load_model
from renown.notes import spoken_counts
from renown.pipeline import to_mentions
from renown.schema import BATCH_ROWS, SENTIMENTS, held_text, text_flag
from renown.sources.files.reading import File, files_in, to_series
from renown.spill import Spill
from renown.text.patterns import readable
from renown.trust.overrules import Overrules
from renown.trust.screening import screen
from renown.views.output import check_output
from renown.views.tables import ISO_TIME, WRITERS, beside, write_table


def score(
    texts: Iterable[str | None], brand: Brands = None, model: ModelChoice = "accurate"
) -> pl.DataFrame:
    """Return each text's `label` and probabilities, toward a brand or of the text as a whole.

    `brand` is absent, one name or "NAME=term,term", or one name for each text. A text that is
    missing, too long or in another language has a null label, and `flag` says which.
    """
    if (
        isinstance(texts, str | bytes)
        or hasattr(texts, "columns")
        or not isinstance(texts, Iterable)
    ):
        raise InputError('Give the texts as a list or a series, as in renown.score(["a post"]).')
    rows = to_series(texts).cast(pl.String).to_frame("text")
    if brand is None or isinstance(brand, str | Brand):
        brands = [] if brand is None else [Brand.parse(brand)]
        names = [b.name for b in brands]
        rows = rows.with_columns(brand=pl.lit(names[0] if names else None, pl.String))
    else:
        given = to_series(brand).cast(pl.String)
        if len(given) != rows.height:
            raise InputError(
                f"There are {rows.height:,} texts but {len(given):,} brands. "
                "Give one brand, or one for each text."
            )
        brands, names = [], given.drop_nulls().unique(maintain_order=True).to_list()
        rows = rows.with_columns(brand=given)
    matcher, scorer = Matcher.from_column(names, brands), load_model(model)
    text, shown = pl.col("text"), [*scorer.describe(rows["text"].clear()).columns, "flag"]
    posts = (
        rows.lazy()  # which spreads the work over the cores
        .with_columns(readable(text))
        .with_columns(held_text(text), flag=text_flag(text), language=pl.lit(None, pl.String))
        .collect()
    )
    batches = posts.iter_slices(4 * BATCH_ROWS) if posts.height else [posts]
    return pl.concat(
        to_mentions(batch, matcher, scorer, whole=True).select(shown) for batch in batches
    )


def score_files(
    files: File | Iterable[File],
    output: File,
    brands: Brands = None,
    *,
    assign_brand: str | None = None,
    model: ModelChoice = "accurate",
    progress: Progress | None = None,
    **options: Any,
) -> None:
    """Write the files' rows, in order and with their own columns, with a score for each brand."""
    path, reading = Path(output), read_options(options)
    check_output(path, WRITERS, files_in(files))
    choice, scorer = BrandChoice.parse(brands, assign_brand, reading), load_model(model)
    with start(files, choice, reading) as run:
        if path.suffix.lower() == ".xlsx":
            from renown.views.sheets import check_fits, longest_cell

            check_fits(run.reading.posts.height, max(map(longest_cell, run.reading.own_rows())))
        write_table(_scored_rows(run, scorer, progress, whole=not choice.brands), path)


def _repeats(own: pl.Series, ours: pl.Series) -> bool:
    """Tell whether a file's column says just what ours does."""
    if own.dtype == pl.String and ours.dtype == pl.Datetime:
        ours = ours.dt.to_string(ISO_TIME)
    elif own.dtype == pl.Datetime and ours.dtype == pl.Datetime:
        own, ours = own.dt.epoch(), ours.dt.epoch()
    return own.equals(ours)


def added_columns(model: Model) -> list[str]:
    """Return the columns that scoring adds to a source's own."""
    scores = model.describe(pl.Series(dtype=pl.String)).columns
    return ["text", "created_at", "brand", *scores, "flag"]


def can_screen(model: Model) -> bool:
    """Tell whether a model gives the sentiments that screening reads."""
    return set(SENTIMENTS) <= set(model.classes)


def clashes(own: pl.DataFrame, mentions: pl.DataFrame, added: list[str]) -> set[str]:
    """Return the added columns that a batch has already, with other content."""
    same = {n for n in added[:3] if n in own.columns and _repeats(own[n], mentions[n])}
    return set(added) & set(own.columns) - same


def _scored_rows(
    run: Run, model: Model, progress: Progress | None, whole: bool
) -> Iterator[pl.DataFrame]:
    scored = Spill(run.mentions(run.posts(), model, progress, whole), run.scratch)
    added = added_columns(model)
    if run.matcher and can_screen(model):
        screen(scored, run.matcher.brands, Overrules())

    def pairs() -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        for mentions, own in zip(scored, run.reading.own_rows(), strict=True):
            yield own[mentions["row"] - mentions["row"][0]], mentions

    differing: set[str] = set()
    for own, mentions in pairs():
        differing |= clashes(own, mentions, added)
    flags: Counter[str] = Counter()
    for own, mentions in pairs():
        flags.update(
            dict(mentions.unique("row", keep="first")["flag"].drop_nulls().value_counts().rows())
        )
        yield beside(own.drop(set(added) - differing, strict=False), mentions.select(added))
    flagged = f"; flagged: {spoken_counts(flags)}" if flags else ""
    run.reading.notes.tell(f"{run.reading.posts.height:,} rows read{flagged}")
