"""The application: its routes, and what a failure looks like."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from renown import __version__
from renown.api.desk import NotFoundError, NotReadyError
from renown.api.workspace import Workspace
from renown.errors import InputError, RenownError
from renown.web.guard import Guard
from renown.web.links import Link
from renown.web.rendering import page
from renown.web.routes import analyses, findings, imports, marks, pages, scoring
from renown.web.site import Site

_STATUS = {NotFoundError: 404, NotReadyError: 409, InputError: 422, ClientDisconnect: 400}


class Failure(BaseModel):
    """What went wrong, and what to do about it."""

    detail: str


def _failed(request: Request, error: Exception) -> Response:
    """Answer the API with JSON and a person with a page. No answer repeats a request's body."""
    site, path, headers = request.app.state.site, request.url.path, None
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 503)
    if isinstance(error, RequestValidationError | ValidationError):
        fault = error.errors()[0]
        name = next((p for p in fault["loc"] if p not in ("query", "body", "path")), "The body")
        status, detail = 422, f"{name}: {fault['msg']}."
    elif isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    else:
        detail = site.worded(error)
    wants_page = "text/html" in request.headers.get("accept", "")
    if path.startswith("/api/") or (path.startswith("/download/") and not wants_page):
        return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)
    if isinstance(error, NotReadyError) and not site.desk.watcher.trouble:
        return pages.start_page(site, Link(path, {}))
    return page(site, "failure.html", Link(path, {}), status, detail=detail)


def create_app(workspace: Workspace, token: str | None = None) -> FastAPI:
    """Return the app for a workspace. With a token it answers under any name, but only to that."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.site = site = Site(workspace)
        try:
            yield
        finally:
            site.close()

    app = FastAPI(
        title="Renown",
        version=__version__,
        description="Score texts, and read all that Renown's pages show.",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    failures: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": Failure, "description": "The request cannot be met"}
    }
    for routes in (scoring, findings, marks, imports, analyses, pages):
        app.include_router(routes.router, responses=failures)
    faults = (RenownError, OSError, RequestValidationError, ValidationError, HTTPException)
    for kind in (*faults, ClientDisconnect):
        app.add_exception_handler(kind, _failed)
    app.add_middleware(Guard, token=token)
    return app
