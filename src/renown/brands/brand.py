"""A brand and the terms that name it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from renown import limits
from renown.brands.parsing import LONGEST_TERM, is_rule, is_term, parse_rule
from renown.brands.rules import And, Rule, Terms, either, needs_a_term, subject_of, terms_of
from renown.errors import InputError
from renown.text.terms import fold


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
        """Refuse terms that could match nothing, or everything, and a rule that is faulty."""
        for term in (*self.names, *self.terms):
            if not is_term(term):
                raise InputError(
                    f"{term[:40]!r} cannot name a brand. Give a name of 1 to {LONGEST_TERM} "
                    'characters, as in --brand "Lumo" or --brand "Lumo=@lumo,lumo app".'
                )

    @property
    def names(self) -> tuple[str, ...]:
        """Return what the brand is called: the name, then the aliases."""
        return (self.name, *self.aliases)

    @cached_property
    def condition(self) -> Rule:
        """Return what a post must hold to be about the brand.

        In a rule, the name stands for the aliases too; where it is absent, they match beside the
        rule. A rule that only excludes narrows the names.
        """
        if self.rule is None:
            return Terms(self.names)
        name = same_name(self.name)
        rule = parse_rule(
            self.rule,
            lambda term: (term, *self.aliases) if same_name(term) == name else (term,),
        )
        if not needs_a_term(rule):
            return And((Terms(self.names), rule))
        used = {*terms_of(rule), *terms_of(rule, wanted=False)}
        unused = tuple(alias for alias in self.aliases if alias not in used)
        return either([rule, Terms(unused)]) if unused else rule

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """Return everything that is searched for: the names, or the terms that a rule asks for."""
        return self.names if self.rule is None else tuple(dict.fromkeys(terms_of(self.condition)))

    @cached_property
    def subject(self) -> tuple[str, ...]:
        """Return the terms that stand for the brand itself, which a model sees as a mark."""
        return subject_of(self.condition, self.name)

    @classmethod
    def parse(cls, spec: "str | Brand") -> "Brand":
        """Read "NAME", "NAME=term,term" or "NAME=rule". A rule by itself is its own name."""
        if isinstance(spec, Brand):
            return spec
        name, equals, rest = (part.strip() for part in str(spec).partition("="))
        if is_rule(rest):
            return cls(name, rule=rest)
        if not equals and is_rule(name) and not name.isupper():
            return cls(name[:LONGEST_TERM], rule=name)
        return cls(name, tuple(filter(None, map(str.strip, rest.split(",")))))

    def merged(self, other: "Brand") -> "Brand":
        """Return one brand with all that either says."""
        rules = list(dict.fromkeys(filter(None, [self.rule, other.rule])))
        if len(rules) > 1:
            raise InputError(f"{self.name!r} has two rules. Join them into one, with AND or OR.")
        return Brand(
            self.name,
            self.aliases + other.aliases,
            rules[0] if rules else None,
            self.description or other.description,
            tuple(dict.fromkeys(self.accounts + other.accounts)),
        )


def same_name(name: str) -> str:
    """Return what two spellings of one brand's name have in common."""
    return " ".join(fold(name).lstrip("@#").split())


def parse_brands(specs: Iterable[str | Brand] | str | Brand | None) -> list[Brand]:
    """Read brand specs; those with the same name are merged."""
    if isinstance(specs, Mapping):
        raise InputError('Give the brands as a list, as in ["Lumo=@lumo,lumo app", "Kestrel Air"].')
    brands: dict[str, Brand] = {}
    for brand in map(
        Brand.parse, [specs] if isinstance(specs, str | Brand) else [] if specs is None else specs
    ):
        if earlier := brands.get(same_name(brand.name)):
            brand = earlier.merged(brand)
        brands[same_name(brand.name)] = brand
    check_count(len(brands))
    return list(brands.values())


def described(specs: Iterable[str | Brand], descriptions: Iterable[str]) -> list[Brand]:
    """Read brand specs, and give them the descriptions, each of which is "NAME=TEXT"."""
    brands = {same_name(brand.name): brand for brand in parse_brands(specs)}
    for description in descriptions:
        name, _, text = description.partition("=")
        if same_name(name) not in brands or not text.strip():
            raise InputError(
                f"--describe {description[:60]!r} describes no brand. Give the name of a --brand, "
                'then = and a line, as in --describe "Apple=maker of the iPhone and Mac".'
            )
        brands[same_name(name)] = replace(brands[same_name(name)], description=text.strip())
    return list(brands.values())


def check_count(brands: int) -> None:
    """Refuse more brands than one run takes."""
    if brands > limits.BRANDS:
        raise InputError(
            f"This run has {brands:,} brands, and the limit is {limits.BRANDS:,}. "
            "Choose some with --brand, or split the run."
        )
