"""`renown init`, `add`, `collect`, `export` and `forget`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import renown
from renown.cli.shared import (
    DEFAULT_BRANDS,
    DEFAULT_READING,
    HERE,
    BrandOptions,
    BrandSpecs,
    Folder,
    ModelName,
    Output,
    Reading,
    corpus_for,
    progress_bar,
)
from renown.errors import RenownError
from renown.notes import log


def init(
    folder: Path | None = None,
    /,
    *,
    workspace: Folder = HERE,
    brands: BrandSpecs = (),
    timezone: str = "UTC",
    model: ModelName = None,
) -> None:
    """Make a workspace: a folder that keeps posts and their scores.

    Parameters
    ----------
    folder
        The same as --workspace.
    timezone
        The zone of times that state none, and of the report's days.
    """
    made = renown.Workspace.create(
        folder or workspace, brands, timezone=timezone, model=model or "accurate"
    )
    log.info("Made a workspace in %s. Next: renown add FILE, or renown collect", made.folder)


def add(
    *files: Path,
    workspace: Folder = HERE,
    source: str | None = None,
    labels: Path | None = None,
    brands: BrandOptions = DEFAULT_BRANDS,
    model: ModelName = None,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Import files into the workspace, and score the new posts.

    Parameters
    ----------
    source
        A name for the series of exports that the files belong to. By default, their layout.
    labels
        A labelled sample from renown evaluate --sample, to keep and correct the shares by.
    """
    if labels and not files:
        renown.Workspace(workspace).add_labels(labels)
        return
    given = {name: value for name, value in asdict(reading).items() if value is not None}
    with progress_bar() as progress:
        renown.Workspace(workspace).add(
            corpus_for(files, None),
            source=source,
            model=model,
            progress=progress,
            **brands.given(),
            **given,
        )
    if labels:
        renown.Workspace(workspace).add_labels(labels)


def collect(*, workspace: Folder = HERE, once: bool = False) -> None:
    """Follow the workspace's live sources, until Ctrl-C.

    Parameters
    ----------
    once
        Catch up and stop, as cron needs.
    """
    if failures := renown.Workspace(workspace).collect(once=once):
        raise RenownError(
            f"These sources failed: {', '.join(failures)}. What the others collected is stored."
        )


def export(*, output: Output, workspace: Folder = HERE) -> None:
    """Write the workspace's mentions: a row for each post and brand.

    Parameters
    ----------
    output
        The table to write: .csv, .parquet, .xlsx or .jsonl.
    """
    with progress_bar() as progress:
        renown.Workspace(workspace).export(output, progress)
    log.info("Wrote %s", output)


def forget(
    *,
    post: Annotated[tuple[str, ...], Parameter(json_list=False, show_default=False)] = (),
    author: str | None = None,
    before: str | None = None,
    workspace: Folder = HERE,
) -> None:
    """Remove posts from the workspace for good. Later imports do not bring them back.

    Parameters
    ----------
    post
        A post's id, key or link. Repeat it for each.
    author
        An author's name, or account id.
    before
        Everything before this day or time, such as 2025-01-01.
    """
    log.info(
        "Forgot %d posts", renown.Workspace(workspace).forget(post, author=author, before=before)
    )
