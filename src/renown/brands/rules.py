"""What a post must hold to be about a brand: terms, joined by AND, OR, NOT and NEAR."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from renown.text.patterns import LINK
from renown.text.terms import MARK, fold, mark_named, names_any

_OTHER_MARK = "\ue001"


@dataclass(frozen=True)
class Terms:
    """Any of these terms."""

    terms: tuple[str, ...]


@dataclass(frozen=True)
class Near:
    """Both parts, in either order, with at most `gap` words between them."""

    parts: tuple[Terms, Terms]
    gap: int


@dataclass(frozen=True)
class Not:
    """The absence of a part."""

    part: "Rule"


@dataclass(frozen=True)
class And:
    """All parts."""

    parts: tuple["Rule", ...]


@dataclass(frozen=True)
class Or:
    """Any part."""

    parts: tuple["Rule", ...]


Rule = Terms | Near | Not | And | Or


def either(parts: Iterable[Rule]) -> Rule:
    """Return the OR of the parts, with the plain terms gathered so that one pass finds them."""
    parts = list(parts)
    plain = [term for part in parts if isinstance(part, Terms) for term in part.terms]
    rest: list[Rule] = [Terms(tuple(dict.fromkeys(plain)))] if plain else []
    rest += [part for part in parts if not isinstance(part, Terms)]
    return rest[0] if len(rest) == 1 else Or(tuple(rest))


def terms_of(rule: Rule, wanted: bool = True) -> Iterator[str]:
    """Yield the terms that count toward a match or, if not `wanted`, those that count against."""
    if isinstance(rule, Terms):
        yield from rule.terms if wanted else ()
    elif isinstance(rule, Not):
        yield from terms_of(rule.part, not wanted)
    else:
        for part in rule.parts:
            yield from terms_of(part, wanted)


def needs_a_term(rule: Rule) -> bool:
    """Tell whether the rule fails on a post that holds none of its terms."""
    if isinstance(rule, Terms | Near):
        return True
    if isinstance(rule, Not):
        return not needs_a_term(rule.part)
    return (any if isinstance(rule, And) else all)(map(needs_a_term, rule.parts))


def subject_of(rule: Rule, name: str) -> tuple[str, ...]:
    """Return the terms that an opinion is about, as against those that only narrow the search.

    Of the sides of an AND or a NEAR, that is the first to share a word with the name, or else
    the first of all.
    """
    if isinstance(rule, Terms | Not):
        return tuple(terms_of(rule))
    sides = [terms for part in rule.parts if (terms := subject_of(part, name))]
    if isinstance(rule, Or):
        return tuple(dict.fromkeys(term for terms in sides for term in terms))
    return max(sides, key=lambda terms: bool(_words([name]) & _words(terms)), default=())


def _words(terms: Sequence[str]) -> set[str]:
    return set(re.findall(r"[^\W_]+", fold(" ".join(terms))))


def holds(rule: Rule, texts: pl.Series) -> pl.Series:
    """Tell which texts meet the rule."""
    if isinstance(rule, Terms):
        text = pl.lit(_searched(texts, rule.terms))
        return pl.select(names_any(text, rule.terms).fill_null(False)).to_series()
    if isinstance(rule, Not):
        return ~holds(rule.part, texts)
    # Each part sees only the texts that are still undecided.
    settles, met = isinstance(rule, Or), holds(rule.parts[0], texts)
    for part in rule.parts[1:]:
        if len(rows := (met != settles).arg_true()):
            met = met.scatter(rows, holds(part, texts.gather(rows)))
    if isinstance(rule, Near) and len(rows := met.arg_true()):
        met = met.scatter(rows, _are_near(rule, texts.gather(rows)))
    return met


def _searched(texts: pl.Series, terms: Sequence[str]) -> pl.Series:
    """Return the texts without their links, in which only a web address is sought."""
    if any(re.search(r"\w\.\w\w", term) for term in terms):
        return texts
    return texts.str.replace_all(LINK, " ")


def _are_near(rule: Near, texts: pl.Series) -> pl.Series:
    texts = _searched(texts, list(terms_of(rule))).str.replace_many([_OTHER_MARK], [" "])
    # The longer side goes first, so that "Lumo NEAR/2 Lumo app" can find both.
    first, second = sorted((part.terms for part in rule.parts), key=lambda t: -max(map(len, t)))
    texts = mark_named(mark_named(texts, first).str.replace_many([MARK], [_OTHER_MARK]), second)
    between = rf"\S*(?:(?:\s+\S+){{0,{rule.gap}}}\s+\S*)?"
    return texts.str.contains(f"{MARK}{between}{_OTHER_MARK}|{_OTHER_MARK}{between}{MARK}")
