"""Keep a snapshot of a workspace fresh in the background, while the last one serves."""

import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from renown.api.apart import Result, apart
from renown.api.workspace import Workspace
from renown.errors import RenownError
from renown.notes import log
from renown.reputation.browsing.snapshot import Outline, Snapshot, write_snapshot
from renown.store import lookup, marks, posts

FEW_POSTS = 20_000
"""Up to this many posts, work is done sooner here than a process could start."""
_LOOK_SECONDS, _REST = 0.5, 2.0
"""After making a snapshot, the watcher rests for `_REST` times as long."""


def _outline(folder: Path, into: Path) -> Outline:
    workspace = Workspace(folder)
    with workspace.evidence() as evidence:
        return write_snapshot(evidence, workspace.settings.timezone, into)


class Watcher:
    """Holds the latest snapshot, or None while there are no posts. `version` counts them."""

    def __init__(self, workspace: Workspace, scratch: Path) -> None:
        self.workspace, self._scratch = workspace, scratch
        self.snapshot: Snapshot | None = None
        self.version = 0
        self.busy, self.trouble = True, ""
        self._made_from: object = None
        self._folder: Path | None = None
        self._stop, self._wake = threading.Event(), threading.Event()
        self.paused = threading.RLock()
        """Hold this to keep a snapshot from being made of half an import."""
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Stop watching, and end any work in another process."""
        self._stop.set()
        self._wake.set()
        self._thread.join(10)

    def hurry(self) -> None:
        """Look for changes now."""
        self._wake.set()

    def work(self, call: Callable[[], Result], gently: bool = False) -> Result:
        """Run a call that reads the whole workspace."""
        with self.workspace.database() as db:
            is_small = posts.last_row(db) <= FEW_POSTS
        return call() if is_small else apart(call, self._scratch, self._stop, gently=gently)

    def refresh(self, gently: bool = False) -> None:
        """Make a new snapshot if the posts, the settings or the corrections have changed."""
        with self.paused:
            with self.workspace.database() as db, db.reading():
                stored = lookup.standing(db)
                said = marks.corrections(db).drop("handled")
            said = said.filter(pl.any_horizontal(pl.col("label", "flag").is_not_null()))
            try:
                now = (stored, said.rows(), settings := self.workspace.settings)
                if now != self._made_from:
                    self.busy, self._made_from = True, now
                    self._replace(bool(stored[1] and settings.brands), gently)
                    self.busy, self.trouble = False, ""
                    if self.snapshot:  # so that the first post opened is marked at once
                        self.workspace.model(settings).describe(pl.Series(["ready"]))
            except RenownError as error:
                self.trouble, self._made_from = str(error), None
            finally:
                self.busy = False

    def _replace(self, has_posts: bool, gently: bool) -> None:
        folder, snapshot = Path(tempfile.mkdtemp(dir=self._scratch)), None
        try:
            if has_posts:
                call = partial(_outline, self.workspace.folder, folder)
                snapshot = Snapshot.open(self.work(call, gently), folder)
            self.snapshot, self.version = snapshot, self.version + 1
            folder, self._folder = self._folder or folder, folder
        finally:
            if folder != self._folder:
                shutil.rmtree(folder, ignore_errors=True)

    def _watch(self) -> None:
        seen, due = None, 0.0
        with self.workspace.database() as db:
            while not self._stop.is_set():
                began = time.monotonic()
                try:
                    now = (lookup.commits(db), self.workspace.files[0].stat().st_mtime_ns)
                    if now != seen and began >= due:
                        seen = now
                        self.refresh(gently=self.snapshot is not None)
                        due = time.monotonic() + _REST * (time.monotonic() - began)
                except Exception as error:  # the last snapshot serves on, and the pages say why
                    self.busy, self.trouble = False, f"The figures could not be renewed: {error}"
                    log.exception("%s", self.trouble)
                    due = began + 60
                    self._stop.wait(10)
                if self._wake.wait(_LOOK_SECONDS):
                    self._wake.clear()
                    due = 0.0
