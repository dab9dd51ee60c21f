"""Known export layouts, which are data in layouts.toml."""

import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import polars as pl

from renown.options import DateOrder


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a vendor's file does not say for itself. The default is a file of no known layout."""

    name: str = ""
    recognise: list[str] = field(default_factory=list)
    holds: dict[str, str] = field(default_factory=dict)
    """Patterns that the first value of these columns must match."""
    prefixes: list[str] = field(default_factory=lambda: [""])
    """What may stand before every column's name."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    zone: str | None = None
    zone_is_local: bool = False
    """Times are in the zone of the account that exported them, which the file does not state."""
    date_order: DateOrder | None = None
    """The vendor's usual order, for dates that do not settle it."""
    network: str | None = None
    link_start: str = ""
    link_is_identity: bool = False
    """No two posts share a link, so it identifies a post across vendors."""
    escaped_line_breaks: bool = False
    reviews: bool = False
    warning: str | None = None


@cache
def _known() -> list[Layout]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["layout"]
    return [Layout(**entry) for entry in entries]


def recognise(samples: dict[str, pl.Series]) -> Layout:
    """Return the table's layout, with only those of its columns that the table has."""
    names = {name.lower(): name for name in samples}
    for layout in _known():
        for prefix in layout.prefixes:
            if all((prefix + name).lower() in names for name in layout.recognise) and all(
                samples[name].head(1).cast(pl.String).str.contains(pattern).any()
                for name, pattern in layout.holds.items()
            ):
                columns = {
                    role: [
                        names[key] for name in wanted if (key := (prefix + name).lower()) in names
                    ]
                    for role, wanted in layout.columns.items()
                }
                return replace(
                    layout, columns={role: found for role, found in columns.items() if found}
                )
    return Layout()
