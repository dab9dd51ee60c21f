"""A column of times, in whatever spelling, as UTC."""

import difflib
import zoneinfo
from collections.abc import Iterable

import polars as pl

from renown.errors import InputError
from renown.options import DateOrder
from renown.schema import UTC_TIME
from renown.sources.files.dates import choose_order, read_date

_HOURS_AHEAD = {
    "z": 0, "utc": 0, "gmt": 0, "ut": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2,
    "eet": 2, "eest": 3, "msk": 3, "sgt": 8, "hkt": 8, "jst": 9, "kst": 9, "awst": 8,
    "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "est": -5, "edt": -4, "cst": -6, "cdt": -5,
    "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}  # fmt: skip
CLOCK = (
    r"(?:^|[t\s,_-])(?<hour>[0-9]{1,2})[:h](?<minute>[0-9]{2})"
    r"(?::(?<second>[0-9]{2}(?:[.,][0-9]+)?))?\s*(?:(?<half>[ap])\.?m\.?)?"
    rf"\s*\(?(?<zone>(?:{'|'.join(_HOURS_AHEAD)})(?-u:\b))?"
    r"\s*(?:(?<sign>[+-])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?)?(?:\s*utc)?\)?(?:\s*[(\[].*)?"
)
_ISO = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}"
_EXCEL_EPOCH_DAYS = 25569


def check_zone(name: str | None) -> str:
    """Return a time zone's proper name, whatever its letter case."""
    if name is None or name == "UTC":
        return "UTC"
    known = {zone.lower(): zone for zone in zoneinfo.available_timezones()}
    if name.lower() in known:
        return known[name.lower()]
    near = [zone for zone in known if zone.endswith("/" + name.lower().replace(" ", "_"))]
    near += difflib.get_close_matches(name.lower(), known, 1)
    raise InputError(
        f"There is no time zone {name!r}. Pass --timezone with a name such as "
        f"{known[near[0]] if near else 'America/New_York'}."
    )


def to_utc(local: pl.Expr, zone: str) -> pl.Expr:
    """Read clock times in a zone. A repeated hour is its first; a skipped one moves forward."""
    zoned = [
        time.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        for time in (local, local + pl.duration(hours=1))
    ]
    return pl.coalesce(zoned).dt.convert_time_zone("UTC").cast(UTC_TIME)


def _tidy(values: pl.Series) -> pl.Series:
    return values.cast(pl.String).str.normalize("NFKC").str.strip_chars().str.to_lowercase()


def _date_part(tidy: pl.Series) -> pl.Series:
    return tidy.str.replace(CLOCK, " ").str.strip_chars(" ,")


def unusual_dates(values: pl.Series) -> pl.Series:
    """Return the distinct dates in a batch of times that may leave the order open."""
    if values.dtype != pl.String:
        return pl.Series(dtype=pl.String)
    unusual = _tidy(values.filter(~values.str.contains(r"^[0-9]{4}")))
    return _date_part(unusual).unique(maintain_order=True).head(20_000)


def find_order(batches: Iterable[pl.Series], where: str, usual: DateOrder | None) -> DateOrder:
    """Return the order of day and month that the whole column shows."""
    spelled = dict.fromkeys(date for values in batches for date in unusual_dates(values))
    return choose_order(list(spelled), where, usual)


def read_times(values: pl.Series, zone: str, order: DateOrder) -> pl.Series:
    """Return the values as UTC times, null where one is empty or not a time."""
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        return values.dt.convert_time_zone("UTC").cast(UTC_TIME)
    if values.dtype in (pl.Datetime, pl.Date):
        return pl.select(to_utc(pl.lit(values).cast(pl.Datetime("us")), zone)).to_series()
    values = values.cast(pl.String)
    times = _read_iso(values, zone)
    rest = times.is_null() & values.is_not_null()
    if rest.any():
        times = times.scatter(rest.arg_true(), _read_any(_tidy(values.filter(rest)), zone, order))
    return times


def _read_iso(values: pl.Series, zone: str) -> pl.Series:
    """Read the commonest spellings ten times as fast as `_read_any` does."""
    first = values.drop_nulls().head(1)
    if not first.str.contains(_ISO).any():
        return pl.Series([None] * len(values), dtype=UTC_TIME)
    layout, text = f"%Y-%m-%d{first[0][10]}%H:%M:%S%.f", pl.lit(values)
    if first.str.contains(r"(Z|[+-][0-9]{2}:?[0-9]{2})$").any():
        times = text.str.to_datetime(layout + "%#z", time_unit="us", strict=False)
    else:
        times = to_utc(text.str.to_datetime(layout, time_unit="us", strict=False), zone)
    return pl.select(times).to_series()


def _read_any(tidy: pl.Series, zone: str, order: DateOrder) -> pl.Series:
    number = tidy.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    spelled = _date_part(tidy).set(number.is_not_null() & (tidy.str.len_bytes() != 8), None)
    days = {text: read_date(text, order) for text in spelled.drop_nulls().unique()}
    parts = tidy.str.extract_groups(CLOCK).struct.unnest()
    parts = parts.with_columns(
        pl.col("hour", "minute", "hours", "minutes").cast(pl.Int64),
        pl.col("second").str.replace(",", ".").cast(pl.Float64).fill_null(0),
        day=spelled.replace_strict(days, default=None, return_dtype=pl.Date),
        number=number,
    )
    hour, half, value = pl.col("hour"), pl.col("half"), pl.col("number")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    seconds = (hour * 3600 + pl.col("minute") * 60 + pl.col("second")).fill_null(0)
    valid = (seconds <= 86400) & (pl.col("minute").fill_null(0) < 60)
    serial = pl.when(value.is_between(20_000, 80_000)).then(
        _since_epoch(((value - _EXCEL_EPOCH_DAYS) * 86400).round())
    )
    clock = pl.col("day").cast(pl.Datetime("us")) + pl.duration(
        microseconds=(seconds * 1e6).round()
    )
    local = pl.coalesce(pl.when(valid).then(clock), serial)
    offset = pl.coalesce(
        (pl.col("hours") * 60 + pl.col("minutes").fill_null(0))
        * pl.col("sign").replace_strict({"+": 1, "-": -1}, default=None),
        pl.col("zone").replace_strict(_HOURS_AHEAD, default=None, return_dtype=pl.Int64) * 60,
    )
    epochs = [
        pl.when((value / unit).is_between(1e8, 5e9)).then(_since_epoch(value / unit))
        for unit in (1, 1e3, 1e6, 1e9)
    ]
    stated = pl.coalesce(local - pl.duration(minutes=offset), *epochs).dt.replace_time_zone("UTC")
    return parts.select(pl.coalesce(stated, to_utc(local, zone))).to_series()


def _since_epoch(seconds: pl.Expr) -> pl.Expr:
    return (seconds * 1e6).round().cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
