"""A brand and the terms that name it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from renown import limits
from renown.errors import InputError
from renown.text.terms import fold

_LONGEST_TERM = 200


@dataclass(frozen=True)
class Brand:
    """A name, and the other words, handles and hashtags that mean it."""

    name: str
    aliases: tuple[str, ...] = ()
    rule: str | None = None
    """What a post must hold, in place of any one term: "(Sofia OR Vergara) AND Pepsi"."""
    description: str | None = None
    """A line on what the brand is, which helps to tell it from the ordinary word."""
    accounts: tuple[str, ...] = ()
    """The brand's own accounts, beside those that are named after it."""

    def __post_init__(self) -> None:
        """Refuse terms that could match nothing, or everything."""
        for term in self.terms:
            if not re.search(r"[^\s@#,.'\-]", term) or len(term) > _LONGEST_TERM:
                raise InputError(
                    f"{term[:40]!r} cannot name a brand. Give a name of 1 to {_LONGEST_TERM} "
                    'characters, as in --brand "Lumo" or --brand "Lumo=@lumo,lumo app".'
                )

    @property
    def terms(self) -> tuple[str, ...]:
        """Return everything that is searched for: the name, then the aliases."""
        return (self.name, *self.aliases)

    @classmethod
    def parse(cls, spec: "str | Brand") -> "Brand":
        """Read "NAME" or "NAME=term,term"."""
        if isinstance(spec, Brand):
            return spec
        name, _, aliases = str(spec).partition("=")
        return cls(name.strip(), tuple(filter(None, map(str.strip, aliases.split(",")))))


def same_name(name: str) -> str:
    """Return what two spellings of one brand's name have in common."""
    return " ".join(fold(name).lstrip("@#").split())


def parse_brands(specs: Iterable[str | Brand] | str | Brand | None) -> list[Brand]:
    """Read brand specs; those with the same name are merged."""
    brands: dict[str, Brand] = {}
    for brand in map(
        Brand.parse, [specs] if isinstance(specs, str | Brand) else [] if specs is None else specs
    ):
        if earlier := brands.get(same_name(brand.name)):
            brand = Brand(earlier.name, earlier.aliases + brand.aliases)
        brands[same_name(brand.name)] = brand
    check_count(len(brands))
    return list(brands.values())


def check_count(brands: int) -> None:
    """Refuse more brands than one run takes."""
    if brands > limits.BRANDS:
        raise InputError(
            f"This run has {brands:,} brands, and the limit is {limits.BRANDS:,}. "
            "Choose some with --brand, or split the run."
        )
