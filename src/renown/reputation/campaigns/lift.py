"""The lift in volume and net sentiment after a start time."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from renown.errors import InputError
from renown.reputation.campaigns.grid import DAY, HOUR, REACH, Counted, Grid, counted
from renown.reputation.campaigns.watched import Watched, busy_stretches, coverage_of, minutes
from renown.reputation.evidence import Evidence
from renown.reputation.model_error import ModelError
from renown.reputation.periods import Span, spoken
from renown.reputation.trend import THIN
from renown.sources.coverage import covered
from renown.stats.intervals import Interval, columns
from renown.stats.lift import Series, controlled, forecast, interval_of, lasting, true_change

_STEPS, _LEAST_PERIODS, _MOST_PERIODS = (DAY, HOUR, timedelta(minutes=5)), 3, 366
_LEAST_RIVAL_RATE, _PLAIN_Z = 3, 3
OWN_PAST, RIVALS = "own past", "own past and rivals"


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
    edges = [start - REACH * DAY, start, end or start + 7 * DAY]

    def shares(name: str) -> dict[str, np.ndarray]:
        found = covered(coverage_of(evidence, name), edges)
        return {source: np.nan_to_num(own) for source, own in found.items()}

    both = {source: own for source, own in shares(brand).items() if own.min() > 0}
    best = np.max([np.zeros(2), *both.values()], axis=0)
    sources = [source for source, own in both.items() if (own >= best / 2).all()] or list(both)
    coverage = coverage_of(evidence, brand).filter(pl.col("source").is_in(sources))
    groups = [(names, shares(names[0])) for names, _ in evidence.coverage if names]
    alike = [
        name
        for names, theirs in groups
        if all(np.all(theirs.get(source, 0) >= 0.98 * both[source]) for source in sources)
        for name in names
    ]
    rivals = [name for name in evidence.brands if name != brand and name in alike]
    return sources, Watched(coverage, busy_stretches(evidence), all_along=True), rivals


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
    return end, step


class _Fit:
    """Draws of what each period would have been: from the brand's past, and with its rivals."""

    def __init__(self, grid: Grid, own: pl.LazyFrame, rivals: pl.LazyFrame | None) -> None:
        periods, slots = grid.count(own)
        seen, due = pl.col("exposure"), pl.col("due")
        self.missed = periods.filter("during").select(1 - seen.sum() / due.sum()).item()
        kept = periods.select(seen > pl.when("during").then(0).otherwise(0.5)).to_series()
        periods = periods.filter(kept)
        if (periods["position"] < 0).sum() < 2 or not periods["during"].any():
            raise InputError(
                "The posts have too many gaps around the start to measure a lift. "
                "Add the missing posts, or check --start and --end."
            )
        self.rng, self.calendar = np.random.default_rng(0), grid.calendar(periods)
        self.own, self.during = counted(periods, slots, self.calendar), periods["during"].to_numpy()
        self.draws = {OWN_PAST: self._forecast(None)}
        if rivals is not None:
            theirs, their_slots = grid.count(rivals)
            others = counted(theirs.filter(kept), their_slots, self.calendar)
            if others.periods.select(pl.col("posts").median() >= _LEAST_RIVAL_RATE).item():
                self.draws = {RIVALS: self._forecast(others), **self.draws}

    def _forecast(self, rivals: Counted | None) -> tuple[np.ndarray, np.ndarray]:
        def usual(own: Series, theirs: Series | None, weights: np.ndarray) -> np.ndarray:
            if theirs is None:
                return forecast(own, self.calendar, self.rng)
            return controlled(own, theirs, weights * self.during, self.calendar, self.rng)

        exposure, posts = (self.own.periods[name].to_numpy() for name in ("exposure", "posts"))
        rates = usual(self.own.volume, rivals and rivals.volume, exposure)
        return np.expm1(rates) * exposure, usual(self.own.net, rivals and rivals.net, posts)

    def figures(self, against: str, error: ModelError) -> pl.DataFrame:
        """Return the campaign's totals beside one forecast."""
        (volumes, nets), rows = self.draws[against], self.own.periods
        volume, opinions, net = rows.filter("during")["volume", "posts", "raw_net"].sum().row(0)
        usual = volumes[:, self.during].sum(axis=1, keepdims=True).clip(0)
        value, low, high = interval_of(volume - usual)
        added = Interval(value.round(), np.floor(low), np.ceil(high))
        weights = rows["posts"].to_numpy() * self.during / max(opinions, 1)
        seen = (self.own.net.values - nets) @ weights[:, None]
        if min(opinions, rows.filter(pl.col("position") < 0)["posts"].sum()) < THIN:
            seen = seen * np.nan
        ratio = volume / usual.clip(1) - 1 if volume - value >= 5 else usual * np.nan
        return pl.DataFrame({"against": against, "posts": volume}).with_columns(
            pl.Series("usual", volume - added.value).cast(pl.Int64),
            *(column.cast(pl.Int64) for column in columns("added", added)),
            *columns("volume_lift", interval_of(ratio)),
            pl.lit(opinions, pl.Int64).alias("opinions"),
            pl.lit(round(net / opinions, 6) if opinions else None, pl.Float64).alias("net"),
            *columns(
                "net_lift",
                interval_of(true_change(seen, error.shown, error.shown_spread, self.rng)),
            ),
        )

    def by_period(self) -> pl.DataFrame:
        """Return each period's figures beside the first forecast, with their z-scores."""
        (volumes, nets), rows = next(iter(self.draws.values())), self.own.periods
        rates, offset = np.log1p(volumes / rows["exposure"].to_numpy()), pl.col("offset")
        return (
            rows.with_columns(
                *columns("usual", interval_of(volumes.clip(0))),
                *columns("usual_net", interval_of(nets)),
                net=pl.when(pl.col("posts") > 0).then(pl.col("raw_net") / pl.col("posts")).round(6),
                offset=(pl.col("raw_net") - pl.col("net")) / pl.col("posts").clip(1),
                z_volume=(self.own.volume.values - rates.mean(axis=0)) / rates.std(axis=0),
                z_net=(self.own.net.values - nets.mean(axis=0)) / nets.std(axis=0),
            )
        ).with_columns((pl.col("^usual_net.*$") + offset).clip(-1, 1).round(6))


