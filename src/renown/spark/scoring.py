"""`renown.spark.score`, for a Spark frame, and `renown.spark.score_files`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

from renown.api.guidance import Guidance
from renown.api.run import BrandChoice, Brands, read_options
from renown.api.scoring import added_columns, can_screen, clashes
from renown.errors import InputError
from renown.notes import spoken_counts
from renown.sources.files.reading import File, files_in
from renown.spark.frames import plain
from renown.spark.parts import Parts, unpack
from renown.spark.run import Run, SparkModel, per_worker
from renown.spark.screening import screen
from renown.spark.tasks import Task, plain_errors
from renown.views.output import check_output
from renown.views.tables import WRITERS, beside, write_table


def _scored(
    posts: Any, brands: Brands, assign_brand: str | None, model: SparkModel, options: dict[str, Any]
) -> tuple[Parts, pl.DataFrame, set[str]]:
    """Return pairs of own and added rows, the added columns, and the own ones that they replace."""
    reading, scorer = read_options(options), per_worker(model)
    choice, added = BrandChoice.parse(brands, assign_brand, reading), added_columns(scorer())
    run = Run(posts, choice, reading)
    mentions = run.mentions(scorer, whole=not choice.brands)
    if run.matcher and can_screen(scorer()):
        mentions, _ = screen(mentions, run.matcher.brands, Guidance())

    def paired(batch: pl.DataFrame, own: Any) -> tuple[Any, pl.DataFrame, Any]:
        places = (batch["row"] - batch["row"][0]).to_numpy()
        own = own.take(places) if isinstance(own, pa.Table) else own[places]
        flags = batch.unique("row", keep="first")["flag"].drop_nulls().value_counts()
        differing = clashes(plain(own) if isinstance(own, pa.Table) else own, batch, added)
        return (
            own,
            batch.select(added),
            (differing, dict(flags.rows()), batch.select(added).clear()),
        )

    pairs = mentions.map(paired, run.own_rows()).kept()
    differing, counts, shapes = zip(*pairs.each(lambda found: found[2]), strict=True)
    flags: Counter[str] = sum(map(Counter, counts), Counter())
    run.notes.tell(f"{run.height:,} rows read" + f"; flagged: {spoken_counts(flags)}" * bool(flags))
    return pairs, shapes[0], set(added).difference(*differing)


def score(
    dataframe: DataFrame,
    brands: Brands = None,
    *,
    assign_brand: str | None = None,
    model: SparkModel = "accurate",
    **options: Any,
) -> DataFrame:
    """Return the frame's rows, in order and with their own columns, with a score for each brand.

    The work is done at once, and the result stays on the workers. `options` are those of
    `ReadOptions`, such as `text_column` and `brand_column`.
    """
    if not isinstance(dataframe, DataFrame):
        raise InputError("renown.spark.score takes a Spark frame. For texts, use renown.score.")
    with plain_errors():
        pairs, added, replaced = _scored(dataframe, brands, assign_brand, model, options)
    fields, ours = dataframe.schema.fields, {name.lower(): name for name in added.columns}
    # A nested column is never what ours repeats, though the reader does not see it.
    kept = [at for at, f in enumerate(fields) if f.name not in replaced or _is_nested(f)]
    # Spark takes "Text" and "text" for one name, so they must be told apart like equal ones.
    names = [ours.get(fields[at].name.lower(), fields[at].name) for at in kept]
    names = beside(pl.DataFrame(schema=names), added).columns
    own = [StructField(name, fields[at].dataType) for name, at in zip(names, kept, strict=False)]
    schema = StructType([*own, *from_arrow_schema(added.to_arrow().schema).fields])

    def unpacked(bundles: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for packed in (cell.as_py() for bundle in bundles for cell in bundle.column(0)):
            rows, scores, _ = unpack(packed)
            scores = scores.to_arrow()
            texts = (
                c.cast(pa.string()) if c.type == pa.large_string() else c for c in scores.columns
            )
            yield from pa.table([*rows.select(kept).columns, *texts], names).to_batches(10_000)

    bundles = pairs.rdd.map(lambda item: (item[1],))
    frame = dataframe.sparkSession.createDataFrame(bundles, "rows binary", verifySchema=False)
    return frame.mapInArrow(Task(unpacked), schema)


def _is_nested(field: StructField) -> bool:
    return field.dataType.typeName() in ("struct", "array", "map", "variant")


def score_files(
    files: File | Iterable[File],
    output: File,
    brands: Brands = None,
    *,
    assign_brand: str | None = None,
    model: SparkModel = "accurate",
    **options: Any,
) -> None:
    """Do as `renown.score_files`, in the running session. The driver writes the one file."""
    check_output(Path(output), WRITERS, files_in(files))
    with plain_errors():
        pairs, _, replaced = _scored(files, brands, assign_brand, model, options)
        rows = (beside(own.drop(replaced, strict=False), scores) for own, scores, _ in pairs)
        write_table(rows, Path(output))
