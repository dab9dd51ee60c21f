"""`renown.mine`: the text-mining toolkit.

A corpus is a file, a folder of documents, a list of `Path`s, a frame, or a list or series of
texts. Further keywords are those of `TermOptions` and `ReadOptions`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

import polars as pl

from renown.api.documents import opened, split_options, terms_of
from renown.api.result import Result
from renown.api.run import Brands
from renown.brands.brand import parse_brands
from renown.errors import InputError
from renown.learning.labels import tidy
from renown.mining import terms as term_lists
from renown.mining.codings import Coded
from renown.notes import log, spoken_counts
from renown.options import Coding, Step
from renown.schema import Flag
from renown.sources.files.reading import File
from renown.text.cleaning import Cleaner, load_dictionaries
from renown.text.coding import Counts, by_size
from renown.text.terms import mark_named
from renown.views.output import check_output
from renown.views.tables import WRITERS, beside, write_table

Layout = Literal["wide", "long"]


def without_brands(texts: pl.Series, brands: Brands, cleaner: Cleaner) -> pl.Series:
    """Mark the brands for the cleaner to remove, unless that step is off."""
    names = [term for brand in parse_brands(brands) for term in brand.terms]
    return mark_named(texts, names) if names and cleaner.does("brands") else texts


def repeat_flags(cleaner: Cleaner) -> pl.Expr:
    """Return the rows' flags, with reposts and repeated texts flagged unless that step is off."""
    flag = pl.col("flag")
    if not cleaner.does("duplicates"):
        return flag
    again = ~pl.struct(pl.col("text").str.to_lowercase(), "repost").is_first_distinct()
    return flag.fill_null(
        pl.when("repost").then(Flag.REPOST.expr).when(again).then(Flag.DUPLICATE.expr)
    )


def clean(
    corpus: Any,
    brands: Brands = None,
    *,
    skip: Iterable[Step] = (),
    dictionaries: File | None = None,
    **options: Any,
) -> pl.DataFrame:
    """Return the corpus's rows with `cleaned`, which is null where `flag` gives a reason."""
    cleaner = Cleaner(skip, load_dictionaries(Path(dictionaries) if dictionaries else None))
    with opened(corpus, options) as documents:
        posts = documents.reading.posts.scan().select("text", repeat_flags(cleaner)).collect()
        own = pl.concat(documents.reading.own_rows())
    texts = posts["text"].set(posts["flag"].is_not_null(), None)
    cleaned = pl.concat(
        cleaner.clean(without_brands(part, brands, cleaner)) for part in by_size(texts)
    )
    if flags := dict(posts["flag"].drop_nulls().value_counts(sort=True).rows()):
        log.warning("Rows with nothing in 'cleaned': %s", spoken_counts(flags))
    return beside(own, pl.DataFrame([cleaned, posts["flag"]]))


@dataclass(frozen=True)
class CodedCorpus(Coded):
    """A coded corpus: `matrix` is sparse, with `documents` down and `terms` across."""

    inputs: list[Path] = field(default_factory=list)

    def to_frame(self, layout: Layout = "wide") -> pl.DataFrame:
        """Return a column for each term, or a row for each term of each document."""
        return pl.concat(self.wide() if layout == "wide" else self.long())

    def save(self, output: File, layout: Layout | None = None) -> None:
        """Write a table: wide for a small corpus and long for a large one, unless told which."""
        check_output(Path(output), WRITERS, self.inputs)
        if layout is None and not self.is_small:
            log.info(
                "Too large for a column per term: writing a row per document and term (--layout)"
            )
        is_wide = layout == "wide" if layout else self.is_small
        write_table(self.wide() if is_wide else self.long(), Path(output))


def _counted(
    corpus: Any,
    options: dict[str, Any],
    least: int,
    group_column: str | None = None,
    **defaults: Any,
) -> tuple[pl.DataFrame, Counts, list[Path]]:
    wanted, reading = split_options(options)
    made = terms_of(wanted, **defaults)
    with opened(corpus, reading) as documents:
        rows = documents.rows(
            **{"group": documents.column(group_column, "--group-column")} if group_column else {}
        )
        if group_column:
            rows = documents.having(
                rows.with_columns(group=tidy(rows["group"])), "group", "a group"
            )
    return rows, Counts.of([rows["text"]], made, wanted.min_documents or least), documents.inputs


def code(corpus: Any, coding: Coding = "frequency", **options: Any) -> CodedCorpus:
    """Code each document's terms as "binary", "frequency" or the textbook's "tfidf"."""
    if coding not in get_args(Coding):
        raise InputError(f"There is no coding {coding!r}. Choose {', '.join(get_args(Coding))}.")
    rows, counts, inputs = _counted(corpus, options, 1)
    return CodedCorpus(counts.coded(coding), rows["id"], counts.vocabulary, inputs)


def terms(corpus: Any, *, group_column: str | None = None, top: int = 15, **options: Any) -> Result:
    """List the frequent words and phrases and, by group, the distinctive ones."""
    rows, counts, inputs = _counted(corpus, options, 1, group_column, ngrams=2)
    return Result(
        term_lists.terms(counts, rows["group"] if group_column else None, max(top, 1)), inputs
    )


def contexts(corpus: Any, word: str, **options: Any) -> Result:
    """List every use of a word or phrase, with the text around it."""
    with opened(corpus, split_options(options)[1]) as documents:
        return Result(term_lists.contexts(documents.rows(), word), documents.inputs)


def clusters(corpus: Any, clusters: int | None = None, **options: Any) -> Result:
    """Group the documents into named clusters; their number is chosen unless it is given."""
    from renown.mining import structure

    rows, counts, inputs = _counted(corpus, options, 2, stop_list="filler")
    return Result(structure.clusters(rows, counts, clusters), inputs)


def components(corpus: Any, components: int = 2, **options: Any) -> Result:
    """Find the principal components of the documents' terms, with loadings and scores."""
    from renown.mining import structure

    rows, counts, inputs = _counted(corpus, options, 2, stop_list="filler")
    return Result(structure.components(rows, counts, components), inputs)
