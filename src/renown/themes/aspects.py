"""Which themes a mention raises, and its sentiment toward each."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from renown.brands.brand import Brand
from renown.models.base import Model
from renown.models.loading import load_model
from renown.pipeline import marked
from renown.schema import IS_ATTENTION, IS_OPINION, chance
from renown.text.lists import word_list
from renown.text.patterns import LINK, any_word
from renown.text.restoring import with_restored
from renown.text.terms import MARK
from renown.themes.tagging import Tagger
from renown.themes.theme import Theme
from renown.threads import job_count, on_all_cores

ASPECT = pl.Struct({"theme": pl.String, "p_negative": pl.Float32, "p_positive": pl.Float32})
FEW_MENTIONS = 5_000
"""Up to this many mentions, a slow model scores the clauses itself."""
_JOB_ROWS, _FEW_BRANDS = 25_000, 10
_CONTRAST = (
    r"(?i-u:\b(?:but|however|although|though|except|whereas|apart from|shame about|pity about)\b)"
)
_BREAK = "\ue001"
_SIDES = NEGATIVE, POSITIVE = chance("negative"), chance("positive")


def theming(
    themes: Sequence[Theme], brands: Mapping[str, Brand], model: Model, size: int
) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Return what adds `aspects` and the main `theme` to a batch, in a run of `size` mentions."""
    tagger, judge = Tagger(themes, brands), _judge(model, size)

    def aspects(rows: pl.DataFrame) -> pl.DataFrame:
        rows = with_restored(rows)
        hits = tagger.find(rows["text"])
        found = rows[hits["at"]].with_columns(hits["theme"])
        if judge:
            own = _clauses(found, tagger, brands, judge)
            found = found.update(own, on=["post", "theme"], maintain_order="left")
        return _gathered(found)

    def add(batch: pl.DataFrame) -> pl.DataFrame:
        rows = (
            batch.with_row_index("post")
            .select("post", "text", "brand", "label", *_SIDES, counts=IS_OPINION)
            .filter(batch.select(IS_ATTENTION & pl.col("label").is_not_null()).to_series())
        )
        if rows.height < _JOB_ROWS or (judge and not judge.thread_rows):
            found = aspects(rows)
        else:
            jobs = job_count(rows.height, _JOB_ROWS)
            found = pl.concat(on_all_cores(aspects, rows.iter_slices(-(-rows.height // jobs))))
        places = batch.with_row_index("post").select("post")
        return batch.with_columns(
            places.join(found, "post", "left", maintain_order="left").drop("post")
        )

    return add


def _judge(model: Model, size: int) -> Model | None:
    """Return the model for clauses, or None if each would cost too much."""
    if model.thread_rows or size <= FEW_MENTIONS:
        return model
    return load_model("fast") if model.languages == ("en",) else None


def _clauses(
    found: pl.DataFrame, tagger: Tagger, brands: Mapping[str, Brand], model: Model
) -> pl.DataFrame:
    """Return the probabilities of each theme's own clauses, in the posts that may be mixed."""
    text, post = pl.col("text"), pl.col("post")
    praises = text.str.contains(any_word(word_list("praise")))
    is_torn = pl.min_horizontal(_SIDES) >= 0.1
    posts = (
        found.with_columns(several=post == post.shift(-1))
        .filter("counts", post.is_first_distinct())
        .with_columns(turns=text.str.contains(_CONTRAST))
        .filter(pl.col("turns") | pl.col("several"))
        .filter(pl.col("turns") | is_torn | praises)
    )
    cut = (
        text.str.replace_all(LINK, " ")
        .str.replace_all(r"[.!?;,…]+\s| [-–]+ |[—\n]", f"$0{_BREAK}")
        .str.replace_all(_CONTRAST, _BREAK)
        .str.split(_BREAK)
    )
    clauses = (
        posts.select("post", "brand", "turns", *_SIDES, text=cut)
        .explode("text")
        .with_columns(text.str.strip_chars(" ,;\n"))
        .filter(text.str.contains(r"\w\w"))
        .filter(post.is_duplicated())
    )
    hits = tagger.find(clauses["text"])
    themed = hits["at"].unique(maintain_order=True)
    chosen = clauses[themed]
    own = model.describe(_marked(chosen, brands) if model.reads_brand else chosen["text"])
    # A clause that judges nothing takes its post's side, unless the post holds a contrast.
    lent = own[chance("neutral")] * ~chosen["turns"]
    scores = chosen.select("post", *(own[p] + lent * chosen[p] for p in _SIDES), at=themed)
    return (
        hits.join(scores, "at", maintain_order="left")
        .group_by("post", "theme")
        .agg(pl.col(_SIDES).mean().round(6))
    )


def _marked(clauses: pl.DataFrame, brands: Mapping[str, Brand]) -> pl.Series:
    """Mark each clause's brand. Many brands' spellings take long to compile, so names must do."""
    if len(brands) <= _FEW_BRANDS:
        return marked(clauses, brands)
    text, typed = pl.col("text"), pl.col("typed")
    named = text.str.extract_many(list(brands), ascii_case_insensitive=True).list.first()
    return (
        clauses.with_columns(typed=named)
        .select(
            pl.when(typed.str.to_lowercase() == pl.col("brand").str.to_lowercase())
            .then(text.str.split(typed).list.join(MARK))
            .otherwise(f"{MARK}: " + text)
        )
        .to_series()
    )


def _gathered(found: pl.DataFrame) -> pl.DataFrame:
    """Return each post's aspects, and the theme that leans furthest its way, or else the first."""
    side = pl.col("label").replace_strict({"negative": -1, "positive": 1}, default=0)
    lean = side * (pl.col(POSITIVE) - pl.col(NEGATIVE))
    return (
        found.select("post", "theme", aspects=pl.struct("theme", *_SIDES).cast(ASPECT), lean=lean)
        .sort("post", "lean", descending=[False, True], maintain_order=True)
        .group_by("post")
        .agg("aspects", pl.col("theme").first())
    )
