"""Start Spark, or say what it lacks."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyspark.sql import SparkSession

from renown.errors import InputError, RenownError
from renown.spark.tasks import plain_errors

_ON_THIS_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "4g",
    "spark.ui.enabled": "false",
}


def _check_java() -> None:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        where = f"there is none in JAVA_HOME ({home})" if home else "none is installed"
        raise InputError(
            f"Spark needs Java 17 or later, and {where}. Install it with: apt install "
            "default-jre-headless, brew install openjdk@17, or winget install Microsoft.OpenJDK.17"
        )


@contextmanager
def session(master: str) -> Iterator[SparkSession]:
    """Run a block in a session on `master`, or in the session that is already running."""
    if running := SparkSession.getActiveSession():
        yield running
        return
    _check_java()
    builder = SparkSession.builder.master(master).appName("Renown")
    builder = builder.config("spark.ui.showConsoleProgress", sys.stderr.isatty())
    if master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        builder = builder.config(map=dict(_ON_THIS_MACHINE))
    try:
        with plain_errors():
            spark = builder.getOrCreate()
    except RenownError as error:
        raise InputError(
            f"{str(error).rstrip('.')}. Spark needs Java 17 or later, and a master such as "
            "local[*], yarn or spark://HOST:7077."
        ) from error
    spark.sparkContext.setLogLevel("OFF")  # a fault comes back as an error, without Java's stack
    try:
        yield spark
    finally:
        spark.stop()
