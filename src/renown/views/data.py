"""The findings as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from renown.reputation import left_out
from renown.reputation.findings import Findings
from renown.reputation.summary import summary
from renown.reputation.timeline import Changes, Timeline

Rows = list[dict[str, Any]]
INTERNAL = ("row", "key")
"""Columns that differ between a workspace and its files, and mean nothing to a reader."""


def nested(table: pl.DataFrame) -> pl.DataFrame:
    """Gather NAME, NAME_low and NAME_high into one object."""
    names = [name for name in table.columns if f"{name}_low" in table.columns]
    return table.with_columns(
        pl.struct(value=name, low=f"{name}_low", high=f"{name}_high").alias(name) for name in names
    ).drop(f"{name}_{end}" for name in names for end in ("low", "high"))


def by_brand(table: pl.DataFrame | None) -> dict[str, Rows]:
    """Return a table's rows as plain objects, under each brand's name."""
    rows: dict[str, Rows] = {}
    for row in [] if table is None else nested(table).to_dicts():
        rows.setdefault(row.pop("brand"), []).append(row)
    return rows


def changes_by_brand(changes: Changes, without: Sequence[str] = ()) -> dict[str, Rows]:
    """Return the changes, each with its `causes` and their posts, which lack the columns named."""
    found = by_brand(changes.table)
    for name, rows in found.items():
        for row in rows:
            why = changes.explanations.get((name, row["rank"]))
            causes = why.causes if why else []
            row["causes"] = [
                vars(cause) | {"posts": cause.posts.drop(without).to_dicts()} for cause in causes
            ]
    return found


def left_out_by_brand(found: left_out.LeftOut) -> dict[str, dict[str, Any]]:
    """Return what was left out, with each reason's and each group's posts inside it."""
    tables = {name: by_brand(table) for name, table in vars(found).items()}

    def within(brand: str, table: str, key: str, row: dict[str, Any]) -> Rows:
        return [own for own in tables[table].get(brand, []) if own[key] == row[key]]

    return {
        brand: {
            "summary": left_out.sentences(found, brand),
            "reasons": [
                row | {"examples": within(brand, "examples", "reason", row)}
                for row in tables["reasons"].get(brand, [])
            ],
            "groups": [
                row
                | {"times": within(brand, "group_times", "group", row)}
                | {"examples": within(brand, "group_posts", "group", row)}
                for row in tables["groups"].get(brand, [])
            ],
            "suspect_accounts": tables["accounts"].get(brand, []),
        }
        for brand in tables["counts"]
    }


def period_of(timeline: Timeline | None) -> dict[str, Any] | None:
    """Return the times that a timeline covers and compares."""
    if timeline is None:
        return None
    return {
        "first": timeline.first,
        "last": timeline.last,
        "every": timeline.every,
        "undated": timeline.undated,
        "compared": timeline.spans
        and dict(zip(("latest", "before"), map(asdict, timeline.spans), strict=True)),
    }


def as_data(findings: Findings) -> dict[str, Any]:
    """Return the findings as dictionaries and lists; docs/report.md describes them."""
    timeline = findings.timeline
    tables = {
        "trend": timeline.trend if timeline else None,
        "differences": findings.differences,
        "themes": findings.themes.table,
        "theme_posts": findings.themes.posts,
        "complaints": findings.complaints.drop(INTERNAL),
        "words": findings.words,
        "telling_posts": findings.posts,
        "authors": findings.authors,
        "networks": findings.networks,
        "ratings": findings.ratings,
    }
    lists = {key: by_brand(table) for key, table in tables.items()}
    lists["theme_summary"] = findings.themes.sentences  # type: ignore[assignment]
    compared = by_brand(timeline.comparison if timeline else None)
    changes, aside = (
        changes_by_brand(findings.changes, INTERNAL),
        left_out_by_brand(findings.left_out),
    )
    brands = [
        {
            "name": name,
            **{key: row.pop(key) for key in ("posts", "negative", "neutral", "positive", "net")},
            "changes": changes.get(name, []),
            **row,
            "comparison": compared.get(name, [None])[0],
            "left_out": aside[name],
            **{key: rows.get(name, []) for key, rows in lists.items()},
        }
        for name, (row,) in by_brand(findings.brands).items()
    ]
    return {
        "rows": asdict(findings.rows),
        "brands": brands,
        "summary": summary(findings),
        "period": period_of(timeline),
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
