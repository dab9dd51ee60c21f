"""One pass from a Spark frame or files to mentions: what `api.run` is to one machine."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pyspark.sql import DataFrame, SparkSession

from renown import limits
from renown.api.evidence import within
from renown.api.run import BrandChoice
from renown.errors import InputError, RenownError
from renown.models.base import Model
from renown.models.loading import NAMES, ModelChoice, load_model
from renown.notes import Notes
from renown.options import ReadOptions
from renown.pipeline import to_mentions
from renown.reputation.findings import no_match
from renown.reputation.periods import Span
from renown.sources.files.reading import files_in
from renown.sources.files.times import check_zone
from renown.spark.files import read_files
from renown.spark.frames import read_frame
from renown.spark.parts import Parts
from renown.spark.repeats import settle_repeats
from renown.spark.sources import Source
from renown.spark.tasks import PerWorker

SparkModel = ModelChoice | Callable[[], Model]
"""A model's name, a folder that every worker sees, or a function that loads a model."""
MOST_ROWS, _MOST_STATED = 2**32 - 1, 100 * limits.BRANDS
_PART_ROWS, _PART_BYTES = 250_000, 32_000_000


def loader(model: ModelChoice, lexicon: Path | None = None, **settings: Any) -> Callable[[], Model]:
    """Return `load_model` with its arguments, as a worker in another folder needs them."""
    if not isinstance(model, Model) and str(model).lower() not in NAMES and Path(model).is_dir():
        model = Path(model).resolve()
    return partial(load_model, model, lexicon=lexicon and lexicon.resolve(), **settings)


def per_worker(model: SparkModel) -> PerWorker[Model]:
    """Return what loads the model once in each process."""
    try:
        return PerWorker(model if callable(model) else loader(model))
    except (pickle.PicklingError, TypeError):
        raise InputError(
            "This model cannot be sent to the workers. Give its name or folder, or a function "
            "that loads it."
        ) from None


def _read(posts: Any, options: ReadOptions, notes: Notes) -> Source:
    is_frame = isinstance(posts, DataFrame)
    if is_frame and (posts.isStreaming or "connect" in type(posts).__module__):
        raise InputError(
            "Renown takes neither a stream nor a frame of Spark Connect. Use foreachBatch for "
            "the one, and spark-submit for the other."
        )
    if is_frame:
        return read_frame(posts, options, notes)
    if hasattr(posts, "columns") or not (spark := SparkSession.getActiveSession()):
        raise InputError(
            "Give the posts as a Spark frame, or as files inside `with renown.spark.session(...)`."
        )
    return read_files(spark.sparkContext, files_in(posts), options, notes)


def _ends(posts: pl.DataFrame) -> pl.DataFrame:
    time = pl.col("created_at")
    ends = posts.group_by("source", "file").agg(pl.concat_list(time.min(), time.max()))
    return ends.explode("created_at")


def _stated(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.select("brand").drop_nulls().unique(maintain_order=True).head(_MOST_STATED + 1)


def _check_rows(count: int, what: str) -> None:
    if count > MOST_ROWS:
        raise InputError(
            f"There are {count:,} {what}, and the limit is {MOST_ROWS:,}. Split them by time."
        )


class Run:
    """Posts that have been read and spread over the cluster, and the brands to score them for."""

    def __init__(self, posts: Any, choice: BrandChoice, options: ReadOptions) -> None:
        check_zone(options.timezone)
        self.notes, self._choice = Notes(), choice
        self._source = source = _read(posts, options, self.notes)
        self.height = height = sum(source.posts.heights.values())
        _check_rows(height, "rows")
        cores = source.posts.rdd.context.defaultParallelism
        size = min(_PART_ROWS, -(-height * _PART_BYTES // source.size), -(-height // cores))
        self._size, cut = size, source.posts.cut(size)
        self._posts = cut.numbered(
            lambda part, rows: rows.with_row_index("row", part * size)
        ).kept()
        self.ends = self._posts.reduced(_ends)
        """The `source`, `file` and `created_at` of each file's first and last post."""
        if (stated := self._posts.reduced(_stated)).height > _MOST_STATED:
            raise InputError(
                f"The column of brands has over {_MOST_STATED:,} different values. "
                "Pass --brand-column with the one that names the brands."
            )
        self.matcher = choice.matcher(stated["brand"], options)

    def own_rows(self) -> Parts:
        """Return the source's own rows, part for part with the posts."""
        return self._source.own.cut(self._size)

    def mentions(
        self, model: PerWorker[Model], needed: Span | None = None, whole: bool = False
    ) -> Parts:
        """Return the mentions, part for part with the posts; only the `needed` span is scored."""
        matcher, choice, signature = self.matcher, self._choice, model().signature

        def scored(posts: pl.DataFrame) -> pl.DataFrame:
            if (own := model()).signature != signature:
                raise RenownError(
                    f"The driver's model is {signature}, but a worker's is {own.signature}. "
                    "Give every machine the same files."
                )
            batches = within(needed or Span(), choice.given_to(posts)).iter_slices(own.batch_rows)
            return pl.concat(to_mentions(batch, matcher, own, whole) for batch in batches)

        starts, files = np.arange(0, self.height, self._size), self.ends["file"].n_unique()
        mentions = settle_repeats(self._posts, starts, files).map(scored).kept()
        counts = mentions.each(lambda batch: (batch.height, batch["brand"].count()))
        height, matched = map(sum, zip(*counts, strict=True))
        _check_rows(height, "mentions")
        if not (matched or whole):
            raise InputError(
                no_match(list(matcher.brands) if matcher else [], f"{self.height:,} read")
            )
        return mentions
