"""Which themes a mention raises, and its sentiment toward each."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from renown.brands.brand import Brand
from renown.models.base import Model, on_all_cores
from renown.models.loading import load_model
from renown.pipeline import marked
from renown.schema import IS_ATTENTION, IS_OPINION, chance
from renown.text.lists import word_list
from renown.text.patterns import LINK
from renown.themes.tagging import Tagger
from renown.themes.theme import Theme

ASPECT = pl.Struct({"theme": pl.String, "p_negative": pl.Float32, "p_positive": pl.Float32})
FEW_MENTIONS = 5_000
"""Up to this many mentions, a slow model scores the clauses itself."""
_JOB_ROWS = 25_000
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

    def tag(rows: pl.DataFrame) -> pl.DataFrame:
        hits = tagger.find(rows["text"])
        return rows[hits["at"]].with_columns(hits["theme"])

    def add(batch: pl.DataFrame) -> pl.DataFrame:
        batch = batch.drop("aspects", "theme", strict=False)
        places = batch.select(pl.int_range(pl.len(), dtype=pl.UInt32).alias("post"))
        rows = batch.select(
            places["post"], "text", "brand", "label", *_SIDES, counts=IS_OPINION
        ).filter(batch.select(IS_ATTENTION & pl.col("label").is_not_null()).to_series())
        found = pl.concat(on_all_cores(tag, list(rows.iter_slices(_JOB_ROWS)) or [rows]))
        if judge:
            clauses = _clauses(found, tagger, brands, judge)
            found = found.join(
                clauses, ["post", "theme"], "left", suffix="_own", maintain_order="left"
            )
            found = found.with_columns(pl.coalesce(f"{p}_own", p).alias(p) for p in _SIDES)
        return batch.hstack(
            places.join(_gathered(found), "post", "left", maintain_order="left").drop("post")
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
    praises = text.str.contains(rf"(?i-u:\b(?:{'|'.join(word_list('praise'))})\b)")
    is_torn = pl.min_horizontal(_SIDES) >= 0.1
    posts = (
        found.with_columns(several=post == post.shift(-1))
        .filter("counts", post.is_first_distinct())
        .with_columns(turns=text.str.contains(_CONTRAST))
        .filter(pl.col("turns") | (pl.col("several") & (is_torn | praises)))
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
    own = model.describe(marked(chosen, brands) if model.reads_brand else chosen["text"])
    # A clause that judges nothing takes its post's side, unless the post holds a contrast.
    lent = own[chance("neutral")] * ~chosen["turns"]
    scores = chosen.select("post", *(own[p] + lent * chosen[p] for p in _SIDES), at=themed)
    return (
        hits.join(scores, "at", maintain_order="left")
        .group_by("post", "theme")
        .agg(pl.col(_SIDES).mean().round(6))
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
