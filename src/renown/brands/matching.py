"""Pair each post with the brands that it is about."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from renown.brands.brand import Brand, same_name
from renown.brands.rules import holds
from renown.text.terms import accented_letters, fold


def _clue(term: str) -> str:
    """Return letters that every spelling of the term holds, once it is folded."""
    word: str = max(re.findall(r"[^\W_]+", fold(term)) or [term], key=len)
    return word.removesuffix("s") if len(word) > 3 else word


class Matcher:
    """Finds brands in the posts' text, or takes them from the posts' `brand` column."""

    def __init__(
        self, brands: Sequence[Brand], stated: dict[str, str] | None = None, search: bool = True
    ) -> None:
        self.brands = {brand.name: brand for brand in brands}
        self._stated, self._search = stated or {}, search
        self._clues = pl.DataFrame(
            [(_clue(term), brand.name) for brand in brands for term in brand.terms],
            schema={"clue": pl.String, "brand": pl.String},
            orient="row",
        )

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

        All brands' clues are sought in one pass, and each brand is then checked only where one is.
        """
        plain = {form: letter for letter, forms in accented_letters().items() for form in forms}
        plain |= dict.fromkeys(map(chr, range(0x300, 0x370)), "")
        clues = pl.lit(texts).str.to_lowercase().str.replace_many(plain)
        clues = clues.str.extract_many(self._clues["clue"].unique().to_list(), overlapping=True)
        candidates = (
            pl.select(clue=clues).with_row_index("at").explode("clue").join(self._clues, on="clue")
        )
        rows = candidates.select("at", "brand").unique().partition_by("brand", as_dict=True)
        found = [pl.DataFrame(schema={"at": pl.get_index_type(), "brand": pl.String})]
        for name, brand in self.brands.items():
            if (part := rows.get((name,))) is not None:
                found.append(part.filter(holds(brand.condition, texts.gather(part["at"]))))
        return pl.concat(found)
