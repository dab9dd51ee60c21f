"""Listen on an address, and serve a workspace until stopped."""

import errno
import gc
import os
import secrets
import socket
import threading
import webbrowser
from pathlib import Path
from urllib.parse import quote

import uvicorn

from renown.api.workspace import Workspace
from renown.errors import InputError
from renown.notes import log
from renown.store.settings import SETTINGS
from renown.web.app import create_app
from renown.web.guard import is_loopback

PORT, _SPARE_PORTS = 8765, 20
TOKEN_VARIABLE, _LEAST_TOKEN = "RENOWN_TOKEN", 16


def token_for(host: str) -> str | None:
    """Return the token in the environment or, for any address but loopback, a new one."""
    if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
        return None if is_loopback(host) else secrets.token_urlsafe(24)
    if len(token) < _LEAST_TOKEN or not (token.isascii() and token.isprintable()):
        raise InputError(
            f"{TOKEN_VARIABLE} must be at least {_LEAST_TOKEN} plain characters. "
            "Set a longer one, or unset it to have one made."
        )
    return token


def listen(host: str, port: int | None) -> socket.socket:
    """Return a socket on the port or, with none given, on the first free one from PORT."""
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"--port cannot be {port}. Give 1 to 65535, or 0 for any that is free.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for tried in range(PORT, PORT + _SPARE_PORTS) if port is None else [port]:
        try:
            listener = socket.create_server((host, tried), family=family)
        except OSError as error:
            reason = os.strerror(code) if (code := error.errno or 0) > 0 else "unknown host"
            if code != errno.EADDRINUSE:
                break
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(
        f"Renown cannot listen on {host}, port {tried} ({reason}). Choose another --port or --host."
    )


def server_for(workspace: Workspace, token: str | None = None) -> uvicorn.Server:
    """Return a server that logs no requests, as their addresses could hold the token."""
    config = uvicorn.Config(
        create_app(workspace, token),
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def _can_show_browser() -> bool:
    """Tell whether a browser would open in a window, rather than take over the terminal."""
    has_screen = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return os.name == "nt" or os.uname().sysname == "Darwin" or bool(has_screen)


def serve(folder: Path, host: str, port: int | None, browser: bool) -> None:
    """Serve the workspace in a folder, which is made if there is none."""
    token = token_for(host)
    with listen(host, port) as listener:
        is_there = (folder / SETTINGS).exists()
        server = server_for(Workspace(folder) if is_there else Workspace.create(folder), token)
        name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
        address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"
        is_made_here = token and token != os.environ.get(TOKEN_VARIABLE, "").strip()
        opening = address + (f"?token={quote(token)}" if token else "")
        hint = f"?token=, followed by {TOKEN_VARIABLE}" if token else ""
        log.info("Renown is at %s (Ctrl-C stops it)", opening if is_made_here else address + hint)
        if not is_loopback(host):
            log.warning("The connection is not encrypted: use it only on a network that you trust")
        if browser and _can_show_browser():
            threading.Thread(target=webbrowser.open, args=[opening], daemon=True).start()
        gc.freeze()  # spares each collection the libraries' objects
        server.run([listener])
