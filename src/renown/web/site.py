"""All that one server holds: the open workspace, uploaded files, imports and results."""

import re
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import Depends, Request

from renown.api.desk import Desk, NotFoundError
from renown.api.previewing import Preview
from renown.api.result import Result
from renown.api.workspace import Workspace
from renown.errors import RenownError
from renown.notes import log

EXAMPLE = Path(__file__).with_name("example.csv.gz")
_EXAMPLE_BRANDS = ["Lumo=@lumo,lumo app", "Kestrel Air"]
_KEPT = 8
Item = TypeVar("Item")


class Shelf(Generic[Item]):
    """The last few things of a kind, each under an id that cannot be guessed."""

    def __init__(self, noun: str, discard: Callable[[Item], object] = lambda _: None) -> None:
        self._noun, self._discard = noun, discard
        self._items: dict[str, Item] = {}
        self._lock = threading.Lock()

    def put(self, item: Item) -> str:
        """Keep an item, in place of the oldest if need be, and return its id."""
        with self._lock:
            self._items[key := secrets.token_hex(8)] = item
            if len(self._items) > _KEPT:
                self._discard(self._items.pop(next(iter(self._items))))
        return key

    def __getitem__(self, key: str) -> Item:
        """Return an item."""
        if (item := self._items.get(key)) is None:
            raise NotFoundError(f"That {self._noun} is no longer here. Please start again.")
        return item


@dataclass
class Upload:
    """A file in a folder of its own, and the last look at it."""

    path: Path
    preview: Preview | None = None

    def discard(self) -> None:
        """Remove the file."""
        shutil.rmtree(self.path.parent, ignore_errors=True)


@dataclass
class Import:
    """How far an import has come. `rows` counts the rows by their fate, once it is done."""

    stage: Literal["reading", "scoring", "summing", "done", "failed"] = "reading"
    done: int = 0
    total: int = 0
    rows: dict[str, int] | None = None
    detail: str | None = None


class Site:
    """`desk` is the user's own workspace or, while they try it, the example."""

    def __init__(self, workspace: Workspace) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="renown-", ignore_cleanup_errors=True)
        self.scratch = Path(self._scratch.name)
        self.own = self.desk = Desk(workspace, self.scratch)
        self.uploads = Shelf[Upload]("file", Upload.discard)
        self.imports, self.results = Shelf[Import]("import"), Shelf[Result]("result")
        self.long_work = threading.Lock()
        """Reports and analyses read the whole workspace, so they take turns."""
        self._example: Desk | None = None

    def close(self) -> None:
        """Stop the background work, and remove all temporary files."""
        for desk in filter(None, (self.own, self._example)):
            desk.watcher.close()
        self._scratch.cleanup()

    def folder(self) -> Path:
        """Return a new, private folder."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def worded(self, message: object) -> str:
        """Return a message without temporary folders, and with options named as on a form."""
        text = re.sub(re.escape(str(self.scratch)) + r"[/\\]\w+[/\\]", "", str(message))
        return re.sub(r"--([a-z][a-z-]*)", lambda name: f"“{name[1].replace('-', ' ')}”", text)

    def show_example(self) -> None:
        """Open invented posts in a temporary workspace, which leaves the user's own untouched."""
        with self.long_work:
            if self._example is None:
                workspace = Workspace.create(self.folder(), _EXAMPLE_BRANDS)
                workspace.add(EXAMPLE, source="Invented posts")
                self._example = Desk(workspace, self.scratch)
                self._example.watcher.refresh()
            self.desk = self._example

    def start_import(self, upload: Upload, **choices: Any) -> str:
        """Add a file to the user's own workspace in the background, and return the import's id."""
        job, desk = Import(), self.own

        def progress(done: int, total: int) -> None:
            job.stage, job.done, job.total = "scoring", done, total

        def run() -> None:
            try:
                with desk.watcher.paused:
                    job.rows = desk.workspace.add(upload.path, progress=progress, **choices)
                    job.stage = "summing"
                    desk.watcher.refresh()
                upload.discard()
                self.desk, job.stage = desk, "done"
            except Exception as error:  # a thread has no one to raise it to
                if not isinstance(error, RenownError):
                    log.exception("The import failed")
                job.detail, job.stage = self.worded(error), "failed"

        threading.Thread(target=run, daemon=True).start()
        return self.imports.put(job)


async def _site(request: Request) -> Site:
    return request.app.state.site


Here = Annotated[Site, Depends(_site)]
