"""`renown mine`, with its five subcommands."""

from dataclasses import asdict
from pathlib import Path
from typing import Literal

from cyclopts import App

import renown
from renown.cli.shared import (
    DEFAULT_READING,
    DEFAULT_TERMS,
    BrandSpecs,
    MaybeOutput,
    Output,
    Reading,
    Skips,
    TermChoice,
    corpus_for,
    show,
)
from renown.notes import log
from renown.options import Coding

mine = App(
    name="mine",
    help="Clean, code, count and cluster any corpus: files of rows, or a folder of documents.",
)


@mine.command
def clean(
    *files: Path,
    output: Output,
    brands: BrandSpecs = (),
    skip: Skips = (),
    dictionaries: Path | None = None,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Add a column `cleaned`, made by the twelve classic steps.

    Parameters
    ----------
    output
        The table to write: .csv, .parquet, .xlsx or .jsonl.
    dictionaries
        A folder of .tsv files that extend the built-in dictionaries.
    """
    from renown.views.tables import WRITERS, write_table

    corpus = corpus_for(files, output, WRITERS)
    write_table(
        [
            renown.mine.clean(
                corpus, brands, skip=skip, dictionaries=dictionaries, **asdict(reading)
            )
        ],
        output,
    )
    log.info("Wrote %s", output)


@mine.command
def code(
    *files: Path,
    output: Output,
    coding: Coding = "frequency",
    layout: Literal["wide", "long"] | None = None,
    terms: TermChoice = DEFAULT_TERMS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Write a row for each document and a column for each term.

    Parameters
    ----------
    output
        The table to write: .csv, .parquet, .xlsx or .jsonl.
    coding
        tfidf is count / the document's words x log10(documents / documents with the term).
    layout
        long has a row for each document and term. By default, only large corpora are long.
    """
    from renown.views.tables import WRITERS

    coded = renown.mine.code(
        corpus_for(files, output, WRITERS), coding, **asdict(terms), **asdict(reading)
    )
    coded.save(output, layout)
    log.info("Wrote %s: %d documents, %d terms", output, *coded.matrix.shape)


@mine.command
def terms(
    *files: Path,
    output: MaybeOutput = None,
    group_column: str | None = None,
    context: str | None = None,
    top: int = 15,
    terms: TermChoice = DEFAULT_TERMS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """List frequent and distinctive words and phrases, or a word in its contexts.

    Parameters
    ----------
    group_column
        Compare the groups in this column. For a folder of documents, `folder` is their subfolder.
    context
        Show every use of this word or phrase instead.
    top
        How many terms to list for each group.
    """
    corpus, options = corpus_for(files, output), asdict(terms) | asdict(reading)
    if context is not None:
        show(renown.mine.contexts(corpus, context, **options), output)
    else:
        show(renown.mine.terms(corpus, group_column=group_column, top=top, **options), output)


@mine.command
def clusters(
    *files: Path,
    output: MaybeOutput = None,
    clusters: int | None = None,
    terms: TermChoice = DEFAULT_TERMS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Group documents into named clusters.

    Parameters
    ----------
    clusters
        How many. By default, the number from 2 to 10 that separates them best.
    """
    show(
        renown.mine.clusters(
            corpus_for(files, output), clusters, **asdict(terms), **asdict(reading)
        ),
        output,
    )


@mine.command
def components(
    *files: Path,
    output: MaybeOutput = None,
    components: int = 2,
    terms: TermChoice = DEFAULT_TERMS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Find the principal components of the documents' terms.

    Parameters
    ----------
    components
        How many.
    """
    show(
        renown.mine.components(
            corpus_for(files, output), components, **asdict(terms), **asdict(reading)
        ),
        output,
    )
