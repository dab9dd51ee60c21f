"""The terms that a brand's rule misses, and those that it should exclude."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import polars as pl

from renown.brands.brand import Brand
from renown.brands.exclusions import exclusions
from renown.brands.judging import shipped
from renown.brands.matching import Matcher
from renown.brands.rules import Terms, holds, terms_of
from renown.brands.spellings import look_alikes
from renown.stats.keyness import keyness
from renown.text.lists import word_list
from renown.text.patterns import LINK
from renown.text.terms import fold

SUGGESTIONS = pl.Schema(
    dict.fromkeys(["brand", "action", "term", "kind"], pl.String())
    | {"posts": pl.Int64(), "examples": pl.List(pl.String)}
)
"""`posts` hold the term and lack the brand's name (to `add`), or are matched now (to `exclude`)."""

RELATED = "related"
"""The kind of a tag that goes with the brand, but may well be a rival's. These come last."""

_IS_RELATED = pl.col("kind") == RELATED
_READ_CHARACTERS, _EXAMPLES = 2_000, 3
_TOKEN = r"[@#$]?[0-9a-z_ß-ӿ]+"
_TERM, _AT, _INSIDE, _OUTSIDE = map(pl.col, ["term", "at", "inside", "outside"])


def suggestions(posts: pl.DataFrame, brands: Sequence[Brand], top: int = 15) -> pl.DataFrame:
    """Return up to `top` terms to add and to exclude for each brand, from a frame with `text`."""
    texts = posts["text"].drop_nulls().str.head(_READ_CHARACTERS)
    words, parts = _words(texts), [SUGGESTIONS.to_frame()]
    held = words.filter("tells").unique(["at", "term"])
    known = tuple(term for brand in brands for term in brand.terms)
    for brand in brands:
        is_named = _matches(Brand(brand.subject[0], brand.subject[1:]), texts)
        is_match = _matches(brand, texts) if brand.rule else is_named
        missed = _additions(brand, held, texts, is_named, known).head(2 * top)
        wrong = exclusions(brand, words.filter(pl.lit(is_match).gather(_AT)), texts).head(top)
        for action, terms, among in [("add", missed, ~is_named), ("exclude", wrong, is_match)]:
            rows = _counted(terms, texts.filter(among)).head(top)
            rows = rows.with_columns(brand=pl.lit(brand.name), action=pl.lit(action))
            parts.append(rows.select(SUGGESTIONS.names()).cast(SUGGESTIONS))
    return pl.concat(parts)


def _words(texts: pl.Series) -> pl.DataFrame:
    """Return each text's tokens in order: `at`, `term`, and whether it `tells` or is `ordinary`."""
    tokens = texts.str.replace_all(LINK, " ").str.to_lowercase().str.extract_all(_TOKEN)
    words = tokens.to_frame("term").with_row_index("at").explode("term").drop_nulls()
    vocabulary = words.select(_TERM.unique()).with_columns(
        tells=~_TERM.is_in(word_list("filler")) & _TERM.str.contains(r"^.{3,50}$"),
        ordinary=_TERM.str.strip_chars_start("#").is_in(list(shipped().ordinary))
        | ~_TERM.str.contains(r"\p{L}"),
    )
    return words.join(vocabulary, on="term", maintain_order="left")


def _matches(brand: Brand, texts: pl.Series) -> pl.Series:
    return pl.repeat(False, len(texts), eager=True).scatter(
        Matcher([brand]).find(texts)["at"], True
    )


