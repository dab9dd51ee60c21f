"""Pair each post with the brands that it is about."""

import re
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from renown.brands.brand import Brand, same_name
from renown.brands.rules import Terms, holds
from renown.text.patterns import holding
from renown.text.restoring import restored
from renown.text.terms import accented_letters, fold


def _clue(term: str) -> str:
    """Return letters that every spelling of the term holds, once it is folded."""
    word: str = max(re.findall(r"[^\W_]+", fold(term)) or [term], key=len)
    return word.removesuffix("s") if len(word) > 3 else word


def _signs(brand: Brand) -> Iterator[tuple[str, bool]]:
    """Yield strings to look for, and whether each settles that a text is about the brand."""
    for term in brand.terms:
        yield _clue(term), False
        if isinstance(brand.condition, Terms) and re.fullmatch(r"[@#]?[A-Za-z0-9 ]+", term):
            for start in ["", "@", "#"] if term.isalnum() else [""]:
                yield from ((f" {start}{term.lower()}{end}", True) for end in " .,!?:'\n")


def _folded(texts: pl.Series, for_ascii: bool) -> pl.Series:
    """Return the texts without accents, and in lower case unless only ASCII is sought."""
    plain = {form: letter for letter, forms in accented_letters().items() for form in forms}
    plain |= dict.fromkeys(map(chr, range(0x300, 0x370)), "")
    rows = holding(texts, "[\u00c0-\u036f\u1e00-\u1eff]" if for_ascii else r"[^\x00-\x7f]")
    return texts.clone().scatter(
        rows, texts.gather(rows).str.to_lowercase().str.replace_many(plain)
    )


class Matcher:
    """Finds brands in the posts' text, or takes them from the posts' `brand` column."""

    def __init__(
        self, brands: Sequence[Brand], stated: dict[str, str] | None = None, search: bool = True
    ) -> None:
        self.brands = {brand.name: brand for brand in brands}
        self._stated, self._search = stated or {}, search
        self._signs = pl.DataFrame(
            [(*sign, n) for n, brand in enumerate(self.brands.values()) for sign in _signs(brand)],
            schema={"sign": pl.String, "settles": pl.Boolean, "order": pl.UInt32},
            orient="row",
        )
        self._is_ascii = "".join(self._signs["sign"]).isascii()

    @classmethod
    def from_column(
        cls, values: Iterable[str], brands: Sequence[Brand], search: bool = False
    ) -> "Matcher":
        """Read a column's values as `brands` or, if none are given, as brands of their own."""
        known = {same_name(term): brand for brand in brands for term in brand.names}
        stated = {}
        for value in values:
            if not brands and re.search(r"\w", value):
                known.setdefault(same_name(value), Brand(value.strip()[:200]))
            if brand := known.get(same_name(value)):
                stated[value] = brand.name
        return cls(brands or list(known.values()), stated, search)

    @classmethod
    def for_posts(cls, posts: pl.DataFrame, brands: Sequence[Brand]) -> "Matcher":
        """Take the brand of those posts that state one, and search the text of the rest."""
        return cls.from_column(posts["brand"].drop_nulls().unique(), brands, search=True)

    def pair(self, posts: pl.DataFrame) -> pl.DataFrame:
        """Return the posts in order, once for each of their brands or once with a null brand.

        `stated` tells which came with their brand, rather than naming it in their text.
        """
        posts = posts.with_columns(stated=pl.col("brand").is_not_null())
        stated = pl.col("brand").replace_strict(self._stated, default=None, return_dtype=pl.String)
        if not self._search or not posts["brand"].null_count():
            return posts.with_columns(stated)
        found = self.find(posts["text"].set(posts["brand"].is_not_null(), None)).rename(
            {"brand": "found"}
        )
        paired = posts.with_row_index("at").join(
            found, on="at", how="left", maintain_order="left_right"
        )
        return paired.with_columns(stated.fill_null(pl.col("found"))).drop("at", "found")

    def find(self, texts: pl.Series) -> pl.DataFrame:
        """Return `at` and `brand` for each brand that a text names.

        All brands' clues are sought in one pass, which also settles the plainest uses. A brand's
        full pattern is slow to compile and to run, so it sees only the texts that are left.
        """
        texts, signs = restored(texts), pl.lit(self._signs["sign"].unique()).implode()
        text = " " + pl.lit(_folded(texts, self._is_ascii)) + " "
        hits = text.str.extract_many(signs, overlapping=True, ascii_case_insensitive=True)
        candidates = (
            pl.select(sign=hits)
            .with_row_index("at")
            .explode("sign")
            .drop_nulls()
            .with_columns(pl.col("sign").str.to_lowercase())
            .join(self._signs, on="sign")
            .group_by("at", "order")
            .agg(pl.col("settles").any())
        )
        found, brands = [candidates.filter("settles")], list(self.brands.values())
        for part in candidates.filter(~pl.col("settles")).partition_by("order"):
            condition = brands[part["order"][0]].condition
            found.append(part.filter(holds(condition, texts.gather(part["at"]))))
        names = pl.lit(pl.Series(list(self.brands), dtype=pl.String))
        return pl.concat(found).sort("order", "at").select("at", brand=names.gather("order"))
