from zoneinfo import ZoneInfo

import openpyxl
import pandas as pd
import pytest
from polars.testing import assert_frame_equal

import renown


@pytest.fixture
def frame():
    times = pd.date_range("2025-03-01 23:30", periods=40, freq="5h")
    return pd.DataFrame({"created_at": times, "text": [f"Lumo is great {n}" for n in range(40)]})


@pytest.mark.parametrize(
    "indexed",
    [
        lambda frame: frame.set_index("created_at"),
        lambda frame: frame.set_index("created_at", drop=False),
        lambda frame: frame.set_index("created_at").rename_axis(None),
        lambda frame: frame.set_index([[7] * len(frame), "created_at"]),
    ],
)
def test_times_in_the_index_are_the_posts_times(frame, indexed):
    assert_frame_equal(
        renown.read(indexed(frame))["text", "created_at"], renown.read(frame)["text", "created_at"]
    )


def test_a_zone_may_be_an_object(frame):
    named, given = (
        renown.report(frame, "Lumo", model="lexicon", timezone=zone).trend
        for zone in ("Asia/Kolkata", ZoneInfo("Asia/Kolkata"))
    )
    assert_frame_equal(named, given)


def test_a_slip_in_a_name_is_told_the_right_one(frame):
    with pytest.raises(renown.InputError, match="brands="):
        renown.report(frame, brand="Lumo")
    with pytest.raises(renown.InputError, match="its brands: Lumo"):
        renown.report(frame, "Lumo", model="lexicon").compare("Lumo", "Lumi")


def test_a_sample_shows_what_to_do_and_comes_back_from_pandas(frame):
    sample = renown.sample(frame, "Lumo", 35)
    labelled = pd.DataFrame(sample.rows.to_dicts()).assign(label="negative")

    assert ".rows" in repr(sample)
    assert renown.report(frame, "Lumo", model="fast", labels=labelled).brands["labels"][0] == 35


def test_the_workbook_explains_its_columns_and_prints_its_summary_whole(frame):
    renown.report(frame, "Lumo", model="lexicon").save("report.xlsx")

    book = openpyxl.load_workbook("report.xlsx")
    assert book["Summary"].sheet_properties.pageSetUpPr.fitToPage
    assert any("95% interval" in row[0] for row in book["Summary"].values)
    assert book["Brands"].freeze_panes == "B2"
