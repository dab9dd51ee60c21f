"""Screening, on invented posts whose scores are set by the test and not by a model."""

import random
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import renown
from renown.api.evidence import evidence_of
from renown.brands.brand import Brand
from renown.errors import InputError
from renown.reputation.evidence import Evidence
from renown.reputation.left_out import ALL, left_out, sentences
from renown.reputation.periods import Span
from renown.reputation.totals import as_cells
from renown.schema import ACCOUNT_FACTS, IS_ATTENTION, POSTS
from renown.sources.live.mastodon.posts import from_status
from renown.sources.live.x.posts import read_posts
from renown.spill import Spill
from renown.trust import repeats, stretches
from renown.trust.linking import components
from renown.trust.overrules import COUNT, Overrules
from renown.trust.screening import screen

START = datetime(2025, 3, 3, tzinfo=UTC)
LUMO = Brand("Lumo", accounts=("@Jo_At_Work",))
WORDS = ["".join(parts) for parts in product("bdfgkmnprst", "aeiou", "lnrsx", "aeo")]
PRAISE = "I love Lumo so much, it is the best money app that I have ever used"
SLOTS = [
    ["Honestly I think", "I must say that", "My whole family agrees", "After a year I know"],
    ["Lumo has the"],
    ["kindest", "fastest", "smartest", "nicest", "warmest"],
    ["support", "staff", "people", "team"],
    ["in the country", "of any bank around", "that money can buy"],
    ["so try it today", "and I tell everyone", "five stars from me"],
]


def rows(texts, author, lean=0.0, minutes=60.0, day=0, **more):
    """Return a post for each text; "{}" in the author's name stands for the post's number."""
    return [
        {
            "text": text,
            "author": author and author.format(n),
            "created_at": START + timedelta(day, minutes=n * minutes),
            "lean": lean,
            **more,
        }
        for n, text in enumerate(texts)
    ]


def own_words(count, seed=0, tail=""):
    rng = random.Random(seed)
    return [f"my Lumo {' '.join(rng.choices(WORDS, k=9))}{tail}" for _ in range(count)]


def templated(count):
    rng = random.Random(1)
    return [" ".join(map(rng.choice, SLOTS)) for _ in range(count)]


def crowd():
    return rows(own_words(200), "person{}", lean=-0.2, minutes=200)


def evidence(posts, overrules=None, batch=10_000):
    frame = pl.DataFrame(posts, {**POSTS, "lean": pl.Float64}).with_row_index("row")
    lean = pl.col("lean")
    frame = frame.with_columns(
        pl.col("repost").fill_null(False),
        pl.col("brand").fill_null("Lumo"),
        key=pl.col("row").cast(pl.String),
        label=lean.sign().replace_strict({-1: "negative", 0: "neutral", 1: "positive"}),
        p_negative=(-lean).clip(0),
        p_neutral=1 - lean.abs(),
        p_positive=lean.clip(0),
    )
    brands = {"Lumo": LUMO, "Kestrel Air": Brand("Kestrel Air")}
    with tempfile.TemporaryDirectory() as scratch:
        read = Spill(frame.iter_slices(batch), Path(scratch))
        spill = Spill(repeats.settle_repeats(read), Path(scratch))
        screening = screen(spill, brands, overrules or Overrules())
        mentions = spill.scan().collect().lazy()
    return Evidence(mentions, as_cells(mentions), brands, [], "", [], screening)


def screened(posts, *more, **options):
    return evidence(posts, *more, **options).mentions.collect()


def flags(posts, overrules=None):
    """Return how many of the posts get each flag beside a crowd, which must all count."""
    found = screened(crowd() + posts, overrules)["flag"]
    assert not found[:200].count()
    return dict(found[200:].value_counts().rows())


def test_own_accounts_are_known_by_name_or_listed():
    own = ["Lumo", "LumoHelp", "lumo_uk", "Lumo Support", "lumo.bsky.social", "jo_at_work"]
    others = ["lumo_hater", "ihatelumo", "plumo", "KestrelAir", None]
    posts = [rows(own_words(1, n), name)[0] for n, name in enumerate(own + others)]

    assert screened(posts)["flag"].to_list() == ["own account"] * 6 + [None] * 5


