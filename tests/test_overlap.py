from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import renown

ZERO = datetime(2025, 3, 3)


def talk(seed, rate=40, days=42):
    rng = np.random.default_rng(seed)
    at = np.sort(rng.uniform(0, days, rate * days))
    return pl.DataFrame(
        {
            "text": [f"Lumo {word}" for word in rng.choice(["great", "awful"], len(at))],
            "created_at": [ZERO + timedelta(day) for day in at],
            "link": [f"https://example.com/{seed}/{n}" for n in range(len(at))],
        }
    )


def exports(early, late):
    """Write two layouts that overlap from day 14 to day 21."""
    time = pl.col("created_at")
    early.filter(time < ZERO + timedelta(21)).write_csv("early.csv")
    late.filter(time >= ZERO + timedelta(14)).rename({"text": "message"}).write_csv("late.csv")
    return ["early.csv", "late.csv"]


@pytest.fixture(params=["files", "workspace"])
def shared(request):
    files = exports(talk(1), talk(1))
    if request.param == "files":
        return files
    workspace = renown.Workspace.create("lumo", ["Lumo"], model="lexicon")
    workspace.add(files)
    return workspace


def test_posts_that_another_export_holds_do_not_lower_a_campaigns_baseline(shared):
    model = None if isinstance(shared, renown.Workspace) else "lexicon"
    result = renown.campaign(shared, ["Lumo"], start="2025-04-02", model=model)

    lift = result.tables["Lift"].row(0, named=True)
    assert lift["usual"] == pytest.approx(280, rel=0.15)
    assert -200 < lift["added_low"] < 0 < lift["added_high"] < 200
    assert "--source" in repr(result)


def test_posts_that_another_export_holds_are_not_read_as_a_rise(shared):
    period = {"since": "2025-03-31", "against": "2025-03-17..2025-03-30"}
    if isinstance(shared, renown.Workspace):
        report = shared.report(**period)
    else:
        report = renown.report(shared, ["Lumo"], model="lexicon", **period)

    assert report.findings.timeline.comparison["volume", "volume_before"].row(0) == (None, None)


def test_a_source_with_posts_of_its_own_counts_while_another_runs():
    files = exports(talk(1), talk(2))

    report = renown.report(
        files, ["Lumo"], model="lexicon", since="2025-03-31", against="2025-03-17..2025-03-30"
    )

    volumes = report.findings.timeline.comparison["volume", "volume_before"].row(0)
    assert volumes == pytest.approx((560, 560), rel=0.15)
