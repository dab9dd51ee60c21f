"""Calendar dates as people spell them, and which of day and month comes first."""

import re
from datetime import date
from typing import get_args

from renown.errors import InputError
from renown.options import DateOrder
from renown.text.terms import fold

_MONTHS = [
    re.compile(names)
    for names in (
        "jan|ene|gen",
        "feb|fev",
        "mar|mrz|mrt|maa",
        "apr|avr|abr",
        "ma[yig]|mei",
        "jun|juin|giu",
        "jul|juil|lug",
        "aug|aou|ago",
        "sep|set",
        "o[ckut]t",
        "nov",
        "de[cz]|dic",
    )
]
_NUMERIC = re.compile(
    r"(?:[^\W\d]+\W+)?(\d{1,4})\W{1,2}(\d{1,2})\W{1,2}(\d{4}|\d{1,2})\W*(?:at|um|a)?"
)


def _date(year: str, month: str | int, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 4:
        return None
    full = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 70 else 1900)
    try:
        return date(full, int(month), int(day)) if full > 1900 else None
    except ValueError:
        return None


def read_date(spelled: str, order: DateOrder) -> date | None:
    """Return the date in a text with no time of day; `order` matters only where it is unclear."""
    text = fold(re.sub("[年月日]", "-", spelled)).strip(" ,-")
    months = [
        number
        for word in re.findall(r"[a-z]{3,}", text)
        for number, names in enumerate(_MONTHS, 1)
        if names.match(word)
    ]
    numbers = re.findall(r"\d+", text)
    if months and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return _date(year, months[-1], day)
    if months and len(numbers) == 1 and len(numbers[0]) == 4:  # a month, as in a sheet of sales
        return _date(numbers[0], months[-1], "1")
    if found := re.fullmatch(r"(\d{4})[-/](\d\d)", text):
        return _date(found[1], found[2], "1")
    if found := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text) or _NUMERIC.fullmatch(text):
        parts = dict(zip("ymd" if len(found[1]) == 4 else order, found.groups(), strict=True))
        return _date(parts["y"], parts["m"], parts["d"])
    return None


def choose_order(spelled: list[str], where: str, known: DateOrder | None = None) -> DateOrder:
    """Return the one order in which the dates make sense: the `known` one if several do."""
    readings = {order: [read_date(s, order) for s in spelled] for order in get_args(DateOrder)}
    unclear = [at for at in range(len(spelled)) if len({r[at] for r in readings.values()}) > 1]
    fits = {o: [day for at in unclear if (day := dates[at])] for o, dates in readings.items()}
    most = max(map(len, fits.values()))
    best = [order for order in fits if len(fits[order]) == most]
    if not unclear:
        return "dmy"
    if most < 0.95 * len(unclear):
        odd = next(spelled[at] for at in unclear if readings[best[0]][at] is None)
        usual = next(spelled[at] for at in unclear if readings[best[0]][at])
        raise InputError(
            f"{where} mixes day-first and month-first dates, such as {usual!r} and {odd!r}. "
            "Make them agree, or pass --date-order dmy or mdy to read only one kind."
        )
    if known and known in best:
        return known
    if "ymd" in best and len(best) > 1:  # two-digit years: the wrong order scatters them
        days = {order: (max(fits[order]) - min(fits[order])).days for order in best}
        best = [
            order for order in best if days[order] <= 366 or days[order] < 5 * min(days.values())
        ]
        if min(days.values()) * 5 < days["ymd"] and "ymd" in best:
            best.remove("ymd")
    if all(fits[order] == fits[best[0]] for order in best):
        return best[0]
    at = next(at for at in unclear if len({readings[order][at] for order in best}) > 1)
    choices = " or ".join(f"--date-order {o} for {readings[o][at]:%d %B %Y}" for o in best)
    raise InputError(
        f"{where} has dates such as {spelled[at]!r}, where day and month cannot be told apart. "
        f"Pass {choices}."
    )
