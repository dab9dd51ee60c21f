"""Find the themes of a corpus: the user's, the shipped ones that it raises, and its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from renown.brands.brand import Brand
from renown.picking import picked
from renown.schema import IS_OPINION, chance
from renown.text.phrases import READ_CHARACTERS
from renown.text.restoring import with_restored
from renown.themes.nouns import topic_nouns
from renown.themes.tagging import Tagger, inflected, plain, vocabulary
from renown.themes.theme import Theme

SAMPLE = 24_000
_LEAST_SAMPLE = 200
_LEAST_SHARE = 0.002
_DOUBT = 4
"""A doubtful term may be this many times as common as the rest of the theme that it joins."""


def find_themes(
    mentions: pl.LazyFrame, brands: Mapping[str, Brand], fixed: Sequence[Theme]
) -> list[Theme]:
    """Return the user's themes, and those that a fixed sample of the opinions raises."""
    sample = _sample(mentions.filter(IS_OPINION).drop_nulls("brand"))
    known = _known(sample, brands)
    found = {theme.name: theme for theme in known}
    found |= {t.name: t for t in topic_nouns(sample, brands, Tagger([*fixed, *known], brands))}
    own = [theme if theme.terms else _pinned(theme, found) for theme in fixed]
    names = {plain(theme.name) for theme in own}
    taken = {f" {form} " for t in own for x in map(plain, t.terms) for form in (x, *inflected(x))}
    rest = (
        Theme(name, tuple(x for x in theme.terms if not any(form in f" {x} " for form in taken)))
        for name, theme in sorted(found.items())
        if name not in names
    )
    return own + [theme for theme in rest if theme.terms]


def _pinned(theme: Theme, found: Mapping[str, Theme]) -> Theme:
    """Give a bare name the terms that it is known by, or else itself as its one term."""
    name = plain(theme.name)
    sure = tuple(term for term in vocabulary().get(name, [name]) if not term.endswith("?"))
    return replace(theme, terms=found[name].terms if name in found else sure)


def is_drawn(counts: Mapping[str, int]) -> pl.Expr:
    """Draw equally from each brand's count of opinions. A hash decides, so new posts move few."""
    quota = max(SAMPLE // max(len(counts), 1), _LEAST_SAMPLE)
    rates = {name: quota / count for name, count in counts.items()}
    rate = pl.col("brand").replace_strict(rates, default=0, return_dtype=pl.Float64)
    return pl.col("text").hash() / 2.0**64 < rate


def _sample(opinions: pl.LazyFrame) -> pl.DataFrame:
    counts = opinions.group_by("brand").len().collect(engine="streaming")
    return (
        opinions.filter(is_drawn(dict(counts.rows())))
        .select(
            "brand", pl.col("text").str.head(READ_CHARACTERS), sided=1 - pl.col(chance("neutral"))
        )
        .pipe(picked)
        .pipe(with_restored)
        .sort("brand", "text", "sided")
    )


def _known(sample: pl.DataFrame, brands: Mapping[str, Brand]) -> list[Theme]:
    """Return the shipped themes that enough of some brand's opinions raise."""
    shipped = {name: terms for name, terms in vocabulary().items() if name != "-"}
    sure = {name: [x for x in terms if not x.endswith("?")] for name, terms in shipped.items()}
    doubtful = sorted({x for terms in shipped.values() for x in terms if x.endswith("?")})
    probes = [Theme(name, tuple(terms)) for name, terms in sure.items()]
    hits = Tagger(probes + [Theme(x, (x[:-1],)) for x in doubtful], brands).find(sample["text"])
    sizes = sample.group_by("brand").len("size")
    table = (
        hits.with_columns(sample["brand"].gather(hits["at"]))
        .group_by("theme", "brand")
        .len()
        .join(sizes, on="brand")
        .group_by("theme")
        .agg(pl.col("len").sum(), share=(pl.col("len") / pl.col("size")).max())
    )
    posts = dict(table.select("theme", "len").rows())
    least = min(3, 1 + sample.height // 100)
    raised = set(table.filter(pl.col("len") >= least, pl.col("share") >= _LEAST_SHARE)["theme"])
    kept = {name: terms for name, terms in sure.items() if name in raised}
    for term in doubtful:
        rivals = [name for name in kept if term in shipped[name]]
        best = max(rivals, key=posts.__getitem__, default=None)
        if best and _DOUBT * posts[best] >= posts.get(term, 0):
            kept[best].append(term[:-1])
    return [Theme(name, tuple(terms)) for name, terms in kept.items()]
