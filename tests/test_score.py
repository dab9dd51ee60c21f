"""`renown score` on invented posts."""

import csv
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from renown import limits

READERS = {
    "csv": pl.read_csv,
    "parquet": pl.read_parquet,
    "jsonl": pl.read_ndjson,
    "xlsx": lambda name: pl.DataFrame(
        (rows := list(openpyxl.load_workbook(name).active.values))[1:], list(rows[0]), orient="row"
    ),
}


def rows_of(name="out.csv"):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("ending", READERS)
def test_rows_keep_their_order_and_columns(write, cli, ending):
    name = write(
        [
            ["code", "text", "label"],
            ["A7", "I love it, café", "mine"],
            ["A8", "", "x"],
            ["A9", "I hate it", "y"],
        ]
    )

    cli("score", name, "-o", f"out.{ending}")

    out = READERS[ending](f"out.{ending}")
    assert out.columns == [
        "code",
        "input_label",
        "text",
        "created_at",
        "brand",
        "label",
        "p_negative",
        "p_neutral",
        "p_positive",
        "flag",
    ]
    assert out.select("code", "input_label", "text", "label").rows() == [
        ("A7", "mine", "I love it, café", "positive"), ("A8", "x", None, None),
        ("A9", "y", "I hate it", "negative"),
    ]  # fmt: skip


def test_a_post_has_a_row_for_each_brand_and_none_is_dropped(write, cli):
    cli(
        "score",
        write("text\nLumo or Orbit?\nnice day\n"),
        "--brand",
        "Lumo",
        "--brand",
        "Orbit",
        "-o",
        "out.csv",
    )

    assert [(row["brand"], row["flag"]) for row in rows_of()] == [
        ("Lumo", ""),
        ("Orbit", ""),
        ("", "no brand"),
    ]


def test_files_with_different_columns_are_joined(write, cli):
    cli(
        "score",
        write("text,a\none,1\n", "a.csv"),
        write('{"body": "two", "b": 2}', "b.jsonl"),
        "-o",
        "out.csv",
    )

    assert [(row["a"], row["b"], row["text"]) for row in rows_of()] == [
        ("1", "", "one"),
        ("", "2", "two"),
    ]


def test_a_brand_column_that_says_the_same_is_not_repeated(write, cli):
    name = write("brand,created_at,text\nLumo,2025-03-14T17:30:00Z,great\n")

    cli("score", name, "--brand-column", "brand", "-o", "out.csv")

    assert not [name for name in rows_of()[0] if name.startswith("input_")]


def test_a_cut_off_repost_is_scored_by_its_original(write, cli):
    text = (
        "I was so excited about flying with Kestrel Air, "
        "and it turned out to be the worst trip ever"
    )

    cli(
        "score",
        write([["text"], [f"RT @ana: {text[:46]}…"], [text]]),
        "--brand",
        "Kestrel Air",
        "-o",
        "out.csv",
    )

    assert [(row["label"], row["flag"]) for row in rows_of()] == [
        ("negative", "repost"),
        ("negative", ""),
    ]


def test_formulas_stay_text_and_read_back_whole(write, cli):
    name = write(
        [
            ["=head", "text", "id"],
            ["-5", "=1+1 is Lumo", "1896708000000400001"],
            ["+cmd", "@SUM(1)", "7"],
        ]
    )

    cli("score", name, "-o", "out.csv")
    cli("score", "out.csv", "-o", "out.xlsx")

    assert [(row["'=head"], row["text"]) for row in rows_of()] == [
        ("-5", "'=1+1 is Lumo"),
        ("'+cmd", "'@SUM(1)"),
    ]
    cells = {cell.value: cell.data_type for cell in openpyxl.load_workbook("out.xlsx").active[2]}
    assert cells["=1+1 is Lumo"] == cells["1896708000000400001"] == "s"


def test_a_workbook_is_refused_rather_than_cut(write, cli, monkeypatch):
    assert "32,767" in cli("score", write([["text"], ["word " * 7000]]), "-o", "out.xlsx", status=2)
    monkeypatch.setattr(limits, "SHEET_ROWS", 3)
    assert "limit" in cli("score", write("text\na\nb\nc\n"), "-o", "out.xlsx", status=2)
    assert not Path("out.xlsx").exists()
