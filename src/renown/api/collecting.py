"""Follow a workspace's live sources, each in a thread, and score and alert as posts arrive."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from renown.brands.brand import Brand
from renown.brands.matching import Matcher
from renown.errors import InputError, RenownError
from renown.notes import log
from renown.sources.live.kinds import AnySource
from renown.store import collected, health, spending
from renown.store.database import Database

_TICK_SECONDS, _ALERT_SECONDS = 1.0, 60.0


class _Context:
    """The collector as one source sees it: see `renown.sources.live.base.Context`."""

    def __init__(
        self,
        db: Database,
        name: str,
        kind: str,
        brands: Sequence[Brand],
        once: bool,
        stop: threading.Event,
    ) -> None:
        self._db, self._name, self._platform = db, name, kind.partition("-")[0]
        self._matcher = Matcher(brands)
        self.brands = {brand.name: brand.terms for brand in brands}
        self.state, self.once, self.stop = collected.cursor(db, name), once, stop

    def note(self, message: str) -> None:
        log.warning("%s: %s", self._name, message)

    def names_brand(self, texts: Sequence[str]) -> list[bool]:
        column = pl.Series([text.encode(errors="replace") for text in texts], dtype=pl.Binary).cast(
            pl.String
        )
        named = set(self._matcher.find(column)["at"].to_list())
        return [at in named for at in range(len(texts))]

    def due_for_check(self, most: int, hours: float) -> list[str]:
        return collected.due_for_check(self._db, self._name, most, hours)

    def checked(self, ids: Sequence[str]) -> None:
        collected.checked(self._db, self._name, ids)

    def spend(self, dollars: float, cap: float) -> bool:
        return spending.spend(self._db, self._platform, dollars, cap)

    def spent(self) -> float:
        return spending.spent(self._db, self._platform)


def _named(sources: Sequence[AnySource]) -> dict[str, AnySource]:
    """Name each source by its `name`, or else by its kind."""
    named = {}
    for source in sources:
        name = source.name or source.kind
        if name in named:
            raise InputError(
                f"Two sources in renown.toml are called {name!r}. Give each a different `name`."
            )
        named[name] = source
    return named


def follow(
    path: Path,
    sources: Sequence[AnySource],
    brands: Sequence[Brand],
    *,
    once: bool,
    stop: threading.Event,
    score: Callable[[], object],
    alert: Callable[[], object],
) -> dict[str, str]:
    """Run until all sources end or `stop` is set. Return why each failed source failed."""
    failures: dict[str, str] = {}
    halt = threading.Event()

    def run(name: str, source: AnySource) -> None:
        added = 0
        try:
            with Database(path) as db:
                collected.follow(db, name, [brand.name for brand in brands])
                health.record(db, name, "running")
                context = _Context(db, name, source.kind, brands, once, halt)
                for update in source.updates(context):
                    added += collected.apply(db, name, update)
                    context.state = update.state
        except Exception as error:  # any other error's text could hold a secret
            failures[name] = (
                str(error)
                if isinstance(error, RenownError)
                else f"An unexpected {type(error).__name__}."
            )
            log.error("%s failed: %s", name, failures[name])
        with suppress(RenownError), Database(path) as db:  # the database may be what failed
            health.record(db, name, "failed" if name in failures else "stopped", failures.get(name))
        log.info("%s: %s new posts", name, f"{added:,}")

    threads = [
        threading.Thread(target=run, args=item, daemon=True) for item in _named(sources).items()
    ]
    log.info("Collecting from %s", ", ".join(_named(sources)))
    for thread in threads:
        thread.start()
    due, beat = time.monotonic() + _ALERT_SECONDS, time.monotonic()
    try:
        while (
            running := [thread for thread in threads if thread.is_alive()]
        ) and not stop.is_set():
            running[0].join(_TICK_SECONDS)
            score()
            if time.monotonic() > beat + health.BEAT_SECONDS:
                beat = time.monotonic()
                with Database(path) as db:
                    health.beat(db, list(_named(sources)))
            if (began := time.monotonic()) > due:
                alert()
                due = began + max(_ALERT_SECONDS, 5 * (time.monotonic() - began))
    finally:
        halt.set()
        for thread in threads:
            thread.join(10)
    score()
    alert()
    return failures
