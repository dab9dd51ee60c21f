"""Turn a template and its values into a page."""

import hashlib
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from fastapi.responses import HTMLResponse

from renown import limits
from renown.reputation.browsing.listing import SEARCHED_POSTS
from renown.reputation.levels import LEAST_LABELS
from renown.reputation.periods import Span, spoken, spoken_days
from renown.reputation.trend import THIN
from renown.schema import SCREENED
from renown.views.html import STYLE, chart_script, environment
from renown.views.page import REASONS
from renown.web.links import Link, recent_periods
from renown.web.routes.findings import stamp
from renown.web.site import Site

_HERE = Path(__file__).parent
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@cache
def assets() -> dict[str, tuple[bytes, str]]:
    """Return each asset's content and media type."""
    files = {path.name: path.read_bytes() for path in [STYLE, *(_HERE / "assets").iterdir()]}
    files["charts.js"] = chart_script().encode()
    return {
        name: (content, kind)
        for name, content in files.items()
        if (kind := _TYPES.get(Path(name).suffix))
    }


@cache
def _edition() -> str:
    return hashlib.sha256(repr(sorted(assets().items())).encode()).hexdigest()[:10]


def _moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y}" + f", {time:%H:%M}" * bool(time.hour or time.minute)


def _spoken_span(span: Span) -> str | None:
    if span.start and span.end:
        return spoken(span.start, span.end)
    if span.start:
        return f"From {_moment(span.start)}"
    return f"Before {_moment(span.end)}" if span.end else None


_PAGES = environment(_HERE / "templates")
_PAGES.auto_reload = False
_PAGES.filters |= {"moment": _moment, "spoken_span": _spoken_span, "zip": zip}
_PAGES.globals |= {
    "asset": lambda name: f"/assets/{name}?{_edition()}",
    "spoken": spoken,
    "spoken_days": spoken_days,
    "recent_periods": recent_periods,
    "reasons": REASONS,
    "screened": [flag.value for flag in SCREENED],
    "thin": THIN,
    "least_labels": LEAST_LABELS,
    "searched_posts": SEARCHED_POSTS,
    "limits": limits,
}


def page(
    site: Site, template: str, here: Link, status: int = 200, /, **values: Any
) -> HTMLResponse:
    """Return a page. `here` is its own address."""
    watcher = site.desk.watcher
    text = _PAGES.get_template(template).render(
        here=here,
        version=values.pop("version", None) or stamp(site),
        outline=watcher.snapshot and watcher.snapshot.outline,
        trouble=watcher.trouble,
        is_example=site.desk is not site.own,
        **values,
    )
    return HTMLResponse(text.encode(errors="replace"), status)
