"""`renown.report`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.evidence import evidence_of, inputs_of
from renown.api.guidance import Guidance
from renown.api.run import Brands, Progress, Run, read_options
from renown.brands.brand import same_name
from renown.errors import InputError
from renown.models.loading import ModelChoice
from renown.options import Every
from renown.reputation.findings import Findings, find
from renown.reputation.levels import difference_between
from renown.reputation.periods import Span, When, time_range
from renown.reputation.scope import Scope
from renown.reputation.summary import summary
from renown.reputation.trend import periods
from renown.sources.files.reading import File, files_in
from renown.views.data import as_data
from renown.views.output import check_output, replacing

FORMATS = {
    ".html": ("page", "write_page"),
    ".xlsx": ("workbook", "write_workbook"),
    ".json": ("data", "write_json"),
}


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

    @property
    def changes(self) -> pl.DataFrame:
        """Return a row for each real change, with a sentence on it and on why it happened."""
        return self.findings.changes.table

    @property
    def themes(self) -> pl.DataFrame:
        """Return a row for each brand and theme."""
        return self.findings.themes.table

    @property
    def complaints(self) -> pl.DataFrame:
        """Return the complaint queue."""
        return self.findings.complaints

    def compare(self, brand: str, rival: str) -> dict[str, Any]:
        """Return one brand's lead over another in `net` and `negative`, with the intervals."""
        rows = {same_name(name): self.brands[at] for at, name in enumerate(self.brands["brand"])}
        for name in (name for name in (brand, rival) if same_name(name) not in rows):
            known = ", ".join(self.brands["brand"][:12])
            raise InputError(f"The report has no brand {name!r}. Choose among its brands: {known}.")
        return difference_between(rows[same_name(brand)], rows[same_name(rival)]).row(0, named=True)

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


def guided(
    brands: Brands, keep: Iterable[str], settings: File | None, labels: Any
) -> tuple[Guidance, Brands]:
    """Return the user's word on the corpus, and the brands, which `settings` may give."""
    guidance = Guidance.of(None, keep)
    if settings is not None:
        from renown.store.settings import read_settings

        said = read_settings(Path(settings))
        guidance, brands = Guidance.of(said, keep), brands or said.brands
    if labels is not None:
        from renown.api.sampling import read_labels

        guidance = replace(guidance, labels=read_labels(labels))
    return guidance, brands


def report(
    posts: Any,
    brands: Brands = None,
    *,
    assign_brand: str | None = None,
    model: ModelChoice = "accurate",
    since: When | None = None,
    until: When | None = None,
    every: Every | None = None,
    against: str | tuple[When, When] | None = None,
    labels: Any = None,
    keep: Iterable[str] = (),
    settings: File | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Report on the brands in a frame of posts, a file or a list of files.

    `against` is a period to compare with, `labels` a labelled random sample, `keep` the flags
    whose posts count all the same, and `settings` a renown.toml for its brands, themes and trust.
    `options` are those of `ReadOptions`, such as `timezone`, `text_column` and `brand_column`.
    """
    scope = Scope.parse(since, until, every, against, read_options(options).timezone)
    guidance, brands = guided(brands, keep, settings, labels)
    inputs = inputs_of(posts) + ([] if labels is None else files_in(labels))

    def needed(run: Run) -> Span:
        rows, zone = run.reading.posts.scan(), scope.timezone
        if every and run.matcher and (times := time_range(rows.filter(scope.period.holds()), zone)):
            periods(*times, every, len(run.matcher.brands))  # refuses too long a trend early
        return scope.needs(times[1]) if (times := time_range(rows, zone)) else scope.period

    with evidence_of(
        posts,
        brands,
        assign_brand,
        model,
        options,
        guidance=guidance,
        needed=needed,
        progress=progress,
    ) as evidence:
        return Report(find(evidence, scope), inputs)
