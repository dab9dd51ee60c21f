import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import renown
from renown.reputation.model_error import model_error
from renown.sources.files.airings import read_airings
from renown.stats.decay import Responses
from renown.stats.lift import Calendar, Series, forecast, interval_of, lasting

ZERO = datetime(2025, 3, 3)  # a Monday
START = ZERO + timedelta(21)
GOOD, BAD = "great, love it", "awful, hate it"
MINUTE = 1 / 1440


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def talk(rng, name, days, liking=0.5, good=GOOD):
    """Return a post at each of the times, which are days since ZERO."""
    texts = [f"{name} {good if rng.random() < liking else BAD}" for _ in days]
    return pl.DataFrame({"text": texts, "created_at": [ZERO + timedelta(day) for day in days]})


def steady(rng, name, first, last, rate=60, liking=0.5):
    """Return posts that are a third as many at weekends, and mostly in the evening."""
    days = rng.uniform(first, last, rng.poisson(2 * rate * (last - first)))
    chance = np.where(days % 7 >= 5, 1 / 3, 1) * np.where(days % 1 > 2 / 3, 1, 1 / 4)
    return talk(rng, name, days[rng.random(len(days)) < chance], liking)


def burst(rng, name, at, count, liking=0.5, speed=4, **more):
    return talk(rng, name, at + rng.exponential(speed, count) * MINUTE, liking, **more)


def run(parts, brands=None, **options):
    return renown.campaign(pl.concat(parts), brands, model="lexicon", **options)


def covers(row, name, truth):
    return row[f"{name}_low"] <= truth <= row[f"{name}_high"]


def lift(result):
    return result.tables["Lift"].row(0, named=True)


def sheet(*rows, names=("ad", "brand", "time")):
    rows = [[*row[:-1], ZERO + timedelta(row[-1])] for row in rows]
    return pl.DataFrame(rows, names, orient="row")


def by_ad(result):
    return {row["ad"]: row for row in result.tables["Airings"].to_dicts()}


def test_a_planted_lift_is_found_with_its_length_and_reaction(rng):
    added = talk(rng, "Lumo", rng.uniform(21, 24, 600), 1, good="lol haha funny, great")

    result = run([steady(rng, "Lumo", 0, 32), added], "Lumo", start=START)

    row, shown = lift(result), model_error(renown.load_model("lexicon").signature).shown
    assert covers(row, "added", 600) and row["added_low"] > 400
    assert covers(row, "net_lift", min(600 / row["posts"] / shown, 2)) and row["net_lift_low"] > 0
    assert result.tables["Duration"]["volume_days"][0] == 3
    assert result.tables["Reactions"]["reaction"][0] == "amused"
    assert result.tables["Posts"]["time"].min() >= START.replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (START, None),
        (START - timedelta(2), START),  # a weekend
        (START + timedelta(hours=17), START + timedelta(hours=23)),  # an evening
    ],
)
def test_the_usual_patterns_are_no_lift(rng, start, end):
    result = run([steady(rng, "Lumo", 0, 28, 150)], "Lumo", start=start, end=end)

    row = lift(result)
    assert covers(row, "added", 0) and covers(row, "net_lift", 0)
    assert abs(row["volume_lift"]) < 0.3
    assert "no clear lift" in repr(result)
    assert result.tables["Reactions"]["reaction"][0] == "none"


def test_gaps_and_an_unfinished_day_are_not_read_as_silence(rng):
    parts = [steady(rng, "Lumo", *days, 200) for days in [(0, 8), (12, 22), (23, 24.6)]]

    result = run(parts, "Lumo", start=START, end="2025-03-30")

    assert abs(lift(result)["volume_lift"]) < 0.15
    assert "gaps" in repr(result) and "stop before the end" in repr(result)


def test_rivals_take_out_what_moved_the_whole_market(rng):
    parts = [steady(rng, name, day, 28, 100) for name in ("Lumo", "Orbit") for day in (0, 21)]

    with_rival, alone = run(parts, ["Lumo", "Orbit"], start=START).tables["Lift"].to_dicts()

    assert covers(with_rival, "added", 0)
    assert alone["added_low"] > 300


def test_a_burst_lasts_hours_not_a_day(rng):
    parts = [steady(rng, "Lumo", 0, 28), talk(rng, "Lumo", rng.uniform(21.75, 21.875, 400))]

    assert "lasted about 3 hours" in repr(run(parts, "Lumo", start="2025-03-24T18:00"))


def test_posts_with_dates_alone_count_to_their_last_day(rng):
    posts = steady(rng, "Lumo", 0, 25).with_columns(pl.col("created_at").dt.date())

    row = lift(run([posts], "Lumo", start=START))

    assert row["posts"] == (posts["created_at"] >= START.date()).sum()
    assert covers(row, "added", 0)
    with pytest.raises(renown.InputError, match="times of day"):
        run([posts], airings=sheet(("A", "Lumo", 20.8)))


def test_a_start_that_the_clocks_skip_moves_forward(rng):
    parts, zone = [steady(rng, "Lumo", 0, 14)], "America/New_York"

    result = run(parts, "Lumo", start="2025-03-09T02:30", timezone=zone)

    assert result.tables["Duration"]["start"][0].hour == 3


