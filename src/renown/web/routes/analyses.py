"""The API of work that reads the whole workspace: campaigns, forecasts and downloads."""

import shutil
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from pydantic import Field
from starlette.background import BackgroundTask

from renown.api import jobs
from renown.options import DateOrder, Every
from renown.web.queries import Filtered, Form, Moment, Name
from renown.web.routes.findings import as_json
from renown.web.site import Here, Site

router = APIRouter()
Whole = Literal["html", "xlsx", "json"]
_FILE: dict[str, Any] = {"tags": ["Downloads"], "response_class": FileResponse}


class Campaign(Form):
    """Give a `start`, or a sheet of `airings`."""

    brand: Name | None = Field(None, description="The advertiser; the other brands are controls.")
    start: Moment | None = Field(None, description="The day or time at which it began.")
    end: Moment | None = Field(None, description="Its last day.")
    airings: Name | None = Field(None, description="The id of an uploaded sheet of airings.")
    minutes: int | None = Field(None, description="For how long after an airing posts count.")
    date_order: DateOrder | None = Field(None, description="How to read dates such as 03/04/25.")


class Forecast(Form):
    """A sheet of outcomes, and which of its columns is which, where that is not plain."""

    kind: Literal["series", "launches", "benchmarks"] = "series"
    outcomes: Name = Field(description="The id of an uploaded sheet.")
    outcome_column: Name | None = None
    date_order: DateOrder | None = Field(None, description="How to read dates such as 03/04/25.")
    brand: Name | None = Field(None, description="For a series: whose posts predict it.")
    date_column: Name | None = Field(None, description="For a series.")
    cutoff: Name | None = Field(None, description="For a series: when a value is known, as 16:00.")
    item_column: Name | None = Field(None, description="For launches and benchmarks.")
    release_column: Name | None = Field(None, description="For launches.")
    after_days: int = Field(0, description="For launches: days from release to the outcome.")


_FIELDS = {
    "series": {"brand", "date_column", "cutoff"},
    "launches": {"item_column", "release_column", "after_days"},
    "benchmarks": {"item_column"},
}


class ReportQuery(Form):
    """A report covers every source and theme."""

    since: date | None = None
    until: date | None = None
    brand: Name | None = None
    every: Every | None = None


def _worked(site: Site, job: Callable[..., Any], *given: Any, **options: Any) -> Any:
    with site.long_work:
        return site.desk.watcher.work(partial(job, site.desk.workspace.folder, *given, **options))


def _kept(site: Site, result: Any) -> Response:
    found = result.analysis
    tables = {name.lower(): table.to_dicts() for name, table in found.tables.items()}
    told = {"id": site.results.put(result), "title": found.title, "summary": found.sentences}
    return as_json(told | {"tables": tables})


@router.post("/api/campaign", tags=["Analyses"])
def campaign(site: Here, asked: Campaign) -> Response:
    """Measure the lift from a campaign, or rank the airings of ads."""
    airings = site.uploads[asked.airings].path if asked.airings else None
    return _kept(site, _worked(site, jobs.campaign, **asked.model_dump() | {"airings": airings}))


@router.post("/api/forecast", tags=["Analyses"])
def forecast(site: Here, asked: Forecast) -> Response:
    """Say whether buzz predicts a series, launches, or the scores of a survey."""
    options = asked.model_dump(include={"outcome_column", "date_order", *_FIELDS[asked.kind]})
    sheet = site.uploads[asked.outcomes].path
    return _kept(site, _worked(site, jobs.forecast, asked.kind, sheet, **options))


def _download(site: Site, name: str, write: Callable[[Path], object]) -> FileResponse:
    path = site.folder() / name
    discard = partial(shutil.rmtree, path.parent, ignore_errors=True)
    try:
        write(path)
    except BaseException:
        discard()
        raise
    return FileResponse(path, filename=name, background=BackgroundTask(discard))


@router.get("/download/report.{ending}", **_FILE)
def report(site: Here, ending: Whole, query: Annotated[ReportQuery, Query()]) -> FileResponse:
    """Download the report as a page, a workbook or JSON."""
    Filtered.model_validate(query.model_dump()).filters(site.desk)
    write = partial(_worked, site, jobs.report, **query.model_dump())
    return _download(site, f"report.{ending}", write)


@router.get("/download/mentions.{ending}", **_FILE)
def mentions(site: Here, ending: Literal["csv", "xlsx", "parquet", "jsonl"]) -> FileResponse:
    """Download a row for each post and brand."""
    return _download(site, f"mentions.{ending}", partial(_worked, site, jobs.export))


@router.get("/download/results/{result}.{ending}", **_FILE)
def result(site: Here, result: str, ending: Whole) -> FileResponse:
    """Download a campaign's or a forecast's result."""
    return _download(site, f"analysis.{ending}", site.results[result].save)
