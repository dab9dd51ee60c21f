"""Reports on invented posts."""

from datetime import datetime, timedelta
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import renown

LOVE, HATE = "I love Lumo", "I hate Lumo"
LONG = "I had such high hopes for the lovely new cabin, but Kestrel Air was awful from start to end"


def days(*texts_by_day):
    rows = [
        (datetime(2025, 3, 3, 12) + timedelta(day), text)
        for day, texts in enumerate(texts_by_day)
        for text in texts
    ]
    return pl.DataFrame(rows, ["created_at", "text"], orient="row")


def test_every_row_is_an_opinion_or_has_a_reason(write, report_json):
    name = write(
        "id,text\n1,I love Lumo\n1,I love Lumo\n2,\n3,nice weather\n4,RT @ana: I love Lumo\n"
        "5,Поддержка Lumo не отвечает\n6,Lumo beats Kestrel Air\n7,a,b\n"
    )

    report = report_json(name, "--brand", "Lumo", "--brand", "Kestrel Air", "--brand", "Orbit")

    reasons = ["unreadable", "no text", "duplicate", "no brand", "other language", "repost"]
    assert report["rows"] == {"read": 8, "set_aside": dict.fromkeys(reasons, 1), "counted": 2}
    assert [(b["name"], b["posts"], b["volume"]) for b in report["brands"]] == [
        ("Lumo", 2, 4), ("Kestrel Air", 1, 1), ("Orbit", 0, 0),
    ]  # fmt: skip
    assert list(report["brands"][0])[:7] == [
        "name",
        "posts",
        "negative",
        "neutral",
        "positive",
        "net",
        "changes",
    ]
    assert report["brands"][2]["net"] == {"value": None, "low": None, "high": None}
    assert report["period"] is None


def test_a_share_is_the_mean_of_the_probabilities():
    texts = [LOVE, HATE, "Lumo has an office", "Lumo is awful"]

    brand = renown.report(pl.DataFrame({"text": texts}), ["Lumo"]).brands.row(0, named=True)

    means = renown.score(texts, "Lumo").mean().row(0, named=True)
    assert brand["negative"] == pytest.approx(means["p_negative"], abs=1e-5)
    assert brand["net"] == pytest.approx(means["p_positive"] - means["p_negative"], abs=1e-5)
    assert brand["ratio"] == pytest.approx(means["p_positive"] / means["p_negative"], abs=1e-4)


def test_reading_first_gives_the_same_report(root):
    path = root / "examples/posts.csv"

    direct, read = (
        renown.report(p, ["Lumo"], model="fast").to_dict() for p in (path, renown.read(path))
    )

    assert (direct["rows"], direct["brands"]) == (read["rows"], read["brands"])


def test_reposts_count_once_and_add_their_reach_to_the_original():
    posts = pl.DataFrame(
        {
            "text": [f"RT @ana: {LONG[:45]}…", f"RT @ana: {LONG}", LONG],
            "author": ["ben", "cy", "ana"],
            "followers": [10, 20, 100],
        }
    )

    (brand,) = renown.report(posts, ["Kestrel Air"]).to_dict()["brands"]

    assert (brand["posts"], brand["volume"]) == (1, 3)
    assert [(a["author"], a["reach"]) for a in brand["authors"]] == [("ana", 1 + 2 + 130)]


def test_reposts_of_a_missing_original_still_count_once():
    report = renown.report(pl.DataFrame({"text": [f"RT @ana: {LOVE}"] * 5}), ["Lumo"])

    assert report.brands.select("posts", "volume").row(0) == (1, 5)


def test_long_copies_count_once_but_stock_phrases_count_for_everyone():
    spam = [f"Lumo is fined after a day of outages https://example.com/{n}" for n in range(200)]

    report = renown.report(pl.DataFrame({"text": [*spam, *["Lumo is the worst"] * 5]}), ["Lumo"])

    assert report.findings.rows.set_aside == {"copy": 199}
    assert "gift" not in " ".join(report.findings.words["term"])


def test_brands_come_from_a_column_whatever_its_case(write, report_json):
    name = write(
        [
            ["App", "review", "stars"],
            ["Lumo", "Superb", 5],
            ["LUMO ", "Crashes", 1],
            ["Lumo", "", 3],
            ["Orbit", "Fine", 4],
        ]
    )

    lumo, orbit = report_json(name, "--brand-column", "app")["brands"]

    assert (lumo["name"], lumo["posts"], lumo["mean_rating"], orbit["posts"]) == ("Lumo", 2, 3, 1)
    assert [(row["rating"], row["volume"]) for row in lumo["ratings"]] == [(1, 1), (3, 1), (5, 1)]


