"""`renown campaign`."""

from dataclasses import asdict
from pathlib import Path

import renown
from renown.cli import shared


def campaign(
    *files: Path,
    start: str | None = None,
    end: str | None = None,
    airings: Path | None = None,
    minutes: int | None = None,
    output: shared.MaybeOutput = None,
    workspace: shared.Folder = shared.HERE,
    brands: shared.BrandOptions = shared.DEFAULT_BRANDS,
    model: shared.ModelName = None,
    settings: shared.ModelSettings = shared.DEFAULT_SETTINGS,
    reading: shared.Reading = shared.DEFAULT_READING,
) -> None:
    """Measure what a campaign, or each airing of an ad, added.

    The first brand is the advertiser; the others are rivals, which serve as controls.

    Parameters
    ----------
    files
        Files of posts, or - for standard input. With none, the workspace is read.
    start
        The campaign's first day or time, such as 2025-03-24 or 2025-03-24T18:00.
    end
        Its last day, or the time to stop at. By default, a week after the start.
    airings
        In place of --start: a sheet of ad, brand or rule, show, time, cost and audience.
    minutes
        For how long after an airing posts count. By default, 30 or as long as the talk goes on.
    """
    shared.corpus_for((*files, *filter(None, [airings])) or (workspace,), output)
    is_set = model or settings != shared.DEFAULT_SETTINGS
    with shared.progress_bar() as progress:
        result = renown.campaign(
            files or renown.Workspace(workspace),
            start=start,
            end=end,
            airings=airings,
            minutes=minutes,
            model=settings.load(model or "accurate") if is_set else None,
            progress=progress,
            **brands.given(),
            **asdict(reading),
        )
    shared.show(result, output)
