"""`renown serve`."""

from contextlib import suppress
from typing import Annotated

from cyclopts import Parameter

from renown.cli.shared import HERE, Folder


def serve(
    *,
    workspace: Folder = HERE,
    port: int | None = None,
    host: str = "127.0.0.1",
    browser: Annotated[bool, Parameter(negative="--no-browser")] = True,
) -> None:
    """Open the workspace in the browser, making it if there is none.

    Parameters
    ----------
    port
        The port to listen on. By default, the first that is free from 8765.
    host
        The address to listen on. Any but loopback demands a token: RENOWN_TOKEN, or a new one.
    browser
        Whether to open the browser.
    """
    from renown.web import server

    with suppress(KeyboardInterrupt):
        server.serve(workspace, host, port, browser)
