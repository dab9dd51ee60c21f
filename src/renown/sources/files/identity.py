"""What makes a post the same post in another file, from another vendor, or on the platform."""

import polars as pl

_IN_LINK = {
    "x": r"^(?:mobile\.)?(?:twitter|x)\.com/.*?status(?:es)?/([0-9]+)",
    "bluesky": r"^bsky\.app/profile/([^/]+/post/\w+)",
    "reddit": r"^(?:old\.)?reddit\.com/(?:r/[^/]+/)?comments/(\w+(?:/[^/]*/\w+)?)",
    "play": r"^play\.google\.com/.*reviewId=([\w:-]+)",
}
_GLOBAL_ID = r"^[0-9]{15,}$|[0-9a-f]{8}-[0-9a-f]{4}-|^[\w:-]{24,}$"
BY_CONTENT = "~"
"""Starts a key that is made of the post's content, for want of an id that holds everywhere."""


def key_of_link(link: pl.Expr) -> pl.Expr:
    """Return the platform's own key for a post's address, or null if the address holds none."""
    address = _address(link)
    keys = pl.coalesce(
        f"{name}:" + address.str.extract(pattern) for name, pattern in _IN_LINK.items()
    )
    return keys.str.replace(r"^(bluesky:.*)/post/|^(reddit:\w+)/[^/]*/", "$1$2/")


def _address(link: pl.Expr) -> pl.Expr:
    return link.str.replace(r"^https?://(?:www\.)?", "").str.strip_chars_end("/")


def identified(posts: pl.DataFrame, link_is_identity: bool) -> pl.DataFrame:
    """Add `key`, and take a missing `id` from the link.

    A short id, such as a row number, means nothing in another file, so it goes with the text.
    With no id, a post is its author, time and text; with no time either, its text and line.
    """
    id_, link, time = pl.col("id"), pl.col("link"), pl.col("created_at").dt.epoch()
    posts = posts.with_columns(
        key=key_of_link(link) if posts["link"].count() else pl.lit(None, pl.String)
    )
    network = pl.col("network").str.to_lowercase()
    on_x = network.is_in(["x", "twitter"]) & id_.str.contains("^[0-9]{9,}$")
    may_be_x = network.is_null() & link.is_null() & id_.str.contains("^[0-9]{18,19}$")
    by_link = "link:" + link.str.replace("^https?://", "").str.strip_chars_end("/")
    known = pl.coalesce(
        "key",
        pl.when(on_x | may_be_x).then("x:" + id_),
        pl.when(link_is_identity & _address(link).str.contains("/", literal=True)).then(by_link),
        pl.when(network == "google play").then("play:" + id_),
        pl.when(id_.str.contains(_GLOBAL_ID)).then("id:" + id_),
    )
    place = id_
    if posts["id"].null_count():
        turn = pl.int_range(pl.len()).over("created_at", "text")
        timed = pl.format("{} {}", time, pl.col("author").fill_null(turn.cast(pl.String)))
        place = pl.coalesce(id_, timed, pl.format("line {}", "line"))
    content = pl.format(BY_CONTENT + "{} {}", place, pl.col("text").fill_null(""))
    from_link = pl.col("key").str.extract(r"^(?:x|play):(.*)")
    return posts.with_columns(key=pl.coalesce(known, content), id=id_.fill_null(from_link))