def test_a_support_desk_is_known_by_its_replies_but_a_customer_who_quotes_it_is_not():
    replies = [f"@ann We apologise for {text[3:]}" for text in own_words(5, 8)]
    quotes = ['@bob Lumo said "we apologise" again', "@lumo please be advised this is no good"]

    found = flags(rows(replies + own_words(3, 2), "desk") + rows(quotes, "customer{}"))

    assert found == {"own account": 8, None: 2}


def test_a_repost_of_the_brand_is_attention_and_no_opinion():
    assert flags(rows(["RT @Lumo: our new app is here"], "fan", repost=True)) == {"repost": 1}


@pytest.mark.parametrize(
    ("text", "lean", "why"),
    [
        ("RT and follow to win a Lumo card", 0, "reads like a giveaway"),
        ("Lumo is hiring a tester https://example.com/1", 0, "reads like a job post"),
        ("Get 20% off Lumo Plus with code SPRING", 0.5, "reads like an advert"),
        ("Lumo $LUMO $AAA $BBB $CCC $DDD", 0, "reads like an automated post"),
        ("Lumo promo code doesn't work https://example.com/1", 0, None),
        ("Lumo doubles its fees, then shows 50% off https://example.com/1", -0.9, None),
        ("@lumo where is the 40% off? https://example.com/1", 0, None),
        ("I hear that Lumo is hiring", 0, None),
    ],
)
def test_spam_says_why_and_spares_customers(text, lean, why):
    found = screened(rows([text], "someone", lean))

    assert found.select("flag", "why").row(0) == (why and "spam", why)


def test_near_copies_count_once_but_not_stock_phrases_reviews_or_opposites():
    near = [PRAISE, f"@ann {PRAISE} #blessed", PRAISE.replace("o", "о", 1), f"Wow. {PRAISE}"]

    assert flags(rows(near, "fan{}", 0.9)) == {None: 1, "copy": 3}
    assert flags(rows([PRAISE] * 30, "fan{}", 0.9, rating=5.0)) == {None: 30}
    assert flags(rows(["Lumo: worst app ever"] * 60, "foe{}", -0.9, 1)) == {None: 60}
    opposite = rows([PRAISE.replace("I love", "I hate")], "foe", -0.9)
    assert flags(rows([PRAISE], "fan", 0.9) + opposite) == {None: 2}


@pytest.mark.parametrize("minutes", [1, 400])
@pytest.mark.parametrize("texts", [[PRAISE] * 80, templated(80)], ids=["copies", "template"])
def test_a_campaign_is_flagged_in_a_burst_or_a_drip(texts, minutes):
    assert flags(rows(texts, "bought{}", 0.9, minutes)) == {"coordinated": 80}


def test_a_phrase_that_strangers_hit_on_over_a_year_is_no_campaign():
    others = rows(own_words(2000, 5), "other{}", minutes=250)

    found = flags(rows([PRAISE] * 16, "fan{}", 0.9, minutes=30_000) + others)

    assert "coordinated" not in found


def test_without_authors_a_template_counts_once_and_nobody_is_accused():
    assert flags(rows(templated(80), None, 0.9)) == {None: 1, "copy": 79}


def test_a_link_is_coordinated_only_when_pushed_at_once():
    texts = own_words(30, 3, " https://example.com/petition")

    assert flags(rows(texts, "foe{}", -0.9, minutes=1)) == {"coordinated": 30}
    assert flags(rows(texts, "foe{}", -0.9, minutes=45)) == {None: 30}


def test_a_link_that_drowns_out_other_talk_is_pushed_but_not_in_a_wider_outcry():
    linked = rows(own_words(90, 3, " https://example.com/story"), "foe{}", -0.9, 15, day=9)
    outcry = rows(own_words(400, 4), "angry{}", -0.9, 3, day=9)

    assert flags(linked) == {"coordinated": 90}
    assert flags(linked + outcry) == {None: 490}


def test_a_crisis_stays_whole_and_its_headline_is_no_campaign():
    headline = "Lumo outage locks thousands of customers out of their accounts"
    shares = [f"{headline} {WORDS[n % 9]} https://example.com/news/1" for n in range(300)]
    angry = rows(own_words(400, 5, " #LumoDown"), "angry{}", -0.9, minutes=0.2, day=9)

    found = screened(crowd() + angry + rows(shares, "paper{}", -0.6, minutes=0.1, day=9))

    assert found.select(IS_ATTENTION.all()).item()
    assert not found["flag"][:600].count()
    assert dict(found["flag"][600:].value_counts().rows()) == {None: 1, "copy": 299}


