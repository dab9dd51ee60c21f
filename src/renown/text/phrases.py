"""The words and word pairs by which a report tells one group of posts from another."""

from functools import cache

import polars as pl
import Stemmer

from renown.text.lists import word_list
from renown.text.patterns import HANDLE, LINK
from renown.text.terms import MARK

READ_CHARACTERS = 1000
"""How much of a sampled post is read for its phrases."""
ANY_LINK = rf"{LINK}|(?:[a-z0-9-]+\.)+[a-z]{{2,3}}/\S*|[a-z0-9/]+(?:-[a-z0-9]+){{4,}}\S*"
"""A link, even one that has lost its "https://", or the-tail-end-of-one."""


def tokens(text: pl.Expr) -> pl.Expr:
    """Return a text's words, its punctuation and MARK. Links and handles become full stops."""
    plain = text.str.replace_all(f"{ANY_LINK}|{HANDLE}", " . ").str.replace_all("’", "'")
    return plain.str.extract_all(rf"\p{{L}}[\p{{L}}']*\p{{L}}\b|\w+|[.,!?;:{MARK}]")


def phrases(texts: pl.Series) -> pl.DataFrame:
    """Return each text's distinct words and word pairs: its place as `post`, and the `term`."""
    words = pl.select(word=tokens(pl.lit(texts).str.to_lowercase())).with_row_index("post")
    word, post = pl.col("word"), pl.col("post")
    found = (
        words.explode("word")
        .with_columns(tells=word.str.contains(r"^\p{L}{2}") & ~word.is_in(word_list("filler")))
        .with_columns(
            following=pl.when((post == post.shift(-1)) & pl.col("tells").shift(-1)).then(
                word.shift(-1)
            )
        )
    )
    opens = pl.col("tells") | word.is_in(["no", "not", "can't", "won't", "doesn't"])
    pairs = found.filter(opens).drop_nulls("following")
    return pl.concat(
        [
            found.filter("tells").select(post, term=word),
            pairs.select(post, term=word + " " + pl.col("following")),
        ]
    ).unique()


def stems(words: list[str]) -> list[str]:
    """Return the stem of each English word."""
    return list(Stemmer.Stemmer("english", 0).stemWords(words))


@cache
def vague_stems() -> frozenset[str]:
    """Return the stems of words that name no subject: feelings, times, "people", "thing"."""
    return frozenset(stems(word_list("not_topics") + word_list("filler")))
