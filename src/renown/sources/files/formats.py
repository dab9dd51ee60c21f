"""Tell a file's format from its first bytes, and hand it to that format's reader."""

import gzip
import re
import shutil
import signal
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet
import polars as pl

from renown.errors import InputError
from renown.notes import Notes
from renown.options import ReadOptions
from renown.schema import BATCH_ROWS
from renown.sources.files.delimited import read_delimited
from renown.sources.files.records import read_records
from renown.sources.files.rows import check_lines, check_unpacked, check_width, located
from renown.sources.files.workbook import read_workbook

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_GZIP, _ZSTANDARD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_SAMPLE_BYTES = 8_000_000
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_JSON = re.compile(r'\s*(\{\s*["}]|([\w.]+ = )?\[\s*([{\[\]]|"[^\n"]*"\s*[,\]]|$))')


def read_rows(
    name: str, path: Path, options: ReadOptions, scratch: Path, notes: Notes, prose: bool = True
) -> Iterator[pl.DataFrame]:
    """Yield a file's rows in batches. "-" is standard input; with `prose`, .txt is text lines."""
    try:
        if str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
            path = _spool(path, scratch)
        with path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
    except FileNotFoundError:
        raise InputError(f"There is no file {name}. Check its name and folder.") from None
    except OSError as error:
        raise InputError(
            f"{name} cannot be opened ({error.strerror}). Name a file that you can read."
        ) from None
    if sample.startswith((_GZIP, _ZSTANDARD)):
        yield from read_rows(
            name, _unpack(name, path, sample, scratch, notes), options, scratch, notes, prose
        )
    elif sample.startswith(b"PAR1"):
        yield from _read_parquet(name, path)
    elif sample.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from read_workbook(name, path, options, notes)
    elif sample:
        try:
            yield from _read_text(name, path, sample, options, notes, prose)
        except UnicodeError as error:
            raise InputError(f"{name} cannot be decoded ({error}). Check --encoding.") from None


def _spool(path: Path, scratch: Path) -> Path:
    """Copy a pipe to a file, which can be read more than once."""
    if sys.platform != "win32":  # Polars makes a wait for input go on after Ctrl-C
        signal.siginterrupt(signal.SIGINT, True)
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
        if str(path) == "-":
            shutil.copyfileobj(sys.stdin.buffer, copy)
        else:
            with path.open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
    return Path(copy.name)


def _unpack(name: str, path: Path, sample: bytes, scratch: Path, notes: Notes) -> Path:
    if path.suffix == ".unpacked":
        raise InputError(f"{name} is an archive inside an archive. Unpack it first.")
    wide_window = {int(zstd.DecompressionParameter.window_log_max): 31}  # as Reddit dumps need
    with (
        gzip.open(path)
        if sample.startswith(_GZIP)
        else zstd.open(path, options=wide_window) as packed,
        tempfile.NamedTemporaryFile(suffix=".unpacked", dir=scratch, delete=False) as copy,
    ):
        try:
            while block := packed.read1(1 << 20):
                copy.write(block)
                check_unpacked(name, copy.tell())
        except EOFError:
            notes.warn(f"{name}: the archive is cut off; any rows after the cut are missing")
        except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
            raise InputError(f"{name} is a damaged archive ({error}). Fetch it again.") from None
    return Path(copy.name)


def _read_parquet(name: str, path: Path) -> Iterator[pl.DataFrame]:
    try:
        rows = pl.scan_parquet(path, glob=False)
        check_width(name, rows.collect_schema().len())
        for start in range(0, rows.select(pl.len()).collect().item(), BATCH_ROWS):
            batch = rows.slice(start, BATCH_ROWS).collect()
            yield located(batch, range(start + 1, start + 1 + batch.height))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} is a damaged Parquet file. Export it again.") from error


def encoding_of(sample: bytes, options: ReadOptions) -> str | None:
    """Return the encoding of a text that starts so, or None if it is binary."""
    if options.encoding:
        return options.encoding
    found = chardet.detect(
        sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, prefer_superset=False
    )["encoding"]
    return "utf-8" if found == "ascii" else found


def _read_text(
    name: str, path: Path, sample: bytes, options: ReadOptions, notes: Notes, prose: bool
) -> Iterator[pl.DataFrame]:
    if not (encoding := encoding_of(sample, options)):
        raise InputError(
            f"{name} is a binary file, not one of posts. Renown reads CSV, TSV, xlsx, JSON, "
            "JSON Lines, Parquet and plain text; if it is one of those, pass --encoding."
        )
    if not options.encoding and not encoding.lower().startswith("utf"):
        notes.warn(
            f"{name} is not valid UTF-8, and was read as {encoding}. "
            "If its accents or emoji look garbled, pass --encoding utf-8, or its real encoding"
        )
    kind = Path(name.lower().removesuffix(".gz")).suffix
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        if _JSON.match(sample[:4096].decode(encoding, "replace")) or kind in (
            ".json",
            ".jsonl",
            ".ndjson",
        ):
            yield from read_records(name, file)
        else:
            check_lines(name, path)
            yield from read_delimited(name, file, options, prose=prose and kind == ".txt")
