"""From scored mentions to evidence: the stages that need the whole corpus."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.guidance import Guidance, corrected
from renown.api.reading import Posts
from renown.api.run import BrandChoice, Brands, Progress, Run, read_options, start
from renown.brands.brand import Brand, check_count
from renown.errors import InputError
from renown.models.base import Model
from renown.models.loading import ModelChoice, load_model
from renown.notes import Notes
from renown.reputation.evidence import Evidence
from renown.reputation.model_error import leans, model_error
from renown.reputation.periods import Span
from renown.reputation.sample import located, random_labels
from renown.reputation.totals import as_cells, counting
from renown.schema import IS_COUNTABLE, SENTIMENTS, Flag
from renown.sources.coverage import of_files
from renown.sources.files.identity import BY_CONTENT
from renown.sources.files.reading import files_in
from renown.spill import Spill
from renown.themes.aspects import theming
from renown.themes.discovery import find_themes
from renown.trust.screening import screen

NO_BRANDS = (
    'Name the brands: --brand "Lumo" finds one in the text, --brand-column COLUMN takes them from '
    'the file, and --assign-brand "Lumo" gives it every post.'
)


def usable_labels(
    mentions: pl.LazyFrame, given: pl.DataFrame | None, notes: Notes
) -> pl.DataFrame | None:
    """Return the labels that are a random sample of these mentions, and count the rest."""
    if given is None or not (count := given["label"].count()):
        return None
    labels = random_labels(mentions, given if "row" in given.columns else located(mentions, given))
    if labels.height < count:
        notes.warn(
            f"{count - labels.height:,} of {count:,} labels correct no share: their posts are not "
            "opinions in this report, were not drawn at random, or come after too many skipped ones"
        )
    return labels


def gather(
    mentions: Spill, brands: Mapping[str, Brand], model: Model, guidance: Guidance, **more: Any
) -> Evidence:
    """Screen the mentions and give them themes, in place. `more` are further fields of Evidence."""
    screening = screen(mentions, brands, guidance.overrules_for(mentions.scan()))
    labels = usable_labels(mentions.scan(), guidance.labels, notes := Notes())
    themes = find_themes(mentions.scan(), brands, guidance.themes)
    themed, counted = theming(themes, brands, model, mentions.height), counting(mentions.scan())
    mentions.rewrite(lambda batch: counted(themed(corrected(batch, guidance.corrections))))
    more["notes"] = [*more.get("notes", []), *notes.lines]
    return Evidence(
        mentions.scan(),
        as_cells(mentions.scan()),
        brands,
        model=model.signature,
        error=model_error(model.signature).on(leans(mentions.scan())),
        themes=themes,
        screening=screening,
        labels=labels,
        **more,
    )


def sentiment_model(choice: ModelChoice) -> Model:
    """Load a model that reports can be made from."""
    model = load_model(choice)
    if not set(SENTIMENTS) <= set(model.classes):
        raise InputError(
            f"A report needs a model of {', '.join(SENTIMENTS)}; {model.name} gives "
            f"{', '.join(model.classes) or 'a number'}. Choose another model, or use score."
        )
    return model


def inputs_of(posts: Any) -> list[Path]:
    """Return the files that posts come from, which no output may replace."""
    if isinstance(posts, Posts) and "file" in posts.columns:
        return [Path(name) for name in posts["file"].drop_nulls().unique()]
    return files_in(posts)


def within(span: Span, posts: pl.DataFrame) -> pl.DataFrame:
    """Flag the posts outside a span, which are not scored; drop the keys that repeat the text."""
    is_outside = IS_COUNTABLE & ~span.holds()
    return posts.with_columns(
        pl.when(~pl.col("key").str.starts_with(BY_CONTENT)).then("key"),
        flag=pl.when(is_outside).then(Flag.OUTSIDE_PERIOD.expr).otherwise("flag"),
    )


@contextmanager
def evidence_of(
    posts: Any,
    brands: Brands,
    assign_brand: str | None,
    model: ModelChoice,
    options: dict[str, Any],
    *,
    guidance: Guidance | None = None,
    needed: Callable[[Run], Span] = lambda _: Span(),
    progress: Progress | None = None,
) -> Iterator[Evidence]:
    """Read and score files or a frame. Only posts in the span that is `needed` are scored."""
    reading = read_options(options)
    choice = BrandChoice.parse(brands, assign_brand, reading)
    if files_in(posts) and not choice.brands and not reading.brand_column:
        raise InputError(NO_BRANDS)
    scorer = sentiment_model(model)
    if isinstance(posts, Posts) and posts.set_aside.height:
        parts = [pl.DataFrame(posts.get_columns()), posts.set_aside]
        posts = pl.concat(parts, how="diagonal_relaxed")
    with start(posts, choice, reading) as run:
        if run.matcher is None:
            raise InputError(NO_BRANDS)
        check_count(len(run.matcher.brands))
        span = needed(run)
        batches = (within(span, batch) for batch in run.posts())
        stretches = of_files(run.reading.posts.scan(), run.reading.zone)
        yield gather(
            Spill(run.mentions(batches, scorer, progress), run.scratch),
            run.matcher.brands,
            scorer,
            guidance or Guidance(),
            coverage=[(list(run.matcher.brands), stretches)],
            notes=run.reading.notes.lines,
        )
