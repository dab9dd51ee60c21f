"""`renown.forecast`: whether buzz predicts outcomes.

`posts` is files, a frame, a `Workspace`, or mentions that `score` or `export` wrote. `outcomes` is
a file or a frame. Further keywords are those of `ReadOptions`, and are about the posts.
"""

from collections.abc import Sequence
from datetime import time, timedelta
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.evidence import sentiment_model
from renown.api.result import Result
from renown.api.run import BrandChoice, Progress, read_options, start
from renown.api.workspace import Workspace
from renown.brands.brand import Brand, check_count, parse_brands
from renown.brands.matching import Matcher
from renown.errors import InputError
from renown.forecasting.items import DAYS, with_buzz
from renown.models.loading import ModelChoice
from renown.notes import a_few, log
from renown.schema import IS_ATTENTION, IS_OPINION
from renown.sources.files.outcomes import Outcomes
from renown.sources.files.reading import files_in
from renown.sources.files.times import check_zone, to_utc
from renown.spill import Spill
from renown.trust.overrules import Overrules
from renown.trust.screening import screen

_SCORED = ["brand", "p_positive", "p_negative"]
_BUZZ = [
    pl.col("brand"),
    pl.col("created_at"),
    pl.lit(1).alias("volume"),
    *(
        (pl.col(f"p_{side}").cast(pl.Float64).fill_null(0) * IS_OPINION).alias(side)
        for side in ("positive", "negative")
    ),
]


def _zone(posts: Any, options: dict[str, Any]) -> str:
    return check_zone(
        options.get("timezone")
        or (posts.settings.timezone if isinstance(posts, Workspace) else None)
    )


def _buzz(
    posts: Any,
    brands: list[Brand],
    model: ModelChoice | None,
    progress: Progress | None,
    options: dict[str, Any],
    timed: bool = True,
) -> pl.DataFrame:
    """Return each mention of the brands, in order of time. With no brands, every post counts."""
    check_count(len(brands))
    if isinstance(posts, Workspace):
        if model:
            raise InputError(
                "A workspace's forecasts use its own model. "
                "Leave out --model, or change renown.toml."
            )
        with posts.evidence() as evidence:
            found = (
                evidence.mentions.drop_nulls("brand").filter(IS_ATTENTION).select(_BUZZ).collect()
            )
    else:
        found = _from_rows(posts, brands, model, progress, options)
    if brands:
        found = (
            Matcher.from_column(found["brand"].drop_nulls().unique(), brands)
            .pair(found)
            .drop_nulls("brand")
        )
    if found.is_empty():
        raise InputError(
            f"No post is about {a_few([b.name for b in brands]) or 'anything'}. "
            "Check that the names match."
        )
    if timed and (undated := found["created_at"].null_count()):
        if undated == found.height:
            raise InputError(
                "The posts have no times, so they cannot be placed before an outcome. "
                "Pass --time-column."
            )
        log.warning("Mentions left out for want of a time: %s", f"{undated:,}")
    return found.drop_nulls("created_at").sort("created_at") if timed else found


def _from_rows(
    posts: Any,
    brands: list[Brand],
    model: ModelChoice | None,
    progress: Progress | None,
    options: dict[str, Any],
) -> pl.DataFrame:
    with start(posts, BrandChoice(brands, assigned=False), read_options(options)) as run:
        if model is None and set(_SCORED) <= set(next(run.reading.own_rows()).columns):
            log.info("Using the scores that the posts already have; --model scores them anew")
            mentions = (
                read.drop("brand").with_columns(
                    *own[_SCORED],
                    flag=own["flag"].cast(pl.String) if "flag" in own.columns else "flag",
                )
                for read, own in zip(run.reading.posts, run.reading.own_rows(), strict=True)
            )
            return pl.concat(batch.filter(IS_ATTENTION).select(_BUZZ) for batch in mentions)
        scorer = sentiment_model(model or "accurate")
        scored = Spill(run.mentions(run.posts(), scorer, progress, whole=not brands), run.scratch)
        if run.matcher:
            screen(scored, run.matcher.brands, Overrules())
        return pl.concat(batch.filter(IS_ATTENTION).select(_BUZZ) for batch in scored)


def _inputs(posts: Any, sheet: Outcomes) -> list[Path]:
    return sheet.inputs + ([] if isinstance(posts, Workspace) else files_in(posts))


def _as_brands(names: pl.Series, terms: pl.Series) -> list[Brand]:
    return [
        Brand(name, Brand.parse(f"x={more}").aliases)
        for name, more in zip(names, terms, strict=True)
    ]


