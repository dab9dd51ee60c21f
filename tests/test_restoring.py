from functools import partial

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown
from renown.brands.brand import parse_brands
from renown.brands.matching import Matcher
from renown.text.restoring import restored

PLAIN = "Lumo isn’t good, café shut 👎 ☹️"


def styled(text, first):
    return "".join(chr(first + ord(c) - 97) if "a" <= c <= "z" else c for c in text)


def as_windows_shows(text):
    return "".join(bytes([b]).decode("cp1252", "ignore") or chr(b) for b in text.encode())


def escaped(text, form):
    return "".join(c if c.isascii() else form.format(ord(c)) for c in text)


SPELLINGS = {
    "bold": styled(PLAIN, 0x1D41A),
    "wide": styled(PLAIN, 0xFF41),
    "circled": styled(PLAIN, 0x24D0),
    "garbled": as_windows_shows(PLAIN),
    "decimal": escaped(PLAIN, "&#{};"),
    "hexadecimal": escaped(PLAIN, "&#x{:x};"),
    "named": PLAIN.replace("’", "&rsquo;").replace("é", "&eacute;"),
    "from R": escaped(PLAIN, "<U+{:04X}>"),
    "garbled twice": as_windows_shows(PLAIN).replace("Ã©", "ÃƒÂ©"),
    "unseen": PLAIN.replace("um", "u\u200bm").replace("oo", "o\u00ado"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_post_is_read_as_its_reader_saw_it(spelling):
    assert restored(pl.Series([SPELLINGS[spelling], None])).to_list() == [PLAIN, None]


@pytest.mark.parametrize("model", ["accurate", "fast"])
def test_every_spelling_is_found_and_scored_alike_and_kept_as_given(model, tmp_path):
    texts = [PLAIN, *SPELLINGS.values()]
    pl.DataFrame({"text": texts}).write_parquet(tmp_path / "in.parquet")

    renown.score_files(tmp_path / "in.parquet", tmp_path / "out.parquet", "Lumo", model=model)

    scored = pl.read_parquet(tmp_path / "out.parquet")
    assert scored["text"].to_list() == texts
    assert scored["brand", "label"].unique().rows() == [("Lumo", "negative")]
    assert scored["p_negative"].n_unique() == 1


@pytest.mark.parametrize("model", ["accurate", "fast"])
def test_hollow_stars_are_not_praise(model):
    bad = ["★☆☆☆☆", "★★☆☆☆", "★★★★☆☆☆☆☆☆", as_windows_shows("★☆☆☆☆"), "&#9733;" + "&#9734;" * 4]

    scores = renown.score([f"Lumo {stars}" for stars in [*bad, "★★★★☆"]], "Lumo", model)

    assert scores["label"].to_list() == ["negative"] * 5 + ["positive"]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("&#55357;&#56865;", "😡"),
        ("<U+D83D><U+DE21>", "😡"),
        ("Å»abka", "Żabka"),
        ("L&#39;OR&Eacute;AL", "L'ORÉAL"),
        ("ＡＴ＆Ｔ", "AT&T"),
    ],
)
def test_other_spellings_of_one_sign(text, plain):
    assert restored(pl.Series([text])).item() == plain


@pytest.mark.parametrize(
    "spell", [partial(styled, first=0x1D41A), lambda text: text.replace("e", "\u00ade")]
)
def test_a_report_is_the_same_in_any_spelling(root, spell):
    posts = renown.read(root / "examples/posts.csv")["text", "created_at", "author"].drop_nulls()
    posts = posts.with_columns(pl.col("text").str.replace_all("(?i)lumo", "Apple"))
    posts = posts.filter(~pl.col("text").str.contains("^RT |http"))
    respelt = posts.with_columns(text=pl.Series(map(spell, posts["text"])))

    plain, odd = (renown.report(p, ["Apple"], model="fast") for p in (posts, respelt))

    assert odd.brands.equals(plain.brands)
    assert odd.themes.equals(plain.themes)
    assert odd.findings.words.equals(plain.findings.words)


def test_a_name_typed_in_wide_letters_is_found_in_either_width():
    found = Matcher(parse_brands("ＬＵＭＯ")).find(pl.Series(["ＬＵＭＯ です", "lumo", "no"]))

    assert found["at"].to_list() == [0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "NESTLÉ’s",
        "São João, NÃO",
        "château âgé",
        "naïve…",
        "R&D; Q&A;",
        "Ⓜ️ ™ ² ½",
        "好！",
        "“ITAPOÃ”",
        "pay&regret;",
        "★☆★☆",
    ],
)
def test_ordinary_writing_is_left_alone(text):
    assert restored(pl.Series([text])).item() == text


PIECES = [
    "a",
    " ",
    ";",
    "&",
    "#",
    "&#55357;",
    "&#56865;",
    "&#999999;",
    "<U+FFFFFFFF>",
    *"ÃÂâðŸ€™©★☆𝐚\u200b",
]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=6))
def test_a_text_is_restored_the_same_in_any_company(texts):
    alone = [restored(pl.Series([text])).item() for text in texts]

    assert restored(pl.Series(texts, dtype=pl.String)).to_list() == alone
