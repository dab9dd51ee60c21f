"""Naive Bayes from posts that label themselves: by emoticons, feeling words, links and adverts."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from renown.errors import InputError
from renown.learning.labels import classes_of
from renown.learning.methods import fit_method
from renown.learning.training import as_sentiments
from renown.models.classic import Classic
from renown.models.lexicon import Lexicon
from renown.result import Analysis
from renown.text.cleaning import NEGATORS, Cleaner, emoticon_pattern
from renown.text.coding import Counts, Terms, by_size
from renown.text.lists import dictionary
from renown.text.patterns import HANDLE, LINK, any_word

SHOWN_ONE_IN = 10
"""One row in so many keeps the emoticon or word that gave its label."""
_LEAST_ROWS = 3


def label_posts(posts: pl.DataFrame, cleaner: Cleaner, extra: Path | None) -> pl.DataFrame:
    """Return the posts that can be labelled, with `label`, the `rule` that gave it, and `text`.

    The text of most rows loses what gave the label. A column `label` holds ready-made labels.
    """
    emoticons, feelings = cleaner.dictionaries["emoticons"], dictionary("feelings", extra)
    faces = [
        emoticon_pattern(f for f, token in emoticons.items() if (token == "[happy]") == happy)
        for happy in (False, True)
    ]
    words = [
        any_word([w for w, label in feelings.items() if label == side])
        for side in ("negative", "positive")
    ]
    text = pl.col("text")
    prose = text.str.replace_all(f"{LINK}|{HANDLE}", " ").str.replace_all("’", "'", literal=True)
    posts = posts.with_columns(prose=prose)
    sad, happy, cross, glad = (
        pl.col("prose").str.contains(pattern) for pattern in (*faces, *words)
    )
    negated = pl.col("prose").str.contains(
        rf"{any_word(NEGATORS)} (?:[^ ]+ )?(?:{'|'.join(words)})"
    )
    counted = Lexicon().describe(posts["prose"])
    calm = ~(sad | happy | cross | glad)
    plain = calm & (counted["positive_words"] + counted["negative_words"] == 0)
    advert = text.str.contains_any(list(dictionary("adverts", extra)), ascii_case_insensitive=True)
    rules = [
        ("both kinds of emoticon", sad & happy, pl.lit(None)),
        ("advert", advert & ~(sad | happy | cross), pl.lit("neutral")),
        (
            "link and hashtag",
            plain & text.str.contains(LINK) & text.str.contains(r"#\w"),
            pl.lit("neutral"),
        ),
        ("ready-made", pl.col("label").is_not_null(), pl.col("label")),
        (
            "emoticon",
            sad | happy,
            pl.when(sad & ~glad)
            .then(pl.lit("negative"))
            .when(happy & ~cross)
            .then(pl.lit("positive")),
        ),
        (
            "feeling word",
            (cross != glad) & ~negated,
            pl.when(cross).then(pl.lit("negative")).otherwise(pl.lit("positive")),
        ),
    ]
    first = pl.coalesce(
        pl.when(test).then(pl.struct(rule=pl.lit(name), label=label.cast(pl.String)))
        for name, test, label in rules
    )
    labelled = posts.select("text", first.alias("found")).unnest("found").drop_nulls("label")
    hides = pl.int_range(pl.len()).shuffle(seed=0) % SHOWN_ONE_IN > 0
    hidden = (
        pl.when(hides & (pl.col("rule") == "emoticon"))
        .then(text.str.replace_all(f"{LINK}|{'|'.join(faces)}", " "))
        .when(hides & (pl.col("rule") == "feeling word"))
        .then(text.str.replace_all("|".join(words), " "))
    )
    return labelled.with_columns(text=pl.coalesce(hidden, text))


def fit_distant(
    labelled: pl.DataFrame, cleaner: Cleaner, terms: Terms, least: int
) -> tuple[Classic, Analysis]:
    """Fit Naive Bayes to cleaned, distantly labelled posts.

    Classes get equal priors: how many examples each has reflects the rules, not the world.
    """
    if labelled.is_empty():
        raise InputError(
            "No post has an emoticon, a feeling word or a ready-made label to learn from. "
            "Give more posts."
        )
    labelled = labelled.filter(
        (pl.col("label") != "neutral") | (pl.len().over("label") >= _LEAST_ROWS)
    )
    classes = classes_of(labelled["label"], _LEAST_ROWS)
    terms = replace(terms, pattern=r"\S+", lower=False, stop_words=())
    counts = Counts.of(map(cleaner.clean, by_size(labelled["text"])), terms, least)
    fitted = fit_method(
        "bayes",
        counts.matrix,
        labelled["label"].cast(pl.Enum(classes)).to_physical().to_numpy(),
        least,
    )
    sentences = [
        f"Naive Bayes learned {len(fitted.columns):,} terms "
        f"from {labelled.height:,} posts that label themselves."
    ]
    if "neutral" not in classes:
        sentences.append(
            "Too few posts look neutral (adverts, or a link and a hashtag), "
            "so it will never say neutral."
        )
    classes, layers = as_sentiments(
        classes, replace(fitted.layers, biases=[np.zeros(len(classes))])
    )
    table = labelled.group_by("label", "rule").len("posts").sort("label", "rule")
    model = Classic(
        "bayes", classes, terms, counts.vocabulary.gather(fitted.columns), layers, cleaner
    )
    return model, Analysis("Training on distant labels", sentences, {"Labels": table})
