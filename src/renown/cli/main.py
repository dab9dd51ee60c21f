"""The `renown` command: its subcommands, messages and exit status."""

import logging
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from renown import __version__
from renown.cli import campaign, forecasting, learning, mining, posts, serve, suggesting, workspace
from renown.errors import InputError, RenownError
from renown.notes import log, printable

app = App(
    name="renown",
    help="What people think of a brand, from social posts.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
app.command(posts.report)
app.command(posts.score)
for command in (
    workspace.init,
    workspace.add,
    workspace.collect,
    serve.serve,
    workspace.export,
    workspace.forget,
):
    app.command(command)
app.command(suggesting.suggest)
app.command(campaign.campaign)
app.command(forecasting.forecast)
app.command(mining.mine)
app.command(learning.train)
app.command(learning.evaluate)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


def run(arguments: Sequence[str]) -> int:
    """Run a command, and return 0 if it is done, 2 for wrong input or usage, and otherwise 1."""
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
    finally:
        log.removeHandler(handler)
    return 0


def main() -> None:
    """Run the process's command line."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that scratch files are removed
    sys.exit(run(sys.argv[1:]))
