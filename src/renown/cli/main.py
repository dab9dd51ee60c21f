"""The `renown` command: its messages and exit status."""

import logging
import sys
from collections.abc import Sequence

from renown.cli.process import forgiving, interruptible
from renown.errors import InputError, RenownError
from renown.notes import log, printable


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


def run(arguments: Sequence[str]) -> int:
    """Run a command, and return 0 if it is done, 2 for wrong input or usage, and otherwise 1."""
    from cyclopts import CycloptsError

    from renown.cli.commands import app

    handler = logging.StreamHandler()
    handler.setFormatter(_Plain())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        log.error("Error: %s See renown --help.", error)
        return 2
    except (RenownError, OSError) as error:
        log.error("Error: %s", error)
        return 2 if isinstance(error, InputError) else 1
    except MemoryError:
        log.error("Error: There is not enough memory. Close other programs, or split the input.")
        return 1
    finally:
        log.removeHandler(handler)
    return 0


def main() -> None:
    """Run the process's command line."""
    with interruptible():
        sys.stdout, sys.stderr = forgiving(sys.stdout), forgiving(sys.stderr)
        sys.exit(run(sys.argv[1:]))
