"""The API gives what the report gives, and every figure leads to its posts."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from pydantic_core import from_json, to_json

import renown
from renown.api import watching
from renown.reputation.browsing import cubes, listing
from renown.reputation.totals import totals

SAME = (
    "name",
    "posts",
    "volume",
    "net",
    "negative",
    "net_by_reach",
    "comparison",
    "trend",
    "themes",
)


def brands_of(client, **query):
    return {b["name"]: b for b in client.get("/api/overview", params=query).json()["brands"]}


def listed(client, path="posts", **query):
    return client.get(f"/api/{path}", params=query).raise_for_status().json()


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"since": "2025-03-17"},
        {"since": "2025-03-24", "until": "2025-03-25"},
        {"every": "week"},
    ],
)
def test_the_overview_agrees_with_the_report(shared, example, query):
    report = from_json(to_json(example.report(**query).to_dict()))

    found = listed(shared, "overview", **query)

    assert found["rows"] == report["rows"]
    for ours in found["brands"]:
        (theirs,) = (brand for brand in report["brands"] if brand["name"] == ours["name"])
        assert {key: ours[key] for key in SAME} == {key: theirs[key] for key in SAME}
        assert ours["left_out"]["reasons"] == theirs["left_out"]["reasons"] or query


def test_each_figure_counts_the_posts_that_it_opens(shared):
    lumo = brands_of(shared)["Lumo"]
    day, theme, reason = lumo["trend"][5], lumo["themes"][0], lumo["left_out"]["reasons"][0]
    on_day = {"since": day["period"][:10], "until": day["period"][:10]}

    def total(**query):
        return listed(shared, brand="Lumo", **query)["total"]

    assert (total(), total(show="volume")) == (lumo["posts"], lumo["volume"])
    assert total(**on_day) == day["posts"]
    assert total(show=reason["reason"]) == reason["posts"]
    assert total(theme=theme["theme"]) == theme["posts"]
    assert brands_of(shared, theme=theme["theme"])["Lumo"]["net"]["value"] == theme["net"]["value"]
    assert total(network="Reddit") == brands_of(shared, network="Reddit")["Lumo"]["posts"] < total()


def test_search_finds_words_phrases_and_authors(shared, example, monkeypatch):
    opinions = example.mentions().filter(pl.col("flag").is_null())
    text = opinions["text"].str.to_lowercase()

    def total(words):
        return listed(shared, q=words)["total"]

    assert total("LOGIN code") == (text.str.contains("login") & text.str.contains("code")).sum() > 0
    assert total('"code login"') == total(".*") == 0
    assert total("@invented_272") == (opinions["author"] == "invented_272").sum() > 0
    monkeypatch.setattr(listing, "SEARCHED_POSTS", 100)
    assert listed(shared, q="lumo")["unsearched"] == opinions.height - 100


def test_pages_hold_each_post_once(shared):
    pages = [listed(shared, q="login", order="reach", page=page) for page in range(1, 8)]
    posts = [post for page in pages for post in page["posts"]]

    assert len({post["row"] for post in posts}) == len(posts) == pages[0]["total"]
    assert [post["reach"] for post in posts] == sorted((p["reach"] for p in posts), reverse=True)


def test_the_queue_is_the_reports_and_remembers_what_is_handled(serve, copy):
    client, queue = serve(copy), copy.report().complaints.filter(brand="Lumo").sort("rank")
    first = listed(client, "complaints", brand="Lumo")["posts"][0]

    client.patch(f"/api/posts/{first['row']}", json={"brand": "Lumo", "handled": True})

    assert first["text"] == queue["text"][0]
    assert listed(client, "complaints", brand="Lumo")["total"] == queue.height - 1
    assert listed(serve(copy), "complaints", handled=True)["posts"] == [first | {"handled": True}]


def test_a_correction_shows_at_once_and_stays_out_of_the_sample(serve, copy, until):
    client = serve(copy)
    before = brands_of(client)["Lumo"]
    wrong, junk = listed(client, brand="Lumo", label="negative")["posts"][:2]

    client.patch(f"/api/posts/{wrong['row']}", json={"brand": "Lumo", "label": "positive"})
    client.patch(f"/api/posts/{junk['row']}", json={"brand": "Lumo", "flag": "spam"})

    assert wrong["row"] in [post["row"] for post in listed(client, label="positive")["posts"]]
    assert [post["row"] for post in listed(client, show="spam")["posts"]] == [junk["row"]]
    until(lambda: brands_of(client)["Lumo"]["posts"] == before["posts"] - 1)
    after = brands_of(client)["Lumo"]
    assert after["net"]["value"] > before["net"]["value"]
    assert after["labels"] == 0


def test_labels_are_blind_tighten_the_interval_and_survive_rescoring(serve, copy, until):
    client, truth = serve(copy), dict(copy.mentions()["text", "label"].rows())
    client.post("/api/sample", json={"brand": "Lumo"})
    for place in range(1, 33):
        post = listed(client, "sample", brand="Lumo")["next"]
        assert (post["draw"], set(post)) == (place, {"ticket", "draw", "text"})
        client.put(f"/api/sample/{post['ticket']}", json={"label": truth[post["text"]]})

    state = listed(client, "sample", brand="Lumo")
    now, before = (state[key]["net"] for key in ("figures", "figures_by_model"))

    assert now["high"] - now["low"] < before["high"] - before["low"]
    assert now == brands_of(client)["Lumo"]["net"] == copy.report().to_dict()["brands"][0]["net"]
    copy.adopt(model="lexicon")
    until(lambda: listed(client, "status")["workspace"]["model"].startswith("lexicon"))
    assert brands_of(client)["Lumo"]["labels"] == 32


def test_the_words_that_drove_a_score_are_placed_in_its_text(serve):
    made = renown.Workspace.create("words", "Lumo", model="lexicon")
    made.add(pl.DataFrame({"text": ["🙂 Lumo on Monday was terrible and useless"]}))
    client = serve(made)
    (post,) = listed(client)["posts"]

    words = listed(client, f"posts/{post['row']}/words", brand="Lumo")

    assert {post["text"][word["start"] : word["end"]] for word in words} >= {"terrible", "useless"}
    assert {"Lumo", "Monday"}.isdisjoint(word["word"] for word in words)
    assert "no trend" in client.get("/").text


def test_new_posts_arrive_from_another_process_and_forgotten_ones_go(
    serve, copy, until, monkeypatch
):
    client = serve(copy)
    monkeypatch.setattr(watching, "FEW_POSTS", 0)

    copy.add(pl.DataFrame({"id": ["new"], "text": ["Lumo sent a zeppelin"], "date": "2025-03-30"}))

    until(lambda: listed(client, q="zeppelin")["posts"])
    copy.forget("new")
    assert listed(client, q="zeppelin")["posts"] == []


def test_a_failed_source_says_why(serve, copy):
    client = serve(copy)
    with copy.files[0].open("a") as settings:
        settings.write(f'\n[[sources]]\nkind = "feed"\nurl = "{client.base_url}/no-feed"\n')
    failures = copy.collect(once=True)

    failed, files = listed(client, "status")["sources"]

    assert (failed["state"], failed["reason"]) == ("failed", failures["feed"])
    assert (files["state"], files["title"]) == ("imported", "posts.csv")
    assert "Failed" in client.get("/").text


def test_faulty_settings_leave_the_last_figures_standing(serve, copy, until):
    client = serve(copy)

    copy.files[0].write_text("brands = [")

    assert "not valid TOML" in until(lambda: listed(client, "status")["trouble"])
    assert "may be out of date" in client.get("/").text


def test_a_sample_of_voices_gives_nearly_the_same_effective_size(monkeypatch):
    rng, size = np.random.default_rng(0), 60_000
    authors = pl.Series(rng.zipf(1.3, size) % 20_000 + rng.integers(0, 3_000, size))
    mentions = pl.DataFrame(
        {"voice": authors.hash(), "at": rng.integers(0, 90, size)}
    ).with_columns(
        **dict.fromkeys(["source", "network", "flag", "id", "rating"], pl.lit(None, pl.String)),
        **dict.fromkeys(["p_negative", "p_neutral", "p_positive"], 1 / 3),
        brand=pl.lit("Lumo"),
        reach=1,
        rows=1,
        created_at=datetime(2025, 1, 1, tzinfo=UTC) + timedelta(1) * pl.col("at"),
    )

    def summed(most):
        monkeypatch.setattr(cubes, "VOICED_POSTS", most)
        cells = cubes.cube(cubes.sampled_voices(mentions.with_columns(voices=1)).lazy(), "UTC")
        return cells.height, totals(cells.lazy(), "brand")["effective"].item()

    (many, exact), (few, near) = summed(size), summed(size // 2)

    assert few < many / 4
    assert near == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize("brand", [None, "Lumo", ["Lumo", None, "Orbit"]])
def test_scoring_gives_what_the_library_gives(shared, brand):
    texts = ["Orbit is so much better than Lumo", None, "I love it"]

    found = shared.post("/api/score", json={"texts": texts, "brand": brand}).json()

    assert found.pop("model").startswith("fast")
    assert found == renown.score(texts, brand, "fast").to_dict(as_series=False)


def test_scoring_takes_no_texts_and_half_an_emoji(shared):
    assert shared.post("/api/score", json={"texts": []}).json()["label"] == []
    assert shared.post("/api/score", content=rb'{"texts": ["I love it \ud83d"]}').json()["label"][0]


@pytest.mark.parametrize(
    ("address", "says"),
    [
        ("/?brand=Nobody", "There is no brand"),
        ("/?since=2025-04-02&until=2025-04-01", "must come before"),
        ("/posts?since=soon", "since"),
        ("/posts?page=0", "page"),
    ],
)
def test_a_wrong_filter_says_what_is_wrong(shared, address, says):
    answer = shared.get(address)

    assert (answer.status_code, says in answer.text) == (422, True)


@pytest.mark.parametrize("page", ["/", "/posts", "/complaints"])
@pytest.mark.parametrize(
    "query", ["since=2031-01-01", "theme=none", "source=none", "brand=&until="]
)
def test_filters_that_match_nothing_or_all_still_give_a_page(shared, page, query):
    assert shared.get(f"{page}?{query}").status_code == 200


def test_a_preview_guesses_brands_as_they_are_mostly_written(shared):
    texts = ["I took Lumo on Friday"] * 5 + ["so Lu Mo", "hi @lumo", *["hello @orbit"] * 3]
    made = shared.post("/api/uploads", content="\n".join(["text", *texts])).json()

    assert listed(shared, f"uploads/{made['id']}")["names"] == ["Lumo", "orbit"]
    assert listed(shared, f"uploads/{made['id']}/matches", brand="Orbit")["posts"] == 3
