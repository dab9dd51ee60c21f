"""The command `suggest`."""

from dataclasses import asdict
from pathlib import Path

import renown
from renown.cli.shared import (
    DEFAULT_READING,
    HERE,
    BrandSpecs,
    Folder,
    MaybeOutput,
    Reading,
    corpus_for,
    show,
)


def suggest(
    *files: Path,
    brands: BrandSpecs = (),
    output: MaybeOutput = None,
    top: int = 15,
    workspace: Folder = HERE,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Suggest the terms that a brand's rule misses, and those to exclude.

    Parameters
    ----------
    files
        Files of posts, or - for standard input. With none, the workspace is read.
    top
        How many terms to list for each brand, both to add and to exclude.
    """
    posts = corpus_for(files, output) if files else renown.Workspace(workspace)
    show(renown.suggest(posts, brands, top=top, **asdict(reading)), output)
