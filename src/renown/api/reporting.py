"""`renown.report`."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.evidence import evidence_of, inputs_of
from renown.api.run import Brands, Progress, Run, read_options
from renown.errors import InputError
from renown.models.loading import ModelChoice
from renown.options import Every
from renown.reputation.findings import Findings, find, time_range
from renown.reputation.periods import STEPS, Span, When
from renown.reputation.summary import summary
from renown.reputation.trend import periods
from renown.sources.files.reading import File
from renown.sources.files.times import check_zone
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
    zone = check_zone(read_options(options).timezone)
    period = Span.parse(since, until, zone)
    check_every(every)

    def needed(run: Run) -> Span:
        times = time_range(run.reading.posts.scan().filter(period.holds()), zone)
        if every and times and run.matcher:
            periods(*times, every, len(run.matcher.brands))  # refuses too long a trend early
        times = time_range(run.reading.posts.scan(), zone)
        return Span(period.before(times[1]).start, period.end) if times else period

    with evidence_of(
        posts, brands, assign_brand, model, options, needed=needed, progress=progress
    ) as evidence:
        return Report(find(evidence, period, every, zone), inputs_of(posts))
