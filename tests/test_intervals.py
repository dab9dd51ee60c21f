import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from renown.stats import intervals


@given(st.integers(0, 500), st.integers(1, 500))
def test_a_share_has_wilsons_interval(count, others):
    expected = binomtest(count, count + others).proportion_ci(method="wilson")

    assert intervals.share(count, count + others)[1:] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("mix", "posts"), [([0.2, 0.5, 0.3], 20), ([0.7, 0.25, 0.05], 50), ([0.45, 0.1, 0.45], 400)]
)
def test_the_interval_of_net_sentiment_covers_the_truth(mix, posts):
    counts = np.random.default_rng(0).multinomial(posts, mix, 4000)

    net = intervals.net(counts[:, 2], counts[:, 0], posts)

    assert 0.93 <= np.mean((net.low <= mix[2] - mix[0]) & (mix[2] - mix[0] <= net.high)) <= 0.98


@given(st.integers(0, 30), st.integers(0, 30), st.integers(0, 30))
def test_net_sentiment_lies_within_its_bounds(positive, negative, neutral):
    net = intervals.net(positive, negative, max(positive + negative + neutral, 1))

    assert -1 <= net.low <= net.value <= net.high <= 1


def test_nothing_is_estimated_from_nothing():
    assert np.isnan(intervals.share(0, 0).value)
    assert np.isnan(intervals.odds(intervals.share(5, 5 + 0), 0).value)
    assert intervals.odds(intervals.share(6, 6 + 3), 3).value == pytest.approx(2)
