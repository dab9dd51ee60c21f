"""CSV, TSV and plain lines of text."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

import polars as pl

from renown import limits
from renown.options import ReadOptions
from renown.schema import BATCH_ROWS
from renown.sources.files.header import SAMPLE_ROWS, Header, find_header
from renown.sources.files.rows import check_width, located

_REREAD_LINES = 2_000_000
_BATCH_CELLS, _FLAWLESS_COLUMNS = 500_000, 300


def _records(
    lines: Iterable[str], separator: str, width: int | None = None
) -> Iterator[tuple[int, list[str] | None]]:
    """Yield each record's first line number and its cells, or None where it is broken.

    A stray quote costs one line: the lines that it would swallow are read again by themselves.
    """
    csv.field_size_limit(100 * limits.TEXT_CHARACTERS)
    source, again, taken = iter(lines), deque[str](), list[str]()

    number, reread = 1, 0

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            taken.append(line)
            yield line
            if taken and reread > _REREAD_LINES + 20 * number:
                return  # where every line leaves a quote open, each would swallow all the rest

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, strict=True, skipinitialspace=True
            ):
                if (
                    len(taken) > 1
                    and width
                    and len(cells) != width
                    and _swallows(taken, separator, width)
                ):
                    break
                yield number, cells
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        yield number, _as_typed(taken[0], separator)
        number += 1
        reread += len(taken) - 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _swallows(lines: list[str], separator: str, width: int) -> bool:
    return any(line.count(separator) >= width - 1 for line in lines[1:])


def _as_typed(line: str, separator: str) -> list[str] | None:
    """Split a line whose quotes are part of its text, unless a quote was left open."""
    line = line.rstrip("\r\n")
    if separator != "\t" and line.count('"') % 2:
        return None
    cells = line.split(separator)
    lenient = next(csv.reader([line], delimiter=separator))
    return cells if separator == "\t" or len(cells) == len(lenient) else lenient


def _layout(head: list[str], text_column: str | None) -> tuple[str, Header, int, bool]:
    """Return the separator, the header, the lines above the data, and whether rows end early."""
    options = []
    for separator in ",;\t|":
        records = list(islice(_records(head, separator), SAMPLE_ROWS))
        header = find_header([cells or [] for _, cells in records], text_column)
        width = len(header.names)
        body = [cells for _, cells in records[header.start :] if cells]
        fits = Counter((len(cells) > width) - (len(cells) < width) for cells in body)
        regular = fits[0] / max(len(body), 1)
        # Prose is full of commas, so a separator needs a known header or a regular grid.
        believable = width > 1 and (header.familiarity >= 3 or regular >= 0.8)
        above = records[header.start][0] - 1 if header.start < len(records) else len(head)
        ends_early = fits[-1] >= max(3, len(body) // 3)
        merit = (believable or width == 1, header.familiarity, believable, regular, width)
        options.append((merit, (separator, header, above, ends_early)))
    return max(options, key=lambda option: option[0])[1]


def _flawless(block: str, separator: str, names: list[str]) -> pl.DataFrame | None:
    """Read lines several times as fast as `_records`, if every one is part of a perfect record."""
    mark = pl.escape_regex(separator)
    cell = rf'(?:"(?:[^"]|"")*"|[^"{mark}\r\n]*)'
    records = rf"\A(?:{cell}(?:{mark}{cell}){{{len(names) - 1}}}\r?\n)+\z"
    if len(names) > _FLAWLESS_COLUMNS or not pl.Series([block]).str.contains(records).item():
        return None
    schema = {str(at): pl.String for at in range(len(names))}
    rows = pl.read_csv(block.encode(), has_header=False, separator=separator, schema=schema)
    return pl.DataFrame(
        [cells.replace("", None).alias(name) for cells, name in zip(rows, names, strict=True)]
    )


def read_delimited(
    name: str, file: TextIO, options: ReadOptions, prose: bool
) -> Iterator[pl.DataFrame]:
    """Yield the file's rows. With `prose`, each line is a post unless there is a known header."""
    if not (head := list(islice(file, 10 * SAMPLE_ROWS))):
        return
    check_width(name, min(max(map(line.count, ",;\t|")) for line in head[:2]) * (not prose))
    separator, header, above, ends_early = _layout(head, options.text_column)
    width = len(header.names)
    if not width:
        return
    if (prose and header.familiarity < 3) or (width == 1 and not header.start):
        yield from _one_column(chain(head, file), "text", 0, quoted=not prose)
        return
    lines = chain(head[above:], file)
    if width == 1:
        yield from _one_column(lines, header.names[0], above, quoted=True)
        return
    check_width(name, width)
    size = min(BATCH_ROWS, _BATCH_CELLS // width)
    while block := list(islice(lines, size)):
        quotes = "".join(block).count('"')
        while quotes % 2 and len(block) < 2 * size and (line := next(lines, "")):
            block.append(line)
            quotes += line.count('"')
        if (frame := _flawless("".join(block), separator, header.names)) is None:
            lines = chain(block, lines)
            break
        spans = (
            1
            + pl.DataFrame(
                [cells.str.count_matches("\r\n|\r|\n") for cells in frame]
            ).sum_horizontal()
        )
        yield located(frame, (above + 1 + spans.cum_sum() - spans).to_list())
        above += len(block)
    records = _records(lines, separator, width)
    while batch := list(islice(records, size)):
        rows, numbers, broken = [], [], []
        for number, cells in batch:
            if cells is not None and len(cells) != width:
                if len(cells) <= 1 and not "".join(cells).strip():
                    continue
                spare = len(cells) > width and not "".join(cells[width:]).strip()
                short = len(cells) < width and ends_early
                cells = (cells + [""] * width)[:width] if spare or short else None
            if cells is None:
                broken.append(above + number)
            else:
                rows.append(cells)
                numbers.append(above + number)
        columns = zip(*rows, strict=True) if rows else [()] * width
        frame = pl.DataFrame(
            [pl.Series(n, cells, pl.String) for n, cells in zip(header.names, columns, strict=True)]
        )
        yield located(frame.select(pl.all().replace("", None)), numbers, broken)


def _one_column(
    lines: Iterable[str], name: str, above: int, quoted: bool
) -> Iterator[pl.DataFrame]:
    """Yield whole lines as texts. A blank line is a row, unless only blank lines follow it."""
    texts: Iterator[tuple[int, str]]
    if quoted:
        texts = ((n, "\t".join(cells or [])) for n, cells in _records(lines, "\t"))
    else:
        texts = enumerate((line.rstrip("\r\n") for line in lines), 1)
    blanks = range(0)
    while batch := list(islice(texts, BATCH_ROWS)):
        end = next((at for at in range(len(batch), 0, -1) if batch[at - 1][1].strip()), 0)
        if end:
            for start in range(0, len(blanks), BATCH_ROWS):
                part = blanks[start : start + BATCH_ROWS]
                yield located(pl.DataFrame(schema={name: pl.String}).clear(len(part)), part)
            column = pl.Series(name, [text or None for _, text in batch[:end]], pl.String)
            yield located(column.to_frame(), [above + number for number, _ in batch[:end]])
            blanks = range(0)
        if end < len(batch):
            first = blanks.start or above + batch[end][0]
            blanks = range(first, first + len(blanks) + len(batch) - end)
