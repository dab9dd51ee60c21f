"""Forecasts on simulated buzz."""

import json
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.stats import pearsonr

import renown

START = date(2025, 1, 6)


def scored(rows):
    """Return (brand, time, chance of being positive) as mentions that are already scored."""
    table = pl.DataFrame(rows, ["brand", "created_at", "p_positive"], orient="row")
    return table.with_columns(text=pl.lit("invented"), p_negative=1 - pl.col("p_positive"))


def noon(day):
    return datetime(day.year, day.month, day.day, 12)


def films(count=24, effect=100):
    rng, posts, rows = np.random.default_rng(0), [], []
    for n in range(count):
        release, counts = START + timedelta(7 * n), rng.integers(1, 12, 14)
        for day, size in enumerate(counts):
            posts += [(f"Film {n}", noon(release + timedelta(day - 7)), rng.random())] * size
        theatres = int(rng.integers(10, 40))
        rows.append(
            (
                f"Film {n}",
                release,
                theatres,
                effect * counts[:7].sum() / 24 + theatres + rng.normal(0, 3),
                counts[7:].sum() * 10.0,
            )
        )
    return scored(posts), pl.DataFrame(
        rows, ["Title", "Release date", "Theatres", "Gross", "Second"], orient="row"
    )


def test_launch_figures_equal_statsmodels_on_the_same_table():
    result = renown.forecast.launches(*films(), predictors=["theatres"])

    items, found, model = (
        result.tables["Items"],
        result.tables["Coefficients"],
        result.tables["Models"].row(2, named=True),
    )
    fit = sm.OLS(
        items["outcome"].to_numpy(),
        sm.add_constant(items[found["predictor"][1:].to_list()].to_numpy()),
    ).fit()
    assert found["coefficient"].to_list() == pytest.approx(fit.params)
    assert model["adjusted_r2"] == pytest.approx(1 - (1 - fit.rsquared) * (24 - 1) / (24 - 9 - 1))
    assert model["leave_one_out_error"] == pytest.approx(
        np.sqrt(np.mean(fit.get_influence().resid_press ** 2))
    )
    assert found.filter(pl.col("predictor").str.starts_with("rate"))[
        "coefficient"
    ].mean() == pytest.approx(100, rel=0.1)
    assert repr(result).startswith("Buzz predicts")


def test_the_window_moves_with_the_outcome():
    posts, sheet = films()

    before, after = (
        renown.forecast.launches(posts, sheet, outcome_column="second", after_days=days)
        for days in (0, 7)
    )

    assert repr(before).startswith("Buzz adds nothing")
    assert after.tables["Models"]["r2"][1] == pytest.approx(1)


def test_the_command_predicts_what_is_not_yet_released(cli, write):
    posts, sheet = films()
    posts.write_parquet("posts.parquet")
    sheet = sheet.with_columns(Market=pl.col("Gross") + 50).drop("Second")
    rows = [
        [t, f"{d:%d/%m/%Y}", n, "" if t == "Film 23" else f"${g:,.2f}", m]
        for t, d, n, g, m in sheet.rows()
    ]
    write(
        [["Our films"], [], sheet.columns, *rows, ["Unknown", "13/01/2025", 1, 1, 1]], "films.csv"
    )
    command = [
        "forecast",
        "launches",
        "posts.parquet",
        "--outcomes",
        "films.csv",
        "--predictor",
        "theatres",
        "--rival-column",
        "market",
        "-o",
    ]

    printed = cli(*command, "out.json")
    cli(*command, "out.xlsx")

    (coming,) = json.loads(Path("out.json").read_text("utf-8"))["predictions"]
    assert coming["prediction_low"] < sheet["Gross"][23] < coming["prediction_high"]
    assert "No post names Unknown" in printed
    assert "rival forecast is worse" in printed
    assert len(openpyxl.load_workbook("out.xlsx")["Summary"]._charts) == 1


def test_few_items_get_fewer_predictors_or_a_message():
    assert "mean rate" in repr(renown.forecast.launches(*films(10)))
    with pytest.raises(renown.InputError, match="cannot bear"):
        renown.forecast.launches(*films(4))


def sales(days=90, effect=3.0):
    rng = np.random.default_rng(1)
    moods, dates = rng.uniform(0.1, 1, days), [START + timedelta(n) for n in range(days)]
    changes = effect * np.r_[0, np.log((8 * moods + 1) / (9 - 8 * moods))[:-1]] + rng.normal(
        0, 1, days
    )
    posts = scored(
        [
            ("Lumo", noon(day), mood)
            for day, mood in zip(dates, moods, strict=True)
            for _ in range(8)
        ]
    )
    return posts, pl.DataFrame({"day": dates, "sales": 100 + changes.cumsum()})


