"""Themes that no list holds: nouns that people judge, told by the words around them."""

from collections.abc import Mapping

import polars as pl

from renown.brands.brand import Brand
from renown.pipeline import marked
from renown.text.lists import word_list
from renown.text.phrases import stems, tokens, vague_stems
from renown.text.terms import MARK
from renown.themes.tagging import Tagger, inflected, plain
from renown.themes.theme import Theme

MOST = 15
_CUES = ["the", "my", "your", "ur", "no", "their", "our", "its", "this", "these"]
_LEAST_POSTS, _LEAST_SHARE, _MOST_SHARE = 6, 0.004, 0.2


def _uses(sample: pl.DataFrame) -> pl.DataFrame:
    """Return each use of a word, with its stem and the signs that it is a common noun."""
    typed, word, at = pl.col("typed"), pl.col("word"), pl.col("at")
    before, after = (pl.when(at == at.shift(n)).then(word.shift(n)) for n in (1, -1))
    is_word = pl.col("after").str.contains(r"^\p{L}{2}")
    uses = (
        sample.with_row_index("at")
        .select("at", "brand", "sided", typed=tokens(pl.col("text")))
        .explode("typed")
        .with_columns(word=typed.str.to_lowercase())
        .with_columns(before=before, after=after)
        .filter(~word.is_in(word_list("filler")), word.str.contains("^[a-z]{3,20}$"))
        .with_columns(
            cued=pl.col("before").is_in(_CUES).fill_null(False),
            owned=pl.col("before").eq_missing(MARK),
            ends=(~is_word | pl.col("after").is_in(word_list("filler"))).fill_null(True),
            capital=typed.str.contains("^[A-Z][a-z]+$"),
        )
    )
    distinct = uses["word"].unique().to_list()
    stem = {w: s for w, s in zip(distinct, stems(distinct), strict=True) if s not in vague_stems()}
    return uses.with_columns(
        stem=word.replace_strict(stem, default=None, return_dtype=pl.String)
    ).drop_nulls("stem")


def topic_nouns(sample: pl.DataFrame, brands: Mapping[str, Brand], known: Tagger) -> list[Theme]:
    """Return themes for the nouns that a brand's opinionated posts dwell on, beyond the known.

    The sample has `brand`, `text`, and `sided`, the chance that a post praises or complains.
    """
    uses = _uses(sample.with_columns(marked(sample, brands)))
    whole = sample.group_by("brand").agg(size=pl.len(), usual=pl.col("sided").mean())
    share = pl.col("posts") / pl.col("size")
    candidates = (
        uses.unique(["at", "stem"], keep="first")
        .group_by("brand", "stem")
        .agg(
            pl.col("cued", "owned", "ends", "capital", "sided").mean(),
            posts=pl.len(),
            settings=pl.struct("before", "after").n_unique(),
        )
        .join(whole, on="brand")
        .filter(
            pl.col("settings") >= _LEAST_POSTS,
            pl.col("settings") >= 0.4 * pl.col("posts"),  # else one stock phrase or headline
            share.is_between(_LEAST_SHARE, _MOST_SHARE),
            pl.col("cued") >= 0.12,
            pl.col("cued") + pl.col("owned") >= 0.3,
            pl.col("ends") >= 0.5,
            pl.col("capital") < 0.4,
            pl.col("sided") >= 0.95 * pl.col("usual"),
        )
        .group_by("stem")
        .agg(weight=(share * pl.col("sided")).max().round(9))
        .sort("weight", "stem", descending=[True, False])
    )
    names = " ".join(plain(term) for brand in brands.values() for term in brand.terms)
    taken = {word for term, theme in known.themes.items() if theme for word in term.split()}
    chosen: dict[str, tuple[list[str], set[int]]] = {}
    for stem in candidates["stem"].head(10 * MOST):
        own = uses.filter(stem=stem)
        forms = (
            own.group_by("word")
            .agg(pl.col("cued").sum())
            .sort("cued", "word", descending=[True, False])
        )
        lead, *others = forms["word"]
        words = [lead, *(w for w in others if w in inflected(lead) or lead in inflected(w))]
        posts = set(own["at"])
        if any(word in taken or word in known.themes or word in names for word in words):
            continue
        twin = next((t for t in chosen.values() if len(posts & t[1]) > 0.6 * len(posts)), None)
        if twin:
            twin[0].extend(words)
        elif len(chosen) < MOST:
            chosen[lead] = words, posts
    return [Theme(name, tuple(words)) for name, (words, _) in chosen.items()]
