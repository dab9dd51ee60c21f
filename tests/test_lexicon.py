import polars as pl
import pytest

import renown

TEXTS = ["good and great", "good", "bad, awful and good", "bad bad"]


def test_two_more_words_of_one_side_make_a_label():
    scores = renown.score(TEXTS, model="lexicon")

    assert scores.select("label", "positive_words", "negative_words").rows() == [
        ("positive", 2, 0), ("neutral", 1, 0), ("neutral", 1, 2), ("negative", 0, 2),
    ]  # fmt: skip


def test_the_threshold_is_an_option(write, cli):
    cli(
        "score",
        write("\n".join(TEXTS), "a.txt"),
        "--model",
        "lexicon",
        "--threshold",
        1,
        "-o",
        "out.csv",
    )

    assert pl.read_csv("out.csv")["label"].to_list() == [
        "positive",
        "positive",
        "negative",
        "negative",
    ]


@pytest.mark.parametrize(
    "content",
    [
        "word,label\nzappy,positive\nclunky,negative\n",
        "My words\n\nWord;Polarity\nZappy;Positive\nclunky;NEG\n",
        "word,score\nzappy,2.5\nclunky,-1\nplain,0\n",
        "zappy\t3\nclunky\t-2\n",
        "zappy,positive\nclunky,negative\n",
        "positive,negative\nzappy,clunky\n",
    ],
)
def test_a_lexicon_file_in_any_usual_form(write, content):
    model = renown.load_model("lexicon", lexicon=write(content, "words.csv"), threshold=1)

    assert renown.score(["Zappy!", "clunky", "good"], model=model)["label"].to_list() == [
        "positive",
        "negative",
        "neutral",
    ]


def test_a_file_that_is_no_lexicon_is_named(write):
    with pytest.raises(renown.InputError, match="not a lexicon"):
        renown.load_model("lexicon", lexicon=write("word\nzappy\n"))


def test_a_brands_name_is_not_a_feeling_word():
    assert renown.score(["Happy Joy opens"], "Happy Joy", "lexicon")["label"][0] == "neutral"


def test_reports_give_the_positive_share_of_those_with_a_side():
    posts = pl.DataFrame(
        {"text": ["good great", "love it, best", "super nice", "bad awful", "a chair"]}
    )

    assert (
        renown.report(posts, assign_brand="Lumo", model="lexicon").brands["favourable"][0] == 0.75
    )


def test_entries_are_spelled_as_posts_are(write):
    words = write("word,score\ncan’t  stand,-1\nZappy\u00a0app,1\n", "words.csv")
    model = renown.load_model("lexicon", lexicon=words, threshold=1)

    scores = renown.score(["I can't stand it", "a zappy app"], model=model)

    assert scores["label"].to_list() == ["negative", "positive"]


def test_entries_that_cannot_count_are_named(write, caplog):
    rows = "word,score\nzappy,1\nsick,1\nsick,-1\n:D,1\nabandon*,-1\nnot at all good,-1\n"
    model = renown.load_model("lexicon", lexicon=write(rows, "words.csv"), threshold=1)

    scores = renown.score(["zappy", "sick", "vitamin D", "abandon"], model=model)

    assert scores["label"].to_list() == ["positive", "neutral", "neutral", "neutral"]
    assert "3 entries, such as ':D'" in caplog.text
    assert "'sick': on both sides" in caplog.text