def _lasted(
    figures: pl.DataFrame, periods: pl.DataFrame, hours: pl.DataFrame, step: timedelta
) -> dict[str, tuple[timedelta, bool]]:
    """Return how long each measure stayed away, if the whole or its first period is clear."""
    after, found = periods.filter(pl.col("position") >= 0), {}
    for measure, name in (("volume", "added"), ("net", "net_lift")):
        low, high, z = figures[f"{name}_low"][0], figures[f"{name}_high"][0], after[f"z_{measure}"]
        sign = low is not None and ((low > 0) - (high < 0) or np.sign(z[0]) * (abs(z[0]) > _PLAIN_Z))
        if sign and (count := lasting(sign * z.to_numpy())):
            found[measure] = ((after["position"][count - 1] + 1) * step, count == after.height)
    if step == DAY and "volume" in found and found["volume"][0] == DAY and after["z_volume"][0] > 0:
        first, usual = hours.filter(pl.col("position") == 0), pl.col("usual")
        z = first.select((pl.col("volume") - usual) / (1 + usual + 0.04 * usual**2).sqrt())
        if 0 < (count := lasting(z.to_series().to_numpy())) < first.height:
            found["volume"] = ((first["phase"][count - 1] + 1) * HOUR, False)
    return found


def measure_lift(evidence: Evidence, brand: str, start: datetime, end: datetime | None, error: ModelError) -> Lift:
    """Compare a brand's posts from `start`, whose zone sets the clock, with those before it."""
    sources, watched, rivals = _watch(evidence, brand, start, end)
    stop, step = _window(start, end, watched)
    cells = evidence.cells.filter(pl.col("source").is_in(sources))
    sides = (
        cells.filter(brand=brand),
        cells.filter(pl.col("brand").is_in(rivals)) if rivals else None,
    )
    fit = whole = _Fit(grid := Grid(start, stop, step, watched), *sides)
    if not fit.own.periods["volume"].sum():
        raise InputError(f"No post near the start names {brand}. Check --brand and --start.")
    if grid.is_sliced:
        whole = _Fit(Grid(start, start + step, step, watched), *sides)
    figures = pl.concat(fit.figures(name, error) for name in fit.draws)
    periods, exposure = whole.by_period(), pl.col("exposure")
    hours = (
        whole.own.slots.filter(exposure > 0)
        .join(periods.select("position", "usual"), on="position", maintain_order="left")
        .with_columns(pl.col("usual") * exposure / exposure.sum().over("position"))
    )
    rivals = rivals if RIVALS in fit.draws else []
    baseline = Span(fit.own.periods["time"][0].astimezone(start.tzinfo), start)
    others = [name for name in evidence.brands if name not in (brand, *rivals)]
    sourced = coverage_of(evidence, brand).filter(pl.col("end") > baseline.start)
    aside = sorted(set(sourced.filter(pl.col("start") < stop)["source"]) - set(sources))
    notes = {
        f"The posts stop before the end, so the figures are for {spoken(start, stop)}.": bool(
            end and end > stop
        ),
        f"The posts have gaps, so about {fit.missed:.0%} of the campaign is left out.": fit.missed
        >= 0.02,
        "The baseline is under a week, so it cannot show the weekly pattern"
        + (", or the daily one." if step < DAY else "."): start - 6.5 * DAY < fit.own.periods["time"][0],
        f"Too few posts or too short a record to serve as controls: {', '.join(others[:8])}.": others,
        f"Left out, as they do not span the baseline and the campaign: {', '.join(aside)}.": aside,
    }
    lasted = _lasted(figures, periods, hours, step)
    told = [note for note, holds in notes.items() if holds]
    return Lift(
        brand, rivals, Span(start, stop), baseline, step, figures, periods, hours, lasted, told
    )
