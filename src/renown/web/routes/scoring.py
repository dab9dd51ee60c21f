"""The API that scores texts."""

import io
import json
from typing import Any, Literal

import polars as pl
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

import renown
from renown.errors import InputError
from renown.web.queries import Label, Name
from renown.web.site import Here, Site

router = APIRouter(prefix="/api", tags=["Scoring"])
ModelName = Literal["accurate", "fast", "bayes", "lexicon"]


class Texts(BaseModel):
    """Texts to score."""

    texts: list[str | None] = Field(
        description="As many as fit in 10 MB.", examples=[["Orbit is so much better than Lumo"]]
    )
    brand: Name | list[str | None] | None = Field(
        None, description="One name, or one for each text. With none, a text is judged as a whole."
    )
    model: ModelName | None = Field(None, description="By default, the workspace's.")


class Scores(BaseModel):
    """Lists in the order of the texts. Where a text has no score, `flag` says why."""

    model: str
    label: list[Label | None]
    p_negative: list[float | None]
    p_neutral: list[float | None]
    p_positive: list[float | None]
    flag: list[str | None]


def _parsed(body: bytes) -> Texts:
    try:
        return Texts.model_validate(from_json(body, cache_strings=False))
    except ValidationError:
        raise
    except ValueError as error:
        fault = error
    try:  # the quick parser refuses half an emoji, which real posts have
        return Texts.model_validate(json.loads(body))
    except (json.JSONDecodeError, UnicodeError, RecursionError):
        raise InputError(f"The body is not JSON ({fault}). Send an object with texts.") from None


def _scored(site: Site, body: bytes) -> bytes:
    asked, workspace = _parsed(body), site.desk.workspace
    model = renown.load_model(asked.model) if asked.model else workspace.model(workspace.settings)
    brand: Any = asked.brand
    scores = renown.score(asked.texts, brand, model)
    columns = scores.select(pl.all().implode(), model=pl.lit(model.signature))
    columns.write_ndjson(written := io.BytesIO())
    return written.getvalue()


_BODY = {"required": True, "content": {"application/json": {"schema": Texts.model_json_schema()}}}


@router.post("/score", response_model=Scores, openapi_extra={"requestBody": _BODY})
async def score(site: Here, request: Request) -> Response:
    """Score texts toward a brand. Nothing is stored."""
    scores = await run_in_threadpool(_scored, site, await request.body())
    return Response(scores, media_type="application/json")
