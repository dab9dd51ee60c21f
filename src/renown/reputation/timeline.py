"""The findings that need times: the trend, two spans compared, and changes with their causes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from renown.options import Every
from renown.reputation.causes import explain_all
from renown.reputation.changes import Change, as_table, find_changes, rules_for, spoken_change
from renown.reputation.evidence import Evidence
from renown.reputation.explanation import Explanation, Question
from renown.reputation.model_error import model_error
from renown.reputation.periods import Span, choose_step, compared, time_range
from renown.reputation.scope import Scope
from renown.reputation.series import dispersion
from renown.reputation.trend import comparison, periods, trend

_EXPLAINED, _ALL_EXPLAINED = 12, 300
"""How many changes are explained for one brand, and about how many for all."""


@dataclass(frozen=True)
class Timeline:
    """Each brand's measures through time."""

    first: datetime
    last: datetime
    every: Every
    undated: int
    trend: pl.DataFrame
    spans: tuple[Span, Span] | None
    """The latest span and the one before it, which `comparison` compares."""
    comparison: pl.DataFrame | None


@dataclass(frozen=True)
class Changes:
    """A brand's changes have a `rank`, from 1 for the largest; the first are explained."""

    table: pl.DataFrame
    explanations: dict[tuple[str, int], Explanation]
    """By brand and rank."""


def timeline(
    evidence: Evidence, scope: Scope, posts_per_brand: float, spread: pl.DataFrame | None = None
) -> Timeline | None:
    """Return the trend and the comparison. `spread` is `series.dispersion`, if it is at hand."""
    zone, branded = scope.timezone, evidence.cells.drop_nulls("brand")
    inside = branded.filter(scope.period.holds(), pl.col("volume") > 0)
    covered, available = time_range(inside, zone), time_range(branded, zone)
    if covered is None or available is None:
        return None
    names = pl.DataFrame({"brand": list(evidence.brands)})
    spread = dispersion(inside, zone) if spread is None else spread
    every = scope.every or choose_step(*covered, posts_per_brand)
    spans = compared(scope.period, *covered, available[0], scope.against)
    undated = inside.filter(pl.col("created_at").is_null()).select(pl.col("rows").sum())
    edges, error = periods(*covered, every, names.height), model_error(evidence.model)
    groups = [
        (names.filter(pl.col("brand").is_in(group)).join(spread, "brand", "left"), stretches)
        for group, stretches in evidence.coverage
    ]

    def in_order(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
        return names.join(pl.concat(tables), on="brand", maintain_order="left_right")

    return Timeline(
        *covered,
        every=every,
        undated=undated.collect(engine="streaming").item(),
        trend=in_order(trend(inside, group, edges, own) for group, own in groups),
        spans=spans,
        comparison=spans
        and in_order(comparison(branded, group, spans, own, error) for group, own in groups),
    )


def changes(evidence: Evidence, scope: Scope) -> Changes:
    """Return the changes that touch the period, each with a `sentence` and perhaps its `why`."""
    cells = evidence.cells.drop_nulls("brand").filter(scope.history.holds(), pl.col("volume") > 0)
    found: list[Change] = []
    if times := time_range(cells, scope.timezone):
        error, start = model_error(evidence.model), scope.period.start or times[0]
        found = find_changes(cells, evidence.coverage, times, rules_for(*times), error)
        found = [change for change in found if change.until > start]
    weights = pl.Series("rank", [change.weight for change in found], pl.Float64)
    table = as_table(found, scope.timezone).with_columns(weights)
    table = table.with_columns(pl.col("rank").rank("ordinal", descending=True).over("brand"))
    most = min(_EXPLAINED, max(_ALL_EXPLAINED // len(evidence.brands), 2))
    keys = list(zip(table["brand"], table["rank"], strict=True))
    questions = {
        key: Question(c.brand, c.measure, Span(c.at, c.until), c.baseline, c.size)
        for key, c in zip(keys, found, strict=True)
        if key[1] <= most
    }
    why = dict(zip(questions, explain_all(evidence, list(questions.values())), strict=True))
    sentences: dict[str, list[str | None]] = {
        "sentence": [spoken_change(change) + "." for change in found],
        "why": [why[key].sentence if key in why else None for key in keys],
    }
    return Changes(
        table.with_columns(pl.Series(n, v, pl.String) for n, v in sentences.items()), why
    )
