"""Store a file's posts in one thread while another scores those that are stored."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from renown.api.run import Progress
from renown.sources import coverage
from renown.spill import Spill
from renown.store import posts, stretches
from renown.store.database import Database


def import_posts(
    db: Database,
    batches: Spill,
    fixed: dict[str, pl.Expr],
    zone: str,
    score: Callable[[Progress], object],
    progress: Progress | None,
) -> Counter[str]:
    """Return how many rows met each fate. `fixed` are columns to set in every row."""
    counts, stop, arrived = Counter[str](), threading.Event(), threading.Event()
    periods, first = (
        coverage.of_files(batches.scan().with_columns(**fixed), zone),
        posts.last_row(db),
    )

    def store() -> None:
        with Database(db.path) as own:
            for batch in batches:
                if stop.is_set():
                    return
                with own.writing():
                    counts.update(found := posts.insert(own, batch := batch.with_columns(**fixed)))
                    posts.record_batch(own, batch, found)
                    for period in periods.rows() if counts.total() == batches.height else ():
                        stretches.cover(own, *period)
                arrived.set()

    def told(done: int, total: int) -> None:
        if progress:
            scored = posts.last_row(db) - first - (total - done)
            progress(min(max(scored, 0), batches.height), batches.height)

    with ThreadPoolExecutor(1) as pool:
        storing = pool.submit(store)
        storing.add_done_callback(lambda _: arrived.set())
        try:
            while not storing.done():
                arrived.wait()
                arrived.clear()
                score(told)
        finally:
            stop.set()
        storing.result()
    score(told)
    return counts
