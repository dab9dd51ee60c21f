"""The API of all that the pages show."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response
from pydantic_core import to_json

from renown.reputation.browsing.drivers import Driver
from renown.reputation.browsing.listing import Listing
from renown.views.browsing import overview_data
from renown.web.queries import ComplaintsQuery, Name, OverviewQuery, PostsQuery
from renown.web.site import Here, Site

router = APIRouter(prefix="/api", tags=["Findings"])
Row = Annotated[int, Path(ge=0, lt=2**53, description="A post's `row`, as lists give it.")]


def as_json(data: Any) -> Response:
    """Return plain data as a response, much sooner than FastAPI's own encoder would."""
    return Response(to_json(data, inf_nan_mode="null"), media_type="application/json")


def stamp(site: Site) -> str:
    """Return a text that changes whenever the pages' figures do."""
    watcher = site.desk.watcher
    return f"{site.desk is site.own:d}-{watcher.version}-{bool(watcher.trouble):d}"


@router.get("/status")
def status(site: Here) -> Response:
    """Tell what the workspace holds, which filters it offers, and how each source is doing.

    `version` changes whenever the figures do, and `busy` is true while new ones are worked out.
    """
    watcher = site.desk.watcher
    outline = watcher.snapshot and watcher.snapshot.outline
    held = outline and {
        "brands": list(outline.evidence.brands),
        "networks": outline.networks,
        "themes": outline.themes,
        "times": outline.times,
        "timezone": outline.timezone,
        "model": outline.evidence.model,
    }
    return as_json(
        {
            "version": stamp(site),
            "busy": watcher.busy,
            "trouble": watcher.trouble or None,
            "example": site.desk is not site.own,
            "workspace": held,
            "sources": site.desk.sources().to_dicts(),
        }
    )


@router.get("/overview")
def overview(site: Here, query: Annotated[OverviewQuery, Query()]) -> Response:
    """Give each brand's figures, trend, changes, themes and what was left out.

    The names are those of the JSON report.
    """
    return as_json(overview_data(site.desk.overview(query.filters(site.desk), query.every)))


def _listed(found: Listing, **more: Any) -> Response:
    counts = {"total": found.total, "unsearched": found.unsearched}
    return as_json(counts | more | {"posts": found.posts.to_dicts()})


@router.get("/posts")
def posts(site: Here, query: Annotated[PostsQuery, Query()]) -> Response:
    """List the posts behind any figure, a page at a time, with their `total`."""
    return _listed(query.listing(site.desk))


@router.get("/complaints")
def complaints(site: Here, query: Annotated[ComplaintsQuery, Query()]) -> Response:
    """List the complaint queue, the most pressing first, with a count for each theme."""
    found = query.listing(site.desk)
    return _listed(found, themes=None if found.themes is None else found.themes.to_dicts())


@router.get("/posts/{row}/words", response_model=list[Driver])
def words(site: Here, row: Row, brand: Name) -> Response:
    """Give the words that drove a post's score for a brand. Places count Unicode code points."""
    return as_json([asdict(driver) for driver in site.desk.drivers(row, brand)])
