import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import renown
from renown.brands.brand import Brand, parse_brands
from renown.brands.matching import Matcher
from renown.pipeline import marked
from renown.text.terms import MARK


def matches(brand, *texts):
    at = Matcher([Brand.parse(brand)]).find(pl.Series(texts, dtype=pl.String))["at"]
    return [row in at for row in range(len(texts))]


@pytest.mark.parametrize(
    ("spec", "wanted", "unwanted"),
    [
        ("Ad=(Sofia OR Vergara) AND Pepsi", "#Pepsi got Sofía!", "Sofia Vergara in an ad"),
        ("(Sofia OR Vergara) AND Pepsi", "vergara for @pepsi", "Pepsi"),
        ("Apple=Apple NOT (pie OR juice)", "Apple store", "apple pie"),
        ("Apple=NOT pie", "Apple store", "a store"),
        ("X=a1 OR b1 AND c1", "a1", "b1"),
        ('X="salt AND vinegar" AND Lays', "Lays salt and vinegar", "Lays vinegar and salt"),
        ("X=“Kestrel Air” AND lost bag", "KestrelAir: a lost bag", "Kestrel Air lost my bag"),
        ("X=Lumo NEAR/2 (app OR site)", "the site of that Lumo", "Lumo has a bad app"),
        ("X=Lumo NEAR/0 app", "Lumo's app", "Lumo, the app"),
        ("X=Lumo NOT scam", "Lumo https://example.com/scam", "#LumoScam"),
        (Brand("Apple", ("iPhone",), "Apple NOT pie"), "my iPhone", "iPhone pie"),
        (Brand("Ad", ("#joy",), "Sofia AND Pepsi"), "#joy", "an ad"),
    ],
)
def test_a_rule_picks_its_posts(spec, wanted, unwanted):
    assert matches(spec, wanted, unwanted, None) == [True, False, False]


@pytest.mark.parametrize(
    "terms", ["MARKS AND SPENCER,M&S", "bed and breakfast", "Lumo (UK),lumo", "OR", "near me"]
)
def test_a_list_of_terms_is_no_rule(terms):
    assert Brand.parse(f"X={terms}") == Brand("X", tuple(terms.split(",")))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("(a OR b AND c", "character 1 .*never closed"), ("a OR b)", "character 7 .*closes"),
        ("a AND", "character 6 .*missing"), ('a AND "b', "character 7 .*quote"),
        ("(a or b) and c", "character 4 .*capitals"), ("(a OR b) c", "character 10 .*write AND"),
        ("a AND b, c", "character 8 .*commas"), ("a NEAR b", "NEAR/0 to NEAR/50"),
        ("a NEAR/51 b", "NEAR/0 to NEAR/50"), ("(a AND b) NEAR/2 c", "each side"),
        ("a AND delay*", "wildcards"), ('a AND ""', "a term needs"),
        ("(" * 900 + "a OR b" + ")" * 900, "20 deep"), ("NOT " * 900 + "a", "20 deep"),
        ("a OR " * 2000 + "a", "limit is 5,000"),
    ],
    ids=lambda value: value[:20],
)  # fmt: skip
def test_a_faulty_rule_is_refused_with_its_place(rule, message):
    with pytest.raises(renown.InputError, match=message):
        Brand.parse(f"X={rule}")


PIECES = ["AND", "OR", "NOT", "NEAR/2", "NEAR/", "(", ")", '"', ",", "ab", "é", "@", "\\", "[", "="]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=7).map(" ".join))
def test_any_text_is_a_rule_that_runs_or_is_refused(rule):
    try:
        brand = Brand("Zed", rule=rule)
    except renown.InputError as error:
        assert "at character" in str(error)
    else:
        assert matches(brand, "") == [False]


WORDS = ["ant", "bee", "cow"]
RULES = st.recursive(
    st.sampled_from(WORDS),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from(["AND", "OR"]), part)
        | st.builds("NOT {}".format, part)
    ),
    max_leaves=5,
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(RULES)
def test_a_rule_means_what_it_means_in_python(rule):
    posts = [{word: bool(n >> bit & 1) for bit, word in enumerate(WORDS)} for n in range(8)]
    texts = [" ".join(["Zed", *filter(post.get, post)]) for post in posts]

    assert matches(Brand("Zed", rule=rule), *texts) == [eval(rule.lower(), {}, p) for p in posts]


@pytest.mark.parametrize(
    ("spec", "seen"),
    [
        ("Vergara ad=Pepsi AND (Sofia OR Vergara)", "{0} ruins Pepsi"),
        ("Pepsi trouble=(ruins OR spoils) AND Pepsi NOT Coke", "Sofia Vergara ruins {0}"),
        ("Ad=Pepsi NEAR/3 ruins", "Sofia Vergara ruins {0}"),
    ],
)
def test_only_the_subject_of_a_rule_is_marked(spec, seen):
    brand = Brand.parse(spec)
    rows = pl.DataFrame({"text": ["Sofia Vergara ruins Pepsi"], "brand": [brand.name]})

    assert marked(rows, {brand.name: brand})[0] == seen.format(MARK)


def test_live_sources_search_for_what_a_rule_asks_for():
    brand = Brand.parse("Ad=(Sofia OR Vergara) AND Pepsi NOT Coke")

    assert brand.terms == ("Sofia", "Vergara", "Pepsi")


def test_merging_keeps_every_field():
    full = Brand("lumo", ("a",), "Lumo NOT train", "A bank", ("help",))

    assert parse_brands(["Lumo=b", full]) == [
        Brand("Lumo", ("b", "a"), "Lumo NOT train", "A bank", ("help",))
    ]
    with pytest.raises(renown.InputError, match="two rules"):
        parse_brands([full, "Lumo=Lumo AND app"])


def test_a_changed_rule_rescores_a_workspace(tmp_path):
    posts = pl.DataFrame({"text": ["Sofia and Pepsi", "Vergara and Pepsi", "Sofia alone"]})
    workspace = renown.Workspace.create(tmp_path, ["Ad=Sofia AND Pepsi"], model="lexicon")
    workspace.add(posts)
    before = workspace.mentions()["brand"].to_list()
    settings = tmp_path / "renown.toml"
    settings.write_text(settings.read_text().replace("Sofia AND Pepsi", "Sofia OR Pepsi"))

    assert before.count("Ad") == 1
    assert renown.Workspace(tmp_path).mentions()["brand"].to_list() == ["Ad"] * 3
