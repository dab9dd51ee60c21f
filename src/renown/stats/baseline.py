"""What a series' own past leads one to expect, and how surprising a stretch of it is."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WEEKS, AHEAD_DAYS = 8, 29
_PRIOR_EVENTS, _PRIOR_FREEDOM = 2.0, 3.0
_MOST_SHARE_SPREAD = 0.04
_LEAST_SCALE = 0.3  # probabilities vary far less than labels do


@dataclass(frozen=True)
class Series:
    """Counts, or shares as `hits` out of `sizes`, in rows of days and columns of their slots.

    A size of 0 marks a gap; for counts, every other size is 1.
    """

    hits: np.ndarray
    sizes: np.ndarray
    is_share: bool
    weekly: bool = True
    """Whether every seventh row is alike."""


def _windows(values: np.ndarray, days: np.ndarray, back: int, length: int) -> np.ndarray:
    """Return, for each day, the `length` rows that start `back` rows before it."""
    rows = np.zeros((len(values) + back + length, values.shape[1]))
    rows[back : back + len(values)] = values
    return sliding_window_view(rows, length, axis=0)[days].transpose(0, 2, 1)


def _sum(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=(1, 2), keepdims=True)


class Baselines:
    """For each of some days, a model fitted to the usable steps of the eight weeks before it.

    The rate is level * weekday factor * hour factor. A step's variance is
    scale * (Poisson or binomial + spread * mean²), and neighbouring steps may correlate.
    """

    @np.errstate(all="ignore")
    def __init__(self, series: Series, usable: np.ndarray, days: np.ndarray) -> None:
        self.series, self.days, self.slots = series, days, series.hits.shape[1]
        past = 7 * WEEKS
        hits, sizes = (_windows(v * usable, days, past, past) for v in (series.hits, series.sizes))
        self.steps = _sum(sizes > 0).ravel()
        seen = sizes.any(axis=2).reshape(len(days), WEEKS, 7).sum(axis=1)
        self._by_weekday = series.weekly & (np.median(seen, axis=1) >= 2 + 2 * series.is_share)
        rates = self._rates(hits, sizes)
        mean = sizes * rates[:, np.arange(past) % 7]
        plain, squares = self._plain(mean, sizes), (hits - mean) ** 2
        free = np.maximum(self.steps - self.slots - 6 * self._by_weekday, 1)
        squares *= (self.steps / free)[:, None, None]
        weights = np.nan_to_num(1 / (1 + mean * 0.05) ** 2)  # so that busy steps do not rule
        spread = np.nan_to_num(_sum((squares - plain) * weights) / _sum(mean**2 * weights))
        spread = spread.clip(0, _MOST_SHARE_SPREAD if series.is_share else None)
        variance = plain + spread * mean**2
        residuals = np.nan_to_num((hits - mean) / np.sqrt(variance)).reshape(len(days), -1)
        least = _LEAST_SCALE if series.is_share else 1
        scale = np.maximum((residuals**2).sum(axis=1) / free, least)[:, None, None]
        lagged = (residuals[:, 1:] * residuals[:, :-1]).sum(axis=1) / (residuals**2).sum(axis=1)
        self._memory = np.nan_to_num(lagged - self.steps**-0.5, neginf=0).clip(0, 0.9)
        self._freedom = free + _PRIOR_FREEDOM
        self._doubt = (_sum(scale * variance) / _sum(mean) ** 2).ravel()
        self._doubt *= (1 + self._memory) / (1 - self._memory)

        hits, sizes = (_windows(v, days, 0, AHEAD_DAYS) for v in (series.hits, series.sizes))
        mean = sizes * rates[:, np.arange(AHEAD_DAYS) % 7]
        ahead = np.array([hits, sizes, mean, scale * (self._plain(mean, sizes) + spread * mean**2)])
        self._ahead = ahead.reshape(4, len(days), -1)
        self._so_far = np.zeros((4, len(days), AHEAD_DAYS * self.slots + 1))

    def _rates(self, hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Return the rate for each slot of a week that starts on the day itself."""
        hits, sizes = (v.reshape(len(v), WEEKS, 7, -1).sum(axis=1) for v in (hits, sizes))
        rates = np.broadcast_to((_sum(hits) + 0.5) / _sum(sizes), hits.shape)
        for other, applies in ((1, True), (2, self._by_weekday[:, None, None])):
            met, due = (v.sum(axis=other, keepdims=True) for v in (hits, rates * sizes))
            rates = rates * np.where(applies, (met + _PRIOR_EVENTS) / (due + _PRIOR_EVENTS), 1)
        return rates.clip(0.01, 0.99) if self.series.is_share else rates

    def _plain(self, mean: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return np.nan_to_num(mean * (1 - mean / sizes)) if self.series.is_share else mean

    def look_ahead(self, unfinished: np.ndarray) -> None:
        """Add up what follows each day. An unfinished step counts only if it is already high."""
        hits, _, mean, _ = self._ahead
        partial = _windows(unfinished, self.days, 0, AHEAD_DAYS).reshape(hits.shape) > 0
        self._so_far[:, :, 1:] = (self._ahead * ~(partial & (hits < mean))).cumsum(axis=2)

    def totals(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Return the hits, size, expected hits and summed variance of stretches of steps."""
        day, slot = starts // self.slots - self.days[0], starts % self.slots
        return self._so_far[:, day, slot + lengths] - self._so_far[:, day, slot]

    @np.errstate(all="ignore")
    def variance(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Return the variance of hits minus expected hits, with the baseline's own error."""
        day = starts // self.slots - self.days[0]
        _, _, mean, variance = self.totals(starts, lengths)
        r = self._memory[day]
        linked = (1 + r) / (1 - r) - 2 * r * (1 - r**lengths) / (lengths * (1 - r) ** 2)
        weekdays = np.where(self._by_weekday[day], 7 / np.ceil(lengths / self.slots).clip(1, 7), 1)
        hours = self.slots / lengths.clip(1, self.slots) - 1
        return variance * linked + mean**2 * self._doubt[day] * (weekdays + hours)

    @np.errstate(all="ignore")
    def z(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Return each stretch's signed root deviance, as a normal score.

        The deviance is the binomial or negative binomial one. As its variance is estimated, it is
        taken from Student's t to the normal by Wallace's approximation.
        """
        hits, size, mean, _ = self.totals(starts, lengths)
        variance = self.variance(starts, lengths)

        def part(met: np.ndarray, due: np.ndarray) -> np.ndarray:
            return np.where(met > 0, met * np.log(met / due), 0)

        if self.series.is_share:
            half = part(hits, mean) + part(size - hits, size - mean)
            half *= self._plain(mean, size) / variance
        else:
            shape = mean**2 / np.maximum(variance - mean, 1e-6 * mean)
            half = part(hits, mean) - part(hits + shape, mean + shape)
        free = self._freedom[starts // self.slots - self.days[0]]
        z = np.sqrt(free * np.log1p(2 * half.clip(0) / free)) * (8 * free + 1) / (8 * free + 3)
        return np.nan_to_num(np.sign(hits - mean) * z)
