"""What would have happened without a campaign, as simulated draws. See docs/campaigns.md."""

from dataclasses import dataclass

import numpy as np

from renown.stats.intervals import Interval

DRAWS = 2000
_CANDIDATES, _TAILS = 600, 8
_SHOCK_ODDS, _SHOCK_SIZE = 1 / 4, 4


@dataclass(frozen=True)
class Calendar:
    """Periods by their distance from the start; the negative ones are the baseline."""

    position: np.ndarray
    seasons: tuple[np.ndarray, ...]
    """Periods that share a label, such as a weekday, share an effect."""


@dataclass(frozen=True)
class Series:
    """A value for each period, with its sampling variance."""

    values: np.ndarray
    noise: np.ndarray
    scale: float
    """The size of an ordinary drift or weekday effect, around which the priors are spread."""
    dispersion: tuple[float, float]
    """The least and the most by which `noise` may have to be multiplied."""


def interval_of(draws: np.ndarray) -> Interval:
    """Return the median and the central 95% of draws, which lie along the first axis."""
    return Interval(*np.quantile(draws, [0.5, 0.025, 0.975], axis=0))


def log_rates(counts: np.ndarray, exposure: np.ndarray, calendar: Calendar) -> Series:
    """Return log(1 + count / exposure), with a Poisson count's variance at the baseline's rate."""
    before = calendar.position < 0
    rate = (counts[before].sum() + 1) / exposure[before].sum()
    noise = np.log1p(rate / exposure / (rate + 1) ** 2)
    return Series(np.log1p(counts / exposure), noise, 0.15, (1, 4))


def forecast(
    series: Series, calendar: Calendar, rng: np.random.Generator, control: np.ndarray | None = None
) -> np.ndarray:
    """Draw every period's value anew, given the baseline alone.

    This is a Gaussian process: level + slope + seasons + drift + control + noise. Their sizes are
    drawn from wide priors and weighted by the baseline's likelihood, so that a short baseline
    gives a wide forecast.
    """
    at, before = calendar.position, calendar.position < 0
    level = np.average(series.values[before], weights=1 / series.noise[before])
    past = series.values[before] - level
    least, most = np.log(
        [(0.1, 8), (0.1, 8), (0.3, 5), (0.03, 3), (0.02, 1), (1, 60), series.dispersion]
    ).T
    candidates = np.exp(rng.uniform(least, most, (_CANDIDATES, len(least))))
    steer = np.zeros(len(at)) if control is None else control - control[before].mean()

    def covariance(sizes: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        drift, white, season, slope, following, memory, dispersion = sizes.T[..., None, None]
        time = at[rows]
        alike = sum(labels[rows] == labels[rows, None] for labels in calendar.seasons)
        lasting = (
            100**2
            + drift**2 * np.exp(-abs(time - time[:, None]) / memory)
            + season**2 * alike
            + slope**2 * np.outer(time, time) / 28**2
        ) * series.scale**2 + following**2 * np.outer(steer[rows], steer[rows])
        passing = (white * series.scale) ** 2 + dispersion * series.noise[rows]
        return lasting, lasting + passing * np.eye(len(time))

    known = covariance(candidates, before)[1]
    misfit = np.linalg.slogdet(known)[1] + np.linalg.solve(known, past) @ past
    weights = np.exp((misfit.min() - misfit) / 2)
    shares = rng.multinomial(100, weights / weights.sum()) * (DRAWS // 100)
    draws = []
    for pick in np.flatnonzero(shares):
        lasting, whole = covariance(candidates[pick], np.ones_like(before))
        gain = np.linalg.solve(known[pick], lasting[before]).T
        spread = np.linalg.cholesky(whole - gain @ lasting[before])
        errors = rng.standard_normal((shares[pick], len(at))) @ spread.T
        errors *= np.sqrt(_TAILS / rng.chisquare(_TAILS, (shares[pick], 1)))  # Student's tails
        draws.append(level + gain @ past + errors)
    return rng.permutation(np.concatenate(draws))


def controlled(
    own: Series, rivals: Series, weights: np.ndarray, calendar: Calendar, rng: np.random.Generator
) -> np.ndarray:
    """Forecast with rivals as controls; `weights` mark the periods of the campaign.

    Either the brand follows its rivals as far as it did before, or something new struck the whole
    market and it follows them one for one. The more the rivals surprise, the more draws do that.
    """
    surprise = (rivals.values - forecast(rivals, calendar, rng)) @ weights
    z = surprise.mean() / (surprise.std() or 1)
    against = _SHOCK_SIZE / _SHOCK_ODDS * np.exp(-(z**2) / 2 * (1 - 1 / _SHOCK_SIZE**2))
    gap = Series(own.values - rivals.values, own.noise + rivals.noise, own.scale, own.dispersion)
    return np.where(
        rng.random((DRAWS, 1)) < 1 / (1 + against),
        forecast(gap, calendar, rng) + rivals.values,
        forecast(own, calendar, rng, rivals.values),
    )


def lasting(z: np.ndarray) -> int:
    """Return for how many periods the z-scores stay raised: where the sum of z - k peaks.

    k is half the largest of the first three, kept between 1 and 2.
    """
    k = np.clip(z[:3].max() / 2, 1, 2)
    return int(np.r_[0, np.cumsum(np.minimum(z, 6) - k)].argmax())
