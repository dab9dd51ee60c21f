"""Find spikes and lasting shifts in a series, judging each step by the past alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from renown.stats.baseline import AHEAD_DAYS, WEEKS, Baselines, Series

_FALSE_ALARMS = 0.01
"""How many are allowed in a year, for each direction and length of stretch."""
_DAYS_AT_ONCE = 128
_LEAST_POSTS, _LEAST_POINTS = 8, 0.025


@dataclass(frozen=True)
class Rules:
    """How a series of one step size is searched; lengths are in steps."""

    a_year: int
    lengths: tuple[int, ...]
    least_past: int
    lasting: int
    least_ratio: float
    """A count must be this many times what is expected."""
    most_ratio: float = 0
    """Or at most this many times."""
    sudden_rises: float = _FALSE_ALARMS
    """The false alarms allowed to rises in the three shortest lengths."""

    def threshold(self, lengths: np.ndarray, rises: np.ndarray) -> np.ndarray:
        """Return the normal score that each stretch must pass, given the number of looks."""
        usual, sudden = (
            NormalDist().inv_cdf(1 - allowed / self.a_year)
            for allowed in (_FALSE_ALARMS, self.sudden_rises)
        )
        return np.where(rises & (lengths <= self.lengths[2]), sudden, usual)


DAYS = Rules(365, (1, 2, 3, 5, 7, 14, 28), 7, 14, 1.4, 0.6)
HOURS = Rules(8760, (1, 2, 4, 8, 16, 24, 48), 48, 48, 2.5)
FEW_HOURS = Rules(8760, (1, 2, 3, 5, 7, 14), 6, 14, 3)
"""For hours that span too few days to show their daily pattern."""


@dataclass(frozen=True)
class Move:
    """The steps from `start` up to `end`, which differ from those from `baseline` up to `start`."""

    baseline: int
    start: int
    end: int
    found: int
    """The end of the step that first showed it."""
    lasting: bool
    z: float
    hits: float
    size: float
    expected: float
    variance: float
    """That of hits - expected."""


def _alarms(fit: Baselines, rules: Rules, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the scores of the stretches that are both surprising and large, and 0 for the rest."""
    hits, size, mean, _ = fit.totals(starts, lengths)
    if fit.series.is_share:
        is_large = (abs(hits - mean) >= _LEAST_POINTS * size) & (size >= _LEAST_POSTS)
    else:
        is_large = (hits >= rules.least_ratio * mean) | (hits < rules.most_ratio * mean)
        is_large &= abs(hits - mean) >= _LEAST_POSTS
    z = fit.z(starts, lengths)
    has_past = fit.steps[starts // fit.slots - fit.days[0]] >= rules.least_past
    return z * (is_large & has_past & (abs(z) > rules.threshold(lengths, z > 0)))


def _stretches(starts: np.ndarray, lengths: np.ndarray, end: int) -> tuple[np.ndarray, np.ndarray]:
    starts, lengths = np.repeat(starts, len(lengths)), np.tile(lengths, len(starts))
    return starts[starts + lengths <= end], lengths[starts + lengths <= end]


def _first_move(fit: Baselines, rules: Rules, first: int, since: int) -> Move | None:
    """Return the move that shows first, with the start and end that fit it best."""
    steps, stop = fit.series.hits.size, (fit.days[-1] + 1) * fit.slots
    starts, lengths = _stretches(np.arange(first, stop), np.array(rules.lengths), steps)
    z = _alarms(fit, rules, starts, lengths)
    # A stretch that ends past `stop` must compete with those that start there.
    alarms = np.flatnonzero(z * (starts + lengths <= stop))
    if not len(alarms):
        return None
    alarm = alarms[np.lexsort((-abs(z[alarms]), (starts + lengths)[alarms]))[0]]
    found, sign = starts[alarm] + lengths[alarm], np.sign(z[alarm])
    longest = min(2 * rules.lasting, (AHEAD_DAYS - 1) * fit.slots)
    starts, lengths = _stretches(
        np.arange(max(first, starts[alarm] - 3), found), np.arange(1, longest + 1), steps
    )
    hits, size, mean, variance = fit.totals(starts, lengths)
    is_alarm = _alarms(fit, rules, starts, lengths) * sign > 0
    fits = np.where(is_alarm, sign * (hits - mean) / np.sqrt(variance.clip(1e-9)), -np.inf)
    best = int(fits.argmax())
    start, end = int(starts[best]), int(starts[best] + lengths[best])
    runs_on = not fit.series.sizes.ravel()[end + 1 :].any()
    return Move(
        baseline=max(since, (start // fit.slots - 7 * WEEKS) * fit.slots),
        start=start,
        end=end,
        found=int(found),
        lasting=end - start >= rules.lasting / (1 + runs_on),
        z=float(fit.z(starts[[best]], lengths[[best]])[0]),
        hits=float(hits[best]),
        size=float(size[best]),
        expected=float(mean[best]),
        variance=float(fit.variance(starts[[best]], lengths[[best]])[0]),
    )


def _scan(
    series: Series, rules: Rules, unfinished: np.ndarray, look_back: bool = True
) -> Iterator[Move]:
    """Yield the moves as they are found. A spike leaves the baseline; a shift starts a new one."""
    (days, slots), usable, first, since = series.hits.shape, ~unfinished, 0, 0
    is_new = look_back
    while first < days * slots:
        for spike in _early_spikes(series, rules, unfinished, since) if is_new else []:
            usable.ravel()[spike.start : spike.end] = False
            yield spike
        stop, is_new = min(first // slots + _DAYS_AT_ONCE, days), False
        move = None
        if series.hits[max(first // slots - 7 * WEEKS, 0) : stop].any():
            fit = Baselines(series, usable, np.arange(first // slots, stop))
            fit.look_ahead(unfinished)
            move = _first_move(fit, rules, first, since)
        if move is None:
            first = days * slots if stop == days else stop * slots - max(rules.lengths)
            continue
        yield move
        if move.lasting:
            usable.ravel()[: move.start], since, is_new = False, move.start, look_back
            first = move.start + rules.least_past
        else:
            usable.ravel()[move.start : move.end] = False
            first = move.end


def _early_spikes(series: Series, rules: Rules, unfinished: np.ndarray, since: int) -> list[Move]:
    """Return the spikes in a baseline's first steps, which are judged by the steps that follow."""
    slots = series.hits.shape[1]
    days = slice(since // slots, (since + 4 * rules.least_past) // slots)
    hits, sizes, partial = (
        v[days][::-1, ::-1].copy() for v in (series.hits, series.sizes, unfinished)
    )
    end = days.start * slots + hits.size
    hits.ravel()[end - since :] = sizes.ravel()[end - since :] = 0
    moves = _scan(replace(series, hits=hits, sizes=sizes), rules, partial, look_back=False)
    return [
        replace(m, baseline=end - m.baseline, start=end - m.end, end=end - m.start, found=end)
        for m in moves
        if not m.lasting and end - m.start <= since + rules.least_past and m.z > 0
    ]


def _joined(a: Move, b: Move) -> Move:
    sums = {n: getattr(a, n) + getattr(b, n) for n in ("hits", "size", "expected", "variance")}
    return replace(a, end=b.end, z=max(a.z, b.z, key=abs), **sums)


def find_moves(series: Series, rules: Rules, unfinished: np.ndarray) -> list[Move]:
    """Return a series' spikes and shifts. `unfinished` marks counts that may be too low.

    For a spike in the first steps, the baseline follows it: it runs from `end` up to `baseline`.
    """
    moves: list[Move] = []
    for move in sorted(_scan(series, rules, unfinished), key=lambda move: move.start):
        last = moves[-1] if moves else None
        is_spikes = last and not last.lasting and not move.lasting
        if last and is_spikes and move.start == last.end and move.z * last.z > 0:
            moves[-1] = _joined(last, move)
        else:
            moves.append(move)
    return moves
