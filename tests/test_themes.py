"""Themes, aspects, causes and the complaint queue, on invented posts."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from renown.api.evidence import evidence_of
from renown.api.guidance import Guidance
from renown.brands.brand import Brand
from renown.models.base import Model
from renown.reputation.causes import explain, explain_all
from renown.reputation.explanation import Question
from renown.reputation.periods import Span
from renown.reputation.queue import complaint_queue, priority
from renown.reputation.themes import theme_findings
from renown.text.terms import MARK
from renown.themes.aspects import FEW_MENTIONS, theming
from renown.themes.tagging import Tagger, vocabulary
from renown.themes.theme import Theme

START = datetime(2025, 3, 1, tzinfo=UTC)
BEFORE, DURING = Span(START, START + timedelta(10)), Span(START + timedelta(10))
CHAT = ["is on my mind", "again tomorrow", "to Leeds", "with my sister", "at the weekend"]
USUAL = [*CHAT, *CHAT, "wifi is awful", "seats are great", "is late, awful", "prices are great"]


class Words(Model):
    """Judges by a few words, so that no test hangs on a shipped model. It notes what it reads."""

    name, version, thread_rows = "words", "1", 25_000

    def __init__(self):
        self.read = []

    def predict(self, texts):
        self.read += texts.to_list()
        bad, good = (texts.str.count_matches(x).to_numpy() for x in ("hate|awful", "love|great"))
        odds = np.c_[0.05 + 4 * bad, np.ones(len(bad)), 0.05 + 4 * good]
        return odds / odds.sum(axis=1, keepdims=True)


def found(texts, days=None, brands=("Lumo",), themes=(), **columns):
    """Return the evidence on these posts, each by its own author, with the mentions in memory."""
    times = [START + timedelta(day, seconds=n) for n, day in enumerate(days or [0] * len(texts))]
    authors = [f"user{n}" for n in range(len(texts))]
    posts = pl.DataFrame({"text": texts, "created_at": times, "author": authors, **columns})
    with evidence_of(posts, brands, None, Words(), {}, guidance=Guidance(tuple(themes))) as given:
        return replace(given, mentions=given.mentions.collect().lazy())


def spiked(extra, usual_during=USUAL):
    """Return ten steady days, then one that also has the `extra` posts."""
    texts = [f"Lumo {text}" for text in USUAL * 30 + usual_during * 3] + extra
    steady = len(USUAL) * 30
    return found(texts, [n % 10 for n in range(steady)] + [10] * (len(texts) - steady))


def tags(text, themes, brands=("Lumo",)):
    tagger = Tagger(themes, {name: Brand(name) for name in brands})
    return tagger.find(pl.Series([text]))["theme"].to_list()


def aspects(evidence, row=0):
    listed = evidence.mentions.collect()["aspects"][row]
    return {a["theme"]: a["p_positive"] - a["p_negative"] for a in listed}


@pytest.fixture(scope="module")
def outbreak():
    places = ["in Derby", "near Derby", "at Derby depot", "on board", "today"]
    return spiked([f"Lumo wasps {places[n % 5]}, awful {n}" for n in range(40)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DELAYED again, no Wi-Fi", ["delays", "wifi"]),
        ("#customerservice at its best", ["customer service"]),
        ("two batteries, one refunded", ["battery", "refunds"]),
        ("@driver_joe see https://t.co/app-refund", []),
        ("a late night with chocolate and apples", []),
        ("Delivery Hero is hiring", []),
        ("", []),
    ],
)
def test_terms_match_whole_words_in_their_usual_forms(text, expected):
    shipped = [Theme(name, tuple(terms)) for name, terms in vocabulary().items() if name != "-"]

    assert tags(text, shipped, ["Delivery Hero"]) == expected


@given(st.text("abc é电€+.(*\\[|'-", min_size=1, max_size=8).filter(lambda t: t.strip(" -")))
def test_any_term_finds_itself(term):
    term = " ".join(term.replace("-", " ").split())

    assert tags(f"so {term} then", [Theme("mine", (term,))]) == ["mine"]


def test_only_themes_that_the_posts_raise_are_kept():
    assert [theme.name for theme in found(["Lumo battery", "Lumo is late"]).themes] == [
        "battery",
        "delays",
    ]


@pytest.mark.parametrize(
    ("context", "theme"), [("a bug", "bugs and crashes"), ("an injury", "accidents and safety")]
)
def test_a_word_of_two_senses_follows_the_other_posts(context, theme):
    assert list(aspects(found(["Lumo crashed", f"Lumo had {context}"]))) == [theme]


def test_a_noun_that_people_judge_becomes_a_theme_but_no_place_feeling_or_brand():
    verbs = ["is", "was", "seems", "felt", "has been", "got", "went", "can be", "will be", "gets"]
    texts = [
        f"{cue} {noun} {verb.replace('seems', 'are').replace('felt', 'were')} awful, Lumo"
        for noun in ("hinge", "Leeds", "nightmare", "shit", "lumo")
        for cue in ("the", "my")
        for verb in verbs
    ]
    texts += [f"Lumo {verb} on {cue} calendar" for cue in ("the", "my") for verb in verbs]

    assert found(texts).themes == [Theme("hinge", ("hinge",))]


def test_the_users_themes_outrank_those_found():
    themes = [
        Theme("Crew", ("driver", "conductor")),
        Theme("WiFi", hide=True),
        Theme("Refunds"),
        Theme("mascot"),
    ]
    evidence = found(
        ["Lumo bus driver", "Lumo wifi", "Lumo money back", "Lumo mascots"], themes=themes
    )

    assert evidence.mentions.collect()["theme"].to_list() == ["Crew", None, "Refunds", "mascot"]


@pytest.mark.parametrize(
    "text",
    [
        "Lumo: love the design, hate the battery",
        "The design of Lumo is great but the battery is awful",
        "Awful battery? I hate it... no wait, the battery is awful. Lumo has a great design though",
    ],
)
def test_each_aspect_takes_its_own_side(text):
    sides = aspects(found([text]))

    assert sides["design"] > 0.5 > -0.3 > sides["battery"]


def test_a_plain_post_lends_its_probabilities_and_a_mixed_one_is_filed_by_its_lean():
    evidence = found(
        ["I used the Lumo wifi. It was awful", "great seats, but I hate Lumo wifi, awful wifi"]
    )
    post = evidence.mentions.collect().row(0, named=True)

    assert aspects(evidence) == {"wifi": pytest.approx(post["p_positive"] - post["p_negative"])}
    assert evidence.mentions.collect()["theme"][1] == "wifi"


@pytest.mark.parametrize("rivals", [0, 20])
def test_clauses_reach_the_model_with_the_brand_marked(rivals):
    evidence, model = found(["love LUMO seats but hate the wifi"]), Words()
    brands = {**evidence.brands, **{f"Rival{n}": Brand(f"Rival{n}") for n in range(rivals)}}
    theming(evidence.themes, brands, model, 1)(evidence.mentions.collect())

    assert model.read == [f"love {MARK} seats", f"{MARK}: hate the wifi"]


def test_a_slow_model_is_spared_the_clauses_of_a_large_run():
    evidence, model = found(["love Lumo seats but hate the wifi"]), Words()
    model.thread_rows = None
    rows = theming(evidence.themes, evidence.brands, model, FEW_MENTIONS + 1)(
        evidence.mentions.collect()
    )

    assert model.read == []
    assert len({aspect["p_negative"] for aspect in rows["aspects"][0]}) == 2


def test_themes_are_counted_and_set_against_rivals():
    texts = ["Lumo wifi is awful"] * 30 + ["Lumo again"] * 30 + ["Kite wifi is great"] * 30
    result = theme_findings(found(texts, brands=["Lumo", "Kite"]), Span(), None)
    lumo, kite = result.table.to_dicts()

    assert (lumo["posts"], lumo["share"], lumo["complaints"], lumo["praise"]) == (30, 0.5, 24, 0)
    assert lumo["net_low"] < lumo["net"] < lumo["net_high"] < 0 < lumo["rivals_net"]
    assert (lumo["standing"], kite["standing"]) == ("worse", "better")
    assert result.sentences["Lumo"] == [
        "Complaints are most often about wifi (24).",
        "It does worse than its rivals on wifi.",
    ]
    assert set(result.posts.filter(brand="Kite")["text"]) == {"Kite wifi is great"}


def test_only_a_theme_that_grew_is_rising_and_it_explains_the_spike():
    evidence = spiked(["Lumo wifi is awful"] * 40)
    table = theme_findings(evidence, Span(), (DURING, BEFORE)).table
    first, other = explain(evidence, "Lumo", "volume", DURING, BEFORE, 40).causes

    assert table.filter("rising")["theme"].to_list() == ["wifi"]
    assert (first.name, first.kind, first.count) == ("wifi", "theme", 43)
    assert (first.part, other.part) == pytest.approx((40, 0))


def test_posts_that_raise_no_theme_give_empty_tables():
    evidence = found(["Lumo again"])
    result = theme_findings(evidence, Span(), (DURING, BEFORE))

    assert (result.table.height, result.posts.height, result.sentences) == (0, 0, {})
    assert complaint_queue(evidence, Span()).height == 0
    assert [c.name for c in explain(evidence, "Lumo", "net", DURING, BEFORE, 0.1).causes] == [
        "other"
    ]


def test_a_story_in_no_list_is_named_by_its_phrases(outbreak):
    result = explain(outbreak, "Lumo", "net", DURING, BEFORE, -0.4)
    first = result.causes[0]

    assert (first.kind, first.phrases[:2], first.count) == ("story", ["wasps", "Derby"], 40)
    assert first.posts["text"].n_unique() == 3
    assert result.sentence.startswith("All of the 40 points came from posts that mention “wasps”")


def test_shares_of_one_post_count_toward_volume():
    evidence = spiked(["RT @owl: a llama just boarded my Lumo coach to Hull"] * 40)
    result = explain(evidence, "Lumo", "volume", DURING, BEFORE, 40)

    assert (result.causes[0].kind, result.causes[0].posts["author"].to_list()) == ("post", ["owl"])
    assert "shares of one post, such as “a llama just boarded" in result.sentence


def test_complaints_that_stop_explain_a_better_mood():
    evidence = spiked([], [text for text in USUAL if "wifi" not in text] * 10)
    result = explain(evidence, "Lumo", "negative", DURING, BEFORE, -0.05)

    assert "came from a fall in posts about wifi" in result.sentence


def test_a_drop_that_no_theme_explains_names_its_occasion():
    evidence = spiked([f"Lumo at Christmas {n}" for n in range(8)], CHAT)
    result = explain(evidence, "Lumo", "volume", DURING, BEFORE, -500)

    assert result.sentence.endswith("what is new is talk of “Christmas”.")


def test_more_of_the_same_has_no_clear_cause():
    result = explain(spiked([], USUAL * 3), "Lumo", "volume", DURING, BEFORE, 84)

    assert not any(cause.clear for cause in result.causes)
    assert result.sentence.startswith("No one subject stands out")


@given(
    st.sampled_from(["volume", "net", "negative"]),
    st.floats(-100, 100),
    st.permutations([BEFORE, DURING, Span(START + timedelta(99))]),
)
def test_parts_add_up_to_the_change(outbreak, measure, size, spans):
    causes = explain(outbreak, "Lumo", measure, *spans[:2], size).causes

    assert sum(cause.part for cause in causes) == pytest.approx(size, abs=1e-9)
    assert causes[-1].name == "other"


def test_a_sample_of_the_mentions_is_scaled_up(outbreak):
    first = explain(replace(outbreak, sampled=0.1), "Lumo", "volume", DURING, BEFORE, 400).causes[0]

    assert (first.count, first.part) == (400, pytest.approx(400))


def test_neither_row_order_nor_batches_change_a_finding(outbreak):
    rows = outbreak.mentions.collect()
    order = random.Random(1).sample(range(rows.height), rows.height)
    add = theming(outbreak.themes, outbreak.brands, Words(), rows.height)
    shuffled = replace(outbreak, mentions=pl.concat(map(add, rows[order].iter_slices(97))).lazy())
    questions = [Question("Lumo", m, DURING, BEFORE, 0.3) for m in ("volume", "negative")]

    def findings(evidence):
        return (
            theme_findings(evidence, Span(), (DURING, BEFORE)).table.rows(),
            [x.sentence for x in explain_all(evidence, questions)],
            complaint_queue(evidence, Span(), most=20).rows(),
        )

    assert findings(shuffled) == findings(outbreak)


def test_the_queue_ranks_by_confidence_reach_and_recency_and_skips_the_handled():
    posts = {
        "Lumo wifi is awful": (9, 0),
        "old Lumo wifi is awful": (0, 0),
        "I hate hate awful Lumo": (9, 0),
        "Lumo seats are awful": (9, 500),
        "Lumo is great": (9, 900),
    }
    days, likes = zip(*posts.values(), strict=True)
    evidence = found(list(posts), days, likes=likes)
    queue = complaint_queue(evidence, Span())
    handled = evidence.mentions.with_columns(handled=pl.when(pl.col("theme") == "seats").then(True))

    assert queue.select("theme", "rank").rows() == [
        ("seats", 1),
        ("wifi", 3),
        ("wifi", 4),
        ("other", 2),
    ]
    assert complaint_queue(replace(evidence, mentions=handled), Span(), most=1)[
        "theme"
    ].to_list() == ["other"]


def test_priority_needs_no_text_and_halves_in_three_days():
    times = [START, START - timedelta(3)]
    rows = pl.DataFrame({"p_negative": 0.5, "reach": 3, "created_at": times})

    assert rows.select(priority(START)).to_series().to_list() == [0.5, 0.25]
