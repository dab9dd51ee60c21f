"""Brand or ordinary word. All posts here are invented."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown
from renown.brands.brand import Brand, described
from renown.brands.context import Tokens
from renown.brands.judging import MODEL
from renown.brands.senses import ordinary_word, other_senses

BRAND = [
    "Mango refunded my order within a day",
    "I ordered a coat from Mango and it never arrived",
    "Mango customer service is useless",
    "the Mango app logged me out again",
    "Zara, Mango and Primark all have sales on",
    "why does Mango charge for returns now",
]
WORD = [
    "cut up a ripe mango with some lime and salt",
    "there is a mango tree in the garden of my aunt",
    "A slice of mango is the nicest end to a meal",
    "my baby sister threw a mango at the cat",
    "She peeled the mango over the sink",
    "I could eat a whole mango right now",
]


def flagged(texts, brand="Mango", **columns):
    brand = Brand.parse(brand)
    rows = pl.DataFrame({"text": texts, "brand": brand.name, **columns})
    rows = rows.with_columns(flag=pl.lit(None, pl.String))
    return rows.filter(other_senses(rows.lazy(), {brand.name: brand})(rows))["text"].to_list()


def test_a_report_counts_the_brand_and_sets_the_word_aside(write, report_json):
    file = write([["text"], *([text] for text in BRAND + WORD)])

    report = report_json(file, "--brand", "Mango", "--model", "lexicon")
    assigned = report_json(file, "--assign-brand", "Mango", "--model", "lexicon")

    assert report["rows"]["set_aside"] == {"off topic": len(WORD)}
    assert assigned["rows"]["set_aside"] == {}


def test_a_workspace_spares_the_posts_that_state_their_brand():
    workspace = renown.Workspace.create("w", ["Mango"], model="lexicon")
    workspace.add(pl.DataFrame({"text": BRAND + WORD[1:]}))
    workspace.add(pl.DataFrame({"text": WORD[:1]}), assign_brand="Mango")

    assert workspace.report().findings.rows.set_aside == {"off topic": len(WORD) - 1}


@pytest.mark.parametrize(
    ("spec", "word"),
    [
        ("Apple", "apple"), ("united", "united"), ("Delta Air Lines=Delta", "delta"),
        ("Windows", "windows"),
        ("Shell=Shell NOT beach", "shell"), ("Lumo", None), ("Google", None), ("Kestrel Air", None),
        ("Lumo=train", None), ("Delta=Delta AND flight", None), ("小米", None),
    ],
)  # fmt: skip
def test_only_a_name_that_is_an_ordinary_word_is_doubted(spec, word):
    assert ordinary_word(Brand.parse(spec)) == word


def test_a_handle_or_a_longer_alias_settles_it():
    sure = [f"@MangoHelp {WORD[0]}", f"{WORD[1]}, in my MNG dress"]

    assert flagged(BRAND + WORD + sure, "Mango=MNG") == WORD


def test_a_description_tips_the_balance():
    doubtful = "a mango blazer lay on the grass"
    [brand] = described(["Mango"], ["mango=sells dresses and blazers"])

    assert doubtful in flagged([*BRAND, *WORD, doubtful])
    assert doubtful not in flagged([*BRAND, *WORD, doubtful], brand)
    with pytest.raises(renown.InputError, match="describes no brand"):
        described(["Mango"], ["Lumo=a bank"])


@pytest.mark.parametrize("name", ["United", "target", "Orbit"])
def test_posts_that_are_all_about_the_brand_are_kept(root, name):
    texts = pl.read_csv(root / "examples/posts.csv")["text"].drop_nulls()
    texts = texts.filter(texts.str.contains("Lumo")).str.replace_all("@?Lumo", name)

    assert len(flagged(texts, name)) <= len(texts) / 100


def test_a_crowd_that_uses_the_brand_as_a_lower_case_noun_keeps_its_posts():
    rides = [
        "the {} was late again",
        "stuck on a {} with no wifi",
        "my {} never came",
        "took the {}",
    ]
    texts = [f"{ride.format('mango')} {day}" for ride in rides for day in ["today", "on friday"]]

    assert flagged(texts) == []


@given(st.permutations(BRAND + WORD))
def test_order_does_not_matter(texts):
    assert set(flagged(texts)) == set(WORD)


@given(
    st.lists(st.text() | st.sampled_from(["mango", "#mango", "mango\0", "", "é mango"]), min_size=1)
)
def test_any_texts_are_split_and_judged(texts):
    words = pl.Series(texts).str.count_matches("[A-Za-z0-9]+")

    assert np.diff(Tokens.of(pl.Series(texts)).bounds).tolist() == words.to_list()
    assert all("mango" in text.lower() for text in flagged(texts))


def test_the_weights_are_small():
    assert MODEL.stat().st_size < 1_000_000
