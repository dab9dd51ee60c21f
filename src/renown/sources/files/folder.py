"""A folder of documents, as a table with a row for each file."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from renown import limits
from renown.options import ReadOptions
from renown.sources.files.formats import encoding_of
from renown.sources.files.rows import located, spellable

_BATCH_FILES = 500


def read_folder(folder: Path, options: ReadOptions) -> Iterator[pl.DataFrame]:
    """Yield each visible file's `id` (path), `folder` and `text`. Binary files are unreadable."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    for start in range(0, len(names), _BATCH_FILES):
        rows, lines, broken = [], [], []
        for line, name in enumerate(names[start : start + _BATCH_FILES], start + 1):
            with (folder / name).open("rb") as file:
                content = file.read(4 * limits.TEXT_CHARACTERS + 8)  # enough to pass the limit
            if encoding := encoding_of(content, options):
                place = spellable(name.as_posix()), spellable(name.parent.name) or None
                rows.append((*place, content.decode(encoding, "replace")))
                lines.append(line)
            else:
                broken.append(line)
        schema = dict.fromkeys(("id", "folder", "text"), pl.String)
        yield located(pl.DataFrame(rows, schema, orient="row"), lines, broken)
