"""Posts saved from X's API v2, which keeps authors and reposted originals beside the posts."""

from typing import Any


def _objects(value: Any) -> list[dict[str, Any]]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)
    ]


def joined(record: Any) -> list[Any] | None:
    """Return a page's or a single post's posts, each with `author` and `retweeted`; else None."""
    if not isinstance(record, dict):
        return None
    includes = record.get("includes")
    if isinstance(includes, dict) and "data" in record:
        posts = _objects(record["data"])
    elif "referenced_tweets" in record or "referenced_posts" in record:
        posts, includes = [record], {}
    else:
        return None
    users, originals = (
        {str(item.get("id")): item for name in names for item in _objects(includes.get(name))}
        for names in (["users"], ["tweets", "posts"])
    )
    for post in posts:
        if author := users.get(str(post.get("author_id"))):
            post["author"] = author
        for reference in _objects(post.get("referenced_tweets") or post.get("referenced_posts")):
            if reference.get("type") == "retweeted":
                post["retweeted"] = reference | originals.get(str(reference.get("id")), {})
    return posts
