"""Which authors are a brand's own accounts, by their names."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from renown.brands.brand import Brand
from renown.text.terms import MARK, fold, mark_named

_AROUND_A_NAME = r"^(?:ask_?|u/)|(?:\.bsky\.social|\.com|@.+)$|[ .'’&-]"
_CLUE = r"[^\W_]{1,6}"


def handle(author: pl.Expr) -> pl.Expr:
    """Return an author's name as it is compared: without case, spaces around it or "@"."""
    return author.str.strip_chars().str.strip_prefix("@").str.to_lowercase()


def handles(authors: Sequence[str]) -> pl.Expr:
    """Return the names as one list, to look a `handle` up in."""
    return handle(pl.lit(pl.Series(authors, dtype=pl.String))).implode()


class OwnAccounts:
    """The accounts that a brand lists, and those named after it, such as "Lumo Support"."""

    def __init__(self, brands: Mapping[str, Brand]) -> None:
        self._brands = brands
        clues = {
            (brand.name, start[0])
            for brand in brands.values()
            for name in (*brand.terms, *brand.accounts)
            for spelling in (name.lower(), fold(name))
            if (start := re.search(_CLUE, spelling))
        }
        self._clues = pl.DataFrame(
            list(clues), {"brand": pl.String, "clue": pl.String}, orient="row"
        )

    def holds(self, authors: pl.Series, brands: pl.Series) -> pl.Series:
        """Tell whether each author is an account of the brand beside it."""
        author, own = pl.col("author"), pl.repeat(False, len(authors), eager=True)
        rows = pl.DataFrame({"author": authors, "brand": brands}).with_row_index().drop_nulls()
        rows = rows.with_columns(handle(author)).join(self._clues, on="brand")
        rows = rows.filter(author.str.contains(pl.col("clue"), literal=True)).unique("index")
        rows = rows.with_columns(bare="@" + author.str.replace_all(_AROUND_A_NAME, ""))
        for (name,), part in rows.partition_by("brand", as_dict=True).items():
            brand = self._brands[name]
            listed = [*brand.accounts, *(term for term in brand.terms if term[0] == "@")]
            found = part.select(author.is_in(handles(listed))).to_series()
            own.scatter(
                part["index"].filter(found | (mark_named(part["bare"], brand.terms) == MARK)), True
            )
        return own
