import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown
from renown.brands.brand import Brand
from renown.brands.marking import mark
from renown.brands.matching import Matcher
from renown.brands.parsing import is_term
from renown.text.terms import MARK, replaced, spelled


def marked(brand, text):
    return mark(pl.Series([text]), [brand]).item().replace(MARK, "X")


@pytest.mark.parametrize(
    ("brand", "text", "expected"),
    [
        ("Kestrel Air", "Kestrel Air wins", "X wins"),
        ("Kestrel Air", "Kestrel wins", "X wins"),
        ("Kestrel Air", "@KestrelHelp hello", "X hello"),
        ("Lumo Bank", "lumo wins", "X wins"),
        ("Lumo", "@AskLumo hello", "X hello"),
        ("HomeDepot", "an hour in home depot, and Home at last", "an hour in X, and Home at last"),
        ("AssassinsCreed", "Assassin’s Creed is back", "X is back"),
        ("Cyberpunk2077", "cyberpunk 2077 is out", "X is out"),
        ("Lumo Cards", "my Lumo card broke", "my X broke"),
        ("self-driving cars", "a self-driving car", "a X"),
        ("Grand Theft Auto (GTA)", "grand theft auto again", "X again"),
        ("Grand Theft Auto (GTA)", "gta again", "X again"),
        ("The Kestrel Air Group", "kestrel air again", "X again"),
        ("Ada Zellweg", "go zellweg", "go X"),
        ("Ada Walker", "I back Walker", "I back X"),
        ("BestBuy", "Best Buy is shut", "X is shut"),
        ("Kestrel Air", "KESTREL is late", "X is late"),
        ("Best Buy", "went to Best today", "went to X today"),
    ],
)
def test_a_name_is_marked_as_posts_spell_it(brand, text, expected):
    assert marked(brand, text) == expected


@pytest.mark.parametrize(
    ("brand", "text"),
    [
        ("Kestrel Air", "late again"),
        ("Best Buy", "Best service ever, the best"),
        ("Happy Foods", "not happy #happy"),
        ("NotCo", "I do NOT recommend, and did Not eat it"),
        ("Not On The High Street", "this is NOT good, it's not on"),
        ("Bad Robot", "it is so BAD"),
        ("Good Games Inc", "Good game"),
        ("Just Eat", "Just awful"),
        ("DoorDash", "left at the wrong door"),
        ("Lumo Bank", "better than my old bank"),
        ("United Airlines", "I flew Delta Airlines"),
        ("self-driving cars", "self help"),
    ],
)
def test_a_word_that_a_name_only_shares_is_still_read(brand, text):
    assert marked(brand, text) == f"X: {text}"


@pytest.mark.parametrize("model", ["accurate", "fast"])
def test_a_review_is_scored_alike_whatever_words_the_brands_name_holds(model):
    reviews = ["terrible, never again", "the best I have had", "so happy with my order"]
    plain = renown.score(reviews, "Lumo Foods", model)

    for brand in ("Terrible Foods", "Best Foods", "Happy Foods", "Never Late"):
        assert renown.score(reviews, brand, model).equals(plain)


@given(st.text("aAbsSé小5 ()&-'.@#+_$", min_size=1, max_size=14).map(str.strip).filter(is_term))
def test_any_name_leaves_a_mark_in_any_text(name):
    texts = pl.Series([name, name.upper(), "a b", ""])

    assert mark(texts, [name]).str.contains(MARK).all()


@pytest.mark.parametrize("text", ["I ❤️Lumo", "✈️Lumo é ótima", "😡Lumo’s app"])
def test_a_name_straight_after_an_emoji_is_found(text):
    assert Matcher([Brand("Lumo")]).find(pl.Series([text]))["brand"].to_list() == ["Lumo"]
    assert "Lumo" not in marked("Lumo", text)


def jumbles():
    pieces = ["Lumo", "lumo", "Air", "Lúmo", "Fail", "’s", "❤️", "\u200d", *"#@ -😡x_7éж"]
    rng = random.Random(0)
    return pl.Series(["".join(rng.choices(pieces, k=rng.randint(1, 7))) for _ in range(12_000)])


@pytest.mark.parametrize("term", ["Lumo", "Lumo Air", "ж", "éж", "Lumo 😡"])
def test_the_quick_search_before_a_replacement_misses_nothing(term):
    texts, pattern = jumbles(), f"(?i:{spelled(term)})"
    expected = texts.str.replace_all(pattern, MARK)

    assert not expected.equals(texts)
    assert replaced(texts, pattern, MARK).equals(expected)


def test_a_text_is_marked_the_same_among_few_and_many():
    texts = jumbles()

    for brand in ("Lumo", "Lumo Air", "LumoAir", "Lumo 😡"):
        apart = pl.concat(mark(texts.slice(at, 500), [brand]) for at in range(0, len(texts), 500))
        assert mark(texts, [brand]).equals(apart)
