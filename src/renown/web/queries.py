"""What an address may ask for. Pages and the API take the same."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from renown.api.desk import Desk
from renown.errors import InputError
from renown.options import Every
from renown.reputation.browsing.filters import Filters
from renown.reputation.browsing.listing import Kind, Listing, Order
from renown.reputation.periods import Span
from renown.schema import Flag

PAGE_POSTS, _LAST_PAGE = 20, 500
Label = Literal["negative", "neutral", "positive"]


def _whole(value: Any) -> Any:
    """Replace the half of a surrogate pair that a cut-off emoji leaves."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


Name = Annotated[str, Field(min_length=1, max_length=2000), BeforeValidator(_whole)]


class Form(BaseModel):
    """Takes an empty field as one that was not given."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v != ""} if isinstance(given, dict) else given


class Filtered(Form):
    """The filters that every page has."""

    since: date | None = Field(None, description="The first day, in the workspace's time zone.")
    until: date | None = Field(None, description="The last day, which is included.")
    brand: Name | None = Field(None, description="One of the workspace's brands.")
    source: Name | None = Field(None, description="A live source, or a series of files.")
    network: Name | None = Field(None, description="A network, as the posts spell it.")
    theme: Name | None = Field(None, description="Only opinions on this theme.")

    def filters(self, desk: Desk) -> Filters:
        """Return the filters, on the workspace's clock."""
        if not all(1900 <= int(str(end)[:4]) < 2200 for end in (self.since, self.until) if end):
            raise InputError("The period must lie between 1900 and 2199. Check the years.")
        period = Span.parse(self.since, self.until, desk.snapshot.outline.timezone)
        return Filters(period, self.brand, self.source, self.network, self.theme)


class OverviewQuery(Filtered):
    """Filters, and the step of the trend."""

    every: Every | None = Field(None, description="The trend's step; by default, what fits.")


class _Paged(Filtered):
    q: Name | None = Field(None, description='Words or "phrases" that the post must all hold.')
    page: int = Field(1, ge=1, le=_LAST_PAGE, description=f"Pages have {PAGE_POSTS} posts.")

    def _listing(self, desk: Desk, **which: Any) -> Listing:
        page = slice(PAGE_POSTS * (self.page - 1), PAGE_POSTS * self.page)
        return desk.posts(self.filters(desk), page, words=self.q or "", **which)

    def pages(self, found: Listing) -> int:
        """Return how many pages can be asked for."""
        return min(-(-found.total // PAGE_POSTS), _LAST_PAGE)


def _day_or_time(value: Any) -> Any:
    if isinstance(value, str):
        return (date if len(value) <= len("2025-03-31") else datetime).fromisoformat(value)
    return value


Moment = Annotated[date | datetime, BeforeValidator(_day_or_time)]


class PostsQuery(_Paged):
    """Filters, and which posts among them."""

    since: Moment | None = Field(None, description="The first day, or a time.")
    until: Moment | None = Field(None, description="The last day, or the time to stop before.")
    show: Kind | Flag = Field("opinions", description="A kind of post, or those with one flag.")
    label: Label | None = Field(None, description="Only posts with this label.")
    group: int | None = Field(None, ge=0, lt=2**32, description="Only this coordinated group.")
    order: Order = Field("newest", description="Which posts come first.")

    def listing(self, desk: Desk) -> Listing:
        """Return the posts."""
        which = self.model_dump(include={"label", "group", "order"})
        return self._listing(desk, kind=self.show, **which)


class ComplaintsQuery(_Paged):
    """Filters, and which part of the queue."""

    handled: bool = Field(False, description="The handled complaints, in place of the open ones.")

    def listing(self, desk: Desk) -> Listing:
        """Return the complaints."""
        return self._listing(desk, queue=True, handled=self.handled)


class SampleQuery(Form):
    """A brand's random sample."""

    brand: Name | None = Field(None, description="By default, the workspace's first.")
    after: int = Field(0, ge=0, le=10**9, description="Skip the posts up to this place.")

    def named(self, desk: Desk) -> str:
        """Return the brand's name."""
        return self.brand or next(iter(desk.snapshot.outline.evidence.brands))
