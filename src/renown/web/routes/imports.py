"""The API that brings posts in: upload a file, look at it, and import it."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from renown.api.previewing import Preview, columns_of
from renown.brands.brand import Brand, parse_brands
from renown.errors import InputError
from renown.options import DateOrder
from renown.web.queries import Form, Name
from renown.web.routes.findings import as_json
from renown.web.routes.scoring import ModelName
from renown.web.site import Here, Import, Upload

router = APIRouter(prefix="/api", tags=["Importing"])
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Made(BaseModel):
    """What later requests call the new thing."""

    id: str


class Reading(Form):
    """What Renown should not work out for itself. Give a column as "none" to do without it."""

    text_column: Name | None = None
    time_column: Name | None = None
    author_column: Name | None = None
    brand_column: Name | None = None
    date_order: DateOrder | None = None
    timezone: Name | None = Field(None, description="The zone of times that state none.")
    sheet: Name | None = Field(None, description="The sheet of a workbook that holds the posts.")

    def options(self) -> dict[str, Any]:
        """Return the options that were given."""
        return self.model_dump(include=set(Reading.model_fields), exclude_none=True)


class Choices(Reading):
    """How to import a file."""

    brands: list[Name] = Field([], description="Each as NAME, NAME=term,term or NAME=rule.")
    assign_brand: Name | None = Field(None, description="Take every post to be about this brand.")
    model: ModelName | None = Field(None, description="A model for the whole workspace.")


def _safe(name: str) -> str:
    """Return a file name that means nothing but a file, on any system."""
    plain = re.sub(r"[^\w. ()-]+", "_", re.split(r"[/\\]", name)[-1])[-60:].strip(". ") or "posts"
    return "_" * bool(re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)\b", plain)) + plain


@router.post("/uploads", status_code=201, openapi_extra={"requestBody": {"content": _BYTES}})
async def upload(site: Here, request: Request, name: Name = "posts.csv") -> Made:
    """Take a file of up to 2 GB as the request's body: posts, or a sheet of airings or outcomes."""
    made = Upload(site.folder() / _safe(name))
    try:
        with made.path.open("wb") as file:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
    except BaseException:
        made.discard()
        raise
    return Made(id=site.uploads.put(made))


@router.get("/uploads/{upload}")
def preview(site: Here, upload: str, reading: Annotated[Reading, Query()]) -> Response:
    """Say what the file's columns hold, show its first posts, and guess at its brands.

    If the file cannot be read as it is, `trouble` says which choice would help.
    """
    file = site.uploads[upload]
    known: dict[str, Any] = {"name": file.path.name, "columns": []}
    try:
        known["columns"] = columns_of(file.path, reading.options())
        file.preview = found = Preview.of(file.path, reading.options())
    except InputError as error:
        file.preview = None
        return as_json(known | {"trouble": site.worded(error)})
    return as_json(
        known
        | {"rows": found.rows, "layout": found.layout, "roles": found.roles}
        | {"notes": [site.worded(note) for note in found.notes], "first": found.first.to_dicts()}
        | {"names": found.names(), "exact": found.is_whole}
    )


@router.get("/uploads/{upload}/matches")
def matches(site: Here, upload: str, brand: Name, terms: bool = False) -> Response:
    """Count the file's posts about a brand and, with `terms`, suggest terms that it misses."""
    file, parsed = site.uploads[upload], Brand.parse(brand)
    file.preview = found = file.preview or Preview.of(file.path, {})
    counted = {"posts": found.matches(parsed), "exact": found.is_whole}
    return as_json(counted | ({"terms": found.terms(parsed)} if terms else {}))


@router.post("/uploads/{upload}/import", status_code=202)
def start_import(site: Here, upload: str, choices: Choices) -> Made:
    """Add the file's posts to the workspace and score them, in the background."""
    given = choices.model_dump(include={"assign_brand", "model"}) | choices.options()
    brands = parse_brands(choices.brands)
    return Made(id=site.start_import(site.uploads[upload], brands=brands, **given))


@router.get("/imports/{job}")
def progress(site: Here, job: str) -> Import:
    """Tell how far an import has come."""
    return site.imports[job]


@router.put("/example", status_code=204)
def show_example(site: Here) -> None:
    """Show invented posts in a temporary workspace, in place of your own."""
    site.show_example()


@router.delete("/example", status_code=204)
def leave_example(site: Here) -> None:
    """Show your own workspace again."""
    site.desk = site.own
