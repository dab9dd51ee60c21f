"""`renown.campaign`."""

import os
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from renown.api.evidence import evidence_of, inputs_of
from renown.api.result import Result
from renown.api.run import Brands, Progress, read_options
from renown.api.workspace import Workspace
from renown.brands.brand import parse_brands, same_name
from renown.errors import InputError
from renown.models.base import SHIPPED
from renown.models.classic import Classic
from renown.models.loading import ModelChoice
from renown.options import DateOrder, ReadOptions
from renown.reputation.campaigns.grid import DAY, REACH
from renown.reputation.campaigns.lift import measure_lift
from renown.reputation.campaigns.lift_account import lift_account, posts_behind
from renown.reputation.campaigns.ranking import rank_airings
from renown.reputation.campaigns.ranking_account import ranking_account
from renown.reputation.campaigns.reactions import with_text
from renown.reputation.campaigns.streams import LONGEST_MINUTES, needed_span, subjects_of
from renown.reputation.evidence import Evidence
from renown.reputation.periods import Span, When
from renown.result import Analysis
from renown.sources.files.airings import read_airings
from renown.sources.files.times import check_zone
from renown.text.patterns import unescape
from renown.text.restoring import restored

_Question = tuple[datetime, datetime | None] | pl.DataFrame
"""A start and an end, or the airings."""


def _question(
    start: When | None,
    end: When | None,
    airings: Any,
    minutes: int | None,
    zone: str,
    order: DateOrder | None,
) -> _Question:
    if (start is None) == (airings is None) or (end is not None and start is None):
        raise InputError(
            "Give either --start, as in --start 2025-03-24 and perhaps with --end, "
            "or a sheet of --airings."
        )
    if minutes is not None and (airings is None or not 5 <= minutes <= LONGEST_MINUTES):
        raise InputError(f"--minutes goes with --airings, and is from 5 to {LONGEST_MINUTES:,}.")
    if airings is not None:
        return read_airings(airings, zone, order)
    try:
        span = Span.parse(start, end, zone)
    except InputError as error:
        raise InputError(
            str(error).replace("--since", "--start").replace("--until", "--end")
        ) from None
    if span.start is None or not all(1970 < t.year < 2200 for t in (span.start, span.end) if t):
        raise InputError("--start and --end must lie between 1971 and 2199. Check the years.")
    return span.start, span.end


@cache
def _reaction_model() -> Classic:
    return Classic.load(SHIPPED / "reactions")


def _with_reactions(evidence: Evidence, picked: pl.DataFrame) -> pl.DataFrame:
    posts = with_text(evidence, picked)
    texts = posts.select(unescape(pl.col("text").str.head(2000))).to_series()
    return posts.with_columns(reaction=_reaction_model().describe(restored(texts))["label"])


def _answer(
    evidence: Evidence, question: _Question, brand: str | None, minutes: int | None, zone: str
) -> Analysis:
    if brand is not None:
        own = {
            name: b for name, b in evidence.brands.items() if same_name(name) == same_name(brand)
        }
        if not own:
            raise InputError(f"There is no brand {brand!r}. Choose {', '.join(evidence.brands)}.")
        evidence = replace(evidence, brands=own | dict(evidence.brands))
    error = evidence.error
    if isinstance(question, pl.DataFrame):
        ranking = rank_airings(evidence, question, minutes, error)
        return ranking_account(ranking, _with_reactions(evidence, ranking.picked), zone)
    lift = measure_lift(evidence, next(iter(evidence.brands)), *question, error)
    return lift_account(lift, _with_reactions(evidence, posts_behind(evidence, lift)), zone)


def _sheet(airings: Any) -> list[Path]:
    return [Path(airings)] if isinstance(airings, str | os.PathLike) else []


def campaign(
    posts: Any,
    brands: Brands = None,
    *,
    start: When | None = None,
    end: When | None = None,
    airings: Any = None,
    minutes: int | None = None,
    assign_brand: str | None = None,
    model: ModelChoice | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Measure the lift after `start`, or rank the `airings` in a file or frame.

    `posts` are files, a frame or a Workspace. The first brand is the advertiser, and the others
    are controls. `minutes` is for how long after an airing posts count; by default it is chosen
    to fit. `options` are those of `ReadOptions`.
    """
    reading, named = read_options(options), parse_brands(brands)
    is_stored = isinstance(posts, Workspace)
    zone = check_zone(reading.timezone or (posts.settings.timezone if is_stored else None))
    question = _question(start, end, airings, minutes, zone, reading.date_order)
    first = named[0].name if named else None
    if is_stored:
        if assign_brand or replace(reading, timezone=None, date_order=None) != ReadOptions():
            raise InputError(
                "Those options are for files. Name a file of posts, or leave them out."
            )
        if model:
            raise InputError(
                "A workspace uses its own model. Leave out --model, or change renown.toml."
            )
        # One brand names the advertiser alone: the workspace's other brands are still its rivals.
        chosen = [*named, *posts.settings.brands] if len(named) == 1 else named
        source, inputs = posts.evidence(chosen, progress=progress), posts.files
    else:
        if isinstance(question, pl.DataFrame):
            span, given = needed_span(question), {brand.name: brand for brand in named}
            if not assign_brand and not reading.brand_column:
                named = list((given | subjects_of(question, given)[1]).values())
        else:
            latest = question[0] + REACH * DAY
            span = Span(question[0] - REACH * DAY, max(question[1] or latest, latest))
        source = evidence_of(
            *(posts, named, assign_brand, model or "accurate", options),
            needed=lambda _: span,
            progress=progress,
        )
        inputs = inputs_of(posts)
    with source as evidence:
        return Result(_answer(evidence, question, first, minutes, zone), inputs + _sheet(airings))