def test_few_posts_are_not_judged(rng):
    said = repr(run([steady(rng, "Lumo", 0, 28, 1.5)], "Lumo", start=START))

    assert "too few to judge" in said and "too few opinions" in said


def test_files_in_any_order_and_a_workspace_agree(rng):
    posts = pl.concat([steady(rng, "Lumo", 0, 27, 30), steady(rng, "Orbit", 0, 27, 20)])
    posts.with_row_index("id").write_csv("posts.csv")
    brands, zone = ["Orbit", "Lumo"], "America/New_York"  # whose clocks change on 9 March
    workspace = renown.Workspace.create("space", brands, model="lexicon", timezone=zone)
    workspace.add("posts.csv")

    shuffled = run([posts.reverse()], brands[::-1], start=START, timezone=zone)
    stored = renown.campaign(workspace, "lumo", start=START)

    assert lift(stored)["against"] == "own past and rivals"
    assert_frame_equal(stored.tables["Lift"], shuffled.tables["Lift"])


def test_ads_seconds_apart_are_told_by_their_text(rng):
    night = [steady(rng, name, 0.7, 1, 900) for name in ("Pepsi", "Orbit")]
    night += [
        burst(rng, "Vergara Pepsi", 0.85, 500, 0.9),
        burst(rng, "Orbit", 0.85 + MINUTE / 2, 300, 0.1),
        burst(rng, "Pepsi", 0.85 + MINUTE, 150),
    ]
    airings = sheet(
        ("Sofia", "Pepsi", "(Sofia OR Vergara) AND Pepsi", 900, 0.85),
        ("Moon", "Orbit", None, 900, 0.85 + MINUTE / 2),
        ("Cans", "pepsi", None, 75, 0.85 + MINUTE),
        names=("ad", "brand", "rule", "cost", "time"),
    )

    result = run(night, airings=airings)

    rows = by_ad(result)
    assert list(rows) == ["Sofia", "Moon", "Cans"]
    for ad, added, net in [("Sofia", 500, 0.8), ("Moon", 300, -0.8), ("Cans", 150, 0)]:
        assert covers(rows[ad], "added", added) and covers(rows[ad], "net", net)
    assert covers(rows["Sofia"], "cost_per_positive", 900 / 450)
    assert "Cans cost least" in repr(result)
    assert rows["Moon"]["reaction"] == "angry"


def test_one_ad_on_two_shows_is_told_by_time_however_slow_the_talk(rng):
    parts = [steady(rng, "Lumo", 0, 3, 300), burst(rng, "Lumo", 0.8, 600, speed=25)]
    parts.append(burst(rng, "Lumo", 2.8, 200, speed=25))
    airings = sheet(("A", "Quiz", 0.8), ("A", "News", 2.8), names=("ad", "show", "time"))

    result = run(parts, "Lumo", airings=airings)

    quiz, news = result.tables["Airings"].to_dicts()
    assert covers(quiz, "added", 600) and covers(news, "added", 200)
    assert "A on Quiz added the most posts" in repr(result)


def test_close_thin_and_unwatched_airings_are_said_to_be_so(rng):
    parts = [steady(rng, "Lumo", 0, 1, 100), burst(rng, "Lumo", 0.8, 600)]
    parts.append(burst(rng, "Lumo", 0.8 + 6 * MINUTE, 200))
    times = {"A": 0.8, "B": 0.8 + MINUTE / 2, "C": 0.8 + 6 * MINUTE, "D": 0.4, "E": 5}

    rows = by_ad(run(parts, airings=sheet(*((ad, "Lumo", at) for ad, at in times.items()))))

    assert "cannot be told apart" in rows["A + B"]["note"]
    assert covers(rows["A + B"], "added", 600) and covers(rows["C"], "added", 200)
    assert "too few" in rows["D"]["note"] and rows["D"]["net"] is None
    assert rows["E"]["added"] is None and "no posts" in rows["E"]["note"]


def test_a_workspace_ranks_airings_as_files_do(root):
    posts, airings = root / "examples/airing_posts.csv", root / "examples/airings.csv"
    workspace = renown.Workspace.create("space", ["Lumo", "Kestrel Air"], model="lexicon")
    workspace.add(posts)

    stored = renown.campaign(workspace, airings=airings)

    from_files = renown.campaign(posts, airings=airings, model="lexicon")
    assert_frame_equal(stored.tables["Airings"], from_files.tables["Airings"])


def test_rules_that_pick_the_same_posts_cannot_be_told_apart(rng):
    parts = [steady(rng, "Lumo", 0, 1), burst(rng, "Lumo otter song", 0.8, 100)]
    airings = sheet(("A", "otter", 0.8), ("B", "song, tune", 0.8), names=("ad", "keywords", "time"))

    assert "cannot be told apart from B" in by_ad(run(parts, airings=airings))["A"]["note"]


