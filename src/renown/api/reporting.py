"""`renown.report`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.reading import Posts
from renown.api.run import BrandChoice, Brands, Progress, Run, read_options, start
from renown.brands.brand import check_count
from renown.errors import InputError
from renown.models.base import Model
from renown.models.loading import ModelChoice, load_model
from renown.options import Every
from renown.reputation.findings import Findings, find, time_range
from renown.reputation.periods import STEPS, Span, When
from renown.reputation.summary import summary
from renown.reputation.trend import periods
from renown.schema import IS_COUNTABLE, SENTIMENTS, Flag
from renown.sources.coverage import of_files
from renown.sources.files.reading import File, files_in
from renown.sources.files.times import check_zone
from renown.spill import Spill
from renown.views.data import as_data
from renown.views.output import check_output, replacing

FORMATS = {
    ".html": ("page", "write_page"),
    ".xlsx": ("workbook", "write_workbook"),
    ".json": ("data", "write_json"),
}
_NO_BRANDS = (
    'Name the brands: --brand "Lumo" finds one in the text, --brand-column COLUMN takes them from '
    'the file, and --assign-brand "Lumo" gives it every post.'
)


@dataclass(frozen=True, repr=False)
class Report:
    """What the posts say about each brand. In a notebook it shows as the page."""

    findings: Findings
    inputs: list[Path] = field(default_factory=list)

    @property
    def brands(self) -> pl.DataFrame:
        """Return a row of figures for each brand."""
        return self.findings.brands

    @property
    def trend(self) -> pl.DataFrame | None:
        """Return a row for each brand and period, or None if the posts have no times."""
        return self.findings.timeline.trend if self.findings.timeline else None

    def to_dict(self) -> dict[str, Any]:
        """Return what the JSON report holds, with times as datetimes."""
        return as_data(self.findings)

    def save(self, output: File) -> None:
        """Write the report as .html, .xlsx or .json."""
        path = Path(output)
        check_output(path, FORMATS, self.inputs)
        module, function = FORMATS[path.suffix.lower()]
        with replacing(path) as draft:
            getattr(import_module(f"renown.views.{module}"), function)(self.findings, draft)

    def __repr__(self) -> str:
        """Return the report's opening sentences."""
        return "\n".join(summary(self.findings))

    def _repr_html_(self) -> str:
        from renown.views.html import in_frame
        from renown.views.page import render_page

        return in_frame(render_page(self.findings))


def check_every(every: Every | None) -> None:
    """Refuse an unknown step."""
    if every not in (None, *STEPS):
        raise InputError(f"every cannot be {every!r}. Choose {', '.join(STEPS)}.")


def sentiment_model(choice: ModelChoice) -> Model:
    """Load a model that reports can be made from."""
    model = load_model(choice)
    if not set(SENTIMENTS) <= set(model.classes):
        raise InputError(
            f"A report needs a model of {', '.join(SENTIMENTS)}; {model.name} gives "
            f"{', '.join(model.classes) or 'a number'}. Choose another model, or use score."
        )
    return model


def report(
    posts: Any,
    brands: Brands = None,
    *,
    assign_brand: str | None = None,
    model: ModelChoice = "accurate",
    since: When | None = None,
    until: When | None = None,
    every: Every | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Report on the brands in a frame of posts, a file or a list of files.

    `options` are those of `ReadOptions`, such as `timezone`, `text_column` and `brand_column`.
    """
    reading, inputs = read_options(options), files_in(posts)
    zone = check_zone(reading.timezone)
    period, choice = (
        Span.parse(since, until, zone),
        BrandChoice.parse(brands, assign_brand, reading),
    )
    check_every(every)
    if inputs and not choice.brands and not reading.brand_column:
        raise InputError(_NO_BRANDS)
    scorer = sentiment_model(model)
    if isinstance(posts, Posts):
        inputs = (
            [Path(name) for name in posts["file"].drop_nulls().unique()]
            if "file" in posts.columns
            else []
        )
        posts = (
            pl.concat([pl.DataFrame(posts.get_columns()), posts.set_aside], how="diagonal_relaxed")
            if posts.set_aside.height
            else posts
        )
    with start(posts, choice, reading) as run:
        if run.matcher is None:
            raise InputError(_NO_BRANDS)
        check_count(len(run.matcher.brands))
        if every and (times := time_range(run.reading.posts.scan().filter(period.holds()), zone)):
            periods(
                *times, every, len(run.matcher.brands)
            )  # refuses too long a trend before scoring
        mentions = Spill(run.mentions(_needed(run, period, zone), scorer, progress), run.scratch)
        findings = find(
            mentions.scan(),
            run.matcher.brands,
            period=period,
            every=every,
            timezone=zone,
            model=scorer.signature,
            coverage=[(list(run.matcher.brands), of_files(run.reading.posts.scan(), zone))],
            notes=run.reading.notes.lines,
        )
    return Report(findings, inputs)


def _needed(run: Run, period: Span, zone: str) -> Iterator[pl.DataFrame]:
    """Flag the posts that are in neither the period nor the one before, so they are not scored."""
    times = time_range(run.reading.posts.scan(), zone)
    needed = Span(period.before(times[1]).start, period.end) if times else period
    flag = pl.when(IS_COUNTABLE & ~needed.holds()).then(Flag.OUTSIDE_PERIOD.expr).otherwise("flag")
    return (batch.with_columns(flag=flag) for batch in run.posts())
