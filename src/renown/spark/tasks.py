"""How work reaches a worker, and how its faults come back. Nothing here imports Polars."""

import os
import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any, Generic, TypeVar

from py4j.protocol import Py4JJavaError
from pyspark import TaskContext, cloudpickle
from pyspark.errors import PySparkException

import renown
from renown.errors import InputError, RenownError

Value = TypeVar("Value")
_pickled: Callable[[Any], bytes] = cloudpickle.dumps
_THREADS = (
    "POLARS_MAX_THREADS",  # and with it `on_all_cores`, which runs ONNX Runtime's one-core calls
    "RAYON_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)


@cache
def _versions() -> str:
    """Name what must be the same everywhere: Polars' hashes change between its versions."""
    return f"renown {renown.__version__} and polars {version('polars')}"


class Task:
    """A function that is unpickled only once the worker's threads are set to the task's cores."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self.versions, self._work = _versions(), _pickled(work)

    def __call__(self, *arguments: Any) -> Any:
        """Run on a worker."""
        if self.versions != _versions():
            raise RenownError(
                f"The driver has {self.versions}, but a worker has {_versions()}. "
                "Install the same versions on every machine."
            )
        if context := TaskContext.get():
            os.environ.update(dict.fromkeys(_THREADS, str(context.cpus())))
        return pickle.loads(self._work)(*arguments)


@lru_cache(maxsize=4)
def _built(recipe: bytes) -> Any:
    return pickle.loads(recipe)()


class PerWorker(Generic[Value]):
    """A costly value, such as a model, that each worker process builds once."""

    def __init__(self, build: Callable[[], Value]) -> None:
        self._recipe = _pickled(build)

    def __call__(self) -> Value:
        """Return this process's value."""
        return _built(self._recipe)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Raise a worker's error as itself, or else as its first line, not as Java's stack of it."""
    try:
        yield
    except (Py4JJavaError, PySparkException) as error:
        told = str(error)
        if own := re.search(r"renown\.errors\.(\w+): (.*)", told):
            raise (InputError if own[1] == InputError.__name__ else RenownError)(own[2]) from None
        if missing := re.search(r"No module named '(\w+)", told):
            raise RenownError(
                f"A worker's Python has no {missing[1]}. Install renown[spark] on every machine, "
                "and name that Python in PYSPARK_PYTHON."
            ) from None
        causes = re.findall(
            r"^(?:Caused by)?:? ?([\w.]+(?:Error|Exception): .+)", told, re.MULTILINE
        )
        raise RenownError(f"Spark failed: {causes[-1] if causes else told.strip()}") from error