def launches(
    posts: Any,
    outcomes: Any,
    *,
    item_column: str | None = None,
    release_column: str | None = None,
    outcome_column: str | None = None,
    predictors: Sequence[str] = (),
    rival_column: str | None = None,
    after_days: int = 0,
    model: ModelChoice | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Predict each item's outcome, starting `after_days` after release, from the 7 days before."""
    from renown.forecasting import launches as form

    if not 0 <= after_days <= 3650:
        raise InputError(
            "--after-days must be from 0, for an opening, to 3650; 7 is a second weekend."
        )
    sheet, zone = Outcomes(outcomes, outcome_column), _zone(posts, options)
    release = sheet.times(
        release_column, "--release-column", zone, options.get("date_order")
    ).dt.date()
    names, terms = sheet.names(item_column, "--item-column")
    own = [
        sheet.numbers(name, "--predictor")
        for name in dict.fromkeys([predictors] if isinstance(predictors, str) else predictors)
    ]
    rival = [sheet.numbers(rival_column, "--rival-column").alias("rival")] if rival_column else []
    outcome = sheet.numbers(outcome_column, "--outcome-column", "outcome revenue sales gross")
    taken = {"item", "release", "outcome", "rival", "ratio", "mean_rate", "predicted", *DAYS}
    if outcome.name in (column.name for column in own):
        raise InputError(f"{outcome.name!r} cannot predict itself. Leave it out of --predictor.")
    own = [
        column.alias(f"input_{column.name}") if column.name in taken else column for column in own
    ]
    items = pl.DataFrame(
        [names.alias("item"), release.alias("release"), outcome.alias("outcome"), *own, *rival]
    )
    whole = items.drop_nulls([column.name for column in own]) if own else items
    notes = [
        "Left out for an empty predictor: "
        f"{a_few(items.join(whole, on='item', how='anti')['item'].to_list())}."
    ] * (whole.height < items.height)
    if spare := sheet.unused_numbers():
        log.info(
            "Not used: %s. --predictor adds a column that is known before the outcome.",
            a_few(spare),
        )
    table, left_out = with_buzz(
        whole, _buzz(posts, _as_brands(names, terms), model, progress, options), after_days, zone
    )
    return Result(
        form.launches(table, [column.name for column in own], notes + left_out),
        _inputs(posts, sheet),
    )


def series(
    posts: Any,
    outcomes: Any,
    brand: str | Brand | None = None,
    *,
    date_column: str | None = None,
    outcome_column: str | None = None,
    cutoff: str | None = None,
    model: ModelChoice | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Predict a series' next change from the posts about `brand`, or from all posts.

    `cutoff`, such as "16:00", is when on its date each value is known; by default, as it ends.
    """
    from renown.forecasting import series as form

    sheet, zone = Outcomes(outcomes, outcome_column), _zone(posts, options)
    dates = sheet.times(date_column, "--date-column", zone, options.get("date_order"))
    values = sheet.numbers(outcome_column, "--outcome-column", "outcome value sales revenue close")
    try:
        clock = time.fromisoformat(cutoff.zfill(5)) if cutoff else None
    except ValueError:
        raise InputError(f"--cutoff cannot be {cutoff!r}. Write it as 16:00.") from None
    if clock is not None or (dates.dt.time() == time()).all():
        into_day = (
            timedelta(1) if clock is None else timedelta(hours=clock.hour, minutes=clock.minute)
        )
        dates = pl.select(
            to_utc(
                pl.lit(dates.dt.date()).cast(pl.Datetime("us")) + into_day, zone
            ).dt.convert_time_zone(zone)
        ).to_series()
    if dates.is_duplicated().any():
        raise InputError(
            f"{sheet.name} has more than one row for the period ending "
            f"{dates.filter(dates.is_duplicated())[0]:%Y-%m-%d %H:%M}. "
            "Keep one series, with a row for each period."
        )
    mentions = _buzz(posts, parse_brands(brand), model, progress, options)
    if mentions["brand"].drop_nulls().n_unique() > 1:
        raise InputError(
            "The posts are about several brands "
            f"({a_few(mentions['brand'].drop_nulls().unique().sort().to_list())}). "
            "Choose one with --brand."
        )
    table, notes = form.table_of(
        pl.DataFrame({"cutoff": dates, "value": values}).sort("cutoff"), mentions
    )
    notes.append(
        f"A value's posts end {f'at {cutoff} on' if cutoff else 'with'} its date, in {zone}, "
        "and inform only later values."
    )
    return Result(form.series(table, notes), _inputs(posts, sheet))


def benchmarks(
    posts: Any,
    outcomes: Any,
    *,
    item_column: str | None = None,
    outcome_column: str | None = None,
    model: ModelChoice | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Correlate each brand's score from posts with its score in a survey."""
    from renown.forecasting import survey as form

    sheet = Outcomes(outcomes, outcome_column)
    names, terms = sheet.names(item_column, "--item-column")
    survey = pl.DataFrame(
        {
            "brand": names,
            "survey": sheet.numbers(
                outcome_column, "--outcome-column", "score index satisfaction acsi nps"
            ),
        }
    )
    if unscored := survey.filter(pl.col("survey").is_null())["brand"].to_list():
        log.warning("Left out for want of a survey score: %s", a_few(unscored))
    mentions = _buzz(posts, _as_brands(names, terms), model, progress, options, timed=False)
    return Result(form.benchmarks(survey.drop_nulls(), mentions), _inputs(posts, sheet))
