"""A sheet of airings: which ad ran on which show, when, and at what cost."""

import re
from typing import Any

import polars as pl

from renown.errors import InputError
from renown.options import DateOrder
from renown.sources.files.outcomes import Outcomes

MOST_AIRINGS = 5_000
_NAMES = {
    "rule": (".*(rule|query|keywords?|terms|match|matching|search)",),
    "brand": ("(brand|advertiser|company|client|sponsor|marke|marque|marca)(name)?",),
    "ad": (
        "(ad|advert|advertisement|commercial|creative|spot)(name|title)?",
        "(ad|creative|spot)(id|code)|isci|name|title|campaign",
    ),
    "show": (
        "(tv)?(show|program|programme|placement|sendung|emission)(name|title)?",
        "event|slot|channel|network|station",
    ),
}
_COST = ("(?!.*per).*(cost|spend|price|budget|kosten|preis|cout).*", "rate|amount")
_AUDIENCE = (".*(audience|viewers|impressions|reach|impacts|zuschauer).*",)
_ON_AIR = "(air|aired|airing|broadcast|start|started|spot|ad|tx|local)?"
_DAY = (f"{_ON_AIR}(date|datum|fecha)(aired|ofairing)?", "day")
_TIME = (
    f"{_ON_AIR}(date(and)?time|timestamp|time|at|on|uhrzeit|zeit|heure|hora)(?!zone).{{0,9}}",
    "aired|airing|start|when",
)
_US_ZONES = {"e": "New_York", "c": "Chicago", "m": "Denver", "p": "Los_Angeles"}
_US_ZONE = r"(?i)[\s(]+([ecmp])t\)?$"
_MULTIPLES = {"k|thousands?|000s?": 1e3, "m|mm|mn|mio|millions?": 1e6}


def read_airings(source: Any, zone: str, order: DateOrder | None) -> pl.DataFrame:
    """Return `ad`, `brand`, `rule`, `show`, `time`, `cost` and `audience`, in order of time."""
    sheet = Outcomes(source, None, "the sheet of airings")
    amounts = {"cost": sheet.called(*_COST), "audience": sheet.called(*_AUDIENCE)}
    words = {role: sheet.called(*patterns) for role, patterns in _NAMES.items()}
    day, clock = sheet.called(*_DAY), sheet.called(*_TIME)
    stamps = [column for column in (day, clock) if column is not None]
    if not stamps or all(words[role] is None for role in ("ad", "brand", "rule")):
        raise InputError(
            f"{sheet.name} needs filled columns called ad, brand (or rule) and time, and may have "
            f"show, cost and audience; its columns are {', '.join(sheet.columns)}. Rename them."
        )
    if len(stamps[0]) > MOST_AIRINGS:
        raise InputError(
            f"{sheet.name} has {len(stamps[0]):,} rows; the limit is {MOST_AIRINGS:,}. Split it."
        )
    rows = (
        _times(sheet, stamps, zone, order)
        .to_frame("time")
        .with_columns(
            **{
                role: pl.lit(cells).cast(pl.String).str.strip_chars()
                for role, cells in words.items()
            },
            **{
                role: pl.lit(_amounts(sheet, cells)).cast(pl.Float64)
                for role, cells in amounts.items()
            },
        )
    )
    rows = rows.with_columns(pl.col("brand").str.strip_suffix("."))
    rows = rows.with_columns(pl.col(pl.String).str.normalize("NFKC").replace("", None))
    rows = rows.with_columns(sheet.whole(rows.select(pl.coalesce("ad", "brand", "rule"))["ad"]))
    return rows.with_columns(_one_spelling("ad"), _one_spelling("show")).sort("time", pl.all())


def _one_spelling(name: str) -> pl.Expr:
    """Take names that differ only in letter case or spacing for one."""
    text = pl.col(name).str.replace_all(r"\s+", " ")
    return text.min().over(text.str.to_lowercase())


def _times(
    sheet: Outcomes, stamps: list[pl.Series], zone: str, order: DateOrder | None
) -> pl.Series:
    """Read one column of times, or a date beside a time of day, such as "8pm ET"."""
    text = sheet.whole(stamps[-1]).cast(pl.String).str.replace(r"^(1899|1900|1970)-\S+ ", "")
    text = text.str.replace(r"(?i)(^|\s)(\d\d?)\s*([ap]\.?m)\b", "$1$2:00 $3")
    text = text.str.replace(r"(?i)(^|\s)(\d\d?)\.(\d\d\s*[ap]\.?m)\b", "$1$2:$3")
    if len(stamps) > 1:
        days = sheet.whole(stamps[0]).cast(pl.String).str.replace(r"[ T]00:00[0:.]*$", "")
        is_bare = text.str.contains(r"^\d\d?[:h]\d\d")
        text = (days + " " + text).zip_with(is_bare, text).alias(text.name)
    local = sheet.as_times(text.str.replace(_US_ZONE, ""), zone, order)
    stated = text.str.extract(_US_ZONE).str.to_lowercase()
    stated = stated.fill_null(pl.Series([text.name]).str.extract(_US_ZONE).str.to_lowercase())
    for letter in stated.drop_nulls().unique():
        there = sheet.as_times(
            text.str.replace(_US_ZONE, ""), f"America/{_US_ZONES[letter]}", order
        )
        local = there.dt.convert_time_zone(zone).zip_with(stated.eq_missing(letter), local)
    is_midnight = local == local.dt.truncate("1d")
    if len(dated := text.filter(is_midnight & (is_midnight.all() | ~text.str.contains(":")))):
        raise InputError(
            f"{sheet.name} gives no time of day in {dated[0]!r}. Write it as 2025-02-09 20:15, "
            "or use --start for a campaign that runs for days."
        )
    return local


def _amounts(sheet: Outcomes, cells: pl.Series | None) -> pl.Series | None:
    """Read "$7,000,000", "7M", "USD 7 million", or 7 under the heading "Cost ($m)"."""
    if cells is None:
        return None
    factor = pl.repeat(1.0, len(cells), eager=True)
    for unit, size in _MULTIPLES.items():
        if re.search(rf"(?i)(?<![a-z0-9])({unit})(?![a-z0-9])", cells.name):
            factor = pl.repeat(size, len(cells), eager=True)
    if cells.dtype == pl.String:
        cells = cells.str.replace(r"\b(USD|EUR|GBP|CAD|AUD|CHF)\b|^(US|CA|AU?)\$", "")
        for unit, size in _MULTIPLES.items():
            ending = rf"(?i)([0-9])\s*({unit.removesuffix('|000s?')})\.?[\s\p{{Sc}}]*$"
            factor = factor.set(cells.str.contains(ending).fill_null(False), size)
            cells = cells.str.replace(ending, "$1")
        # Neither money nor people come in thousandths, so "90.000" is ninety thousand.
        is_grouped = cells.str.contains(r"^\D*[1-9]\d{0,2}(\.\d{3})+\D*$") & (factor == 1)
        cells = cells.str.replace_all(".", "", literal=True).zip_with(is_grouped, cells)
    numbers = sheet.as_numbers(cells) * factor
    if (numbers < 0).any():
        raise InputError(f"{sheet.name} has a number below zero in {cells.name!r}. Mend it.")
    return numbers
