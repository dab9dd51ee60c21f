"""Run a call in a process of its own, which gives its memory back and can yield to requests."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from renown.errors import RenownError

Result = TypeVar("Result")
_LOOK_SECONDS = 0.05


def apart(
    call: Callable[[], Result], scratch: Path, stop: threading.Event, *, gently: bool = False
) -> Result:
    """Return what a picklable call returns. `gently` runs it only when the cores are free."""
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        (file := Path(folder, "call")).write_bytes(pickle.dumps(call))
        command = [sys.executable, "-P", "-m", __name__, str(file), str(19 * gently)]
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": folder}) as process:
            while process.poll() is None:
                if stop.wait(_LOOK_SECONDS):
                    process.kill()
        if process.returncode:
            raise RenownError(
                "The work stopped before its end, perhaps for want of memory. "
                "The terminal that runs Renown may say more."
            )
        answer = pickle.loads(file.read_bytes())
    if isinstance(answer, RenownError):
        raise answer
    return answer


def _main(file: Path, niceness: int) -> None:
    if hasattr(os, "nice"):  # before any thread starts, as each keeps the niceness it began with
        os.nice(niceness)
    try:
        answer = pickle.loads(file.read_bytes())()
    except RenownError as error:
        answer = error
    except KeyboardInterrupt:
        sys.exit(130)
    file.write_bytes(pickle.dumps(answer))


if __name__ == "__main__":
    _main(Path(sys.argv[1]), int(sys.argv[2]))
