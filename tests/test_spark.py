"""Spark gives what one machine gives. The posts are invented, and the cluster is a real one."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

import renown
from renown.api.evidence import evidence_of
from renown.api.guidance import Guidance
from renown.api.run import BrandChoice
from renown.errors import InputError, RenownError
from renown.options import ReadOptions
from renown.reputation.findings import find
from renown.reputation.scope import Scope
from renown.reputation.totals import totals
from renown.trust import stretches

needs_extra = pytest.mark.skipif(not find_spec("pyspark"), reason="needs the extra `spark`")
pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")

BRANDS = ["Lumo", "Kestrel Air", "Shell"]
SCORES = ["text", "created_at", "brand", "label", "p_negative", "p_neutral", "p_positive", "flag"]
WORDS = ["".join(parts) for parts in product("bdfgkmnprst", "aeiou", "lnrsx", "aeo")]
OPINIONS = ["I love my", "awful fees at", "my app of"]
SLOTS = [
    ["Truly I believe", "Let me tell you that", "All of my friends say", "After two years I see"],
    ["Lumo offers the"],
    ["greatest", "loveliest", "finest", "friendliest", "happiest"],
    ["service", "cards", "helpers", "rates"],
    ["in the whole world", "of any app so far", "that I have ever had"],
    ["so join it now", "and I love it dearly", "top marks from us"],
]


@pytest.fixture(scope="module")
def posts():
    """Return posts with every kind of repeat, shuffled so that each lies far from its original."""
    rng, rows = random.Random(0), []

    def add(text, author, hours=None):
        hours = rng.uniform(0, 24 * 40) if hours is None else hours
        at = datetime(2025, 3, 3, tzinfo=UTC) + timedelta(seconds=round(hours * 3600))
        network, views = rng.choice(["X", "Reddit"]), rng.randrange(500)
        rows.append((str(10**15 + 7 * len(rows) + 1), text, at, author, network, views))

    def opinion(brand):
        return f"{rng.choice(OPINIONS)} {brand} {' '.join(rng.choices(WORDS, k=9))}"

    texts = [
        opinion(rng.choice(["Lumo", "Kestrel Air", "Lumo or Kestrel Air"])) for _ in range(900)
    ]
    for text in texts:
        add(text, f"person{rng.randrange(600)}")
    for n, text in enumerate(texts[:40]):
        add(f"RT @someone: {text}", f"fan{n}")
        add(f"RT @someone: {text[:-6]}…", f"friend{n}")
        add(text, f"copier{n}")
        add(opinion("Kestrel Air"), "loud", 100 + n / 10)
        add(" ".join(map(rng.choice, SLOTS)), f"paid{n}", 700 + n / 60)
        add(f"I found a pretty shell on the beach by the sea, day {n}", f"walker{n}")
    for text in (
        None,
        "Nothing about any brand",
        "Je déteste vraiment les frais de Lumo, c'est trop",
    ):
        add(text, "other")
    add(opinion("Lumo"), "LumoHelp")
    rows += rows[:30]
    rng.shuffle(rows)
    return pl.DataFrame(
        rows, ["id", "text", "created_at", "author", "network", "views"], orient="row"
    )


@pytest.fixture(scope="module")
def spark():
    pyspark = pytest.importorskip("pyspark")
    if not shutil.which("java"):
        pytest.skip("needs Java")
    with renown.spark.session("local-cluster[2,1,1024]") as session:
        gateway = pyspark.SparkContext._gateway
        wait_for(lambda: session.sparkContext._jsc.sc().getExecutorIds().size() == 2)
        session.conf.set("spark.sql.session.timeZone", "GMT+05:30")
        yield session
        started = [java := psutil.Process(gateway.proc.pid), *java.children(recursive=True)]
    gateway.shutdown()
    gateway.proc.stdin.close()
    pyspark.SparkContext._gateway = pyspark.SparkContext._jvm = None
    for process in psutil.wait_procs(started, timeout=10)[1]:
        process.kill()


@pytest.fixture(autouse=True)
def _short_stretches(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_POSTS", 500)


def wait_for(found):
    deadline = time.monotonic() + 120
    while not (value := found()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def executor_of(worker):
    """Return the executor above a Python worker, among the processes that our own Java started."""
    from pyspark import SparkContext

    java = SparkContext._gateway.proc.pid
    (executor,) = (parent for parent in worker.parents() if parent.ppid() == java)
    assert "--executor-id" in executor.cmdline()
    return executor


def alone(posts, *brands, **options):
    posts.write_parquet("alone.parquet")
    renown.score_files("alone.parquet", "scored.parquet", *brands, model="fast", **options)
    return pl.read_parquet("scored.parquet")


def collected(frame):
    from renown.spark.frames import plain

    return plain(frame.toArrow())


def evidence_on_spark(frame, scope, sample, model="fast", guidance=None):
    from renown.spark.evidence import gather
    from renown.spark.run import Run, per_worker

    options = ReadOptions(timezone=scope.timezone)
    run = Run(frame, BrandChoice.parse(BRANDS, None, options), options)
    return gather(run, per_worker(model), scope, guidance or Guidance(), sample)


def test_scores_come_in_order_beside_the_frames_own_columns(spark, posts):
    from pyspark.sql import functions as f

    spelled = posts.with_columns(pl.col("created_at").dt.to_string("%m/%d/%Y %H:%M:%S"))
    frame = spark.createDataFrame(spelled.to_arrow()).select(
        "id", "text", "created_at", "network", "views",
        f.struct(f.col("author").alias("screen_name")).alias("user"),
        f.create_map(f.lit("a"), "views").alias("odd.one"),
        f.lit("mine").alias("Label"),
    )  # fmt: skip

    scored, expected = renown.spark.score(frame, BRANDS, model="fast"), alone(spelled, BRANDS)

    assert scored.columns == [
        "id", "input_text", "input_created_at", "network", "views", "user", "odd.one",
        "input_label", *SCORES,
    ]  # fmt: skip
    assert scored.first()["odd.one"] == {"a": posts["views"][0]}
    assert_frame_equal(collected(scored.select("id", *SCORES)), expected.select("id", *SCORES))
    assert set(expected["flag"]) >= {
        "duplicate", "repost", "copy", "flooding", "own account", "off topic", "no text",
    }  # fmt: skip


def test_the_commands_write_what_they_write_on_one_machine(spark, posts, cli):
    posts[:700].write_csv("a.csv")
    posts[600:].drop("id").write_ndjson("b.jsonl")
    given = "a.csv", "b.jsonl", "--brand", "Lumo", "--brand", "Kestrel Air", "--model", "fast"
    master = "--spark", spark.sparkContext.master

    told = cli("score", *given, "-o", "spark.csv", *master).splitlines()
    assert cli("score", *given, "-o", "alone.csv").splitlines()[:2] == told[:2]
    cli("report", *given, "--keep", "flooding", "-o", "spark.json", *master)
    cli("report", *given, "--keep", "flooding", "-o", "alone.json")

    assert Path("spark.csv").read_bytes() == Path("alone.csv").read_bytes()
    assert figures("spark.json") == figures("alone.json")


def figures(name):
    return json.loads(Path(name).read_text("utf-8"), parse_float=lambda x: round(float(x), 9))


def test_with_a_small_sample_the_totals_labels_and_complaints_still_cover_all(spark, posts):
    drawn = renown.sample(posts, BRANDS[:2], size=40, model="fast").rows
    options = {
        "since": "2025-03-20T10:17",
        "until": "2025-04-09T15:41",
        "timezone": "Asia/Kolkata",
        "labels": drawn.with_columns(label=pl.lit("negative")),
        "model": "fast",
    }

    report = renown.spark.report(
        spark.createDataFrame(posts.to_arrow()), BRANDS[:2], sample=200, **options
    )
    expected = renown.report(posts, BRANDS[:2], **options)

    assert report.findings.rows == expected.findings.rows
    assert report.brands["labels"].sum() > 0
    for table in ("brands", "trend", "complaints"):
        assert_frame_equal(getattr(report, table), getattr(expected, table))
    assert_frame_equal(report.findings.timeline.comparison, expected.findings.timeline.comparison)
    assert_frame_equal(report.findings.networks, expected.findings.networks)
    assert report.findings.authors["posts"].sum() < expected.findings.authors["posts"].sum()
    assert "rest on a sample" in report.findings.notes[-1]


def test_a_shuffle_in_two_hops_keeps_shelves_whole_and_in_order(spark, monkeypatch):
    from renown.spark import parts

    monkeypatch.setattr(parts, "MOST_PIECES", 1)
    monkeypatch.setattr(parts, "_FAN", 2)
    rows = pl.DataFrame({"at": range(100)}).with_columns(shelf=pl.col("at") * 7 % 3)
    pieces = spark.sparkContext.parallelize(range(4), 2)
    spread = parts.Parts.gather(pieces, lambda n: [(n, 0, rows.slice(25 * n, 25))], 4)

    assert_frame_equal(spread.shelved(3).reduced(lambda part: part), rows.sort("shelf", "at"))


def test_a_fault_that_a_worker_finds_comes_back_in_plain_words(spark, write, cli):
    given = write([["a", "b"], ["1", "2"]]), "-o", "out.csv", "--model", "fast"

    assert "Pass --text-column" in cli("score", *given, "--spark", "local", status=2)
    assert "There is no file -" in cli("score", "-", *given[1:], "--spark", "local", status=2)
    with pytest.raises(InputError, match="is empty"):
        renown.spark.score(spark.createDataFrame([], "text string"), model="fast")
    with pytest.raises(InputError, match="2 columns named 'id'"):
        renown.spark.score(spark.range(1).select("id", "ID"), model="fast")
    with pytest.raises(InputError, match="cannot be sent"):
        renown.spark.score(spark.range(1), model=renown.load_model("accurate"))


def test_mentions_and_totals_are_the_same_when_a_worker_is_killed_midway(spark, posts, tmp_path):
    def load():
        from pyspark import TaskContext

        if TaskContext.get():
            with (tmp_path / f"load-{os.getpid()}").open("a") as file:
                file.write(str(pl.thread_pool_size()))
            while not (tmp_path / "killed").exists():
                time.sleep(0.05)
        return renown.load_model("fast")

    def kill_the_first_to_score():
        try:
            worker = psutil.Process(int(wait_for(lambda: [*tmp_path.glob("load-*")])[0].name[5:]))
            executor = executor_of(worker)
            executor.kill()
            return executor
        finally:
            (tmp_path / "killed").touch()

    scope = Scope.parse()
    with ThreadPoolExecutor(1) as pool:
        killed = pool.submit(kill_the_first_to_score)
        found = evidence_on_spark(spark.createDataFrame(posts.to_arrow()), scope, 10_000, load)

    assert not killed.result().is_running()
    assert {file.read_text() for file in tmp_path.glob("load-*")} == {"1"}  # one load, one thread
    with evidence_of(posts, BRANDS, None, "fast", {}) as expected:
        mentions = expected.mentions.drop_nulls("brand").filter(
            pl.col("flag").ne_missing("duplicate")
        )
        assert "coordinated" in mentions.collect()["flag"]
        assert_frame_equal(found.mentions, mentions, check_column_order=False)
        assert_frame_equal(found.screening.accounts, expected.screening.accounts)
        by = "brand", "flag", "network", pl.col("created_at").dt.date()
        sums = (totals(evidence.cells, *by) for evidence in (found, expected))
        assert_frame_equal(*sums, check_row_order=False, check_exact=True)
        assert find(found, scope).rows == find(expected, scope).rows


@needs_extra
def test_a_worker_with_another_polars_is_refused():
    from renown.spark.tasks import Task

    task = Task(len)
    task.versions = "renown 0.0 and polars 0.0"

    with pytest.raises(RenownError, match="Install the same versions"):
        task([])


@pytest.mark.parametrize(
    ("without", "advice"),
    [
        ("sys.modules['pyspark'] = None", 'pip install ".[spark]"'),
        pytest.param("os.environ['JAVA_HOME'] = '.'", "apt install", marks=needs_extra),
    ],
)
def test_what_is_missing_comes_with_its_install_command(without, advice, write):
    code = f"import os, sys; {without}; from renown.cli.main import main; main()"
    given = "score", write("text\nI love Lumo\n"), "-o", "out.csv", "--spark", "local"

    done = subprocess.run([sys.executable, "-c", code, *given], capture_output=True, text=True)

    assert done.returncode == 2
    assert advice in done.stderr
