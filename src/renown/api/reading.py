"""`renown.read`."""

from typing import Any

import polars as pl

from renown.api.run import BrandChoice, read_options, start
from renown.notes import spoken_counts
from renown.schema import NOT_POSTS, POSTS


class Posts(pl.DataFrame):
    """A Polars frame of posts that remembers the rows which were not posts.

    A frame made from it, by a filter for one, has none set aside.
    """

    set_aside: pl.DataFrame = POSTS.to_frame()


def read(source: Any, **options: Any) -> Posts:
    """Read a file, a list of files or a frame as posts; `options` are those of `ReadOptions`.

    Rows that are unreadable, duplicates, too long or without text are in `.set_aside`.
    """
    with start(source, BrandChoice([], assigned=False), read_options(options)) as run:
        rows = pl.concat(batch.select(POSTS.names()) for batch in run.posts())
    is_aside = pl.col("flag").is_in(NOT_POSTS).fill_null(False)
    posts = Posts(rows.filter(~is_aside).get_columns())
    posts.set_aside = rows.filter(is_aside)
    if posts.set_aside.height:
        counts = dict(posts.set_aside["flag"].value_counts(sort=True).rows())
        run.reading.notes.warn(
            f"Rows that are not posts, kept in .set_aside: {spoken_counts(counts)}"
        )
    return posts
