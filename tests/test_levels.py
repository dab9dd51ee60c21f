"""Levels allow for the model's error, and random labels correct them. The posts are invented."""

from datetime import UTC, datetime, timedelta

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown
from renown.api.evidence import evidence_of
from renown.reputation import totals
from renown.reputation.browsing.snapshot import Snapshot, write_snapshot
from renown.reputation.levels import by_labels
from renown.reputation.model_error import ModelError
from renown.stats.intervals import share

# The word list calls the second kind neutral, so it sees 20% negative where 50% are.
KINDS = {"bad awful": "negative", "no reply": "negative", "good great": "positive"}


def corpus(size=2000, start=0):
    kinds = np.random.default_rng(0).choice(list(KINDS), size, p=[0.2, 0.3, 0.5])
    return pl.DataFrame(
        {
            "id": range(start, start + size),
            "text": [f"Lumo {kind} {start + at}" for at, kind in enumerate(kinds)],
            "created_at": [
                datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=start + at)
                for at in range(size)
            ],
        }
    )


def labelled(rows):
    return rows.with_columns(label=pl.col("text").str.extract("Lumo (.*) ").replace(KINDS))


def figures(posts, **options):
    return renown.report(posts, "Lumo", model="lexicon", **options).brands.row(0, named=True)


@pytest.fixture(scope="module")
def drawn():
    return renown.sample(corpus(), "Lumo", model="lexicon").rows


def test_a_level_stays_uncertain_however_many_posts_there_are():
    row = figures(corpus(20_000))

    assert row["negative"] == pytest.approx(0.2, abs=0.01)
    assert row["negative_high"] - row["negative_low"] > 0.2
    assert not row["corrected"]


def test_a_sample_goes_out_blind_and_comes_back_as_a_correction(cli, report_json):
    corpus().write_csv("posts.csv")
    given = ["posts.csv", "--brand", "Lumo", "--model", "lexicon"]
    cli("evaluate", *given, "--sample", 200, "-o", "sample.xlsx")
    book = openpyxl.load_workbook("sample.xlsx")
    header, *rows = book.active.iter_rows()
    assert [cell.value for cell in header] == ["brand", "text", "label", "ticket"]
    assert (len(rows), {row[2].value for row in rows}) == (200, {None})
    for _, text, label, _ in rows:
        label.value = "Positive " if "good" in text.value else "NEG"
    book.save("sample.xlsx")

    brand = report_json(*given, "--labels", "sample.xlsx")["brands"][0]

    assert brand["negative"]["low"] < 0.5 < brand["negative"]["high"]
    assert brand["negative"]["high"] - brand["negative"]["low"] < 0.12
    assert brand["accuracy"]["value"] == pytest.approx(0.7, abs=0.1)
    assert "could hold labels" in cli(
        "evaluate", *given, "--sample", 9, "-o", "sample.xlsx", status=2
    )


def test_labels_without_a_draw_are_refused():
    with pytest.raises(renown.InputError, match="Only a random sample"):
        figures(corpus(), labels=labelled(corpus().head(200)))


def test_labels_that_were_picked_out_of_a_sample_correct_nothing(drawn, caplog):
    picked = labelled(drawn).filter(label="negative")

    assert not figures(corpus(), labels=picked)["corrected"]
    assert "correct no share" in caplog.text


def test_added_rows_and_forged_tickets_do_not_count(drawn):
    own = labelled(drawn).head(100)
    forged = labelled(drawn).tail(100).with_columns(ticket=pl.col("ticket").str.head(-3) + "abc")
    added = labelled(corpus().head(50).select("text"))

    row = figures(corpus(), labels=pl.concat([own, forged, added], how="diagonal").reverse())

    assert row["labels"] == 100


def test_a_label_that_is_no_sentiment_is_named(drawn):
    with pytest.raises(renown.InputError, match="'meh'"):
        figures(corpus(), labels=drawn.with_columns(label=pl.lit("meh")))


