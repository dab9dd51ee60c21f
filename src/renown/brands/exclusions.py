"""Terms that mark the posts in which a brand's name means something else."""

import polars as pl

from renown.brands.brand import Brand
from renown.brands.judging import Judge
from renown.brands.senses import ordinary_word
from renown.text.terms import fold

_JUDGED, _WEIGHED = 3_000, 100
_TERM, _AT = pl.col("term"), pl.col("at")


def exclusions(brand: Brand, words: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
    """Return `term` and `kind`, best first. `words` are the matched texts' tokens, in order."""
    is_name = _TERM.str.strip_chars_start("@#").is_in([fold(term) for term in brand.subject])
    tells = pl.col("tells") & ~is_name
    is_bare = _TERM.str.contains("^[^@#$]")
    is_phrase = (is_name & tells.shift(-1) | tells & is_name.shift(-1)) & (_AT.shift(-1) == _AT)
    phrase = pl.when(is_phrase & is_bare & is_bare.shift(-1)).then(_TERM + " " + _TERM.shift(-1))
    phrases = words.select("at", term=phrase).drop_nulls().unique()
    held = words.filter(tells).select("at", "term").unique()
    if not held.height:
        found = []
    elif word := ordinary_word(brand):
        found = [(t, "other sense") for t in _other_senses(brand, word, phrases, held, texts)]
    else:
        found = [(term, "namesake") for term in _namesakes(phrases, held)]
    return pl.DataFrame(found, schema={"term": pl.String, "kind": pl.String}, orient="row")


def _other_senses(
    brand: Brand, word: str, phrases: pl.DataFrame, held: pl.DataFrame, texts: pl.Series
) -> list[str]:
    """Return terms whose posts nearly all mean the ordinary word; each finds some of its own."""
    rows = held.select(_AT.unique()).with_columns(text=pl.lit(texts).gather(_AT))
    sample = rows.select(pl.col("text").unique()).sort(pl.col("text").hash())["text"].head(_JUDGED)
    rows = rows.with_columns(wrong=Judge(brand, word, sample).means_the_word(rows["text"]))
    # A phrase is the safer exclusion, so a lone word needs more to show for it.
    is_phrase, size, share = _TERM.str.contains(" "), pl.col("at").list.len(), pl.col("share")
    counts = (
        pl.concat([phrases, held])
        .join(rows, on="at")
        .group_by("term")
        .agg(_AT.filter("wrong"), share=pl.col("wrong").mean())
        .filter(is_phrase & (size >= 2) & (share >= 0.7) | (size >= 5) & (share >= 0.95))
        .sort(size * (1 + 3 * is_phrase), "term", descending=[True, False])
    )
    chosen, covered = [], set[int]()
    for term, posts in counts.select("term", "at").head(_WEIGHED).rows():
        if len(set(posts) - covered) > len(posts) / 2:
            chosen.append(term)
            covered.update(posts)
    return chosen


def _namesakes(phrases: pl.DataFrame, held: pl.DataFrame) -> list[str]:
    """Return phrases, such as "Nikola Tesla", whose posts share few words with all the others."""
    size, posts = pl.len().over("phrase"), held["at"].n_unique()
    groups = phrases.rename({"term": "phrase"}).filter(size >= 3, 2 * size < posts)
    held = held.with_columns(uses=pl.len().over("term"))
    usual = held.select((pl.col("uses") > 1).mean()).item()
    is_shared = pl.col("uses") > pl.len().over("phrase", "term")
    found = (
        groups.join(held, on="at")
        .with_columns(shared=is_shared)
        .group_by("phrase")
        .agg(pl.col("shared").mean(), posts=_AT.n_unique())
        .filter(pl.col("shared") < 0.5 * usual)
    )
    return found.sort("posts", "phrase", descending=[True, False])["phrase"].to_list()
