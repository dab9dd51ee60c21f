"""Addresses that keep the filters of the page that they are on."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from pydantic import BaseModel

from renown.web.queries import Filtered


def _written(value: Any) -> str:
    return f"{value:%Y-%m-%dT%H:%M}" if isinstance(value, datetime) else str(value)


@dataclass(frozen=True)
class Link:
    """Call it, with any values to change, for the address. None takes a value out."""

    path: str
    values: dict[str, Any]

    @classmethod
    def of(cls, path: str, query: BaseModel) -> "Link":
        """Return the link to a page as it was asked for, on its first page."""
        return cls(path, query.model_dump(exclude_defaults=True, exclude={"page"}))

    def but(self, **changes: Any) -> "Link":
        """Return the link with other values."""
        return replace(self, values=self.values | changes)

    def to(self, path: str) -> "Link":
        """Return a link to another page with the filters alone, in whole days."""
        kept = {name: self.values.get(name) for name in Filtered.model_fields}
        for name, less in {"since": timedelta(), "until": timedelta.resolution}.items():
            if isinstance(moment := kept[name], datetime):
                kept[name] = (moment - less).date()
        return Link(path, kept)

    def __call__(self, **changes: Any) -> str:
        """Return the address."""
        given = {k: _written(v) for k, v in (self.values | changes).items() if v is not None}
        return self.path + f"?{urlencode(given)}" * bool(given)


def recent_periods(last: date, first: date) -> dict[str, dict[str, date | None]]:
    """Return the periods to offer, which end with the posts rather than today."""
    lengths = [days for days in (7, 28, 90, 365) if days <= (last - first).days]
    starts = {"All time": None} | {f"Latest {n} days": last - timedelta(n - 1) for n in lengths}
    return {name: {"since": start, "until": None} for name, start in starts.items()}
