"""`renown train` and `renown evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import renown
from renown.cli.shared import (
    DEFAULT_BRANDS,
    DEFAULT_READING,
    DEFAULT_SETTINGS,
    DEFAULT_TERMS,
    HERE,
    BrandOptions,
    BrandSpecs,
    Folder,
    MaybeOutput,
    ModelSettings,
    Output,
    Reading,
    Skips,
    TermChoice,
    corpus_for,
    show,
)
from renown.errors import InputError
from renown.notes import log
from renown.options import DEFAULT_BASE, Method


def train(
    *files: Path,
    output: Output,
    label_column: str | None = None,
    methods: Annotated[tuple[Method, ...], Parameter(name="--model", show_default=False)] = (),
    group_column: str | None = None,
    by_time: bool = False,
    folds: int = 5,
    base: str = DEFAULT_BASE,
    gpu: bool = False,
    distant: bool = False,
    kind: Annotated[Literal["words", "pairs", "both"], Parameter(name="--terms")] = "both",
    brands: BrandSpecs = (),
    skip: Skips = (),
    dictionaries: Path | None = None,
    terms: TermChoice = DEFAULT_TERMS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Train a model on your own labels, or on posts that label themselves.

    Parameters
    ----------
    output
        The model folder to write, for --model.
    label_column
        The column with the classes or numbers to learn. The default is `label`.
    methods
        A method to try. Repeat it, or leave it out to compare all the classic ones.
    group_column
        Keep the rows of each group, such as an author, in one fold.
    by_time
        Test each fold only on rows later than those it trained on.
    folds
        The number of cross-validation folds.
    base
        For --model transformer: the pretrained model, a folder or a name on huggingface.co.
    gpu
        For --model transformer: train on a GPU.
    distant
        For --model bayes: take labels from emoticons, feeling words, links and adverts.
    kind
        For --distant: learn from words, word pairs or both.
    dictionaries
        For --distant: a folder of .tsv files that extend the built-in dictionaries.
    """
    corpus, options = (
        corpus_for(files, None),
        asdict(terms) | asdict(reading) | {"label_column": label_column},
    )
    if distant and (set(methods) - {"bayes"} or group_column or by_time):
        raise InputError(
            "--distant trains --model bayes, with no cross-validation. "
            "Leave out other methods and folds."
        )
    if not distant and (brands or skip or dictionaries or kind != "both"):
        raise InputError(
            "--brand, --skip, --terms and --dictionaries go with --distant. "
            "Add that, or leave them out."
        )
    if distant:
        result = renown.train_distant(
            corpus, output, brands, terms=kind, skip=skip, dictionaries=dictionaries, **options
        )
    else:
        result = renown.train(
            corpus,
            output,
            methods=methods,
            group_column=group_column,
            by_time=by_time,
            folds=folds,
            base=base,
            gpu=gpu,
            **options,
        )
    show(result, None)
    log.info("Wrote %s. Use it with --model %s", output, output)


def evaluate(
    *files: Path,
    output: MaybeOutput = None,
    label_columns: Annotated[tuple[str, ...], Parameter(name="--label-column", json_list=False)] = (
        "label",
    ),
    models: Annotated[
        tuple[str, ...], Parameter(name="--model", json_list=False, show_default=False)
    ] = (),
    sample: int | None = None,
    since: str | None = None,
    until: str | None = None,
    workspace: Folder = HERE,
    brands: BrandOptions = DEFAULT_BRANDS,
    worker_column: str | None = None,
    settings: ModelSettings = DEFAULT_SETTINGS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Measure models against labelled rows, or draw a random sample to label.

    Parameters
    ----------
    label_columns
        The column with the labels. Repeat it for several labellers, who then vote.
    models
        A model to measure; by default, accurate. Repeat it to compare several.
    sample
        Write so many random posts of each brand to -o, to label and give to report --labels.
        With no file, they come from the workspace.
    since
        For --sample: the first day or time to draw from.
    until
        For --sample: the last day to draw from, or the time to stop at.
    worker_column
        In crowd-work results, with a row for each label: the column that names the worker.
    """
    if sample is not None:
        from renown.views.output import check_output
        from renown.views.tables import WRITERS

        check_output(output := output or Path("sample.xlsx"), WRITERS, files)
        period: dict[str, Any] = {"since": since, "until": until}
        if files:
            scorer = settings.load(models[0] if models else "fast")
            drawn = renown.sample(
                files, size=sample, model=scorer, **period, **brands.given(), **asdict(reading)
            )
        else:
            drawn = renown.Workspace(workspace).sample(sample, brands.brands, **period)
        drawn.save(output)
        log.info("Wrote %s. Fill in its labels, then pass it to renown report --labels", output)
        return
    if since or until or len(named := [*brands.brands, *filter(None, [brands.assign_brand])]) > 1:
        raise InputError(
            "--since, --until and a second --brand go with --sample. "
            "For labels about several brands, use --brand-column."
        )
    corpus = corpus_for(files, output)
    loaded = {name: settings.load(name, among=models) for name in models or ["accurate"]}
    show(
        renown.evaluate(
            corpus,
            label_columns,
            loaded,
            brand=named[0] if named else None,
            worker_column=worker_column,
            **asdict(reading),
        ),
        output,
    )
