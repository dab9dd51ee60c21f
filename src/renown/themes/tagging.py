"""Find the terms of all themes in a column of texts, in one pass."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import groupby

import polars as pl

from renown.brands.brand import Brand
from renown.text.lists import dictionary
from renown.text.patterns import EDGE
from renown.themes.theme import Theme

_SKIPPED = r"https?://[^ \n]*|www\.[^ \n]*|@[a-z0-9_]+"


@cache
def vocabulary() -> dict[str, list[str]]:
    """Return the shipped themes' terms. Those under "-" raise nothing; "?" marks a doubtful one."""
    return {name: terms.split(", ") for name, terms in dictionary("themes").items()}


def plain(term: str) -> str:
    """Return a term as it is looked up: in lower case, with one space between its words."""
    return " ".join(term.lower().replace("’", "'").replace("-", " ").lstrip("# ").split())


def inflected(term: str) -> list[str]:
    """Return a term's plural and, unless its last word is very short, its -ed and -ing forms."""
    if not re.search("[a-z]$", term):
        return []
    if re.search("[^aeiou]y$", term):
        return [term[:-1] + "ies"]
    plural = term + ("es" if term.endswith(("s", "x", "ch", "sh")) else "s")
    if len(term.split()[-1]) < 4 or term.endswith(("ed", "ing", "er", "s")):
        return [plural]
    return [plural, term.removesuffix("e") + "ed", term.removesuffix("e") + "ing"]


def _alternatives(terms: Sequence[str], after: str = "") -> str:
    """Return a pattern that takes the longest of these sorted terms, as a tree of their letters."""
    options = [
        {" ": "[ -]", "'": "['’]"}.get(letter, pl.escape_regex(letter))
        + _alternatives([term[1:] for term in group], letter)
        for letter, group in groupby(filter(None, terms), lambda term: term[0])
    ]
    if "" in terms:
        options.append(EDGE * bool(re.match("[a-z0-9]", after)))
    return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"


class Tagger:
    """Finds themes by their terms. The longest term wins, and then the earlier theme."""

    def __init__(self, themes: Sequence[Theme], brands: Mapping[str, Brand]) -> None:
        self.themes: dict[str, str | None] = {}
        """Each spelling, and the theme that it raises."""
        given = [
            (plain(term), None if theme.hide else theme.name)
            for theme in themes
            for term in theme.terms
        ]
        for brand in brands.values():  # "Delivery Hero" is no delivery, but "Lumo app" is an app
            name = plain(brand.name)
            aliases = (term for term in map(plain, brand.aliases) if name not in term)
            self._add((term, None) for term in (name, *aliases))
        self._add(given)
        self._add((plain(term), None) for term in vocabulary()["-"])
        self._add((form, name) for term, name in given for form in inflected(term))
        self._add([(re.sub("[ ']", "", t), name) for t, name in self.themes.items()])  # hashtags
        groups = groupby(sorted(self.themes, key=lambda t: (_is_word(t), t)), _is_word)
        found = [EDGE * is_word + _alternatives(list(terms)) for is_word, terms in groups]
        self._pattern = "|".join([_SKIPPED, *found])
        self._raising = pl.DataFrame(
            [(term, name) for term, name in self.themes.items() if name],
            {"term": pl.String, "theme": pl.String},
            orient="row",
        )

    def _add(self, entries: Iterable[tuple[str, str | None]]) -> None:
        for term, name in entries:
            if term:
                self.themes.setdefault(term, name)

    def find(self, texts: pl.Series) -> pl.DataFrame:
        """Return `at`, the place of a text, and each `theme` that it raises, in their order."""
        terms, term = texts.str.to_lowercase().str.extract_all(self._pattern), pl.col("term")
        return (
            pl.LazyFrame({"term": terms})
            .with_row_index("at")
            .explode("term")
            .filter(~term.str.starts_with("@"))
            .with_columns(term.str.replace_many({"-": " ", "’": "'"}))
            .join(self._raising.lazy(), on="term", maintain_order="left")
            .select("at", "theme")
            .unique(maintain_order=True)
            .collect(engine="in-memory")
        )


def _is_word(term: str) -> bool:
    """Tell whether a term must start at the edge of a word, as "€5" and "电池" need not."""
    return bool(re.match("[a-z0-9]", term))
