"""The findings of an overview for any filter, by the report's own functions on added-up cells."""

from dataclasses import dataclass, replace
from datetime import timedelta

import polars as pl

from renown.options import Every
from renown.reputation.browsing.cubes import cube
from renown.reputation.browsing.filters import Filters
from renown.reputation.browsing.snapshot import Snapshot
from renown.reputation.evidence import Evidence
from renown.reputation.findings import RowAccount, account
from renown.reputation.left_out import ALL, LeftOut, by_reason
from renown.reputation.levels import levels
from renown.reputation.periods import Span, time_range
from renown.reputation.scope import Scope
from renown.reputation.themes import theme_table
from renown.reputation.timeline import Changes, Timeline, timeline

DETAILED_BRANDS = 12
"""Of more brands, only so many of the busiest get a trend."""
_BY_HOUR = timedelta(7)
_ORIGIN = ("source", "network")


@dataclass(frozen=True)
class Overview:
    """As in `Findings`, for the chosen brands. Changes are those found in all a brand's posts."""

    rows: RowAccount
    brands: pl.DataFrame
    """The busiest first."""
    timeline: Timeline | None
    changes: Changes
    themes: pl.DataFrame
    left_out: LeftOut


def narrowed(snapshot: Snapshot, filters: Filters, labels: pl.DataFrame | None) -> Evidence:
    """Return evidence for all brands, whose cells are those of the source, network and theme.

    Labels judge a whole post, so they correct no theme's shares.
    """
    whole, cells = snapshot.outline.evidence, filters.on(snapshot.cells, *_ORIGIN)
    if filters.theme is not None:
        cells, labels = filters.on(snapshot.aspect_cells, *_ORIGIN, "theme"), None
    if labels is not None:
        labels = filters.on(labels, *_ORIGIN).collect()
    return replace(
        whole,
        mentions=filters.on(snapshot.aside, *_ORIGIN),
        cells=cells.collect().lazy(),
        labels=labels,
        coverage=[(names, filters.on(own, "source").collect()) for names, own in whole.coverage],
    )


def _finer(snapshot: Snapshot, filters: Filters, cells: pl.LazyFrame, hourly: bool) -> pl.LazyFrame:
    """Break up the period's days, where the trend may be by hour."""
    period = filters.period
    times = time_range(cells.filter(period.holds(), pl.col("volume") > 0), "UTC")
    if not (snapshot.outline.by_day and times and (hourly or times[1] - times[0] < _BY_HOUR)):
        return cells
    rows = snapshot.mentions if filters.theme is None else snapshot.aspects
    fine = cube(filters.on(rows, *_ORIGIN, "brand", "theme").filter(period.holds()), None)
    return pl.concat([cells.filter(~period.holds()).select(fine.columns), fine.lazy()])


def _timeline(
    snapshot: Snapshot, filters: Filters, evidence: Evidence, brands: pl.DataFrame, scope: Scope
) -> Timeline | None:
    names = brands["brand"][:DETAILED_BRANDS].to_list()
    cells = _finer(snapshot, filters, evidence.cells, scope.every == "hour")
    groups = [([n for n in group if n in names], own) for group, own in evidence.coverage]
    shown = replace(
        evidence,
        cells=cells.filter(pl.col("brand").is_in(names)).collect().lazy(),
        brands={name: evidence.brands[name] for name in names},
        coverage=[group for group in groups if group[0]],
    )
    return timeline(shown, scope, int(brands["posts"].sum()) / brands.height)


def _touching(table: pl.DataFrame, period: Span, start: str, end: str) -> pl.DataFrame:
    """Return the rows whose stretch of time touches a period."""
    if period.start:
        table = table.filter(pl.col(end).dt.epoch("s") > period.start.timestamp())
    if period.end:
        table = table.filter(pl.col(start).dt.epoch("s") < period.end.timestamp())
    return table


def _left_out(ever: LeftOut, reasons: pl.DataFrame, period: Span, is_chosen: pl.Expr) -> LeftOut:
    """Return these reasons, with those of all time's largest groups that touch the period."""
    groups, counts = _touching(ever.groups, period, "first", "last"), ever.counts.drop("net")
    if period != Span():
        sizes = groups.group_by("brand").len("groups")
        counts = counts.drop("groups").join(sizes, "brand", "left").fill_null(0)
    net = reasons.filter(reason=ALL).select("brand", net=pl.col("net_with") - pl.col("effect"))
    counts = counts.filter(is_chosen).join(net, "brand", "left")
    return replace(ever, reasons=reasons, groups=groups, counts=counts)


def overview(
    snapshot: Snapshot, filters: Filters, every: Every | None, labels: pl.DataFrame | None
) -> Overview:
    """Work out the overview of a period of whole days."""
    outline, period = snapshot.outline, filters.period
    is_chosen = pl.col("brand").is_in(filters.brands(outline))
    evidence = narrowed(snapshot, filters, labels)
    whole = (
        evidence
        if filters.theme is None
        else narrowed(snapshot, replace(filters, theme=None), None)
    )
    brands = levels(evidence, period).filter(is_chosen)
    brands = brands.sort("volume", descending=True, maintain_order=True)
    scope = Scope(period, every, None, outline.timezone)
    times = _timeline(snapshot, filters, evidence, brands, scope)
    aspects = filters.on(snapshot.aspect_cells, *_ORIGIN, "theme")
    themes = theme_table(whole, whole.cells, aspects, period, times.spans if times else None)
    changes = outline.changes
    is_part = filters.source is not None or filters.network is not None
    return Overview(
        rows=account(replace(whole, not_stored={}) if is_part else whole, period),
        brands=brands,
        timeline=times,
        changes=replace(
            changes, table=_touching(changes.table.filter(is_chosen), period, "at", "until")
        ),
        themes=themes.filter(is_chosen),
        left_out=_left_out(outline.left_out, by_reason(whole, period), period, is_chosen),
    )