@pytest.mark.parametrize(
    "text",
    [
        "ad,brand,show,time,cost,audience\nOtter,Lumo,Final,2025-02-14T01:00Z,7500000,2000000",
        "Media plan\n\nSpot Name;Advertiser;Programme;Air Date;Air Time;Spend;Viewers (000s)\n"
        "Otter;Lumo;Final;14.02.2025;01:00;7.500.000,00 €;2000",
        "Commercial,Brand,Show,Date,Time,Spot cost,Audience\n"
        'Otter,Lumo,Final,"Feb 13, 2025",8pm ET,$7.5M,2 million',
        "Ad,Brand,Network,Aired at (PT),Cost ($m),Reach\n"
        "Otter,Lumo,Final,2/13/2025 5:00 PM,7.5,2000K",
    ],
)
def test_sheets_are_read_as_people_type_them(write, text):
    time = datetime(2025, 2, 14, 1, tzinfo=UTC)

    assert read_airings(write(text + "\n"), "UTC", None).rows(named=True) == [
        {"ad": "Otter", "brand": "Lumo", "rule": None, "show": "Final", "time": time}
        | {"cost": 7.5e6, "audience": 2e6}
    ]


def test_a_point_before_three_digits_groups_thousands(write):
    rows = "ad;time;cost\nA;2025-02-14 20:00;90.000\nB;2025-02-14 21:00;950\n"
    rows += "C;2025-02-14 22:00;1.250M\n"

    assert read_airings(write(rows), "UTC", None)["cost"].to_list() == [90_000, 950, 1_250_000]


@pytest.mark.parametrize(
    ("arguments", "rows", "message"),
    [
        ([], "", "either --start"),
        (["--start", "soon"], "", "--start cannot be"),
        (["--start", "2025-03-24", "--end", "2025-03-01"], "", "before --end"),
        (["--start", "2024-01-01"], "", "both sides"),
        (["--airings", "a.csv"], "ad,brand\nA,Lumo", "needs filled columns"),
        (["--airings", "a.csv"], "ad,date\nA,2025-03-10", "no time of day"),
        (["--airings", "a.csv"], "ad,time\nA,2020-03-10 20:00", "No airing lies"),
        (["--airings", "a.csv"], "ad,time,cost\nA,2025-03-10 20:00,lots", "not a number"),
        (["--airings", "a.csv"], "ad,time,rule\nA,2025-03-10 20:00,(a OR b", "faulty rule"),
        (["--airings", "a.csv", "-o", "a.csv"], "ad,time\nA,2025-03-10 20:00", "also an input"),
    ],
)
def test_bad_input_is_explained(cli, write, root, arguments, rows, message):
    write(rows + "\n", "a.csv")
    posts = root / "examples/posts.csv"

    said = cli("campaign", posts, "--brand", "Lumo", "--model", "lexicon", *arguments, status=2)

    assert message in said


def test_every_format_is_written(root):
    examples = root / "examples"
    ranked = renown.campaign(
        examples / "airing_posts.csv", airings=examples / "airings.csv", model="lexicon"
    )
    lifted = renown.campaign(examples / "posts.csv", "Lumo", start=START, model="lexicon")

    for name, result in (("Airings", ranked), ("Lift", lifted)):
        for ending in ("html", "xlsx", "json", "csv"):
            result.save(f"out.{ending}")
        added = result.tables[name]["added"][0]
        assert json.loads(Path("out.json").read_text("utf-8"))[name.lower()][0]["added"] == added
        assert pl.read_csv("out.csv")["added"][0] == added
        assert name in openpyxl.load_workbook("out.xlsx").sheetnames


def test_forecasts_cover_drifting_series(rng):
    at, hits = np.arange(-21, 5), []
    for _ in range(40):
        values = rng.normal(0, 0.05, 26).cumsum() + rng.normal(0, 0.1, 26) + 0.3 * (at % 7 == 3)
        series = Series(values, np.full(26, 0.005), 0.15, (1, 4))
        _, low, high = interval_of(forecast(series, Calendar(at, (at % 7,)), rng)[:, -5:].sum(1))
        hits.append(low <= values[-5:].sum() <= high)

    assert np.mean(hits) >= 0.9


def test_one_high_period_long_after_does_not_stretch_the_duration():
    assert lasting(np.array([9, 5, 3, 0, 0, -1, 0, 30, 0])) == 3


@given(st.lists(st.floats(2, 29), min_size=1, max_size=5), st.integers(0, 99))
def test_sharing_out_keeps_the_total(waits, seed):
    rng, times = np.random.default_rng(seed), np.cumsum([0, *waits])
    excess, posts = rng.normal(50, 30, (10, len(times), 2)), np.sort(rng.uniform(0, 99, 200))

    own = Responses(times, 30).shared_out(excess, posts, np.ones(len(times)), rng)

    assert own.sum(axis=1) == pytest.approx(excess.sum(axis=1))


def test_the_hourly_picture_is_not_stretched_to_a_distant_end(rng):
    parts = [steady(rng, "Lumo", 0, 30), burst(rng, "Lumo", 21.1, 400, speed=60)]

    picture = run(parts, ["Lumo"], start=START).analysis.pictures[0]

    assert picture.title == "Posts each hour"
    assert max(picture.marks) <= picture.rows["time"].max()
