"""Real changes are found, and noise is not. The posts are invented."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown
from renown.stats.baseline import Series
from renown.stats.changes import DAYS, find_moves

START = datetime(2025, 1, 6, tzinfo=UTC)
WEEK = np.array([1.2, 1.2, 1.1, 1.1, 1.0, 0.6, 0.5])


def posts_by_step(volume, negative, step=timedelta(1), seed=0):
    """Return posts with these expected counts and negative shares in each step."""
    rng = np.random.default_rng(seed)
    at = np.arange(len(volume)).repeat(rng.poisson(volume))
    is_negative = rng.random(len(at)) < np.broadcast_to(negative, len(volume))[at]
    return pl.DataFrame(
        {
            "text": np.where(is_negative, "Lumo bad awful", "Lumo good great"),
            "created_at": [START + step * share for share in at + rng.random(len(at))],
        }
    )


def changes(posts, **options):
    return renown.report(posts, "Lumo", model="lexicon", **options).changes


def weeks(count, level=100):
    return level * np.tile(WEEK, count)


def counts(values, unfinished=None):
    column = np.asarray(values, float)[:, None]
    partial = np.zeros(column.shape, bool) if unfinished is None else unfinished[:, None]
    return find_moves(Series(column, np.ones_like(column), False), DAYS, partial)


def test_a_weekly_pattern_is_no_change():
    assert changes(posts_by_step(weeks(14), 0.3 + 0.1 * (weeks(14) < 80))).is_empty()


def test_a_spike_has_its_day_and_its_size():
    volume = weeks(10)
    volume[45] += 300

    (change,) = changes(posts_by_step(volume, 0.3)).to_dicts()

    assert (change["at"], change["until"]) == (START + timedelta(45), START + timedelta(46))
    assert (change["measure"], change["direction"], change["kind"]) == ("volume", "up", "spike")
    assert change["size_low"] < 300 < change["size_high"]
    assert change["sentence"].startswith("On 20 February 2025, posts rose to")


def test_a_lasting_shift_is_one_change_and_larger_than_the_model_shows():
    found = changes(posts_by_step(weeks(16, 200), 0.3 + 0.2 * (np.arange(112) >= 50)))

    (change,) = found.to_dicts()
    assert (change["measure"], change["direction"], change["kind"]) == ("net", "down", "shift")
    assert abs(change["at"] - START - timedelta(50)) <= timedelta(1)
    assert change["found"] <= START + timedelta(53)
    assert change["seen"] - change["expected"] == pytest.approx(-0.4, abs=0.05)
    assert change["size"] < change["seen"] - change["expected"]


def test_a_gap_and_an_unfinished_last_day_are_no_fall():
    volume = weeks(10, 200)
    volume[30], volume[31:36], volume[36], volume[-1] = 40, 0, 60, 15

    assert changes(posts_by_step(volume, 0.3)).is_empty()


def test_a_spike_in_the_first_week_is_judged_by_what_follows():
    volume = weeks(6)
    volume[2] += 500

    assert changes(posts_by_step(volume, 0.3))["at"].to_list() == [START + timedelta(2)]


def test_a_few_days_are_searched_by_the_hour_with_their_daily_pattern():
    volume = np.tile(np.r_[[2.0] * 8, [30.0] * 16], 9)
    volume[6 * 24 + 3] = 40

    found = changes(posts_by_step(volume, 0.3, timedelta(hours=1)))

    assert found["at"].to_list() == [START + timedelta(days=6, hours=3)]


def test_a_period_is_judged_by_the_weeks_before_it():
    volume = weeks(10)
    volume[[20, 64]] += 300

    found = changes(posts_by_step(volume, 0.3), since="2025-03-10")

    assert found["at"].to_list() == [START + timedelta(64)]


def test_a_new_source_is_no_change():
    posts_by_step(weeks(12), 0.2).write_csv("a.csv")
    later = posts_by_step(weeks(12) * (np.arange(84) >= 42), 0.8, seed=1)
    later.rename({"text": "Full Text", "created_at": "Date"}).write_csv("b.csv")
    workspace = renown.Workspace.create("w", "Lumo", model="lexicon")
    workspace.add("a.csv", source="old")
    workspace.add("b.csv", source="new")

    assert workspace.report().changes.filter(pl.col("until") > START + timedelta(42)).is_empty()


def test_any_two_periods_can_be_compared():
    posts = posts_by_step(weeks(9), 0.3 + 0.3 * (np.arange(63) < 7))

    report = renown.report(
        posts, "Lumo", model="lexicon", since="2025-03-03", against="2025-01-06..2025-01-12"
    )

    row = report.to_dict()["brands"][0]["comparison"]
    assert row["clear"]
    assert row["change"]["low"] < 0.6 < row["change"]["high"]
    with pytest.raises(renown.InputError, match="--against"):
        renown.report(posts, "Lumo", against="January")


def test_steady_overdispersed_years_raise_few_alarms():
    rng = np.random.default_rng(0)

    alarms = [len(counts(rng.poisson(rng.gamma(weeks(52, 200))))) for _ in range(20)]

    assert np.mean(alarms) <= 0.5


@given(st.integers(0, 1000), st.integers(30, 60))
def test_an_alarm_needs_only_the_past(seed, day):
    values = np.random.default_rng(seed).poisson(weeks(14))
    values[day:] *= 2

    found = min(move.found for move in counts(values) if move.end > day)

    assert any(move.found == found for move in counts(values[:found]))


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=120))
def test_any_series_gives_moves_that_lie_inside_it(values):
    for move in counts(values):
        assert 0 <= move.start < move.end <= len(values)
        assert np.isfinite([move.z, move.expected, move.variance]).all()


def test_each_brand_ranks_its_own_changes():
    volume = weeks(10)
    volume[[30, 50]] += [200, 400]
    lumo = posts_by_step(volume, 0.3)
    both = pl.concat([lumo, lumo.with_columns(pl.col("text").str.replace("Lumo", "Orbit"))])

    found = renown.report(both, ["Lumo", "Orbit"], model="lexicon").changes

    assert found["brand", "rank"].rows() == [("Lumo", 2), ("Orbit", 2), ("Lumo", 1), ("Orbit", 1)]


def test_a_page_draws_longer_steps_than_a_very_long_trend():
    report = renown.report(posts_by_step(weeks(30, 3), 0.3), "Lumo", model="lexicon", every="hour")

    report.save("report.html")

    assert report.trend.height > 4000
    assert "net sentiment by week" in Path("report.html").read_text("utf-8")
