"""The word lists that ship in `text/data`."""

from functools import cache
from pathlib import Path

from renown.errors import InputError

_DATA = Path(__file__).parent / "data"


@cache
def word_list(name: str) -> list[str]:
    """Return the words of a list, which are separated by white space; "# " starts a comment."""
    lines = (_DATA / f"{name}.txt").read_text("utf-8").splitlines()
    return [word for line in lines if not line.startswith("# ") for word in line.split()]


def dictionary(name: str, extra: Path | None = None) -> dict[str, str]:
    """Return a shipped two-column dictionary, extended by the file of that name in `extra`."""
    entries = {}
    for path in (folder / f"{name}.tsv" for folder in (_DATA, extra) if folder):
        lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
        for number, line in enumerate(lines, 1):
            if line.strip() and not line.startswith("# "):
                key, tab, value = line.partition("\t")
                if not tab or not key.strip():
                    raise InputError(
                        f"{path}, line {number}: write the entry, a tab, and what it becomes."
                    )
                entries[key.strip()] = value.strip()
    return entries
