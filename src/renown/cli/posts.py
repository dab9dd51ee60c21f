"""`renown report` and `renown score`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from cyclopts import Parameter

import renown
from renown.cli.shared import (
    DEFAULT_BRANDS,
    DEFAULT_READING,
    DEFAULT_SETTINGS,
    HERE,
    BrandOptions,
    Folder,
    ModelName,
    ModelSettings,
    Output,
    Reading,
    corpus_for,
    progress_bar,
)
from renown.errors import InputError
from renown.notes import log, spoken_counts
from renown.options import Every

Master = Annotated[
    str | None,
    Parameter(name="--spark", help="Run on Spark, with a master such as local[*] or yarn."),
]


@contextmanager
def _engine(
    master: str | None, model: str | None, settings: ModelSettings
) -> Iterator[tuple[ModuleType, dict[str, Any]]]:
    """Yield `renown` or `renown.spark`, and the options that differ between their calls."""
    scorer = settings.load(model := model or "accurate")
    if master is None:
        with progress_bar() as progress:
            yield renown, {"model": scorer, "progress": progress}
        return
    with renown.spark.session(master):
        from renown.spark.run import loader

        yield renown.spark, {"model": loader(model, **asdict(settings))}


def report(
    *files: Path,
    output: Output,
    since: str | None = None,
    until: str | None = None,
    every: Every | None = None,
    against: str | None = None,
    labels: Path | None = None,
    keep: Annotated[tuple[str, ...], Parameter(json_list=False, show_default=False)] = (),
    toml: Annotated[Path | None, Parameter(name="--settings")] = None,
    workspace: Folder = HERE,
    brands: BrandOptions = DEFAULT_BRANDS,
    model: ModelName = None,
    settings: ModelSettings = DEFAULT_SETTINGS,
    reading: Reading = DEFAULT_READING,
    master: Master = None,
) -> None:
    """Report on each brand's reputation.

    Parameters
    ----------
    files
        Files of posts, or - for standard input. With none, the workspace is read.
    output
        The report to write: .html, .xlsx or .json.
    since
        The first day or time to report on, such as 2025-03-01.
    until
        The last day to report on, or the time to stop at.
    every
        The step of the trend. By default it is chosen to fit.
    against
        A period to compare with, such as 2025-01-01..2025-01-31.
    labels
        A labelled sample from renown evaluate --sample, to correct the shares by.
    keep
        A flag whose posts count all the same, such as spam. Repeat it for each.
    toml
        For files: a renown.toml to take brands, themes and overrules from.
    """
    from renown.api.reporting import FORMATS
    from renown.views.output import check_output

    check_output(output, FORMATS, [*files, *filter(None, [labels])])
    period: dict[str, Any] = {"since": since, "until": until, "every": every}
    period |= {"against": against, "keep": keep}
    if files:
        with _engine(master, model, settings) as (engine, options):
            options |= period | brands.given() | asdict(reading)
            result = engine.report(files, labels=labels, settings=toml, **options)
    elif (
        brands.assign_brand
        or toml
        or master
        or settings != DEFAULT_SETTINGS
        or replace(reading, timezone=None) != DEFAULT_READING
    ):
        raise InputError(
            "Those options are for files. "
            "Name a file of posts, or leave them out to report on the workspace."
        )
    else:
        opened = renown.Workspace(workspace)
        if labels:
            opened.add_labels(labels)
        with progress_bar() as progress:
            result = opened.report(
                brands.brands, model=model, timezone=reading.timezone, progress=progress, **period
            )
    result.save(output)
    rows = result.findings.rows
    aside = f"; set aside: {spoken_counts(rows.set_aside)}" if rows.set_aside else ""
    log.info("%s", f"{rows.read:,} rows read, {rows.counted:,} counted as opinions{aside}")
    log.info("Wrote %s", output)


def score(
    *files: Path,
    output: Output,
    brands: BrandOptions = DEFAULT_BRANDS,
    model: ModelName = None,
    settings: ModelSettings = DEFAULT_SETTINGS,
    reading: Reading = DEFAULT_READING,
    master: Master = None,
) -> None:
    """Add a sentiment label and probabilities to every row.

    Parameters
    ----------
    files
        Files of posts, or - for standard input.
    output
        The table to write: .csv, .parquet, .xlsx or .jsonl.
    """
    files = corpus_for(files, None)
    with _engine(master, model, settings) as (engine, options):
        engine.score_files(files, output, **options, **brands.given(), **asdict(reading))
    log.info("Wrote %s", output)
