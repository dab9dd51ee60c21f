"""Share out the posts after close airings, whose responses overlap. Times are in minutes."""

import numpy as np

_CARRY_ERROR = 0.15


class Responses:
    """Airings at `times`, each with a response that is over after `length`.

    An airing's stretch runs to the next one. Its response follows one of 36 curves: exponential,
    rising and then falling, or long-tailed, each at 12 speeds.
    """

    def __init__(self, times: np.ndarray, length: float) -> None:
        self.times, self._length = times, length
        self.edges = np.r_[times, times[-1] + length]
        self._speeds = np.geomspace(0.5, 2 * length, 12)[:, None]

    def _shares(self, airing: int, edges: np.ndarray) -> np.ndarray:
        """Return, for each curve, the share of an airing's response between each two edges."""
        x = np.r_[np.clip(edges - self.times[airing], 0, self._length), self._length] / self._speeds
        done = 1 - np.concatenate([np.exp(-x), np.exp(-x) * (1 + x), (1 + x) ** -1.5])
        return np.diff(done[:, :-1]) / done[:, -1:]

    def _running(self, stretch: int) -> range:
        """Return the earlier airings whose response reaches into a stretch."""
        return range(int(np.searchsorted(self.times, self.times[stretch] - self._length)), stretch)

    def _unmixed(self, excess: np.ndarray, curves: np.ndarray) -> np.ndarray:
        """Turn each stretch's excess into each airing's own, keeping the total.

        `excess` has the axes draw, stretch and measure, and `curves` gives each draw a curve.
        """
        own = np.zeros_like(excess)
        for at in range(len(self.times)):
            span = self.edges[at : at + 2]
            carried = sum(own[:, j] * self._shares(j, span)[curves] for j in self._running(at))
            own[:, at] = (excess[:, at] - carried) / self._shares(at, span)[curves]
        return own

    def shared_out(
        self, excess: np.ndarray, posts: np.ndarray, usual: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Unmix draws of the excess, each by a curve that fits the posts' sorted times."""
        if len(self.times) == 1:
            return excess
        chances = self._likelihoods(posts, usual)
        curves = rng.choice(len(chances), len(excess), p=chances)
        own = self._unmixed(excess, curves)
        for at in range(1, len(self.times)):  # no curve is quite right
            late = self._shares(at - 1, self.edges[[at, -1]])[curves]
            moved = own[:, at - 1] * late * rng.normal(0, _CARRY_ERROR, late.shape)
            own[:, at - 1] += moved
            own[:, at] -= moved
        return own

    def _likelihoods(self, posts: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """Return each curve's chance, by the Poisson quasi-likelihood of the posts' times.

        `usual` is the count that each stretch would have had without any airing.
        """
        excess = np.diff(np.searchsorted(posts, self.edges)) - usual
        curves = np.arange(3 * len(self._speeds))
        sizes = self._unmixed(np.tile(excess[:, None], (len(curves), 1, 1)), curves).clip(0)
        deviance, bins = np.zeros(len(curves)), 0
        for at, width in enumerate(np.diff(self.edges)):
            parts = int(np.clip(width // 2, 1, 10))
            edges = np.linspace(self.edges[at], self.edges[at + 1], parts + 1)
            means = usual[at] / parts + 0.1
            means += sum(sizes[:, j] * self._shares(j, edges) for j in (*self._running(at), at))
            seen = np.diff(np.searchsorted(posts, edges))
            deviance += 2 * (seen * np.log(np.maximum(seen, 1) / means) - seen + means).sum(axis=1)
            bins += parts - 1
        dispersion = max(deviance.min() / max(bins, 1), 2)
        weights = np.exp((deviance.min() - deviance) / 2 / dispersion)
        return weights / weights.sum()
