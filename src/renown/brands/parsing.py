"""Read a rule such as `(Sofia OR Vergara) AND Pepsi`."""

import re
from collections.abc import Callable
from typing import NoReturn

from renown.brands.rules import And, Near, Not, Rule, Terms, either
from renown.errors import InputError

LONGEST_TERM, LONGEST_RULE, DEEPEST, WIDEST_GAP = 200, 5_000, 20, 50

_QUOTES = '"“”„'
_PHRASE = f"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]"
_TOKEN = re.compile(rf"{_PHRASE}|[(),{_QUOTES}]|[^\s(),{_QUOTES}]+")
_OPERATOR = re.compile(r"AND|OR|NOT|NEAR(?:/.*)?")


def is_term(term: str) -> bool:
    """Tell whether a term can be searched for: it must not match nothing, or everything."""
    is_text = not re.search("[\ud800-\udfff]", term)  # an argument in another encoding is not
    return is_text and bool(re.search(r"[^\s@#,.'\-]", term)) and len(term) <= LONGEST_TERM


def is_rule(text: str) -> bool:
    """Tell a rule from a list of terms, which may hold a name in capitals: "P AND O,P&O"."""
    tokens = _TOKEN.findall(text)
    if "," in tokens:
        return any(is_rule(part) and not part.isupper() for part in _between_commas(tokens))
    is_grouped = re.search(r"(?i)\) +(?:and|or|not) | (?:and|or|not) +\(| near/\d", text)
    return bool(is_grouped) or (len(tokens) > 1 and any(map(_OPERATOR.fullmatch, tokens)))


def _between_commas(tokens: list[str]) -> list[str]:
    return " ".join('""' if token[0] in _QUOTES else token for token in tokens).split(",")


def parse_rule(text: str, meaning: Callable[[str], tuple[str, ...]] = lambda term: (term,)) -> Rule:
    """Read a rule, in which each term stands for its `meaning`.

    NEAR binds tightest, then NOT, AND and OR. "a NOT b" is "a AND NOT b".
    """
    return _Parser(text, meaning).whole()


class _Parser:
    def __init__(self, text: str, meaning: Callable[[str], tuple[str, ...]]) -> None:
        if len(text) > LONGEST_RULE:
            raise InputError(
                f"A rule has {len(text):,} characters, and the limit is {LONGEST_RULE:,}. "
                "Shorten it, or split it between brands."
            )
        self._text, self._meaning, self._at = text, meaning, 0
        self._tokens = [(token[0], token.start()) for token in _TOKEN.finditer(text)]
        self._tokens.append(("", len(text)))

    @property
    def _next(self) -> str:
        return self._tokens[self._at][0]

    def _take(self, token: str) -> bool:
        self._at += (is_next := self._next == token)
        return is_next

    def _fail(self, fault: str, at: int | None = None) -> NoReturn:
        place = self._tokens[self._at if at is None else at][1]
        before, after = self._text[max(0, place - 30) : place], self._text[place : place + 30]
        raise InputError(
            f"A rule cannot be read at character {place + 1} ({before}►{after}): {fault}."
        )

    def whole(self) -> Rule:
        rule = self._or(0)
        if self._next:
            self._lacks_operator()
        return rule

    def _lacks_operator(self) -> NoReturn:
        faults = {
            ")": "this bracket closes nothing. Remove it, or open one before it",
            ",": "a rule takes no commas. Write OR, or put the phrase in quotes",
        }
        self._fail(faults.get(self._next, "write AND, OR, NOT or NEAR/5 here, in capitals"))

    def _or(self, depth: int) -> Rule:
        parts = [self._and(depth)]
        while self._take("OR"):
            parts.append(self._and(depth))
        return either(parts)

    def _and(self, depth: int) -> Rule:
        parts = [self._not(depth)]
        while self._take("AND") or self._next == "NOT":
            parts.append(self._not(depth))
        return parts[0] if len(parts) == 1 else And(tuple(parts))

    def _not(self, depth: int) -> Rule:
        if depth > DEEPEST:
            self._fail(f"brackets and NOT may nest {DEEPEST} deep at most. Remove some")
        return Not(self._not(depth + 1)) if self._take("NOT") else self._near(depth)

    def _near(self, depth: int) -> Rule:
        rule = self._operand(depth)
        while self._next.partition("/")[0] == "NEAR":
            at, gap = self._at, re.fullmatch(r"NEAR/([0-9]{1,3})", self._next)
            if not gap or int(gap[1]) > WIDEST_GAP:
                self._fail(f"say how many words may lie between, from NEAR/0 to NEAR/{WIDEST_GAP}")
            self._at += 1
            other = self._operand(depth)
            if not isinstance(rule, Terms) or not isinstance(other, Terms):
                self._fail("each side of NEAR must be a term, or terms joined by OR", at)
            rule = Near((rule, other), int(gap[1]))
        return rule

    def _operand(self, depth: int) -> Rule:
        at = self._at
        if self._take("("):
            rule = self._or(depth + 1)
            if not self._next:
                self._fail("this bracket is never closed. Add a )", at)
            if not self._take(")"):
                self._lacks_operator()
            return rule
        if re.fullmatch(_PHRASE, self._next):
            term = self._next[1:-1].strip()
            self._at += 1
        else:
            term = self._words()
        if not is_term(term):
            self._fail(f"a term needs 1 to {LONGEST_TERM} characters beside punctuation", at)
        return Terms(self._meaning(term))

    def _words(self) -> str:
        """Read words up to the next operator, as one phrase."""
        words = []
        while self._next[:1] not in f"(),{_QUOTES}" and not _OPERATOR.fullmatch(self._next):
            if re.fullmatch(r"(?i)and|or|not|near/\d+", self._next):
                self._fail(f"write {self._next.upper()} in capitals, or put the phrase in quotes")
            if self._next.endswith("*"):
                self._fail("there are no wildcards. Join the word's forms with OR")
            words.append(self._next)
            self._at += 1
        if self._next in set(_QUOTES):
            self._fail("this quote is never closed. Add another")
        if not words:
            self._fail("a term is missing. Add one, or put a word such as OR in quotes")
        return " ".join(words)
