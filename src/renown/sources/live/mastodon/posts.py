"""Mastodon statuses become posts."""

from typing import Any

from renown.sources.live.base import Post
from renown.sources.live.markup import plain
from renown.sources.live.records import at, moment, moment_if_any, required, string, total


def from_status(status: Any, server: str, only_indexable: bool) -> Post | None:
    """Return a post, or None if it is not public or its author asks not to be indexed."""
    account = status["account"]
    if status["visibility"] != "public" or account.get("noindex"):
        return None
    if only_indexable and not account.get("indexable"):
        return None
    uri, shown = required(status["uri"]), status.get("reblog") or status
    parts = [string(shown.get("spoiler_text")), plain(string(shown["content"]) or "")]
    author = string(account.get("acct"))
    return Post(
        key=f"mastodon:{uri}",
        id=f"{server}/{required(status['id'])}",
        text="\n".join(filter(None, parts)) or None,
        created_at=moment(status["created_at"]),
        network="Mastodon",
        author=f"{author}@{server}" if author and "@" not in author else author,
        author_id=string(account.get("uri")) or string(account.get("url")),
        language=string(shown.get("language")),
        link=string(status.get("url")) or uri,
        engagement=total(status.get("favourites_count"), status.get("replies_count")),
        reposts=total(status.get("reblogs_count")),
        audience=total(at(account, "followers_count")),
        repost=shown is not status,
        followers=total(account.get("followers_count")),
        following=total(account.get("following_count")),
        author_posts=total(account.get("statuses_count")),
        author_since=moment_if_any(account.get("created_at")),
    )
