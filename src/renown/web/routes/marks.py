"""The API of the user's word: labels for the random sample, and corrections of single posts."""

from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, Field

from renown.api import labelling
from renown.views.data import nested
from renown.web.queries import Label, Name, SampleQuery
from renown.web.routes.findings import Row, as_json
from renown.web.site import Here

router = APIRouter(prefix="/api", tags=["Labels and corrections"])
Verdict = Literal[
    "count", "own account", "off topic", "spam", "coordinated", "flooding", "copy", "repost"
]


class Correction(BaseModel):
    """Only the fields that are given change, and null takes a correction back."""

    brand: Name = Field(description="The brand that the post is about.")
    label: Label | None = Field(None, description="The right label; null takes it back.")
    flag: Verdict | None = Field(None, description="Why to leave it out, or `count` to keep it.")
    handled: bool | None = Field(None, description="Whether the complaint has been dealt with.")


class Draw(BaseModel):
    """Whose opinions to draw from."""

    brand: Name = Field(description="One of the workspace's brands.")


class Judgement(BaseModel):
    """A label for a drawn post."""

    label: Label | None = Field(description="Null takes the label back.")


@router.patch("/posts/{row}", status_code=204)
def correct(site: Here, row: Row, said: Correction) -> None:
    """Correct one post, or mark it as handled. This never enters the random sample."""
    for what in ("label", "flag", "handled"):
        if what in said.model_fields_set:
            site.desk.correct(row, said.brand, what, getattr(said, what))


@router.post("/sample", status_code=204)
def draw(site: Here, wanted: Draw) -> None:
    """Draw a random sample of a brand's opinions, to label."""
    labelling.begin(site.desk, wanted.brand)


@router.get("/sample")
def sample(site: Here, query: Annotated[SampleQuery, Query()]) -> Response:
    """Give the `next` post to label, without the model's guess, and the figures so far."""
    state = labelling.labelling(site.desk, query.named(site.desk), query.after)
    by_model, now = nested(state.figures).to_dicts()
    return as_json(asdict(state) | {"figures": now, "figures_by_model": by_model})


@router.put("/sample/{ticket}", status_code=204)
def label(
    site: Here, ticket: Annotated[str, Path(pattern=r"^[\w-]{1,100}$")], said: Judgement
) -> None:
    """Label a drawn post, or take its label back."""
    labelling.give(site.desk, ticket, said.label)
