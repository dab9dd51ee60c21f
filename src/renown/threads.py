"""Work spread over threads: a stream a few items at a time, or a list on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from math import isqrt
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_step(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield each item's result in order, working on two while the next is fetched."""
    with ThreadPoolExecutor(min(2, pl.thread_pool_size())) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2:
                yield running.popleft().result()
        yield from (job.result() for job in running)


def cores() -> int:
    """Return how many jobs can run at once."""
    return min(pl.thread_pool_size(), os.cpu_count() or 1)


def job_count(rows: int, most: int) -> int:
    """Return how many jobs of at `most` rows to cut a batch into: as many for each thread.

    Every job holds Python's lock for a fixed time, so the best number of threads grows only as
    the square root of the batch.
    """
    threads = max(1, min(cores(), isqrt(rows // 1000)))
    return threads * -(-rows // (threads * most))


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keep one pool for each process, as its threads keep their compiled patterns."""
    return ThreadPoolExecutor(cores())


def on_all_cores(work: Callable[[Item], Result], jobs: Iterable[Item]) -> list[Result]:
    """Run jobs that release the interpreter's lock on all cores. A job must not call this."""
    return list(_pool(os.getpid()).map(work, jobs))