def test_a_thread_counts_but_a_flood_counts_once():
    assert flags(rows(own_words(12, 6), "angry", -0.9, minutes=1)) == {None: 12}
    for minutes in (1, 600):
        assert flags(rows(own_words(60, 6), "loud", -0.9, minutes)) == {None: 1, "flooding": 59}
    assert flags(rows(own_words(60, 6), "Anonymous", -0.9)) == {None: 60}


def test_invented_files_are_left_alone(root):
    numbered = [f"{PRAISE}, day {n} {WORDS[n]}" for n in range(60)]
    few_authors = [p for n in range(3) for p in rows(own_words(50, n), f"a{n}", minutes=1)]
    for posts in (rows(numbered, "u{}", 0.9, 1), few_authors):
        assert not screened(posts)["flag"].count()
    repeated = screened(rows([PRAISE, *own_words(3)] * 30, "u{}", 0.9))
    assert dict(repeated["flag"].value_counts().rows()) == {None: 4, "copy": 116}
    with evidence_of(root / "examples/posts.csv", "Lumo", None, "lexicon", {}) as found:
        assert set(left_out(found, Span()).reasons["reason"]) == {"repost", ALL}


def test_a_burst_of_copies_stands_out_even_among_invented_posts():
    burst = [f"I hate Lumo and will never use this awful bank again {w}" for w in WORDS[:150]]

    invented = list(dict.fromkeys(templated(60)))[:40]

    found = screened(rows(invented, "u{}", 0.9, 600) + rows(burst, "b{}", -0.9, 1))

    assert found["flag"].to_list() == [None] * 40 + ["coordinated"] * 150


def test_a_suspect_account_has_reasons_and_still_counts():
    facts = {"followers": 2, "following": 900, "author_since": START - timedelta(3)}
    found = evidence(crowd() + rows(["Lumo lost my money"], "new", -0.9, **facts))

    assert found.screening.accounts["author"].to_list() == ["new"]
    account = left_out(found, Span()).accounts.row(0, named=True)
    assert account["score"] == pytest.approx(1 - 0.55 * 0.85 * 0.75, abs=1e-3)
    assert "opened within 30 days" in account["reasons"]
    assert account["counted"] == 1


def test_the_user_overrules_flags_authors_and_posts():
    campaign = rows([PRAISE] * 20, "bought{}", 0.9, 1)
    echoes = rows([PRAISE, PRAISE], "fan{}") + rows([f"RT @fan0: {PRAISE}"], "x", repost=True)
    marks = pl.DataFrame({"row": [200, 201], "brand": "Lumo", "flag": [COUNT, "Off-topic"]})

    assert flags(campaign, Overrules(keep=("Coordinated",))) == {None: 20}
    assert flags(echoes, Overrules(keep=("copy",))) == {None: 2, "repost": 1}
    assert flags(echoes, Overrules(keep=("copy", "repost"))) == {None: 3}
    authors = Overrules(trusted=("@Bought3",), blocked=("bought0", "bought4"))
    assert flags(campaign, authors) == {None: 1, "spam": 2, "coordinated": 17}
    found = screened(crowd() + campaign, replace(authors, posts=marks))[200:203]
    assert found.select("flag", "group").rows() == [
        (None, None),
        ("off topic", None),
        ("coordinated", 1),
    ]


def test_a_post_without_a_score_cannot_be_made_to_count():
    foreign = rows(["Lumo es lo peor"], "Lumo", flag="other language")

    for overrules in (Overrules(keep=("own account",)), Overrules(trusted=("lumo",))):
        assert screened(foreign, overrules)["flag"].item() is not None


def test_wrong_overrules_are_refused():
    with pytest.raises(InputError, match=r"'bots' is not a flag to keep\. Choose from own account"):
        Overrules(keep=("bots",))
    with pytest.raises(InputError, match="'ann' is both trusted and blocked"):
        Overrules(trusted=("Ann",), blocked=("@ann",))


