from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown


def cleaned(text, **options):
    return renown.mine.clean([text], "iphone", **options)["cleaned"][0]


def test_the_textbook_example(write, cli):
    name = write([["text"], ["Love iphone’s new design, but hate its short battery life :("]])

    cli("mine", "clean", name, "--brand", "iphone", "-o", "out.csv")

    assert pl.read_csv("out.csv")["cleaned"][0] == "love new design hate short battery life [sad]"


@pytest.mark.parametrize(
    ("step", "text", "with_it", "without_it"),
    [
        ("emoticons", "fine :-))) 😡", "fine [happy] [angry]", "fine"),
        ("markup", "@ana look #deal http://x.co/a", "look", "@ana look #deal http://x.co/a"),
        ("acronyms", "OMG ILU", "oh god love", "omg ilu"),
        ("stop-words", "the most of all", "most all", "the most of all"),
        (
            "exclamations",
            "awww hahaha jajaja kkkk ugh",
            "[happy] " * 4 + "[angry]",
            "aw hahaha jajaja k ugh",
        ),
        ("case", "Big DEAL", "big deal", "Big DEAL"),
        ("punctuation", "wait 45 min!", "wait min", "wait 45 min !"),
        ("stretching", "looooove cooool", "love cool", "looooove cooool"),
        ("non-ascii", "café 東京", "cafe", "café 東京"),
        ("brands", "new #iPhone iPhone", "new", "new iphone"),
        (
            "negation",
            "Not bad, isn't very good, not annoyed",
            "good bad pleased",
            "not bad isn't very good not annoyed",
        ),
    ],
)
def test_each_step_can_be_switched_off(step, text, with_it, without_it):
    assert (cleaned(text), cleaned(text, skip=[step])) == (with_it, without_it)


def test_duplicates_and_reposts_go_but_their_rows_are_counted():
    texts = ["nice", "Nice", "RT @ana: good", ""]

    rows = renown.mine.clean(texts).select("cleaned", "flag").rows()

    assert rows == [("nice", None), (None, "duplicate"), (None, "repost"), (None, "no text")]
    assert renown.mine.clean(texts, skip=["duplicates"])["cleaned"].count() == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("why not. Bad idea", "why not bad idea"),
        ("re:Design 12:30 (note): x", "re design note x"),
        ("he ha", "ha"),
    ],
)
def test_look_alikes_are_left_alone(text, expected):
    assert cleaned(text) == expected


def test_users_extend_the_dictionaries(write):
    write("nps\tnet promoter score\n", "acronyms.tsv")
    write("not shabby\tgood\n", "negations.tsv")

    assert (
        cleaned("NPS not too shabby lol", dictionaries=Path())
        == "net promoter score good laughing out loud"
    )


@given(st.text(max_size=80).map(lambda text: f"a {text}"))
def test_cleaned_text_is_plain_ascii(text):
    assert cleaned(text).isascii()