def test_a_whole_file_can_be_given_to_one_brand(write, report_json):
    (brand,) = report_json(
        write("Crashes all the time\nUseless\n", "r.txt"), "--assign-brand", "Lumo"
    )["brands"]

    assert brand["posts"] == 2
    assert brand["negative"]["value"] > 0.7


def test_days_are_those_of_the_reports_zone(write, report_json):
    name = write([["time", "text"], ["2025-06-01T22:30:00Z", LOVE]])

    report = report_json(
        name, "--brand", "Lumo", "--timezone", "Europe/Amsterdam", "--every", "day"
    )

    assert report["brands"][0]["trend"][0]["period"] == "2025-06-02T00:00:00+02:00"
    assert report["timezone"] == "Europe/Amsterdam"


@pytest.mark.parametrize("every", ["hour", "day", "week", "month"])
@pytest.mark.parametrize("zone", ["America/Santiago", "Asia/Kolkata", "Australia/Lord_Howe"])
def test_no_post_falls_between_periods_at_a_clock_change(every, zone):
    start = datetime(2024, 9, 8)
    times = [f"{start + timedelta(hours=7 * n):%Y-%m-%dT%H:%M:%SZ}" for n in range(1, 120)]

    report = renown.report(
        pl.DataFrame({"time": times, "text": LOVE}),
        ["Lumo"],
        every=every,
        timezone=zone,
        model="fast",
    )

    assert report.trend["volume"].sum() == len(times)


def test_an_empty_period_is_a_gap_and_a_small_one_is_thin():
    trend = renown.report(days([LOVE] * 40, [], [HATE]), ["Lumo"], every="day").trend

    assert trend["net"].is_null().to_list() == [False, True, False]
    assert trend["thin"].to_list() == [False, True, True]


@pytest.mark.parametrize(
    ("length", "every"), [(2, "hour"), (30, "day"), (150, "week"), (1000, "month")]
)
def test_the_step_fits_the_period(length, every):
    assert renown.report(days(*[[LOVE]] * length), ["Lumo"]).findings.timeline.every == every


def test_since_and_until_include_their_days_and_compare_with_the_period_before():
    posts = days(*[[LOVE] * 10] * 9, *[[HATE] * 10] * 5)

    report = renown.report(posts, ["Lumo"], since="2025-03-12", until="2025-03-14")

    (brand,) = report.to_dict()["brands"]
    assert report.findings.rows.set_aside == {"outside period": 110}
    assert (brand["posts"], brand["comparison"]["posts_before"]) == (30, 30)
    assert [(c["at"].day, c["direction"]) for c in brand["changes"]] == [(12, "down")]
    assert "fell" in repr(report)


def test_a_steady_brand_has_no_changes():
    assert (
        renown.report(days(*[[LOVE, HATE]] * 14), ["Lumo"]).to_dict()["brands"][0]["changes"] == []
    )


def test_words_set_complaints_apart_from_praise():
    texts = [f"Lumo {n}: awful, the battery died" for n in range(9)] + [
        f"Lumo {n}: I love the design" for n in range(9)
    ]

    words = renown.report(pl.DataFrame({"text": texts}), ["Lumo"]).findings.words

    assert "battery died" in words.filter(label="negative")["term"]
    assert "design" in words.filter(label="positive")["term"]
    assert "lumo" not in words["term"]


def test_the_workbook_holds_the_same_numbers_with_native_charts(root):
    report = renown.report(root / "examples/posts.csv", ["Lumo", "Kestrel Air"], model="fast")

    report.save("report.xlsx")

    book = openpyxl.load_workbook("report.xlsx")
    header, *rows = book["Brands"].values
    assert [row[header.index("net")] for row in rows] == report.brands["net"].to_list()
    assert book["Trend"].max_row == report.trend.height + 1
    assert len(book["Summary"]._charts) == 3


def test_a_formula_stays_text_in_the_workbook():
    text = '=HYPERLINK("x") I hate Lumo'
    renown.report(pl.DataFrame({"text": [text], "author": ["=1+1"]}), ["Lumo"]).save("report.xlsx")

    cells = [
        cell for sheet in openpyxl.load_workbook("report.xlsx") for row in sheet for cell in row
    ]

    assert text in [cell.value for cell in cells]
    assert "f" not in {cell.data_type for cell in cells}


def test_a_report_never_overwrites_its_input(write):
    name = write('[{"text": "I love Lumo"}]', "posts.json")

    for posts in (name, renown.read(name)):
        with pytest.raises(renown.InputError, match="also an input"):
            renown.report(posts, ["Lumo"]).save(name)
    assert "love" in Path(name).read_text()
