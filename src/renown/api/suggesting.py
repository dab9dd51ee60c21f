"""`renown.suggest`: the terms that a brand's rule misses, and those to exclude."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from renown.api.documents import opened
from renown.api.result import Result
from renown.api.run import Brands
from renown.api.workspace import Workspace
from renown.brands.brand import Brand, parse_brands, same_name
from renown.brands.matching import Matcher
from renown.brands.suggestions import RELATED, suggestions
from renown.errors import InputError
from renown.picking import picked
from renown.result import Analysis
from renown.schema import NOT_POSTS
from renown.store.posts import last_row, pages

_MOST_POSTS, _EXAMPLE_CHARACTERS = 200_000, 140


def _drawn(batches: Iterable[pl.DataFrame]) -> tuple[pl.DataFrame, int]:
    """Return the texts with the lowest hashes, and how many there are in all."""
    sample, total, text = pl.DataFrame(schema={"text": pl.String}), 0, pl.col("text")
    for batch in batches:
        texts = batch.filter(~pl.col("flag").is_in(NOT_POSTS).fill_null(False)).select(text)
        sample = picked(pl.concat([sample, texts]).lazy().bottom_k(_MOST_POSTS, by=text.hash()))
        total += texts.height
    return sample, total


def suggest(posts: Any, brands: Brands = None, *, top: int = 15, **options: Any) -> Result:
    """Suggest up to `top` terms to add to each brand, and to exclude, with counts and examples.

    `posts` are files, a frame, a list of texts or a Workspace, whose own brands are the default.
    """
    chosen = parse_brands(brands)
    if top < 1:
        raise InputError(f"--top cannot be {top}. Give 1 or more.")
    if isinstance(posts, Workspace):
        own = {same_name(brand.name): brand for brand in posts.settings.brands}
        as_stored = (own.get(same_name(b.name), b) if b == Brand(b.name) else b for b in chosen)
        chosen = list(as_stored) or list(own.values())
    if not chosen:
        raise InputError('Name a brand to find terms for, as in --brand "Lumo".')
    if isinstance(posts, Workspace):
        with posts.database() as db, db.reading():
            (sample, total), inputs = _drawn(pages(db, last_row(db))), posts.files
    else:
        with opened(posts, options) as documents:
            (sample, total), inputs = _drawn(documents.reading.posts), documents.inputs
    if not total:
        raise InputError(
            "There are no posts with text. Check the file, or add some to the workspace."
        )
    found = suggestions(sample, chosen, top)
    sentences = _sentences(sample["text"], chosen, found.filter(pl.col("kind") != RELATED))
    if sample.height < total:
        sentences.append(f"Counts are of a sample, from {total:,} posts in all.")
    short = pl.element().str.replace_all(r"\s+", " ")
    short = short.str.replace(f"^(.{{{_EXAMPLE_CHARACTERS}}}).+", "$1…")
    table = found.with_columns(pl.col("examples").list.eval(short).list.join(" | "))
    return Result(Analysis("Suggested terms", sentences, {"Suggestions": table}), inputs)


def _sentences(texts: pl.Series, brands: list[Brand], found: pl.DataFrame) -> list[str]:
    matched, sentences = dict(Matcher(brands).find(texts)["brand"].value_counts().rows()), []
    for brand in brands:
        advice = [
            f"{verb} {', '.join(terms.head(3))}"
            for action, verb in [("add", "adding"), ("exclude", "excluding")]
            if len(terms := found.filter(brand=brand.name, action=action)["term"])
        ]
        sentences.append(
            f"{brand.name} matches {matched.get(brand.name, 0):,} of {len(texts):,} posts. "
            + (f"Consider {' and '.join(advice)}." if advice else "No term stands out.")
        )
    return sentences
