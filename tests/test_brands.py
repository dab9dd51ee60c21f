import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renown
from renown.brands.brand import parse_brands
from renown.brands.matching import Matcher
from renown.brands.rules import holds
from renown.pipeline import to_mentions
from renown.text.language import in_other_language


def found(text, *specs):
    posts = pl.DataFrame({"text": [text], "brand": [None]})
    return Matcher(parse_brands(specs)).pair(posts)["brand"].drop_nulls().to_list()


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ("Lumo", "LUMO is down"), ("Lumo", "Lumo’s app"), ("Lumo", "hi @lumo!"), ("Lumo", "#lumo"),
        ("Lumo", "@LumoSupport help"), ("Lumo", "@lumo_uk"), ("Lumo", "#LumoFail"),
        ("Lumo", "#boycottlumo"), ("Lumo", "#WhyILeftLumo"), ("Lumo", "😡Lumo😡"), ("Lumo", "Lúmo"),
        ("Kestrel Air", "@KestrelAir"), ("Kestrel Air", "#kestrel_air"),
        ("Kestrel Air", "kestrel\nair"),
        ("Nestlé", "nestle"), ("Nestle", "NESTLÉ"), ("Nestle", "Nestle\u0301 bar"),
        ("McDonald's", "mcdonalds"), ("McDonalds", "McDonald’s"), ("Coca-Cola", "coca cola"),
        ("AT&T", "at&t"), ("AT&T", "@ATT"), ("Disney+", "on Disney+ now"), ("C++", "C++ is"),
        ("Kestrel=@flyka", "hi @FlyKA"), ("Яндекс", "яндекс такси"), ("小米", "我的小米手机"),
        ("Booking=booking.com", "see https://www.booking.com/deals"),
    ],
)  # fmt: skip
def test_a_brand_is_found_however_it_is_typed(spec, text):
    assert found(text, spec) == [spec.partition("=")[0]]


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ("Apple", "pineapple"), ("Apple", "#pineapple"), ("Apple", "@applebees"),
        ("Nest", "Nestlé"), ("Ford", "fordító"), ("AT&T", "at T-Mobile"), ("H&M", "hm, maybe"),
        ("Disney+", "#Disney"), ("Kestrel=@flyka", "flyka"), ("Kestrel=@flyka", "@flykayak"),
        ("Lumo", "@lumo_fan99"), ("Twitter", "look pic.twitter.com/abc https://twitter.com/a"),
        ("a.b", "axb"),
    ],
)  # fmt: skip
def test_a_brand_is_not_found_inside_something_else(spec, text):
    assert found(text, spec) == []


def test_a_post_is_paired_with_each_of_its_brands():
    assert found("left Lumo for Kestrel Air", "Kestrel Air", "Orbit", "Lumo") == [
        "Kestrel Air",
        "Lumo",
    ]


PIECES = ["Lumo", "lumo", "Lúmo", "É", "app", " ", " ", "@", "#", ".", "_", "www.", "’", "😡", "Яд"]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=20, max_size=40),
    st.sampled_from(["Lumo", "Lumo app", "X=@lumo,#app", "яд"]),
)
def test_the_search_by_clues_agrees_with_the_full_pattern(texts, spec):
    [brand], texts = parse_brands(spec), pl.Series(texts)

    assert Matcher([brand]).find(texts)["at"].equals(holds(brand.condition, texts).arg_true())


@pytest.mark.parametrize(("brands", "cores"), [(2, 1), (2, 8), (12, 2), (12, 8)])
def test_jobs_on_any_number_of_cores_keep_the_order_and_the_scores(brands, cores, monkeypatch):
    names = [f"Brand{letter}" for letter in "abcdefghijkl"]
    texts = [f"{names[n % 12]} is {['awful bad', 'good great'][n % 5 % 2]}" for n in range(13_001)]
    posts = pl.DataFrame({"text": texts, "brand": None, "language": None, "flag": None})
    matcher, model = Matcher(parse_brands(names[:brands])), renown.load_model("lexicon")
    monkeypatch.setattr("renown.threads.cores", lambda: cores)

    def scored(rows):
        return to_mentions(rows.cast(pl.String), matcher, model)

    assert scored(posts).equals(pl.concat(map(scored, posts.iter_slices(3000))))


def test_brands_may_come_as_a_series():
    assert [brand.name for brand in parse_brands(pl.Series(["Lumo", "Orbit"]))] == ["Lumo", "Orbit"]


@pytest.mark.parametrize("specs", [[""], ["=lumo"], ["@"], [f"brand {n}" for n in range(1001)]])
def test_bad_brands_are_refused(specs):
    with pytest.raises(renown.InputError):
        parse_brands(specs)


@given(
    st.text(r"abé.+*?()[]\|^$&-' #1ß", min_size=0, max_size=8).map(lambda tail: f"Z{tail}".strip())
)
def test_any_name_finds_itself(name):
    assert found(f"we like {name} a lot", name) == [name]


def foreign(text, stated=None):
    return in_other_language(pl.Series([text]), pl.Series([stated], dtype=pl.String), ["en"])[0]


@pytest.mark.parametrize(
    "text",
    [
        "Die neue App von Lumo startet bei mir nicht", "Поддержка Lumo не отвечает",
        "Lumoのアプリは最悪です", "El vuelo de Kestrel Air llegó muy tarde",
        "Je ne recommande pas Lumo, c'est nul",
    ],
)  # fmt: skip
def test_other_languages_are_flagged(text):
    assert foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "Lumo sucks", "ok", "😡", "Lumo die hard fan", "Las Vegas to Los Angeles",
        "Nestlé café latte", "meh ¯\\_(ツ)_/¯", "per diem via Lumo", "déjà vu with Lumo",
        "Lumo app crashes", "@lumo y u no work", "Fa la la la la la la la la!",
    ],
)  # fmt: skip
@pytest.mark.parametrize("stated", [None, "und", "English", "ro"])
def test_short_english_is_kept_whatever_the_file_says(text, stated):
    assert not foreign(text, stated)
