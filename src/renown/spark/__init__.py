"""Scores and reports on a Spark cluster; see docs/spark.md.

Names load on first use: a worker must import this package before Polars, to set its threads.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from renown.errors import InputError

if TYPE_CHECKING:
    from renown.spark.reporting import report
    from renown.spark.scoring import score, score_files
    from renown.spark.sessions import session

__all__ = ["report", "score", "score_files", "session"]

_HOMES = {
    "report": "reporting",
    "score": "scoring",
    "score_files": "scoring",
    "session": "sessions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'renown.spark' has no attribute {name!r}")
    if not (find_spec("pyspark") and find_spec("pyarrow")):
        raise InputError('Spark needs an extra. In Renown\'s checkout, run: pip install ".[spark]"')
    return getattr(import_module(f"renown.spark.{_HOMES[name]}"), name)