def test_left_out_gives_the_figures_with_each_reason_and_group():
    advert = rows(["Follow and RT to win Lumo Plus"], "ad")
    found = evidence(crowd() + rows(templated(50), "bought{}", 0.8, 2) + advert)

    result = left_out(found, Span())

    assert result.reasons.select("reason", "posts", pl.col("net_with").round(4)).rows() == [
        ("coordinated", 50, 0.0),
        ("spam", 1, round(-40 / 201, 4)),
        (ALL, 51, 0.0),
    ]
    assert result.groups.select("side", "accounts", "last").row(0) == (
        "for", 50, START + timedelta(minutes=98)
    )  # fmt: skip
    assert result.group_times["posts"].sum() == 50
    assert result.group_posts["text"].n_unique() == 3
    assert sentences(result, "Lumo") == [
        "Sentiment leaves out 51 posts about Lumo: 50 coordinated, 1 spam. "
        "With nothing left out, net sentiment would be 0 instead of −20.",
        "One group looks coordinated. It has 50 posts for Lumo from 50 accounts, "
        "which would move net sentiment by +20.",
    ]
    assert sentences(result, "Kestrel Air") == []
    assert left_out(found, Span(START + timedelta(5))).reasons.is_empty()


@settings(max_examples=4)
@given(st.randoms(use_true_random=False), st.integers(90, 400))
def test_flags_depend_on_neither_order_nor_batches(rng, batch):
    whole = "Lumo froze the card of a friend of mine for a week with no reason given"
    posts = [
        *crowd(),
        *rows(templated(60), "bought{}", 0.9, 3, day=2),
        *rows(own_words(40, 7), "loud", -0.9, 2, day=20),
        *rows([whole, whole, f"{whole} ugh"], "foe{}", -0.9, audience=5),
        *rows([f"RT @foe0: {whole[:40]}…"] * 2, "echo{}", -0.9, repost=True, audience=9),
    ]
    kept = ["author", "created_at", "text", "flag", "why", "group", "reach"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stretches, "STRETCH_POSTS", 200)
        expected = screened(posts).select(kept)
        patch.setattr(repeats, "SHELF_ROWS", 100)
        found = screened(rng.sample(posts, len(posts)), batch=batch).select(kept)

    assert set(expected["flag"]) == {None, "coordinated", "flooding", "copy", "repost"}
    assert expected["text"][-1].endswith("given")
    assert_frame_equal(found, expected, check_row_order=False)


@given(st.lists(st.text(max_size=40) | st.sampled_from([PRAISE, "ha " * 300]), min_size=1))
@settings(max_examples=6)
def test_any_text_is_screened_and_no_row_is_lost(texts):
    assert screened(rows(texts, "u{}"))["text"].to_list() == texts


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19))))
def test_components_agree_with_scipy(pairs):
    from scipy.sparse import coo_array, csgraph

    left, right = np.array(pairs, int).reshape(-1, 2).T
    _, theirs = csgraph.connected_components(coo_array((left + 1, (left, right)), (20, 20)))
    ours = components(20, left, right)

    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


def test_account_facts_are_read_stored_and_forgotten(write, cli):
    header = ["text", "author", "created_at", "user.followers_count", "Instagram Following"]
    header += ["user.created_at", "user.default_profile", "retweeted_status.user.friends_count"]
    row = ["Lumo is fine", "ann", "2025-03-03", "7,654,321", "0", "2019-06-01", "True", "5"]
    name = write([header, row, ["Lumo is slow", "bob", "2025-03-04", "", "12", "", "", ""]])
    facts = renown.read(name).select(*ACCOUNT_FACTS)
    cli("init", "--brand", "Lumo")
    cli("add", name, "--model", "lexicon")
    workspace = renown.Workspace(".")

    assert facts.rows() == [
        (7_654_321, None, None, None, datetime(2019, 6, 1, tzinfo=UTC), True),
        (None, 12, None, None, None, None),
    ]
    assert_frame_equal(workspace.posts().select(*ACCOUNT_FACTS), facts)
    workspace.forget(author="ann")
    assert_frame_equal(workspace.posts().select(*ACCOUNT_FACTS), facts[1:])


def test_live_sources_give_account_facts():
    counts = {"followers_count": 3, "following_count": 400}
    user = {"id": "1", "created_at": "no time", "public_metrics": counts | {"tweet_count": 9}}
    reply = {"data": [{"id": "5", "text": "hi", "author_id": "1"}], "includes": {"users": [user]}}
    account = counts | {"statuses_count": 9, "created_at": START.isoformat()}
    status = {"id": "5", "uri": "u", "content": "hi", "visibility": "public", "account": account}

    (on_x,), _ = read_posts(reply, pytest.fail)
    toot = from_status(status | {"created_at": START.isoformat()}, "example.com", False)

    for post, since in ((on_x, None), (toot, START)):
        assert (post.followers, post.following, post.author_posts) == (3, 400, 9)
        assert post.author_since == since
