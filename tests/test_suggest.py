"""Suggested terms. All posts here are invented."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown
from renown.brands.brand import parse_brands
from renown.brands.suggestions import suggestions

TALK = ["{} burger was cold", "love the {} fries", "{} forgot my burger", "fries from {} tonight"]
OTHER = [
    f"{who} walked the {what}" for who in ["Ann", "Bo", "Cy"] for what in ["dog", "hill", "pier"]
]
NAMES = ["Burgomax"] * 4 + ["Burgomax Zingo", "Zingo", "Burgomx", "burgo max", "Burgies"]
NAMES += ["#burgomaxmonday", "@burgomax_de"]
POSTS = [line.format(name) for name in NAMES for line in TALK] + OTHER * 10


def suggested(texts, *specs):
    return suggestions(pl.DataFrame({"text": texts}, {"text": pl.String}), parse_brands(specs))


def test_each_kind_of_missed_term_is_found_with_its_count_and_examples():
    found = suggested(POSTS, "Burgomax")

    assert dict(found.select("term", "kind").rows()) == {
        "zingo": "product",
        "burgomx": "misspelling",
        "burgo max": "misspelling",
        "burgies": "nickname",
        "#burgomaxmonday": "hashtag",
        "@burgomax_de": "handle",
    }
    assert set(found["posts"]) == {len(TALK)}
    for term, examples in found.select("term", "examples").rows():
        assert len(examples) == 3 and all(term in text.lower() for text in examples)


def test_a_term_that_is_settled_is_not_suggested():
    terms = suggested(POSTS, "Burgomax=(Burgomax OR Burgies) NOT Burgomx", "Zingo")
    own = set(terms.filter(brand="Burgomax")["term"])

    assert own == {"burgo max", "#burgomaxmonday", "@burgomax_de"}


def test_the_ordinary_word_gives_terms_to_exclude():
    fruit = [f"I made a mango smoothie for {who}" for who in ["my son", "the kids", "a friend"]]
    shop = [f"Mango {did} my order" for did in ["lost", "cancelled", "refunded", "shipped"]]

    assert suggested(fruit + shop, "Mango").select("action", "term", "posts").rows() == [
        ("exclude", "mango smoothie", 3)
    ]
    assert suggested(fruit + shop, "Mango=NOT mango smoothie").is_empty()


def test_a_namesake_gives_a_term_to_exclude():
    singer = [f"Rita Burgomax {line}" for line in ["sang beautifully", "tours Spain", "wins prize"]]

    found = suggested(POSTS + singer, "Burgomax").filter(action="exclude")

    assert found.select("term", "kind").rows() == [("rita burgomax", "namesake")]


def test_order_does_not_matter():
    assert suggested(POSTS[::-1], "Burgomax").equals(suggested(POSTS, "Burgomax"))


@given(
    st.lists(st.none() | st.text(max_size=9) | st.sampled_from(["C++ x", "apple pie"]), max_size=5),
    st.sampled_from(["Apple", "C++", "@a", "小米", "A b=x AND y", "+", "Яндекс Go"]),
)
def test_any_posts_and_names_give_a_table(texts, spec):
    assert (suggested(texts, spec)["posts"] <= len(texts)).all()


def test_the_command_reads_files_or_the_workspace(cli, write):
    file = write([["text"], *([f"{text} {n}"] for n, text in enumerate(POSTS))])
    cli("suggest", file, "--brand", "Burgomax", "-o", "files.csv")
    cli("init", "--brand", "Burgomax")
    cli("add", file, "--model", "lexicon")

    assert "Burgomax matches 20 of 134 posts" in cli("suggest", "-o", "stored.csv")
    assert pl.read_csv("stored.csv").equals(pl.read_csv("files.csv"))


def test_a_brand_is_needed():
    with pytest.raises(renown.InputError, match="--brand"):
        renown.suggest(POSTS)
