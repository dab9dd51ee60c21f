"""The pages."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from renown.api.desk import NotFoundError
from renown.api.labelling import labelling
from renown.reputation.browsing.overview import Overview
from renown.views.analysis import page_values
from renown.views.browsing import answer, leading_changes, overview_charts, overview_data
from renown.views.charts import PALETTE
from renown.views.data import nested
from renown.web.links import Link
from renown.web.queries import ComplaintsQuery, OverviewQuery, PostsQuery, SampleQuery
from renown.web.reference import reference
from renown.web.rendering import assets, page
from renown.web.routes.findings import stamp
from renown.web.site import Here, Site

router = APIRouter(include_in_schema=False)


def start_page(site: Site, here: Link) -> Response:
    """Return the page that takes a file, or else one that waits for the first figures."""
    watcher, settings = site.desk.watcher, site.own.workspace.settings
    version, is_waiting = stamp(site), watcher.busy and watcher.snapshot is None
    if is_waiting and here.path != "/add":
        return page(site, "waiting.html", here, version=version)
    return page(
        site,
        "start.html",
        here,
        version=version,
        settings=settings,
        is_new=site.own.watcher.snapshot is None,
        sources=site.own.sources().to_dicts(),
    )


def _colours(site: Site, found: Overview) -> list[str]:
    """Return the brands that get a colour. While there are few, each keeps its own."""
    every = list(site.desk.snapshot.outline.evidence.brands)
    return every if len(every) <= len(PALETTE) else found.brands["brand"][: len(PALETTE)].to_list()


@router.get("/")
def overview(site: Here, query: Annotated[OverviewQuery, Query()]) -> Response:
    """Show where the brands stand."""
    version, desk = stamp(site), site.desk
    found = desk.overview(filters := query.filters(desk), query.every)
    data, colours = overview_data(found, trend=False), _colours(site, found)
    told = {(b["name"], c["rank"]): c for b in data["brands"] for c in b["changes"]}
    changes: list[dict[str, Any]] = [
        told[brand, own] | {"brand": brand, "rank": rank}
        for brand, own, rank in leading_changes(found)["brand", "own_rank", "rank"].rows()
    ]
    return page(
        site,
        "overview.html",
        Link.of("/", query),
        version=version,
        **data,
        answer=answer(found, not (query.theme or query.source or query.network)),
        span=filters.period,
        changes=changes,
        all_changes=len(told),
        colours=dict(zip(colours, PALETTE, strict=False)),
        specs=overview_charts(found, colours),
        sources=desk.sources().to_dicts(),
    )


@router.get("/add")
def add(site: Here) -> Response:
    """Take a file of posts."""
    return start_page(site, Link("/add", {}))


def _listed(site: Site, name: str, query: PostsQuery | ComplaintsQuery) -> Response:
    found, here = query.listing(site.desk), Link.of(f"/{name}", query)
    period = query.filters(site.desk).period
    values = {"found": found, "query": query, "pages": query.pages(found), "span": period}
    return page(site, f"{name}.html", here, **values)


@router.get("/posts")
def posts(site: Here, query: Annotated[PostsQuery, Query()]) -> Response:
    """Show the posts behind a figure."""
    return _listed(site, "posts", query)


@router.get("/complaints")
def complaints(site: Here, query: Annotated[ComplaintsQuery, Query()]) -> Response:
    """Show the complaint queue."""
    return _listed(site, "complaints", query)


@router.get("/label")
def label(site: Here, query: Annotated[SampleQuery, Query()]) -> Response:
    """Show the next post of the random sample."""
    state = labelling(site.desk, query.named(site.desk), query.after)
    by_model, now = nested(state.figures).to_dicts()
    return page(site, "label.html", Link.of("/label", query), state=state, before=by_model, now=now)


@router.get("/campaign")
@router.get("/forecast")
def analysis(site: Here, request: Request, result: str | None = None) -> Response:
    """Show a form, and its last result."""
    path, brands = request.url.path, list(site.desk.snapshot.outline.evidence.brands)
    shown = page_values(site.results[result].analysis) if result else {}
    here = Link(path, dict(request.query_params))
    return page(site, f"{path[1:]}.html", here, brands=brands, result=result, **shown)


@router.get("/docs")
def docs(site: Here, request: Request) -> Response:
    """Show the API's reference."""
    groups = reference(request.app.openapi())
    return page(site, "reference.html", Link("/docs", {}), groups=groups, base=request.base_url)


@router.get("/assets/{name}")
async def asset(name: str) -> Response:
    """Serve a script or a style sheet. Its address changes with its content."""
    if name not in assets():
        raise NotFoundError("There is no such file.")
    content, kind = assets()[name]
    return Response(content, headers={"Cache-Control": "private, max-age=86400"}, media_type=kind)
