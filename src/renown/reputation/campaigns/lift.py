"""The lift in volume and net sentiment after a start time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from renown.errors import InputError
from renown.reputation.campaigns.fit import RIVALS, Fit
from renown.reputation.campaigns.grid import DAY, HOUR, REACH, Grid
from renown.reputation.campaigns.watched import Watched, busy_stretches, coverage_of, minutes
from renown.reputation.evidence import Evidence
from renown.reputation.model_error import ModelError
from renown.reputation.overlap import ONE_SOURCE, on_their_own
from renown.reputation.periods import Span
from renown.sources.coverage import covered
from renown.stats.lift import lasting

_STEPS, _LEAST_PERIODS, _MOST_PERIODS = (DAY, HOUR, timedelta(minutes=5)), 3, 366
_PLAIN_Z = 3


@dataclass(frozen=True)
class Lift:
    """What a campaign changed. The first row of `figures` is the one to quote."""

    brand: str
    rivals: list[str]
    """Those that served as controls."""
    span: Span
    baseline: Span
    step: timedelta
    figures: pl.DataFrame
    periods: pl.DataFrame
    hours: pl.DataFrame
    lasted: dict[str, tuple[timedelta, bool]]
    """For each measure that moved: for how long, and whether that is to the last period."""
    notes: list[str]


def _watch(
    evidence: Evidence, brand: str, start: datetime, end: datetime | None
) -> tuple[list[str], Watched, list[str]]:
    """Return the sources that ran on both sides of the start, their time, and such rivals."""
    edges = [at.astimezone(UTC) for at in (start - REACH * DAY, start, end or start + 7 * DAY)]
    busy = busy_stretches(evidence, timed=bool(end and end - start < DAY))

    def shares(name: str) -> dict[str, np.ndarray]:
        found = covered(coverage_of(evidence, name), edges)
        return {source: np.nan_to_num(own) for source, own in found.items()}

    both = {source: own for source, own in shares(brand).items() if own.min() > 0}
    best = np.max([np.zeros(2), *both.values()], axis=0)
    sources = [source for source, own in both.items() if (own >= best / 2).all()] or list(both)
    coverage = coverage_of(evidence, brand)
    coverage = on_their_own(evidence.cells, coverage, sources, (edges[0], edges[-1]))
    groups = [(names, shares(names[0])) for names, _ in evidence.coverage if names]
    alike = [
        name
        for names, theirs in groups
        if all(np.all(theirs.get(source, 0) >= 0.98 * both[source]) for source in sources)
        for name in names
    ]
    rivals = [name for name in evidence.brands if name != brand and name in alike]
    return sources, Watched(coverage, busy, all_along=True), rivals


def _real(time: datetime) -> datetime:
    """Move a time that a change of the clocks skips to one that exists."""
    return time.astimezone(UTC).astimezone(time.tzinfo)


def _window(start: datetime, end: datetime | None, watched: Watched) -> tuple[datetime, timedelta]:
    """Return the end, at the latest where the posts stop, and the length of a period."""
    now, step = minutes([start])[0], None
    if watched.first < now < watched.last:
        held = timedelta(minutes=now - watched.first)
        step = next((step for step in _STEPS if held >= 0.95 * _LEAST_PERIODS * step), None)
    if step is None:
        raise InputError(
            f"A lift needs posts from one source on both sides of {start:%Y-%m-%d %H:%M}, with at "
            "least 15 minutes, and better two weeks, before it. Check --start, or add posts."
        )
    stop = datetime.fromtimestamp(60 * np.ceil(watched.last), start.tzinfo)
    end = end or start + min(7 * DAY, round(held / step) * step)
    end = stop if end - stop > min(step, end - start) / 24 else end
    if end - start > _MOST_PERIODS * step:
        raise InputError(
            "That is too long a campaign for the posts before it. Choose an --end before "
            f"{start + _MOST_PERIODS * step:%Y-%m-%d %H:%M}, or add earlier posts."
        )
    return _real(end), step


def _lasted(
    figures: pl.DataFrame, periods: pl.DataFrame, hours: pl.DataFrame, step: timedelta
) -> dict[str, tuple[timedelta, bool]]:
    """Return how long each measure stayed away, if the whole or its first period is clear."""
    after, found = periods.filter(pl.col("position") >= 0), {}
    for measure, name in (("volume", "added"), ("net", "net_lift")):
        low, high, z = figures[f"{name}_low"][0], figures[f"{name}_high"][0], after[f"z_{measure}"]
        sign = low is not None and (
            (low > 0) - (high < 0) or np.sign(z[0]) * (abs(z[0]) > _PLAIN_Z)
        )
        if sign and (count := lasting(sign * z.to_numpy())):
            found[measure] = ((after["position"][count - 1] + 1) * step, count == after.height)
    if step == DAY and "volume" in found and found["volume"][0] == DAY and after["z_volume"][0] > 0:
        first, usual = hours.filter(pl.col("position") == 0), pl.col("usual")
        raised = first.select((pl.col("volume") - usual) / (1 + usual + 0.04 * usual**2).sqrt())
        if 0 < (count := lasting(raised.to_series().to_numpy())) < first.height:
            found["volume"] = ((first["phase"][count - 1] + 1) * HOUR, False)
    return found


def measure_lift(
    evidence: Evidence, brand: str, start: datetime, end: datetime | None, error: ModelError
) -> Lift:
    """Compare a brand's posts from `start`, whose zone sets the clock, with those before it."""
    start = _real(start)
    sources, watched, rivals = _watch(evidence, brand, start, end)
    stop, step = _window(start, end, watched)
    cells = evidence.cells.filter(pl.col("source").is_in(sources))
    sides = (
        cells.filter(brand=brand),
        cells.filter(pl.col("brand").is_in(rivals)) if rivals else None,
    )
    fit = whole = Fit(grid := Grid(start, stop, step, watched), *sides)
    if grid.is_sliced:
        whole = Fit(Grid(start, start + step, step, watched), *sides)
    if not whole.own.periods["volume"].sum():
        raise InputError(f"No post near the start names {brand}. Check --brand and --start.")
    figures = pl.concat(fit.figures(name, error) for name in fit.draws)
    periods, exposure = whole.by_period(), pl.col("exposure")
    hours = (
        whole.own.slots.filter(exposure > 0)
        .join(periods.select("position", "usual"), on="position", maintain_order="left")
        .with_columns(pl.col("usual") * exposure / exposure.sum().over("position"))
    )
    rivals = rivals if RIVALS in fit.draws else []
    since = fit.own.periods["time"][0].astimezone(start.tzinfo)
    others = [name for name in evidence.brands if name not in (brand, *rivals)]
    near = covered(coverage_of(evidence, brand), [start - REACH * DAY, stop])
    aside = sorted(name for name, share in near.items() if share[0] > 0 and name not in sources)
    unseen = "weekly" if step == DAY else "daily or the weekly"
    notes = [
        (end and end > stop, "The posts stop before the end, so the figures do too."),
        (fit.missed >= 0.02, f"The posts have gaps: {fit.missed:.0%} of the campaign is left out."),
        (start - since < 6.5 * DAY, f"The baseline is too short to show the {unseen} pattern."),
        (others, f"Too few posts, or too short a record, to be controls: {', '.join(others[:8])}."),
        (aside, f"Sources left out, as they do not run throughout: {'; '.join(aside)}."),
        (aside, ONE_SOURCE),
    ]
    return Lift(
        *(brand, rivals, Span(start, stop), Span(since, start), step, figures, periods, hours),
        lasted=_lasted(figures, periods, hours, step),
        notes=[note for holds, note in notes if holds],
    )
