"""What each airing added to one subject's posts, as draws. Times are in minutes."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from renown.reputation.campaigns.streams import HISTORY_DAYS
from renown.reputation.campaigns.watched import Watched
from renown.stats.decay import Responses

DRAWS = 1000
VOLUME, OPINIONS, POSITIVE, NET = range(4)
_BLOCK, _DAY, _DRIFT, _PRIOR_POSTS = 5, 1440, 0.15, 20
# One post of doubt about each measure, so that an empty stretch is not taken as certain.
_ONE_POST = np.array([[1, 1, 0.5, 0], [1, 1, 0.5, 0], [0.5, 0.5, 0.5, 0.5], [0, 0, 0.5, 1]])


@dataclass(frozen=True)
class Response:
    """One airing's effect. Draws have a column for each of VOLUME, OPINIONS, POSITIVE and NET."""

    added: np.ndarray
    usual: np.ndarray
    during: pl.DataFrame
    """The posts from this airing to the next."""
    before: pl.DataFrame | None
    """The posts of the baseline, or None if none was watched."""
    watched: float
    overlaps: bool


class Stream:
    """A subject's posts, and the sorted times of its airings."""

    def __init__(
        self, posts: pl.DataFrame, times: np.ndarray, length: float, watched: Watched
    ) -> None:
        self._posts, self._times, self._length, self._watched = posts, times, length, watched
        self._at = posts["minute"].to_numpy()
        measures = posts["opinions", "positive", "net"].cast(pl.Float64).to_numpy()
        self._values = np.c_[np.ones(posts.height), measures]

    def _count(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._at, ends) - np.searchsorted(self._at, starts)

    def _is_quiet(self, starts: np.ndarray, ends: np.ndarray, clear: float) -> np.ndarray:
        """Tell which spans were watched, and saw no airing within them or `clear` before."""
        aired = np.searchsorted(self._times, ends) - np.searchsorted(self._times, starts - clear)
        return (aired == 0) & (self._watched.share(starts, ends) > 0.95)

    def _baseline(self, start: float) -> np.ndarray:
        """Return the starts of the latest quiet blocks, which make up twice a response's length."""
        starts = start - _BLOCK * np.arange(1, 3 * _DAY // _BLOCK)
        for clear in (2 * self._length, self._length):
            quiet = starts[self._is_quiet(starts, starts + _BLOCK, clear)]
            if len(quiet) > 1:
                break
        return quiet[: max(int(2 * self._length // _BLOCK), 12)]

    def _daily_pattern(
        self, blocks: np.ndarray, edges: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each stretch's rate over the baseline's on earlier days, and its log's spread."""
        back = _DAY * np.arange(1, HISTORY_DAYS + 1)[:, None]
        then, stretches = (
            (blocks - back, blocks + _BLOCK - back),
            (edges[:-1] - back, edges[1:] - back),
        )
        fits = self._is_quiet(*stretches, self._length)
        fits &= self._is_quiet(*then, self._length).all(axis=1, keepdims=True)
        later = (self._count(*stretches) * fits).sum(axis=0)
        earlier = self._count(*then).sum(axis=1) @ fits
        lengths = np.diff(edges) / (_BLOCK * len(blocks))
        ratio = (later + _PRIOR_POSTS) / (earlier * lengths + _PRIOR_POSTS)
        unknown = 1 / (later + 2.5 * _PRIOR_POSTS) + 1 / (earlier + 2.5 * _PRIOR_POSTS)
        return ratio, np.sqrt(_DRIFT**2 + unknown)

    def _noise(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw the error of the posts' sums, had they come from a Poisson process."""
        spread = np.linalg.cholesky(values.T @ values + _ONE_POST + 1e-4 * np.eye(4))
        return rng.standard_normal((DRAWS, 4)) @ spread.T

    def _chain(self, times: np.ndarray, rng: np.random.Generator) -> list[Response]:
        """Measure airings of which each begins before the last one's response is over."""
        responses = Responses(times, self._length)
        edges, blocks = responses.edges, self._baseline(times[0])
        shares = self._watched.share(edges[:-1], edges[1:])
        usual, dispersion, before = np.zeros((DRAWS, len(times), 4)), 1.0, None
        if len(blocks):
            counts, firsts = self._count(blocks, blocks + _BLOCK), np.searchsorted(self._at, blocks)
            rows = np.concatenate(
                [np.arange(a, a + n) for a, n in zip(firsts, counts, strict=True)]
            )
            before, values = self._posts[rows], self._values[rows]
            dispersion = max(counts.var() / max(counts.mean(), 0.1), 1.0)
            sums = values.sum(axis=0) + dispersion**0.5 * self._noise(values, rng)
            ratio, drift = self._daily_pattern(blocks, edges)
            lengths = np.diff(edges) * shares / (_BLOCK * len(blocks))
            scale = lengths * ratio * np.exp(drift * rng.standard_normal((DRAWS, 1)))
            usual = sums[:, None] * scale[..., None]
        cuts = np.asarray(np.searchsorted(self._at, edges))
        expected = np.median(usual[..., VOLUME], axis=0)
        seen = np.empty_like(usual)
        for at, values in enumerate(np.split(self._values[: cuts[-1]], cuts[:-1])[1:]):
            more = 1 + (dispersion - 1) * np.clip(expected[at] / max(len(values), 1), 0, 1)
            seen[:, at] = values.sum(axis=0) + more**0.5 * self._noise(values, rng)
        added = responses.shared_out(seen - usual, self._at, expected.clip(0), rng)
        is_close = np.r_[False, np.diff(times) < self._length / 2, False]
        return [
            Response(
                added[:, at].astype(np.float32),
                usual[:, at].astype(np.float32),
                self._posts[cuts[at] : cuts[at + 1]],
                before,
                float(shares[at]),
                bool(is_close[at : at + 2].any()),
            )
            for at in range(len(times))
        ]

    def responses(self, rng: np.random.Generator) -> list[Response]:
        """Return a response for each airing."""
        chains = np.split(self._times, np.flatnonzero(np.diff(self._times) >= self._length) + 1)
        return [response for times in chains for response in self._chain(times, rng)]
