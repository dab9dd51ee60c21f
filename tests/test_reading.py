"""Files as people save them. All posts here are invented."""

import csv
import gzip
import io
import json
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown
from renown import limits
from renown.sources.files import delimited

HEADER = ["id", "created_at", "author", "likes", "text"]
ROWS = [
    [
        "1896708000000400001",
        "2025-03-14 09:30:00",
        "ana",
        "1204",
        "Lumo’s café map is great, £5 off",
    ],
    ["1896708000000400002", "2025-03-15 18:05:00", "ben", "0", 'Lumo said "soon";\nstill broken'],
    ["1896708000000400003", "2025-03-16 07:00:00", "cy", "7", "Is Lumo on tablets?"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def as_parquet(rows):
    rows.write_parquet(file := io.BytesIO())
    return file.getvalue()


CLEAN = as_csv([HEADER, *ROWS])
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TYPED = [[a, datetime.fromisoformat(b), c, int(d), e] for a, b, c, d, e in ROWS]
FORMS = {
    "clean.csv": CLEAN,
    "semicolons.csv": as_csv([HEADER, *ROWS], delimiter=";"),
    "pipes.csv": as_csv([HEADER, *ROWS], delimiter="|"),
    "tabs.tsv": as_csv([HEADER, *ROWS], delimiter="\t"),
    "excel_unicode.txt": as_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.encode("cp1252"),
    "sep_line.csv": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "titles.csv": "Mentions, March\nAuthor:,The team\n\n" + CLEAN,
    "padded_titles.csv": "Post export,,,,\n,,,,\n" + CLEAN,
    "blank_lines.csv": CLEAN.replace("\r\n", "\r\n\r\n"),
    "trailing_separator.csv": as_csv([HEADER, *([*row, ""] for row in ROWS)]),
    "worded.csv": as_csv(
        [["Tweet ID", "Date Posted", "User Name", "Like Count", "Post Text"], *ROWS]
    ),
    "unknown_names.csv": as_csv([["id", "moment", "author", "likes", "blurb"], *ROWS]),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": LINES,
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"message": "ok", "data": RECORDS}),
    "wrapped_twice.json": json.dumps({"result": {"count": 3, "hits": RECORDS}}, indent=1),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "nested.jsonl": "\n".join(
        json.dumps(
            {
                "user": {"id": 5, "created_at": "2001-01-01", "screen_name": c},
                "id": int(a),
                "created_at": b,
                "metrics": {"like_count": int(d)},
                "text": e,
            }
        )
        for a, b, c, d, e in ROWS
    ),
    "typed.parquet": as_parquet(pl.DataFrame(TYPED, HEADER, orient="row")),
    "typed.xlsx": as_xlsx([HEADER, *TYPED]),
    "later_sheet.xlsx": as_xlsx([["Read me"]], [["Mentions"], [], HEADER, *TYPED]),
    "two_sheets.xlsx": as_xlsx([HEADER, *TYPED[:2]], [HEADER, TYPED[2]]),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_file_gives_the_same_posts(write, name):
    posts = renown.read(write(FORMS[name], name))

    assert posts.select("id", "created_at", "author", "engagement", "text").rows() == [
        (a, b.replace(tzinfo=UTC), c, d, e) for a, b, c, d, e in TYPED
    ]
    assert posts.set_aside.is_empty()


def test_a_total_row_is_no_post_and_spoils_no_column(write):
    posts = renown.read(write([["text", "stars"], ["Fine app", 4], ["Poor app", 2], ["Total", 6]]))

    assert posts["rating"].to_list() == [4, 2]
    assert posts.set_aside.select("flag", "rating").rows() == [("no text", None)]


def test_a_repeated_header_is_no_post(write):
    posts = renown.read(write([HEADER, ROWS[0], HEADER, ROWS[1]]))

    assert (posts.height, posts.set_aside["flag"].to_list()) == (2, ["not a post"])


def test_odd_columns_and_placeholder_years_stop_nothing():
    rows = pl.DataFrame(
        {
            "*": 1,
            "^a$": 2,
            "raw": b"\xff",
            "wait": timedelta(1),
            "text": ["a", "b", "c"],
            "date": ["2025-01-01", "2025-01-02", "9999-12-31"],
        }
    )

    assert renown.read(rows)["created_at"].count() == 2


def test_a_line_that_opens_with_a_bracket_is_not_json(write):
    assert renown.read(write('["so" he said] Lumo\nsecond line\n', "a.txt")).height == 2


def test_a_pandas_frame_is_read_like_a_file():
    frame = pd.DataFrame(TYPED, columns=HEADER)
    frame.loc[1, "text"] = float("nan")

    posts = renown.read(frame)

    assert posts["created_at"][0] == datetime(2025, 3, 14, 9, 30, tzinfo=UTC)
    assert posts.set_aside["flag"].to_list() == ["no text"]


@pytest.mark.parametrize("name", ["posts.txt", "posts.csv"])
def test_plain_lines_keep_their_commas(write, name):
    lines = ["Lumo is quick, and cheap too", "I left Lumo last week", "Well, well, Lumo is down"]

    assert renown.read(write("\n".join(lines), name))["text"].to_list() == lines


def test_a_file_without_a_header_keeps_its_first_row(write):
    posts = renown.read(write(ROWS))

    assert posts["text"].to_list() == [row[-1] for row in ROWS]
    assert posts["created_at"].count() == 3


def test_a_cell_that_reads_like_a_column_name_is_not_the_header(write):
    rows = [
        ["id", "kind", "blurb"],
        ["a", "comment", "Lumo is fine by me"],
        ["b", "post", "Lumo is down again"],
    ]

    assert renown.read(write(rows)).height == 2


def test_options_overrule_the_guess(write):
    name = write([["text", "Translation", "likes"], ["Lumo ist gut", "Lumo is good", "3"]])

    posts = renown.read(name, text_column="translation", engagement_column="none")

    assert posts.select("text", "engagement").rows() == [("Lumo is good", None)]


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("open_quote.csv", 'id,text\n1,one\n2,"never closed\n3,three\n', 3),
        ("two_quotes.csv", 'id,text\n1,one\n2,"never closed\n3,"three"\n', 3),
        ("extra_cell.csv", "id,text\n1,one\n2,a,b\n3,three\n", 3),
        ("cut.csv", 'id,text\n1,one\n3,three\n4,"cut off in the mid', 4),
        ("short.csv", "id,text,author\n1,one,a\n3,three,b\n4,cut o", 4),
        ("cut.jsonl", '{"text": "one"}\n{"text": "three"}\n{"text": "fo', 3),
        ("first.jsonl", '{"text": "ze\n{"text": "one"}\n{"text": "three"}\n', 1),
        ("middle.json", '[{"text": "one"},\n{"text": oops},\n{"text": "three"}]', 2),
        ("cut.json", '{"data": [{"text": "one"},\n{"text": "three"},\n{"text": "fo', 3),
    ],
)
def test_a_broken_record_is_named_and_costs_only_itself(write, caplog, name, content, line):
    posts = renown.read(write(content, name))

    assert posts["text"].to_list() == ["one", "three"]
    assert posts.set_aside.select("flag", "line").rows() == [("unreadable", line)]
    assert f"line {line}" in caplog.text


