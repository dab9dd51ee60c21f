"""A workspace opened for browsing: its overview, its posts, and the user's word on them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeVar

import polars as pl

from renown.api.watching import Watcher
from renown.api.workspace import Workspace
from renown.errors import InputError, RenownError
from renown.options import Every
from renown.reputation.browsing.drivers import Driver, drivers
from renown.reputation.browsing.filters import Filters
from renown.reputation.browsing.listing import Listing, complaints, listing
from renown.reputation.browsing.overview import Overview, overview
from renown.reputation.browsing.snapshot import NAMED, Outline, Snapshot
from renown.reputation.sample import random_labels
from renown.reputation.totals import CHANCES
from renown.store import health, lookup, marks

SHOWN_CHARACTERS = 5_000
_WORKERS = ThreadPoolExecutor(2)
Given = ParamSpec("Given")
Found = TypeVar("Found")


def in_turn(work: Callable[Given, Found]) -> Callable[Given, Found]:
    """Run a function on one of two threads, as each thread that works keeps memory of its own."""

    @wraps(work)
    def queued(*given: Given.args, **named: Given.kwargs) -> Found:
        return _WORKERS.submit(work, *given, **named).result()

    return queued


class NotFoundError(InputError):
    """What was asked for is not here."""


class NotReadyError(RenownError):
    """There is no snapshot to answer from."""


class Desk:
    """Figures come from the latest snapshot; texts, labels and corrections from the database."""

    def __init__(self, workspace: Workspace, scratch: Path) -> None:
        self.workspace, self.watcher = workspace, Watcher(workspace, scratch)
        self._labels: tuple[Outline, pl.DataFrame, pl.DataFrame] | None = None

    @property
    def snapshot(self) -> Snapshot:
        """Return the latest snapshot."""
        if (snapshot := self.watcher.snapshot) is None:
            waiting = "The figures are being worked out. Ask again in a moment."
            empty = "The workspace has no posts yet. Add some first."
            raise NotReadyError(self.watcher.trouble or (waiting if self.watcher.busy else empty))
        return snapshot

    def labels(self, snapshot: Snapshot) -> pl.DataFrame | None:
        """Return the labels that count as a random sample, with their `source` and `network`."""
        with self.workspace.database() as db:
            given = marks.labels(db).drop_nulls("label")
        if given.is_empty():
            return None
        if (known := self._labels) and known[0] is snapshot.outline and known[1].equals(given):
            return known[2]
        posts = snapshot.mentions.filter(pl.col("row").is_in(given["row"].implode()))
        posts = posts.with_columns(pl.col(*NAMED).cast(pl.String))
        origins = posts.select("row", "brand", "source", "network")
        usable = random_labels(posts.lazy(), given).join(origins, on=["row", "brand"])
        self._labels = (snapshot.outline, given, usable)
        return usable

    @in_turn
    def overview(self, filters: Filters, every: Every | None = None) -> Overview:
        """Return the overview."""
        return overview(snapshot := self.snapshot, filters, every, self.labels(snapshot))

    @in_turn
    def posts(self, filters: Filters, page: slice, *, queue: bool = False, **which: Any) -> Listing:
        """Return a page of posts or, with `queue`, of complaints, each with its text."""
        with self.workspace.database() as db:
            snapshot, said = self.snapshot, marks.corrections(db)
            found = (complaints if queue else listing)(snapshot, filters, said, page, **which)
            texts = lookup.texts(db, found.posts["row"])
        own = said.select("row", "brand", your_label="label", your_flag="flag")
        posts = (
            found.posts.select(
                "row",
                pl.col(*NAMED).cast(pl.String),
                pl.col("created_at").dt.convert_time_zone(snapshot.outline.timezone),
                *CHANCES,
                "reach",
                "handled",
            )
            .join(texts, on="row", maintain_order="left")
            .join(own, on=["row", "brand"], how="left", maintain_order="left")
            .with_columns(
                pl.col("text").str.head(SHOWN_CHARACTERS),
                cut=(pl.col("text").str.len_chars() > SHOWN_CHARACTERS).fill_null(False),
            )
        )
        return replace(found, posts=posts)

    @in_turn
    def drivers(self, row: int, brand: str) -> list[Driver]:
        """Return the words that drove a mention's score."""
        with self.workspace.database() as db:
            texts = lookup.texts(db, [row])["text"].drop_nulls()
        if texts.is_empty() or (known := self.snapshot.outline.evidence.brands.get(brand)) is None:
            raise NotFoundError(
                f"There is no post {row} about {brand[:60]!r}. It may be forgotten."
            )
        return drivers(texts[0], known, self.workspace.model(self.workspace.settings))

    def correct(
        self, row: int, brand: str, what: Literal["label", "flag", "handled"], value: Any
    ) -> None:
        """Set a mention's label or flag, or whether it is handled; None takes it back."""
        with self.workspace.database() as db:
            if not marks.correct(db, row, brand, what, value):
                raise NotFoundError(f"There is no post {row} about {brand[:60]!r}.")
        if what != "handled":
            self.watcher.hurry()

    def sources(self) -> pl.DataFrame:
        """Return each source's `title`, `posts`, `last` post and `state`, and why it failed.

        The state is "running", "stopped" or "failed" for a live source, and else "imported".
        """
        with self.workspace.database() as db:
            live = health.sources(db)
        if (snapshot := self.watcher.snapshot) is None:
            table = live.with_columns(title="source", posts=0, last=pl.lit(None, live["at"].dtype))
        else:
            table = snapshot.outline.sources.join(live, on="source", how="full", coalesce=True)
        return table.select(
            "source",
            pl.col("title").fill_null(pl.col("source")),
            pl.col("state").fill_null("imported"),
            "reason",
            pl.col("posts").fill_null(0),
            pl.col("last", "at").dt.convert_time_zone(
                snapshot.outline.timezone if snapshot else "UTC"
            ),
        ).sort(pl.col("state") != "failed", -pl.col("posts"), "source")
