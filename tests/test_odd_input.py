"""Whatever the input, only InputError comes of it."""

import sys
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from hypothesis import example, given
from hypothesis import strategies as st

import renown
from renown import InputError
from renown.brands.brand import Brand
from renown.brands.matching import Matcher
from renown.reputation.periods import Span
from renown.sources.files.times import find_order, read_times
from renown.store.settings import read_settings


def soup(*pieces, most=12):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


TIMES = soup("2025", "03", "31", "0000", "9" * 20, "٣", "²", *"-/. T:Z+", "10:30", "pm", "March")
RULES = soup("Lumo", "a", " AND ", " OR ", " NOT ", " NEAR/3 ", *'()"=,@# \\\0\u0301\udcff')


@given(st.lists(TIMES, max_size=4))
@example(["9" * 40 + " March 2025"])
def test_any_cell_is_a_time_or_null(cells):
    column = pl.Series(cells, dtype=pl.String)

    with suppress(InputError):
        times = read_times(column, "Europe/Paris", find_order([column], "the column", None))
        assert len(times) == len(cells)


@given(RULES)
@example("Lumo=caf\udce9")
def test_any_brand_that_is_accepted_can_be_searched_for(spec):
    with suppress(InputError):
        assert Matcher([Brand.parse(spec)]).find(pl.Series(["x y z"])).is_empty()


@pytest.mark.parametrize("zero", ["1970-01-01T00:00:00Z", "1969-12-31 19:00:00", "1970-01-01"])
def test_unix_time_zero_means_unknown(write, zero):
    posts = renown.read(write(f"date,text\n2025-03-14,Lumo one\n{zero},Lumo two\n"))

    assert posts["created_at"].is_null().to_list() == [False, True]


def workbook(place, value):
    with xlsxwriter.Workbook("posts.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "Lumo is great"])
        sheet.write(place, value, book.add_format({"bold": True}))
    return "posts.xlsx"


@pytest.mark.parametrize("block", [300, 10**6])
def test_a_distant_stray_cell_is_refused_before_the_sheet_is_loaded(monkeypatch, block):
    monkeypatch.setattr("renown.sources.files.workbook._BLOCK_BYTES", block)

    with pytest.raises(InputError, match="column XFD and row 1,048,576"):
        renown.read(workbook("XFD1048576", "x"))


def test_a_distant_cell_that_is_only_formatted_does_no_harm():
    assert renown.read(workbook("XFD1048576", None))["text"].to_list() == ["Lumo is great"]


def test_a_report_spans_a_midnight_that_the_clock_skips(write, report_json):
    rows = [[f"2024-09-{day:02} 12:00", f"Lumo is great on day {day}"] for day in range(6, 10)]
    options = ["--brand", "Lumo", "--model", "lexicon", "--timezone", "America/Santiago"]

    report = report_json(write([["date", "text"], *rows]), *options)

    assert report["brands"][0]["posts"] == 4


CELLS = soup("text", "date", "Lumo is great", "2025-03-01", *',,;\t\n\n\r"\0\ufeff*{}[]:', most=25)


@given(content=CELLS, name=st.sampled_from(["a.csv", "a.txt", "a.json"]))
@example(content="\ufeff", name="a.csv")
def test_any_file_is_read_or_refused(write, content, name):
    with suppress(InputError):
        assert "text" in renown.read(write(content, name)).columns


def test_equal_texts_on_one_line_of_json_are_separate_posts(write):
    assert renown.read(write('[{"text": "Great"}, {"text": "Great"}]', "a.json")).height == 2


def test_a_wrong_encoding_is_named(write):
    with pytest.raises(InputError, match="--encoding"):
        renown.read(write("text\nLumo is great\n"), encoding="utf-16")


def test_a_key_may_hold_half_an_emoji(write):
    posts = renown.read(write(r'{"text": "Lumo is great", "\ud83d": 1}', "a.jsonl"))

    assert posts["text"].to_list() == ["Lumo is great"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has names that are not Unicode")
def test_a_file_may_have_a_name_in_another_encoding(write):
    name = write("Lumo is great\n", "caf\udce9.txt")

    assert renown.read(name)["file"].to_list() == [r"caf\udce9.txt"]
    assert renown.read(".")["id"].to_list() == [r"caf\udce9.txt"]


def test_only_an_endless_line_is_refused(write, monkeypatch):
    monkeypatch.setattr("renown.limits.LINE_BYTES", 100)
    lines = "text\r" + "Lumo is great\r" * 50

    assert renown.read(write(lines)).height == 50
    with pytest.raises(InputError, match="line longer than the limit"):
        renown.read(write(lines + "a" * 201))


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_blank_lines_are_rows_until_the_last_text_in_batches_of_any_size(write, monkeypatch, size):
    monkeypatch.setattr("renown.sources.files.delimited.BATCH_ROWS", size)

    posts = renown.read(write("Lumo one" + "\n" * 6 + "Lumo two" + "\n" * 7, "a.txt"))

    assert posts["line"].to_list() == [1, 7]
    assert posts.set_aside["line"].to_list() == [2, 3, 4, 5, 6]


def test_a_quote_left_open_on_every_line_costs_only_that_line(write, monkeypatch):
    content = "author,text\n" + "".join(f'a","Lumo {n}\n' for n in range(300))
    patient = renown.read(write(content))
    monkeypatch.setattr("renown.sources.files.delimited._REREAD_LINES", 0)

    assert renown.read("posts.csv").equals(patient)
    assert patient.height == 300


def test_long_records_survive_among_broken_ones(write):
    texts = ["Lumo", "Lumo " * 10_000 + "end"]
    records = [f'{{"text": "{text}"{flaw}}}' for text in texts for flaw in ("", " oops", "")]

    posts = renown.read(write(f"[{','.join(records)}]", "a.json"))

    assert posts["text"].to_list() == [texts[0]] * 2 + [texts[1]] * 2
    assert posts.set_aside["line"].to_list() == [2, 5]


@pytest.mark.parametrize(
    "content",
    [
        "a = " + "[" * 5000,
        "a = " + "9" * 5000,
        '[[sources]]\nkind = "x-search"\nstart = 0001-01-01T00:00:00+10:00',
    ],
    ids=["deep", "long", "early"],
)
def test_settings_that_overflow_are_refused(write, content):
    with pytest.raises(InputError, match=r"renown\.toml"):
        read_settings(Path(write(content, "renown.toml")))


def test_a_bound_at_the_edge_of_the_calendar_is_refused():
    with pytest.raises(InputError, match="--against"):
        Span.between("0001-01-01..2025-01-31", "Asia/Tokyo")