def test_lines_are_counted_alike_before_and_after_a_flaw(write, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_ROWS", 2)

    posts = renown.read(write('id,text\n1,a\n2,"b\nb"\n3,c\n4,d\n5,e,e\n6,"f\nf"\n7,g\n'))

    assert (posts["line"].to_list(), posts.set_aside["line"].to_list()) == (
        [2, 3, 5, 6, 8, 10],
        [7],
    )


def test_quotes_in_an_unquoted_tsv_are_text(write):
    texts = ['"Best app" my foot', '"never closed', "fine"]
    content = "id\ttext\n" + "".join(f"{at}\t{text}\n" for at, text in enumerate(texts))

    assert renown.read(write(content, "posts.tsv"))["text"].to_list() == texts


def test_a_cut_off_archive_gives_what_it_holds(write, caplog):
    rows = "".join(f'{n},"post number {n * n}"\n' for n in range(3000))
    packed = gzip.compress(f"id,text\n{rows}".encode())

    assert 1000 < renown.read(write(packed[: len(packed) // 2], "posts.csv.gz")).height < 3000
    assert "cut off" in caplog.text


def test_half_an_emoji_does_not_lose_the_post(write):
    assert renown.read(write('{"text": "Lumo \\ud83d"}\n', "a.jsonl"))["text"][0].startswith("Lumo")


def test_ids_keep_every_digit_beside_blanks(write):
    content = '[{"id": 1896708000000400001, "text": "a"}, {"id": null, "text": "b"}]'

    assert renown.read(write(content, "a.json"))["id"].to_list() == ["1896708000000400001", None]


def test_ids_damaged_by_excel_never_merge_posts(write, caplog):
    posts = renown.read(write([["id", "text"], ["1.90E+18", "one"], ["1.90E+18", "two"]]))

    assert posts["text"].to_list() == ["one", "two"]
    assert "damaged" in caplog.text


def test_overlapping_files_merge_but_row_numbers_do_not(write):
    first = write([["id", "text"], ["1", "one"], ["2", "two"]], "a.csv")
    second = write([["id", "text"], ["1", "another"], ["2", "two"]], "b.csv")

    posts = renown.read([first, second])

    assert posts["text"].to_list() == ["one", "two", "another"]
    assert posts.set_aside["flag"].to_list() == ["duplicate"]


def test_a_repost_takes_the_full_text_that_its_record_holds(write):
    record = {"text": "RT @ana: it was…", "retweeted_status": {"full_text": "it was awful"}}

    assert renown.read(write(json.dumps(record), "a.jsonl"))["text"][0] == "RT @ana: it was awful"


@pytest.mark.parametrize(
    ("typed", "number"),
    [("1,204", 1204), ("1.204", 1204), ("1 204", 1204), ("1.2K", 1200), ("12.0", 12)],
)
def test_counts_are_read_as_typed(write, typed, number):
    assert renown.read(write([["text", "likes"], ["a post", typed]]))["engagement"][0] == number


def test_a_post_over_the_limit_is_counted_and_the_rest_are_read(write):
    posts = renown.read(
        write([["id", "text"], [1, "x" * (limits.TEXT_CHARACTERS + 1)], [2, "fine"]])
    )

    assert posts["text"].to_list() == ["fine"]
    assert posts.set_aside["flag"].to_list() == ["too long"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("wide.csv", ",".join(f"c{n}" for n in range(2001)) + "\n" + "x," * 2000 + "x", "2,000"),
        ("deep.json", '[{"text": "a", "b": ' + "[" * 101 + "]" * 101 + "}]", "100 levels"),
        ("deeper.json", "[" * 100_000, "100 levels"),
        ("empty.csv", "", "empty"),
        ("blank.csv", "\n\n  \n", "empty"),
        ("header.csv", "id,text\n", "empty"),
        ("picture.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "binary"),
        ("cut.parquet", b"PAR1 and no more", "damaged"),
        ("cut.xlsx", b"PK\x03\x04 and no more", "damaged"),
        ("numbers.csv", "a,b\n1,2\n", "--text-column"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(write, name, content, cause):
    with pytest.raises(renown.InputError, match=cause):
        renown.read(write(content, name))


def test_archives_past_the_limit_are_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    write(gzip.compress(b"text\n" + b"a\n" * 1000), "big.gz")
    with zipfile.ZipFile("big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet.xml", " " * 2000)

    for name in ("big.gz", "big.xlsx"):
        with pytest.raises(renown.InputError, match="unpacks to more"):
            renown.read(name)


@given(
    st.lists(
        st.text('ab ,;\t"\n|é😡', min_size=1).map(lambda text: f"x{text}x"), min_size=1, max_size=8
    ),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_writes_comes_back(texts, separator):
    rows = [["id", "text", "author"], *([at, text, "ana"] for at, text in enumerate(texts))]
    Path("any.csv").write_text(as_csv(rows, delimiter=separator), "utf-8", newline="")

    assert renown.read("any.csv")["text"].to_list() == texts


@given(
    st.text('ab1 ,;"\n{}[]:', max_size=60),
    st.sampled_from(["", "id,text\n", '{"text": "a"}\n', "["]),
)
def test_any_text_gives_posts_or_a_message(tail, head):
    Path("any.csv").write_text(head + tail)
    try:
        posts = renown.read("any.csv")
    except renown.InputError as error:
        assert "any.csv" in str(error)
    else:
        assert posts.height + posts.set_aside.height > 0


def test_a_file_whose_first_megabytes_are_plain_ascii_is_utf_8(write, caplog):
    path = write("text\n" + ("plain " * 200 + "\n") * 7000 + "café 😀\n")

    assert renown.read(path)["text"][-1] == "café 😀"
    assert "Windows-1252" not in caplog.text