def _counted(terms: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
    """Count the texts that each term would find, and choose examples."""
    found = Matcher([Brand(term) for term in terms["term"]]).find(texts)
    text = pl.col("text").unique()
    return (
        found.select(term="brand", text=pl.lit(texts).gather(_AT))
        .group_by("term")
        .agg(posts=pl.len(), examples=text.sort_by(text.hash()).head(_EXAMPLES))
        .join(terms, on="term")
        .filter((pl.col("posts") > 1) | (pl.col("kind") == "misspelling"))
        .sort(_IS_RELATED, "posts", "term", descending=[False, True, False])
    )


def _additions(
    brand: Brand, held: pl.DataFrame, texts: pl.Series, is_named: pl.Series, known: tuple[str, ...]
) -> pl.DataFrame:
    """Return `term` and `kind`, best first: like the name, used beside it, or in its place."""
    held = held.with_columns(named=pl.lit(is_named).gather(_AT))
    z = keyness(_INSIDE, pl.lit(is_named.sum()), _OUTSIDE, pl.lit((~is_named).sum()))
    counts = held.group_by("term", "ordinary").agg(
        inside=pl.col("named").sum(), outside=(~pl.col("named")).sum()
    )
    counts = counts.with_columns(z=z)
    rare = counts.filter(~pl.col("ordinary"), _OUTSIDE > 0)
    alike = look_alikes(brand, rare["term"])
    follows = _TERM.is_in(_followers(brand, texts.filter(is_named)))
    is_own_tag = _TERM.str.contains("^[@#$]") & (_INSIDE >= 2 * _OUTSIDE) & (_OUTSIDE >= 5)
    kind = pl.coalesce(
        _TERM.replace_strict(alike, default=None, return_dtype=pl.String),
        pl.when(follows & (pl.col("z") > 1) & (5 * _INSIDE >= _OUTSIDE)).then(pl.lit("product")),
        pl.when(_TERM.is_in(_nicknames(brand, held, counts))).then(pl.lit("nickname")),
        pl.when(is_own_tag & (pl.col("z") > 3)).then(pl.lit(RELATED)),
    )
    found = rare.with_columns(kind=kind).drop_nulls("kind")
    settled = Terms((*known, *terms_of(brand.condition, wanted=False)))
    found = found.filter(~holds(settled, found["term"]))
    found = found.sort(_IS_RELATED, -_OUTSIDE.cast(pl.Int64), "term")
    # Phrases and ordinary words are not among the rare tokens, so they are looked for afresh.
    made_up = sorted(alike.keys() - set(rare["term"]) - set(map(fold, settled.terms)))
    lower = texts.filter(~is_named).str.to_lowercase()
    extra = [
        (term, alike[term]) for term in made_up if lower.str.contains(term, literal=True).any()
    ]
    found = found.select("term", "kind")
    return pl.concat([pl.DataFrame(extra, schema=found.schema, orient="row"), found])


def _followers(brand: Brand, texts: pl.Series) -> list[str]:
    """Return the words, with a capital or a digit, that come straight after the name repeatedly."""
    names = "|".join(pl.escape_regex(term) for term in brand.subject)
    after = texts.str.extract(rf"(?i:{names})(?:['’]s)? ([a-z]*[A-Z0-9][A-Za-z0-9]*)")
    counts = after.drop_nulls().str.to_lowercase().rename("term").value_counts()
    return counts.filter(pl.col("count") >= 2 + len(texts) // 1000)["term"].to_list()


def _nicknames(brand: Brand, held: pl.DataFrame, counts: pl.DataFrame) -> list[str]:
    """Return words that echo the name, in posts that sound like the brand's but do not name it."""
    name = fold(brand.subject[0]).lstrip("@#")
    wanted = counts.filter(
        _TERM.str.starts_with(name[0]), ~pl.col("ordinary"), _INSIDE.clip(3) <= _OUTSIDE
    )
    echoes = [term for term in wanted["term"] if SequenceMatcher(a=term, b=name).ratio() >= 0.45]
    telling = counts.filter("ordinary").select("term", pl.col("z").clip(-3, 3))
    likeness = held.join(telling, on="term").group_by("at", "named").agg(pl.col("z").mean())
    typical = likeness.filter("named")["z"].quantile(0.25) or 0.0
    uses = held.filter(~pl.col("named"), _TERM.is_in(echoes)).join(likeness, on="at")
    middle = uses.group_by("term").agg(pl.col("z").median())
    return middle.filter(pl.col("z") >= max(typical, 0.0))["term"].to_list()
