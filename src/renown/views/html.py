"""What every page shares: escaping, styles, and the scripts that draw charts offline."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from renown.reputation.figures import percent, plural, points

_HERE = Path(__file__).parent
STYLE = _HERE / "assets" / "report.css"
_SCRIPTS = (
    "vendor/vega.min.js",
    "vendor/vega-lite.min.js",
    "vendor/vega-interpreter.js",
    "charts.js",
)


def environment(*folders: Path) -> jinja2.Environment:
    """Return the shared templates, with those in further folders."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, _HERE / "templates"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "points": points,
        "percent": percent,
        "plural": plural,
        "count": "{:,}".format,
        "day": lambda time: f"{time.day} {time:%b %Y}",
    }
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": str}
    return pages


def chart_script() -> str:
    """Return the script that draws the charts."""
    return ";\n".join((_HERE / "assets" / name).read_text("utf-8") for name in _SCRIPTS)


def render(template: str, **values: Any) -> str:
    """Return a template as one self-contained page."""
    script = chart_script()
    return (
        environment()
        .get_template(template)
        .render(
            **values,
            style=Markup(STYLE.read_text("utf-8")),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def in_frame(page: str) -> str:
    """Return a page as a sandboxed frame, for a notebook."""
    frame = (
        '<iframe srcdoc="{}" sandbox="allow-scripts allow-downloads allow-popups" '
        'style="{}"></iframe>'
    )
    return str(Markup(frame).format(page, "width:100%;height:900px;border:0"))
