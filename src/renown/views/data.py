"""The findings as JSON."""

import json
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from renown.reputation.findings import Findings
from renown.reputation.summary import summary


def _nested(table: pl.DataFrame) -> pl.DataFrame:
    """Gather NAME, NAME_low and NAME_high into one object."""
    names = [name for name in table.columns if f"{name}_low" in table.columns]
    return table.with_columns(
        pl.struct(value=name, low=f"{name}_low", high=f"{name}_high").alias(name) for name in names
    ).drop(f"{name}_{end}" for name in names for end in ("low", "high"))


def by_brand(table: pl.DataFrame | None) -> dict[str, list[dict[str, Any]]]:
    """Return a table's rows as plain objects, under each brand's name."""
    parts = (
        {}
        if table is None
        else _nested(table).partition_by("brand", as_dict=True, include_key=False)
    )
    return {name: rows.to_dicts() for (name,), rows in parts.items()}


def as_data(findings: Findings) -> dict[str, Any]:
    """Return the findings as dictionaries and lists; docs/report.md describes them."""
    timeline = findings.timeline
    lists = {"trend": by_brand(timeline.trend if timeline else None)} | {
        key: by_brand(table)
        for key, table in (
            ("words", findings.words),
            ("telling_posts", findings.posts),
            ("authors", findings.authors),
            ("networks", findings.networks),
            ("ratings", findings.ratings),
        )
    }
    compared = by_brand(timeline.comparison if timeline else None)
    spans = (
        dict(zip(("latest", "before"), map(asdict, timeline.spans), strict=True))
        if timeline and timeline.spans
        else None
    )
    brands = []
    for name, (row,) in by_brand(findings.brands).items():
        comparison = compared.get(name, [None])[0]
        changes = []
        if spans and comparison and comparison["clear"]:
            direction = "up" if comparison["change"]["value"] > 0 else "down"
            changes.append(
                {"at": spans["latest"]["start"], "measure": "net", "direction": direction}
            )
        first = {key: row.pop(key) for key in ("posts", "negative", "neutral", "positive", "net")}
        rest = {key: rows.get(name, []) for key, rows in lists.items()}
        brands.append(
            {"name": name, **first, "changes": changes, **row, "comparison": comparison, **rest}
        )
    period = timeline and {
        "first": timeline.first,
        "last": timeline.last,
        "every": timeline.every,
        "undated": timeline.undated,
        "compared": spans,
    }
    return {
        "rows": asdict(findings.rows),
        "brands": brands,
        "summary": summary(findings),
        "period": period,
        "timezone": findings.timezone,
        "model": findings.model,
        "notes": findings.notes,
    }


def write_json(findings: Findings, path: Path) -> None:
    """Write the findings as JSON, with times in ISO 8601."""
    text = json.dumps(
        as_data(findings), ensure_ascii=False, allow_nan=False, default=datetime.isoformat
    )
    path.write_text(text + "\n", "utf-8", errors="replace")
