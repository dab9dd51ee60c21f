"""`renown report` and `renown score`."""

from dataclasses import asdict
from pathlib import Path

import renown
from renown.cli.shared import (
    DEFAULT_BRANDS,
    DEFAULT_READING,
    DEFAULT_SETTINGS,
    BrandOptions,
    ModelName,
    ModelSettings,
    Output,
    Reading,
    corpus_for,
    progress_bar,
)
from renown.notes import log, spoken_counts
from renown.options import Every


def report(
    *files: Path,
    output: Output,
    since: str | None = None,
    until: str | None = None,
    every: Every | None = None,
    brands: BrandOptions = DEFAULT_BRANDS,
    model: ModelName = "accurate",
    settings: ModelSettings = DEFAULT_SETTINGS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Report on each brand's reputation.

    Parameters
    ----------
    files
        Files of posts, or - for standard input.
    output
        The report to write: .html, .xlsx or .json.
    since
        The first day or time to report on, such as 2025-03-01.
    until
        The last day to report on, or the time to stop at.
    every
        The step of the trend. By default it is chosen to fit.
    """
    from renown.api.reporting import FORMATS

    corpus_for(files, output, FORMATS)
    with progress_bar() as progress:
        result = renown.report(
            files,
            since=since,
            until=until,
            every=every,
            progress=progress,
            model=settings.load(model),
            **asdict(brands),
            **asdict(reading),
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
    model: ModelName = "accurate",
    settings: ModelSettings = DEFAULT_SETTINGS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Add a sentiment label and probabilities to every row.

    Parameters
    ----------
    files
        Files of posts, or - for standard input.
    output
        The table to write: .csv, .parquet, .xlsx or .jsonl.
    """
    with progress_bar() as progress:
        renown.score_files(
            corpus_for(files, None),
            output,
            progress=progress,
            model=settings.load(model),
            **asdict(brands),
            **asdict(reading),
        )
    log.info("Wrote %s", output)
