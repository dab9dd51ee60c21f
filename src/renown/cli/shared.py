"""Options and output that several commands share."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import renown
from renown.errors import InputError
from renown.notes import log
from renown.options import ReadOptions, Step, TermOptions

if TYPE_CHECKING:
    from renown.api.result import Result
    from renown.models.base import Model

Output = Annotated[Path, Parameter(name=["--output", "-o"])]
MaybeOutput = Annotated[
    Path | None,
    Parameter(
        name=["--output", "-o"],
        help="Also write .html, .xlsx or .json, or the main table as .csv, .parquet or .jsonl.",
    ),
]
BrandSpecs = Annotated[
    tuple[str, ...],
    Parameter(
        name="--brand",
        json_list=False,
        show_default=False,
        help="A brand, as NAME, NAME=term,term or NAME=rule, with AND, OR, NOT and NEAR/5. "
        "Repeat the option for each.",
    ),
]
Skips = Annotated[
    tuple[Step, ...],
    Parameter(show_default=False, help="A cleaning step to leave out. Repeat it for each."),
]
Reading = Annotated[ReadOptions, Parameter(name="*", group="Reading")]
TermChoice = Annotated[TermOptions, Parameter(name="*", group="Terms")]


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """How to run a model."""

    gpu: bool = False
    """Run the model on a GPU."""
    two_way: bool = False
    """Give two classes: negative, and the rest."""
    lexicon: Path | None = None
    """For the model lexicon: a file of words, each with a polarity or a signed score."""
    threshold: int | None = None
    """For the model lexicon: the word balance that makes a post positive or negative; default 2."""

    def load(self, name: str, among: Collection[str] = ()) -> "Model":
        """Load a model. Where the model lexicon is `among` several, its settings are its alone."""
        is_for_another = "lexicon" in among and name != "lexicon"
        return renown.load_model(
            name, **asdict(replace(self, lexicon=None, threshold=None) if is_for_another else self)
        )


@Parameter(name="*", group="Brands")
@dataclass(frozen=True, kw_only=True)
class BrandOptions:
    """Which brands to score."""

    brands: BrandSpecs = ()
    assign_brand: str | None = None
    """Take every post to be about this brand, as in a file of reviews."""
    describe: Annotated[tuple[str, ...], Parameter(json_list=False, show_default=False)] = ()
    """For a name that is an ordinary word: NAME=what it is, as in "Shell=petrol company"."""

    def given(self) -> dict[str, Any]:
        """Return the options as the Python calls take them."""
        from renown.brands.brand import described

        return {"brands": described(self.brands, self.describe), "assign_brand": self.assign_brand}


HERE = Path()
Folder = Annotated[
    Path, Parameter(show_default=False, help="The workspace's folder; by default, this one.")
]
ModelName = Annotated[
    str | None,
    Parameter(
        group="Model", help="accurate (the default), fast, bayes, lexicon, or a model's folder."
    ),
]
DEFAULT_READING, DEFAULT_TERMS = ReadOptions(), TermOptions()
DEFAULT_SETTINGS, DEFAULT_BRANDS = ModelSettings(), BrandOptions()


def corpus_for(
    files: tuple[Path, ...], output: Path | None, endings: Collection[str] = ()
) -> tuple[Path, ...]:
    """Return the input files, having checked the output before the long work."""
    from renown.views.output import check_output

    if not files:
        raise InputError("Name at least one file, or - for standard input.")
    if output and not endings:
        from renown.views.analysis import FORMATS

        endings = FORMATS
    if output:
        check_output(output, endings, files)
    return files


def show(result: "Result", output: Path | None) -> None:
    """Print a result, and save it if asked."""
    from renown.views.analysis import print_analysis

    if output:
        result.save(output)
        log.info("Wrote %s", output)
    print_analysis(result.analysis)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yield a callback that shows a bar in a terminal, and a line at each tenth in a log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    task, tenths = bar.add_task("Scoring"), 0

    def show(done: int, total: int) -> None:
        nonlocal tenths
        if bar.console.is_terminal:
            bar.update(task, completed=done, total=total)
            bar.start()
        elif tenths < (tenths := 10 * done // total) < 10:
            sys.stderr.write(f"Scoring: {done / total:.0%} of {total:,} rows\n")

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
