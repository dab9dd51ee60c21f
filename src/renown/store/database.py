"""One connection to a workspace's SQLite file, with frames in and out."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import polars as pl
from adbc_driver_sqlite import dbapi

from renown.errors import InputError, RenownError

APPLICATION = 0x52454E4F  # "RENO"
MIGRATIONS = [Path(__file__).with_name(f"format_{number}.sql") for number in (1, 2)]
"""The n-th file takes a database from format n - 1 to format n. A released one never changes."""
PAGE_ROWS = 50_000
_WAIT_MS = 600_000
_WRITERS: dict[Path, threading.Lock] = defaultdict(threading.Lock)
"""Threads of one process queue here, which is quicker than SQLite's sleeping and trying again."""


class StoreError(RenownError):
    """The database could not be read or written."""


class Database:
    """For one thread. Times are whole microseconds since 1970, in UTC."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._translated():
            self._connection = dbapi.connect(str(path), autocommit=True)
        try:
            for pragma in (
                f"busy_timeout = {_WAIT_MS}",
                "cache_size = -65536",
                "wal_autocheckpoint = 10000",
                "secure_delete = FAST",
            ):
                self.query(f"PRAGMA {pragma}")
            self._migrate()
            self.run("PRAGMA synchronous = NORMAL")
        except BaseException:
            self._connection.close()
            raise

    def __enter__(self) -> Self:
        """Return the open database."""
        return self

    def __exit__(self, *_: object) -> None:
        """Close it."""
        self._connection.close()

    def _format(self) -> int:
        found, owner, tables = self.query(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) "
            "FROM pragma_user_version, pragma_application_id"
        ).row(0)
        if tables and owner != APPLICATION:
            raise InputError(f"{self.path} is some other program's database. Move it away.")
        if found > len(MIGRATIONS):
            raise InputError(
                f"{self.path} has format {found}, from a newer Renown; "
                f"this one knows {len(MIGRATIONS)}. Upgrade Renown."
            )
        return int(found)

    def _migrate(self) -> None:
        if self._format() == len(MIGRATIONS):
            return
        self.query("PRAGMA journal_mode = WAL")
        with self.writing():
            for migration in MIGRATIONS[self._format() :]:  # another process may have been first
                for statement in migration.read_text("utf-8").split(";\n\n"):
                    self.run(statement)
            self.run(f"PRAGMA application_id = {APPLICATION}")
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (dbapi.Error, pl.exceptions.ComputeError) as error:
            if "not a database" in str(error) or "malformed" in str(error):
                raise InputError(
                    f"{self.path} is damaged, or not a database. Restore it from a backup."
                ) from error
            raise StoreError(
                f"{self.path} could not be read or written ({str(error).splitlines()[0]}). "
                "If the disk is full, free some space and run the command again: "
                "nothing that was stored is lost."
            ) from error

    def query(self, sql: str, *values: Any) -> pl.DataFrame:
        """Return a statement's rows. The first PAGE_ROWS of them settle the columns' types."""
        with self._translated(), self._connection.cursor() as cursor:
            cursor.adbc_statement.set_options(**{"adbc.sqlite.query.batch_rows": str(PAGE_ROWS)})
            cursor.execute(sql, values or None)
            return cursor.fetch_polars()

    def run(self, sql: str, *values: Any) -> None:
        """Run a statement once."""
        self.query(sql, *values)

    def each(self, sql: str, rows: pl.DataFrame) -> int:
        """Run a statement for each row of a frame, and return how many rows it changed."""
        if rows.is_empty():
            return 0
        with self._translated(), self._connection.cursor() as cursor:
            cursor.executemany(sql, rows.rechunk())
            return cursor.rowcount

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        self.run(f"BEGIN {kind}")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with suppress(StoreError):  # after a full disk, SQLite has rolled back by itself
                self.run("ROLLBACK")
            raise

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Commit all the block's changes, or none. It waits its turn."""
        with _WRITERS[self.path], self._transaction("IMMEDIATE"):
            yield

    def reading(self) -> Any:
        """Return a context that sees the database as it was at its first read."""
        return self._transaction("DEFERRED")