@pytest.mark.parametrize(("effect", "verdict"), [(3, "Buzz helps"), (0, "Buzz adds nothing")])
def test_a_series_says_first_whether_buzz_helps(effect, verdict):
    assert repr(renown.forecast.series(*sales(effect=effect))).startswith(verdict)


def test_each_prediction_is_a_regression_on_earlier_periods():
    tables = renown.forecast.series(*sales()).tables

    x, y = (
        sm.add_constant(tables["Periods"].select("^.*_lag_.$").to_numpy()),
        tables["Periods"]["change"].to_numpy(),
    )

    assert tables["Predictions"]["regression with posts"][16] == pytest.approx(
        sm.OLS(y[:40], x[:40]).fit().predict(x[40])[0]
    )


def test_changing_future_posts_changes_no_earlier_prediction():
    posts, sheet = sales()
    is_late = pl.col("created_at") > datetime(2025, 3, 10)
    changed = pl.concat([posts, posts.filter(is_late)]).with_columns(
        p_positive=pl.when(is_late).then(0.0).otherwise("p_positive")
    )

    before, after = (
        renown.forecast.series(p, sheet).tables["Predictions"] for p in (posts, changed)
    )

    through_that_day = before["cutoff"].dt.date() <= date(2025, 3, 11)
    assert before.filter(through_that_day).equals(after.filter(through_that_day))
    assert not before.filter(~through_that_day)[0].equals(after.filter(~through_that_day)[0])


def test_posts_after_the_close_and_at_weekends_fall_to_the_next_trading_day():
    posts, sheet = sales()
    # Friday 7 February in New York: 15:59 is before the close, and 16:00 is not.
    edge = scored(
        [
            ("Lumo", datetime(2025, 2, 7, 20, 59), 1.0),
            ("Lumo", datetime(2025, 2, 7, 21), 0.0),
            ("Lumo", datetime(2025, 2, 9), 0.0),
        ]
    )
    calm = posts.with_columns(
        p_positive=0.0, p_negative=0.0, created_at=pl.format("{}Z", "created_at")
    )
    weekdays = sheet.filter(pl.col("day").dt.weekday() < 6)

    result = renown.forecast.series(
        pl.concat([calm, edge.with_columns(created_at=pl.format("{}Z", "created_at"))]),
        weekdays,
        cutoff="16:00",
        timezone="America/New_York",
    )

    moved = result.tables["Periods"].filter(pl.col("log_ratio") != 0)
    assert moved["cutoff"].dt.day().to_list() == [7, 10]
    assert moved["log_ratio"].exp().to_list() == pytest.approx([2, 1 / 3])


def test_a_hole_in_the_series_is_not_one_periods_change():
    posts, sheet = sales()

    result = renown.forecast.series(
        posts, pl.concat([sheet[:40], sheet[55:].with_columns(pl.col("sales") + 1000)])
    )

    assert result.tables["Periods"]["change"].max() < 100
    assert "missing period" in repr(result)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sheet: sheet[:20], "Only 16 periods"),
        (lambda sheet: sheet.with_columns(sales=pl.Series(["950", "1.200"] * 45)), "thousands"),
        (lambda sheet: pl.concat([sheet, sheet]), "more than one row"),
        (
            lambda sheet: sheet.with_columns(sheet["sales"].cast(pl.String).scatter(3, "lots")),
            "'lots'",
        ),
        (lambda sheet: sheet.rename({"sales": "a"}).with_columns(b=1), "--outcome-column"),
    ],
)
def test_a_sheet_that_cannot_be_used_names_the_cause(change, cause):
    posts, sheet = sales()

    with pytest.raises(renown.InputError, match=cause):
        renown.forecast.series(posts, change(sheet))


def test_a_survey_is_correlated_from_posts_or_a_workspace():
    names, liked, survey = (
        ["Ana Air", "Bo Air", "Cy Air", "Di Air", "Ed Air"],
        [1, 3, 5, 8, 10],
        [60, 71, 69, 80, 84],
    )
    texts = [
        f"{name} {'good great' if n < good else 'bad awful'}"
        for name, good in zip(names, liked, strict=True)
        for n in range(10)
    ]
    sheet = pl.DataFrame({"Airline": [*map(str.upper, names), "Gone Air"], "Score": [*survey, 50]})
    workspace = renown.Workspace.create("w", names, model="lexicon")
    workspace.add(posts := pl.DataFrame({"text": texts}))

    for result in (
        renown.forecast.benchmarks(posts, sheet, model="lexicon"),
        renown.forecast.benchmarks(workspace, sheet),
    ):
        expected = pearsonr(liked, survey)
        assert result.tables["Correlation"].row(0)[:4] == pytest.approx(
            (5, expected.statistic, *expected.confidence_interval())
        )
        assert "Gone Air" in repr(result)
