from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown

MOMENT = datetime(2025, 3, 14, 17, 30, tzinfo=UTC)


def times(*values, **options):
    texts = [f"post {at}" for at in range(len(values))]
    return renown.read(pl.DataFrame({"text": texts, "date": values}), **options)[
        "created_at"
    ].to_list()


@pytest.mark.parametrize(
    "spelled",
    [
        "2025-03-14T17:30:00Z", "2025-03-14T17:30:00.000Z", "2025-03-14 17:30",
        "2025/03/14 17:30:00", "2025-03-14T23:00:00+05:30", "2025-03-14 09:30:00 -0800",
        "2025-03-14 18:30:00+01", "2025-03-14 17:30:00 UTC", "14/03/2025 17:30",
        "3/14/2025 5:30 PM", "3/14/25 5:30pm", "14.03.2025 17:30", "14-Mar-2025 05:30PM",
        "March 14th, 2025 at 5:30 p.m.", "14 März 2025, 17:30", "Fri Mar 14 17:30:00 +0000 2025",
        "Fri Mar 14 10:30:00 PDT 2025", "Fri, 14 Mar 2025 17:30:00 GMT",
        "Fri Mar 14 2025 18:30:00 GMT+0100 (Central European Standard Time)",
        "5:30 PM · Mar 14, 2025", "1741973400", "1741973400000", 1741973400, 1741973400.0,
        "45730.7291666667", "2025年3月14日 17:30",
    ],
)  # fmt: skip
def test_every_spelling_gives_the_same_moment(spelled):
    assert times(spelled) == [MOMENT]


def test_one_clear_date_settles_the_whole_column():
    assert [t.month for t in times("01/02/2025", "13/02/2025")] == [2, 2]
    assert [t.month for t in times("01/02/2025", "01/13/2025")] == [1, 1]


@pytest.mark.parametrize(
    "dates", [["01/02/2025", "03/02/2025"], ["13/01/2025", "01/13/2025"], ["25/03/24"]]
)
def test_dates_that_cannot_be_told_apart_name_the_option(dates):
    with pytest.raises(renown.InputError, match="--date-order"):
        times(*dates)


def test_the_option_settles_the_order():
    assert times("01/02/2025", date_order="mdy") == [datetime(2025, 1, 2, tzinfo=UTC)]


def test_two_digit_years_take_the_order_that_keeps_posts_together():
    assert times("25/03/04", "25/03/14", "25/03/21")[0] == datetime(2025, 3, 4, tzinfo=UTC)
    assert times("04/03/25", "14/03/25", "21/03/25")[0] == datetime(2025, 3, 4, tzinfo=UTC)


def test_the_zone_applies_only_to_times_that_state_none():
    assert (
        times("2025-03-14 18:30:00", "2025-03-14T17:30:00Z", timezone="europe/paris")
        == [MOMENT] * 2
    )


def test_no_post_is_lost_to_a_clock_change():
    skipped, repeated = times("2025-03-30 02:30:00", "2025-10-26 02:30:00", timezone="Europe/Paris")

    assert (skipped.hour, repeated.hour) == (1, 0)


def test_separate_date_and_time_columns_are_joined():
    rows = pl.DataFrame({"Date": ["14/03/2025"], "Time": ["5:30 PM"], "Text": ["a post"]})

    assert renown.read(rows)["created_at"][0] == MOMENT


def test_a_bad_time_keeps_its_post_and_is_named(caplog):
    assert times("2025-03-14 17:30", "yesterday", "2025-03-14 17:30") == [MOMENT, None, MOMENT]
    assert "line 2" in caplog.text


def test_an_unknown_zone_suggests_one():
    with pytest.raises(renown.InputError, match="Europe/Amsterdam"):
        times("2025-03-14", timezone="Amsterdam")


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%d %B %Y %I:%M:%S %p", "%a %b %d %H:%M:%S +0000 %Y"]),
)
def test_any_moment_comes_back(moment, layout):
    assert times(moment.strftime(layout), date_order="dmy") == [
        moment.replace(microsecond=0, tzinfo=UTC)
    ]
