"""JSON and JSON Lines. Nested objects become columns with dotted names."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

import polars as pl

from renown import limits
from renown.errors import InputError
from renown.sources.files.names import rank
from renown.sources.files.rows import check_width, located, spellable
from renown.sources.files.x_pages import joined

_BATCH_RECORDS = 10_000
_LOOKAHEAD = 8 * limits.TEXT_CHARACTERS
_PROBE = 20_000
_BROKEN = object()
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\]]*")
_FIRST_KEY = re.compile(r'\{\s*("[^"\n]*")\s*:')
Records = Iterator[tuple[int, Any]]


def _parse(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except ValueError:
        return _BROKEN


def _lines(file: TextIO) -> Records:
    for number, line in enumerate(file, 1):
        if line.strip():
            yield number, _parse(line.rstrip().removesuffix(","))


def _probe(text: str, at: int) -> None:
    """Raise if a value is broken near its start. An error in a long text is slow to report."""
    try:
        _DECODER.raw_decode(text[at : at + 2 * _PROBE])
    except json.JSONDecodeError as error:
        if error.pos < _PROBE and not error.msg.startswith("Unterminated"):
            raise


def _stream(file: TextIO, opening: str) -> Records:
    """Yield the values after `opening` one by one; after a broken one, find the next like it."""
    text, line, restart = file.read(2 * _LOOKAHEAD), 1, None
    opened = re.search(opening, text)
    at, counted, is_wary = opened.end() if opened else 0, 0, False
    while True:
        if len(text) - at < _LOOKAHEAD and (more := file.read(_LOOKAHEAD)):
            line += text.count("\n", counted, at)
            text, at, counted = text[at:] + more, 0, 0
        at = (_BETWEEN.match(text, at) or opened).end()  # type: ignore[union-attr]
        if at == len(text):
            return
        line, counted = line + text.count("\n", counted, at), at
        if restart is None and (key := _FIRST_KEY.match(text, at)):
            restart = re.compile(r"(?<!:)(?<!: )\{\s*" + re.escape(key[1]))
        try:
            if is_wary:
                _probe(text, at)
            value, at = _DECODER.raw_decode(text, at)
        except ValueError:
            found = (restart or _FIRST_KEY).search(text, at + 1)
            value, at, is_wary = _BROKEN, found.start() if found else len(text), True
        yield line, value


def _values(file: TextIO) -> Records:
    """Yield the file's top-level values, or the items of its top-level array."""
    head = [line.strip() for line in file.read(_LOOKAHEAD).lstrip().split("\n", 3)[:3]]
    file.seek(0)
    if re.match(r"([\w.]+ = )?\[", head[0]):  # the X archive assigns its array to a name
        return _stream(file, r"\[")
    whole = [isinstance(_parse(line.removesuffix(",")), dict) for line in head]
    if whole[0] or (any(whole) and not re.search(r'^\{$|^\{\s*"\w+":\s*\[\s*(\{|$)', head[0])):
        return _lines(file)
    text = file.read()
    file.seek(0)
    try:
        value, end = _DECODER.raw_decode(text.lstrip())
    except ValueError:  # one object around the posts, cut off or broken within
        return _stream(file, r"\[(?=\s*\{)")
    return _stream(file, "") if text.lstrip()[end:].strip() else iter([(1, value)])


def _unwrap(value: Any, depth: int = 0) -> list[Any]:
    """Return the records in a value: itself, the posts that it wraps, or its columns turned."""
    if not isinstance(value, dict) or depth > 3:
        return [value]
    if any(isinstance(cell, str) and rank(key, "text") for key, cell in value.items()) and not any(
        isinstance(value.get(key), list) for key in ("data", "posts", "items", "results")
    ):
        return [value]
    lists = {k: v for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)}
    with_text = [k for k, v in lists.items() if any(rank(key, "text") for key in _flat(v[0]))]
    if with_text or "data" in lists:
        return lists["data" if "data" in lists else max(with_text, key=lambda k: len(lists[k]))]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    cells = list(value.values())
    if cells and all(isinstance(cell, list) and len(cell) == len(cells[0]) for cell in cells):
        return [dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True)] or [value]
    if cells and all(isinstance(cell, dict) for cell in cells):
        if all(key.isdigit() for key in cells[0]):
            return [{name: cell.get(key) for name, cell in value.items()} for key in cells[0]]
        if len(cells) > 1 and all(cell.keys() == cells[0].keys() for cell in cells):
            return cells
    inner = (_unwrap(cell, depth + 1) for cell in cells if isinstance(cell, dict))
    return next(
        (records for records in inner if len(records) > 1),
        max(lists.values(), key=len, default=[value]) if len(value) == 1 else [value],
    )


def _too_deep(value: Any, room: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return room <= 0 or any(_too_deep(item, room - 1) for item in items)


def _flat(
    record: dict[str, Any], prefix: str = "", room: int = limits.JSON_DEPTH - 1
) -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict) and room > 0:
            flat.update(_flat(value, f"{prefix}{key}.", room - 1))
        elif isinstance(value, dict | list):
            if _too_deep(value, room):
                raise RecursionError
            flat[f"{prefix}{key}"] = json.dumps(value, ensure_ascii=False)
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _column(name: str, values: list[Any]) -> pl.Series:
    """Keep a column's type where it has one, and every digit of a number too large for it."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {bool} or (kinds <= {int, float} and all(abs(v) < 2**53 for v in values if v)):
        return pl.Series(name, values, strict=False)
    texts = (v if isinstance(v, str) else None if v is None or v != v else str(v) for v in values)
    # A cut-off emoji leaves half a surrogate pair, which no Unicode column can hold.
    return pl.Series(
        name, [(t and t.encode(errors="replace")) or None for t in texts], pl.Binary
    ).cast(pl.String)


def read_records(name: str, file: TextIO) -> Iterator[pl.DataFrame]:
    """Yield the file's records as rows."""
    try:
        records = chain.from_iterable(
            ((line, record) for record in joined(value) or _unwrap(value))
            for line, value in _values(file)
        )
        # Where the whole file is one line or one object, a record's number stands for its line.
        placed = ((line if line > 1 else at, item) for at, (line, item) in enumerate(records, 1))
        while batch := list(islice(placed, _BATCH_RECORDS)):
            rows, lines, broken = [], [], []
            for line, record in batch:
                if isinstance(record, dict | str):
                    rows.append(_flat(record) if isinstance(record, dict) else {"text": record})
                    lines.append(line)
                elif _too_deep(record, limits.JSON_DEPTH - 1):
                    raise RecursionError
                else:
                    broken.append(line)
            keys = dict.fromkeys(chain.from_iterable(rows))
            check_width(name, len(keys))
            columns = [_column(spellable(key), [row.get(key) for row in rows]) for key in keys]
            yield located(pl.DataFrame(columns), lines, broken)
    except RecursionError:
        raise InputError(
            f"{name} nests JSON deeper than the limit of {limits.JSON_DEPTH} levels. "
            "Export the posts as a flat list of objects."
        ) from None
