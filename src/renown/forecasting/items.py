"""The buzz of the week before each item's launch, as columns to predict from."""

from datetime import timedelta

import polars as pl

from renown.errors import InputError
from renown.forecasting import buzz
from renown.notes import a_few
from renown.sources.files.times import to_utc

DAYS = [f"rate_day_{day}" for day in range(-7, 0)]


def with_buzz(
    items: pl.DataFrame, mentions: pl.DataFrame, after_days: int, zone: str
) -> tuple[pl.DataFrame, list[str]]:
    """Add each item's posts an hour on the 7 days before its cut-off, and its ratio.

    The cut-off is the start of the day `after_days` after release. The ratio is that of the same
    week or, after release, of all posts since. Items whose week the posts miss are left out.
    """
    by_item = mentions.partition_by("brand", as_dict=True)
    first, last = mentions["created_at"][0], mentions["created_at"][-1]
    rows, unnamed, uncovered = [], [], []
    for row in items.iter_rows(named=True):
        week = (row["release"] + timedelta(after_days + day) for day in range(-7, 1))
        days = [*week, row["release"]]
        edges = pl.select(to_utc(pl.lit(pl.Series(days)).cast(pl.Datetime("us")), zone)).to_series()
        if (own := by_item.get((row["item"],))) is None:
            unnamed.append(row["item"])
        elif first >= edges[1] or last < edges[6]:
            uncovered.append(row["item"])
        else:
            rates = buzz.between(own, edges[:8])["volume"] / 24
            felt = buzz.ratio(buzz.between(own, edges[[8 if after_days else 0, 7]]))[0]
            rows.append(
                row
                | dict(zip(DAYS, rates, strict=True))
                | {"mean_rate": rates.mean(), "ratio": felt}
            )
    notes = []
    if unnamed:
        notes.append(
            f"No post names {a_few(unnamed)}: check the spelling, or add a column `terms`."
        )
    if uncovered:
        notes.append(f"The posts do not cover the week that counts for {a_few(uncovered)}.")
    if not rows:
        raise InputError(" ".join(["No item can be used.", *notes]))
    return pl.DataFrame(rows, infer_schema_length=None), [f"Left out. {note}" for note in notes]
