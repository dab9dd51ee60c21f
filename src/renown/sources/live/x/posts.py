"""X's replies become posts. Both spellings of each field are read."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from renown.sources.live.base import Post
from renown.sources.live.records import (
    at,
    items,
    moment,
    moment_if_any,
    readable,
    required,
    string,
    total,
)

_USER = {"user.fields": "created_at,public_metrics"}
FIELDS = {
    "tweet": {
        "tweet.fields": "created_at,author_id,lang,conversation_id,in_reply_to_user_id,"
        "referenced_tweets,public_metrics,entities,note_tweet",
        "expansions": "author_id,referenced_tweets.id",
        **_USER,
    },
    "post": {
        "post.fields": "created_at,lang,conversation_id,public_metrics,entities,note_post",
        "expansions": "author_id,referenced_posts,edit_history_post_ids",
        **_USER,
    },
}
HISTORY_FIELDS = {
    "tweet": {"tweet.fields": "edit_history_tweet_ids"},
    "post": {"expansions": "edit_history_post_ids"},
}
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_EPOCH_MS = 1288834974657


def either(record: Any, name: str) -> Any:
    """Return a field by its older name, or by the newer one with "post" for "tweet"."""
    value = at(record, name)
    return at(record, name.replace("tweet", "post")) if value is None else value


def records(reply: Any) -> list[Any]:
    """Return a reply's posts: a list from search, and a single one from the stream."""
    data = at(reply, "data")
    return [data] if isinstance(data, dict) else items(data)


def included(reply: Any, name: str) -> list[Any]:
    """Return the "users" or "tweets" that came with a reply."""
    return items(either(at(reply, "includes"), name))


def history(record: Any) -> list[str]:
    """Return the ids of a post's versions, oldest first."""
    return list(map(required, items(either(record, "edit_history_tweet_ids")) or [record["id"]]))


def _text(record: Any) -> str | None:
    text = string(at(either(record, "note_tweet"), "text")) or string(at(record, "text"))
    return text and re.sub("|".join(_ENTITIES), lambda found: _ENTITIES[found[0]], text)


def _post(record: Any, users: dict[Any, Any], others: dict[Any, Any]) -> Post:
    id_, text = required(record["id"]), _text(record)
    author_id = string(record.get("author_id"))
    author = string(at(users.get(author_id), "username"))
    references = items(either(record, "referenced_tweets"))
    reposted = [string(at(each, "id")) for each in references if at(each, "type") == "retweeted"]
    if reposted and (whole := _text(others.get(reposted[0]))):
        prefix = re.match(r"RT @\w+: ", text or "")
        text = prefix[0] + whole if prefix else whole
    language, counts = string(record.get("lang")), record.get("public_metrics")
    account = at(users.get(author_id), "public_metrics")
    return Post(
        key=f"x:{history(record)[0]}",
        id=id_,
        text=text,
        created_at=moment(record["created_at"])
        if "created_at" in record
        else datetime.fromtimestamp(((int(id_) >> 22) + _EPOCH_MS) / 1000, UTC),
        network="X",
        author=author,
        author_id=author_id,
        language=None if re.fullmatch("und|zxx|q..", language or "") else language,
        link=f"https://x.com/{author or 'i'}/status/{id_}",
        engagement=total(at(counts, "like_count"), at(counts, "reply_count")),
        reposts=None if reposted else total(either(counts, "retweet_count")),
        audience=total(at(account, "followers_count")),
        repost=bool(reposted),
        followers=total(at(account, "followers_count")),
        following=total(at(account, "following_count")),
        author_posts=total(either(account, "tweet_count")),
        author_likes=total(at(account, "like_count")),
        author_since=moment_if_any(at(users.get(author_id), "created_at")),
    )


def read_posts(reply: Any, note: Callable[[str], None]) -> tuple[list[Post], list[Post]]:
    """Return a reply's posts: those that are new, and those that replace an earlier version."""
    users, others = (
        {id_: each for each in included(reply, name) if (id_ := string(at(each, "id")))}
        for name in ("users", "tweets")
    )

    def read(record: Any) -> tuple[Post, bool]:
        versions = history(record)
        return _post(record, users, others), versions[0] != record["id"] == versions[-1]

    found = readable(records(reply), read, note)
    return [post for post, edit in found if not edit], [post for post, edit in found if edit]
