"""CPU time for each post of a report on Spark, and from it the cost of a billion posts."""

import tempfile
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil
from pyspark.sql import SparkSession

import renown
from benchmarks.common import parser, show
from benchmarks.speed import distinct_texts

BRANDS = ["Lumo", "Kestrel Air", "Orla"]
SIZES = {"fast": 400_000, "accurate": 8_000}
FEW, SAMPLE, PRICE, CORES = 1_000, 500, 0.05, 256


def cpu_seconds() -> float:
    """Return the CPU time of this process, Spark's Java and its Python workers."""
    total, own = 0.0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def corpus(texts: pl.Series) -> pl.DataFrame:
    """Return distinct posts that each name a brand, from many authors over 90 days."""
    n = pl.int_range(pl.len())
    return texts.to_frame("text").select(
        id=n + 10**17,
        created_at=pl.datetime(2025, 1, 1) + pl.duration(seconds=n * 90 * 86_400 // pl.len()),
        author=pl.format("user{}", n.hash() % (pl.len() // 2)),
        text=pl.lit(pl.Series(BRANDS)).gather(n % len(BRANDS)) + " " + pl.col("text"),
    )


def cost(spark: SparkSession, texts: pl.Series, model: str) -> float:
    """Return the CPU seconds from Parquet to a report."""
    with tempfile.TemporaryDirectory() as folder:
        corpus(texts).write_parquet(path := Path(folder, "posts.parquet"))
        began = cpu_seconds()
        renown.spark.report(spark.read.parquet(str(path)), BRANDS, model=model, sample=SAMPLE)
        return cpu_seconds() - began


def main() -> None:
    """Time a large and a small report; the difference is what grows with the posts."""
    texts, rows = distinct_texts(parser(__doc__).parse_args().data), []
    with renown.spark.session("local[2]") as spark:
        cost(spark, texts[-FEW:], "fast")  # warms up Java and the workers
        fixed = cost(spark, texts[-FEW:], "fast")
        for model, size in SIZES.items():
            rate = (size - FEW) / ((seconds := cost(spark, texts[:size], model)) - fixed)
            hours = 1e9 / rate / 3600
            rows.append(
                {
                    "model": model,
                    "posts": f"{size:,}",
                    "CPU seconds": round(seconds),
                    "posts a second, per core": f"{rate:,.0f}",
                    "core-hours for a billion": f"{hours:,.0f}",
                    f"hours on {CORES} cores": f"{hours / CORES:.2f}",
                    f"at ${PRICE} a core-hour": f"${hours * PRICE:,.2f}",
                }
            )
    show(f"A report on Spark, less {fixed:.0f} CPU seconds that {FEW:,} posts take too", rows)


if __name__ == "__main__":
    main()