def test_labels_outlast_rescoring_and_weigh_less_as_new_posts_come():
    workspace = renown.Workspace.create("w", "Lumo", model="lexicon")
    workspace.add(corpus())
    assert workspace.add_labels(labelled(workspace.sample(200).rows)) == 200

    before = workspace.report(model="fast").brands.row(0, named=True)
    workspace.add(corpus(6000, start=2000))
    after = workspace.report().brands.row(0, named=True)

    assert before["labels"] == after["labels"] == 200
    assert before["negative_low"] < 0.5 < before["negative_high"]
    assert after["net_high"] - after["net_low"] > 1.5 * (before["net_high"] - before["net_low"])


def test_a_forgotten_post_takes_its_label_along():
    workspace = renown.Workspace.create("w", "Lumo", model="lexicon")
    workspace.add(corpus(50))
    workspace.add_labels(labelled(workspace.sample(50).rows))

    workspace.forget("7")

    assert workspace.report().brands["labels"][0] == 49


def test_one_authors_posts_are_not_independent_evidence():
    def band(authors):
        posts = corpus(120).with_columns(author=pl.format("a{}", pl.col("id") % authors))
        row = renown.report(posts, "Lumo", model="lexicon", every="day", keep="flooding").trend[0]
        return (row["net_high"] - row["net_low"]).item()

    assert band(12) > 2 * band(120)


def test_reach_weighs_beside_the_plain_count():
    posts = pl.DataFrame(
        {"text": ["Lumo bad awful"] + ["Lumo good great"] * 3, "likes": [8, 0, 0, 0]}
    )

    row = figures(posts)

    assert (row["net"], row["net_by_reach"]) == (0.5, -0.5)


def test_a_difference_between_brands_includes_the_models_error():
    posts = pl.concat(
        [corpus(), corpus(start=2000).with_columns(pl.col("text").str.replace("Lumo", "Orbit"))]
    )

    gap = renown.report(posts, ["Lumo", "Orbit"], model="lexicon").compare("lumo", "Orbit")

    assert gap["net"] == 0
    assert gap["net_low"] < -0.2 < 0.2 < gap["net_high"]


@given(st.integers(0, 10_000), st.integers(30, 300), st.floats(0, 1))
def test_corrected_shares_add_up_and_are_never_wider_than_the_labels_alone(seed, size, skill):
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, size, p=rng.dirichlet([1, 1, 1]))
    chances = skill * np.eye(3)[truth] + (1 - skill) * rng.dirichlet([1, 1, 1], size)
    names = ["negative", "neutral", "positive"]
    labels = pl.DataFrame(
        {"label": np.array(names)[truth], "p_negative": chances[:, 0], "p_positive": chances[:, 2]}
    )

    found = by_labels(labels, rng.dirichlet([9, 9, 9]), 10_000, 1, ModelError())

    assert sum(found[name].value for name in names) == pytest.approx(1)
    for at, name in enumerate(names):
        alone, (value, low, high) = share((truth == at).sum(), size), found[name]
        assert 0 <= low <= value <= high <= 1
        assert high - low <= alone.high - alone.low + 1e-9


def test_the_web_apps_snapshot_keeps_the_weight_of_sampled_authors(monkeypatch, tmp_path):
    monkeypatch.setattr(totals, "_VOICED", 400)
    posts = corpus().with_columns(author=pl.format("a{}", pl.col("id") % 400))

    with evidence_of(posts, "Lumo", None, "lexicon", {}) as evidence:
        assert evidence.mentions.select(pl.max("voices")).collect().item() > 1
        expected = totals.totals(evidence.cells, "brand")["effective"].item()
        snapshot = Snapshot.open(write_snapshot(evidence, "UTC", tmp_path), tmp_path)

    found = totals.totals(totals.as_cells(snapshot.mentions.lazy()), "brand")["effective"].item()
    assert found == pytest.approx(expected)
