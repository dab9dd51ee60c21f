"""Vendors' layouts, as small invented files, and how they merge."""

import json
import sys
from datetime import UTC, datetime

import polars as pl
import pytest

import renown

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ID, TEXT, MOMENT = (
    "1900000000000000017",
    "Lumo & me\nare done",
    datetime(2025, 3, 4, 17, 30, tzinfo=UTC),
)
LINK, ISO, OLD = (
    f"https://x.com/ana/status/{ID}",
    "2025-03-04T17:30:00.000Z",
    "Tue Mar 04 17:30:00 +0000 2025",
)
ESCAPED = TEXT.replace("&", "&amp;")
V2 = {
    "id": ID,
    "text": ESCAPED,
    "created_at": ISO,
    "author_id": "7",
    "public_metrics": {"like_count": 1},
}
GRAPH = {
    "rest_id": ID,
    "legacy": {"full_text": "Lumo…", "created_at": OLD},
    "note_tweet": {"note_tweet_results": {"result": {"text": ESCAPED}}},
    "core": {"user_results": {"result": {"core": {"screen_name": "ana"}}}},
}


def table(**cells):
    return [[name.replace("__", " ") for name in cells], list(cells.values())]


# One post on X, as each tool exports it. Local times are in Paris.
LAYOUTS = {
    "brandwatch.csv": [
        ["Report:", "Bulk Mentions Download"],
        [],
        *table(
            Query__Id=1,
            Query__Name="Q",
            Date="2025-03-04 17:30:00.0",
            Title="x",
            Url=LINK,
            Author="ana",
            Full__Text=TEXT,
            Resource__Id="a1",
        ),
    ],
    "meltwater.csv": table(
        Date="04-Mar-2025 06:30PM",
        Headline="",
        URL=LINK,
        Hit__Sentence=TEXT,
        Influencer="@ana",
        Tweet__Id=f'"{ID}"',
    ),
    "meltwater_new.csv": table(
        Date="2025-03-04",
        Time="18:30",
        Document__ID='"b2"',
        URL=LINK,
        Author__Handle="@ana",
        Hit__Sentence=TEXT,
    ),
    "sprout.csv": table(
        Date="3/4/2025 6:30 pm", Network="Twitter", Message=TEXT, Message__ID=ID, Profile="ana"
    ),
    "talkwalker.csv": [
        [
            "url",
            "indexed",
            "published",
            "search_indexed",
            "content",
            "extra_author_attributes.short_name",
        ],
        [LINK.replace("x.com", "twitter.com"), "", "2025/03/04 18:30:00", "", TEXT, "ana"],
    ],
    "twarc.csv": [
        [
            "id",
            "conversation_id",
            "referenced_tweets.retweeted.id",
            "created_at",
            "text",
            "author.username",
        ],
        [ID, ID, "", ISO, ESCAPED.replace("\n", "\\n"), "ana"],
    ],
    "twarc_paged.jsonl": json.dumps(
        {"data": [V2], "includes": {"users": [{"id": "7", "username": "ana"}]}}
    ),
    "api_v1.jsonl": json.dumps(
        {
            "id_str": ID,
            "created_at": OLD,
            "text": "Lumo…",
            "extended_tweet": {"full_text": ESCAPED},
            "user": {"screen_name": "ana"},
        }
    ),
    "zeeschuimer.ndjson": json.dumps({"id": 1, "source_platform": "x", "data": GRAPH}),
    "4cat.ndjson": json.dumps(GRAPH),
    "apify.json": json.dumps(
        [
            {
                "id": ID,
                "twitterUrl": LINK,
                "text": TEXT,
                "createdAt": OLD,
                "author": {"userName": "ana"},
            }
        ]
    ),
    "snscrape.jsonl": json.dumps(
        {
            "_type": "Tweet",
            "id": int(ID),
            "date": ISO,
            "rawContent": ESCAPED,
            "retweetCount": 0,
            "user": {"username": "ana"},
        }
    ),
    "sentiment140.csv": [["0", ID, "Tue Mar 04 10:30:00 PDT 2025", "NO_QUERY", "ana", ESCAPED]],
    "unknown_vendor.csv": table(Posted__At=ISO, Permalink=LINK, Handle="ana", Body=TEXT),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_post(write, name):
    posts = renown.read(write(LAYOUTS[name], name), timezone="Europe/Paris")

    assert posts.select("key", "text", "created_at", "author").rows() == [
        (f"x:{ID}", TEXT, MOMENT, "ana")
    ]


def test_exports_of_one_post_from_all_vendors_merge(write):
    files = [write(content, name) for name, content in LAYOUTS.items()]
    workspace = renown.Workspace.create("w", ["Lumo"], model="lexicon")

    assert renown.read(files).height == workspace.add(files)["added"] == 1


def test_a_file_with_damaged_ids_merges_with_its_intact_twin_only(write):
    header, row = LAYOUTS["twarc.csv"]
    damaged = [header, ["1.90E+18", *row[1:]], ["1.90E+18", *row[1:4], "Lumo again", "ben"]]
    workspace = renown.Workspace.create("w", ["Lumo"], model="lexicon")

    workspace.add([write([header, row], "a.csv"), write(damaged, "b.csv")])

    assert workspace.report().findings.rows.set_aside == {"duplicate": 1}
    assert workspace.report().brands["posts"][0] == 2


def test_a_paged_repost_is_given_its_original_and_notices_are_not_posts(write):
    repost = V2 | {
        "text": "RT @ben: Lumo is…",
        "referenced_tweets": [{"type": "retweeted", "id": "5"}],
    }
    page = {"data": [repost], "includes": {"tweets": [{"id": "5", "text": "Lumo is down"}]}}

    posts = renown.read(write(f'{json.dumps(page)}\n{{"limit": {{"track": 4}}}}\n', "a.jsonl"))

    assert posts.select("text", "repost").rows() == [("RT @ben: Lumo is down", True)]
    assert posts.set_aside["flag"].to_list() == ["not a post"]


def test_a_reddit_dump_keeps_the_title_of_a_removed_post(write):
    post = {
        "id": "ab1",
        "subreddit": "apps",
        "created_utc": "1741109400",
        "title": "Lumo?",
        "selftext": "[removed]",
        "author": "[deleted]",
        "permalink": "/r/apps/comments/ab1/lumo/",
        "url": "https://example.com",
    }

    posts = renown.read(write(zstd.compress(json.dumps(post).encode()), "RS_2025.zst"))

    assert posts.select("key", "text", "created_at", "author").rows() == [
        ("reddit:ab1", "Lumo?", MOMENT, None)
    ]


def test_the_users_own_posts_and_local_times_are_pointed_out(write, caplog):
    renown.read(
        write(
            table(
                Date="3/14/2025 6:30 pm",
                Post__ID=1,
                Network="X",
                Profile="lumo",
                Sent__by="ana",
                Post="Hello",
            )
        )
    )

    assert "own posts" in caplog.text
    assert "--timezone" in caplog.text


def test_ids_shared_by_many_posts_merge_nothing():
    rows = pl.DataFrame({"id": ["1900000000000000017"] * 5, "text": list("abcde")})

    assert renown.read(rows).height == 5
