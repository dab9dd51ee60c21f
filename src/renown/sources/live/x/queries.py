"""Brands become X queries."""

import re
from collections.abc import Iterable

from renown.sources.live.base import SourceError


def _literal(term: str) -> str:
    """Return a handle or hashtag as it is, and all else as a phrase, which holds no operator."""
    if re.fullmatch(r"@[A-Za-z0-9_]{1,15}|#\w+", term):
        return term
    words = re.sub(r'["“”\\]', " ", term).split()
    return f'"{" ".join(words)}"' if words else ""


def build_queries(terms: Iterable[str], operators: Iterable[str], longest: int) -> list[str]:
    """Return queries of at most `longest` characters that together find any of the terms."""
    # AND binds tighter than OR, so a bare OR among the operators would escape the brands.
    tail = "".join(f" ({each})" if " OR " in each else f" {each}" for each in operators if each)
    room = longest - len(f"(){tail}")
    groups: list[str] = []
    for literal in {each.lower(): each for each in map(_literal, terms) if each}.values():
        if len(literal) > room:
            raise SourceError(
                f"{literal} does not fit in an X query of {longest} characters. "
                "Shorten it or the operators, or raise query_length if your plan allows."
            )
        if groups and len(joined := f"{groups[-1]} OR {literal}") <= room:
            groups[-1] = joined
        else:
            groups.append(literal)
    if not groups:
        raise SourceError("There is nothing to ask X for. Add a brand to renown.toml.")
    return [f"({group}){tail}" for group in groups]
