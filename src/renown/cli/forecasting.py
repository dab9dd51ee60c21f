"""`renown forecast`, with its three forms."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

import renown
from renown.cli.shared import (
    DEFAULT_READING,
    HERE,
    Folder,
    MaybeOutput,
    ModelName,
    Reading,
    corpus_for,
    progress_bar,
    show,
)

forecast = App(
    name="forecast",
    help="Say whether buzz predicts outcomes, from files of posts or the workspace.",
)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Common:
    """What all forms take."""

    outcomes: Path
    """The sheet of outcomes."""
    outcome_column: str | None = None
    """Its column with the numbers to predict."""
    output: MaybeOutput = None
    workspace: Folder = HERE
    model: ModelName = None

    def run(
        self, form: Callable[..., Any], files: tuple[Path, ...], reading: Reading, **own: Any
    ) -> None:
        """Run a form on the files or, with none, on the workspace."""
        corpus_for((*files, self.outcomes), self.output)
        posts = files or renown.Workspace(self.workspace)
        with progress_bar() as progress:
            result = form(
                posts,
                self.outcomes,
                outcome_column=self.outcome_column,
                model=self.model,
                progress=progress,
                **own,
                **asdict(reading),
            )
        show(result, self.output)


@forecast.command
def launches(
    *files: Path,
    common: Common,
    item_column: str | None = None,
    release_column: str | None = None,
    predictors: Annotated[
        tuple[str, ...], Parameter(name="--predictor", json_list=False, show_default=False)
    ] = (),
    rival_column: str | None = None,
    after_days: int = 0,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Predict films or new products, a row for each, from the week before.

    Parameters
    ----------
    item_column
        The column with each item's name.
    release_column
        The column with its release date.
    predictors
        A column of your own to predict from, such as the number of theatres. Repeat it for each.
    rival_column
        A column with another forecast, to compare with.
    after_days
        How many days after release the outcome begins: 7 for a second weekend.
    """
    own = {
        "item_column": item_column,
        "release_column": release_column,
        "rival_column": rival_column,
    }
    common.run(
        renown.forecast.launches,
        files,
        reading,
        predictors=predictors,
        after_days=after_days,
        **own,
    )


@forecast.command
def series(
    *files: Path,
    common: Common,
    brand: str | None = None,
    date_column: str | None = None,
    cutoff: str | None = None,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Predict the next change in sales or an index.

    Parameters
    ----------
    brand
        The brand, as NAME or NAME=term,term. With none, every post counts.
    date_column
        The column with each value's date.
    cutoff
        The time on its date at which a value is known, such as 16:00. By default, the day's end.
    """
    common.run(
        renown.forecast.series, files, reading, brand=brand, date_column=date_column, cutoff=cutoff
    )


@forecast.command
def benchmarks(
    *files: Path, common: Common, item_column: str | None = None, reading: Reading = DEFAULT_READING
) -> None:
    """Compare brands' scores from posts with their scores in a survey.

    Parameters
    ----------
    item_column
        The column with each brand's name.
    """
    common.run(renown.forecast.benchmarks, files, reading, item_column=item_column)
