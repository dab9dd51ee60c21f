"""A theme, and the terms that raise it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    """A name and its words or phrases. A hidden theme's terms raise nothing."""

    name: str
    terms: tuple[str, ...] = ()
    hide: bool = False
