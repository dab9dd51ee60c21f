"""Reading what platforms send, where any field may be missing or of the wrong type."""

import json
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any, TypeVar

T = TypeVar("T")
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


def now() -> datetime:
    """Return the present, in UTC."""
    return datetime.now(UTC)


def decoded(data: str | bytes) -> Any:
    """Return what the JSON holds, or None if it is not JSON."""
    try:
        return json.loads(data)
    except MALFORMED:
        return None


def at(record: Any, *path: str) -> Any:
    """Return a nested field, or None."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record


def items(value: Any) -> list[Any]:
    """Return a list as it is, and anything else as an empty one."""
    return value if isinstance(value, list) else []


def string(value: Any) -> str | None:
    """Return a string that is not empty, with any half of a surrogate pair replaced; or None."""
    return value.encode("utf-8", "replace").decode() if value and isinstance(value, str) else None


def required(value: Any) -> str:
    """Return a string that a record cannot do without."""
    if found := string(value):
        return found
    raise ValueError("a required field is missing")


def total(*values: Any) -> int | None:
    """Return the sum of those values that are counts, or None if none is."""
    counts = [value for value in values if type(value) is int and 0 <= value < 2**53]
    return sum(counts) if counts else None


def moment(value: Any) -> datetime:
    """Return an ISO 8601 time in UTC, which is also the zone of one that names none."""
    parsed = datetime.fromisoformat(value)
    return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def moment_if_any(value: Any) -> datetime | None:
    """Return a time that a record can do without."""
    try:
        return moment(value)
    except MALFORMED:
        return None


def stamp(time: datetime) -> str:
    """Return a time as people read it in a note."""
    return f"{time:%Y-%m-%d %H:%M} UTC"


def readable(
    records: Iterable[Any], read: Callable[[Any], T | None], note: Callable[[str], None]
) -> list[T]:
    """Read each record; those that are malformed are left out and counted in a note."""
    found, skipped = [], 0
    for record in records:
        try:
            if (value := read(record)) is not None:
                found.append(value)
        except MALFORMED:
            skipped += 1
    if skipped:
        note(f"Malformed records left out: {skipped:,}.")
    return found
