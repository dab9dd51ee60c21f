"""Find the header of a grid of cells, below any title rows."""

import re
from collections import Counter
from dataclasses import dataclass

from renown import limits
from renown.sources.files.names import familiarity

SAMPLE_ROWS = 60
_VALUE = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*|.*\d:\d\d.*|https?://.*", re.DOTALL)


@dataclass(frozen=True)
class Header:
    """The names of a grid's columns, and the index of its first row of data."""

    names: list[str]
    start: int
    familiarity: int


def _width(row: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell.strip()), default=0)


def _could_be_names(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    values = sum(bool(_VALUE.fullmatch(cell)) or len(cell.split()) > 3 for cell in cells)
    return bool(cells) and values <= len(cells) // 4 and not cells[0].endswith(":")


def _unique(names: list[str]) -> list[str]:
    result: dict[str, None] = {}
    for at, name in enumerate(names, 1):
        name = name.strip() or f"column_{at}"
        while name in result:
            name = f"{name}_{at}"
        result[name] = None
    return list(result)


def find_header(rows: list[list[str]], text_column: str | None) -> Header:
    """Return the header of a grid from its first rows; a grid without one gets made-up names."""
    widths = Counter(width for row in rows if (width := _width(row)))
    usual = max(widths, key=lambda width: (widths[width] * width, width), default=0)
    best = Header([], 0, 0)
    for at, row in enumerate(rows):
        score = familiarity(row[: limits.COLUMNS], text_column)
        spans_table = _width(row) >= usual or (at == 0 and score >= 3 and _width(row) > 1)
        if not spans_table and not (score >= 3 and len(row) > _width(row) > 1):
            continue
        plausible = _could_be_names(row) or (score >= 4 and not any(map(_VALUE.fullmatch, row)))
        if score > best.familiarity and (plausible or score == 100):
            best = Header(_unique(row), at + 1, score)
        elif best.familiarity >= 3 or (usual == 1 and sum(map(_width, rows[: at + 1])) > 3):
            break  # the data has begun; a later cell that reads "post" or "review" is a value
    if best.names:
        return best
    first = next((at for at, row in enumerate(rows) if _width(row) >= usual), 0)
    if rows and _could_be_names(rows[first]):
        return Header(_unique(rows[first]), first + 1, 0)
    return Header(_unique([""] * max(map(len, rows[first : first + 1]), default=1)), 0, 0)
