"""Write a file whole or not at all, and never over an input."""

import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from renown.errors import InputError


def check_output(path: Path, endings: Collection[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that could not, or must not, be written."""
    if path.suffix.lower() not in endings:
        raise InputError(f"The output {path} must end in {', '.join(endings)}. Change its name.")
    try:
        if path.is_dir():
            raise InputError(f"The output {path} is a folder. Name a file.")
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(f"The output {path} is also an input. Choose another name.")
        if not path.resolve().parent.is_dir():
            raise InputError(f"There is no folder {path.parent} for the output. Create it first.")
        if path.exists():
            path.open("ab").close()
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} cannot be written ({error.strerror or error}). Close it if it is open, or choose "
        "another place."
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path; the draft takes the file's place only if the block succeeds."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".renown-") as folder:
            draft = Path(folder, target.name)
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from None


@contextmanager
def replacing_folder(path: Path, stamp: str) -> Iterator[Path]:
    """Yield a draft folder that takes `path`'s place if the block succeeds.

    The file `stamp` lists what was written, so that only a folder made here is ever replaced.
    """
    target = path.resolve()
    try:
        ours = (
            {stamp, *(target / stamp).read_text("utf-8").splitlines()}
            if (target / stamp).exists()
            else set()
        )
        if target.exists() and (
            target.is_file() or {item.name for item in target.iterdir()} - ours
        ):
            raise InputError(
                f"{path} exists and holds more than a model that Renown saved. Name a new folder."
            )
        scratch = tempfile.TemporaryDirectory(dir=target.parent, prefix=".renown-")
    except OSError as error:
        raise _unwritable(path, error) from None
    with scratch as folder:
        draft = Path(folder, "new")
        draft.mkdir()
        yield draft
        (draft / stamp).write_text(
            "".join(f"{item.name}\n" for item in sorted(draft.iterdir())), "utf-8"
        )
        if target.exists():
            target.rename(Path(folder, "old"))
        draft.rename(target)
