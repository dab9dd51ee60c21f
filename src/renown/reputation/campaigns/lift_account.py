"""A lift as sentences, tables and pictures."""

from datetime import timedelta
from typing import Any

import polars as pl

from renown.reputation.campaigns.grid import DAY, HOUR
from renown.reputation.campaigns.lift import Lift
from renown.reputation.campaigns.reactions import PICKED_BY, pick, reaction_table, shown_posts
from renown.reputation.evidence import Evidence
from renown.reputation.figures import plural, points
from renown.reputation.periods import spoken
from renown.reputation.trend import THIN
from renown.result import Analysis, Picture
from renown.schema import IS_OPINION

_UNITS = {"day": DAY, "hour": HOUR, "minute": timedelta(minutes=1)}
_MEASURES = {"volume": "volume", "net": "sentiment"}


def posts_behind(evidence: Evidence, lift: Lift) -> pl.DataFrame:
    """Pick the posts that the reaction is read from, and those that are shown."""
    opinions = evidence.mentions.filter(IS_OPINION, brand=lift.brand)
    during, before = (
        opinions.filter(span.holds()).select(PICKED_BY) for span in (lift.span, lift.baseline)
    )
    return pick(during, before, 0, 4000, 20)


def _length(time: timedelta) -> str:
    unit, size = next((unit, size) for unit, size in _UNITS.items() if time >= size)
    return plural(round(time / size), unit)


def _volume(brand: str, row: dict[str, Any]) -> str:
    drew = f"{brand} drew {plural(row['posts'], 'post')}"
    low, high = row["added_low"], row["added_high"]
    if max(row["posts"], row["usual"]) < THIN:
        return f"{drew}, where about {row['usual']:,} were expected: too few to judge."
    if low <= 0 <= high:
        return (
            f"{drew}, where about {row['usual']:,} were expected: no clear lift in volume "
            f"(95% interval {low:+,} to {high:+,} posts)."
        )
    least, most = sorted([abs(low), abs(high)])
    lift = "" if row["volume_lift"] is None else f", or {row['volume_lift']:+,.0%}"
    return (
        f"{drew}: about {abs(row['added']):,} {'more' if low > 0 else 'fewer'} than expected"
        f"{lift} (95% interval {least:,} to {most:,} posts)."
    )


def _sentiment(row: dict[str, Any]) -> str:
    if row["net_lift"] is None:
        return "There are too few opinions, before or after, to judge sentiment."
    low, high = row["net_lift_low"], row["net_lift_high"]
    bounds = f"(95% interval {points(low)} to {points(high)})"
    if low <= 0 <= high:
        return f"Net sentiment shows no clear change {bounds}."
    moved = "rose" if low > 0 else "fell"
    return f"Net sentiment {moved} by about {abs(row['net_lift']) * 100:.0f} points {bounds}."


def _sentences(lift: Lift, reaction: dict[str, Any]) -> list[str]:
    row, start, end = lift.figures.row(0, named=True), lift.span.start, lift.span.end
    assert start and end and lift.baseline.start
    said = [f"{spoken(start, end)}. {_volume(lift.brand, row)}", _sentiment(row)]
    for at, (measure, name) in enumerate(_MEASURES.items()):
        if measure in lift.lasted:
            time, goes_on = lift.lasted[measure]
            change = "The change" if "no clear" not in said[at] else f"An early change in {name}"
            lasted = "lasted at most" if time == lift.step else "lasted about"
            said[at] += f" {change} {'had not faded after' if goes_on else lasted} {_length(time)}."
    longest = max((time for time, _ in lift.lasted.values()), default=None)
    if longest and not (end - start) / 3 <= longest <= end - start + lift.step:
        said.append(f"To measure just that time, end at {start + longest:%Y-%m-%dT%H:%M}.")
    if (name := reaction["reaction"]) not in (None, "none"):
        said.append(
            f"The reaction that grew most is “{name}”: {reaction[name]:.0%} of opinions, "
            f"against {reaction[f'usual_{name}'] or 0:.0%} before."
        )
    baseline = f"The baseline is the {_length(start - lift.baseline.start)} before"
    if lift.rivals:
        alone = lift.figures.row(1, named=True)
        rivals = ", ".join(lift.rivals) if len(lift.rivals) < 6 else f"{len(lift.rivals)} rivals"
        net = "" if alone["net_lift"] is None else f" and {points(alone['net_lift'])} points"
        baseline += (
            f", with {rivals} as control; with no control, the lift would be "
            f"{alone['added']:+,} posts{net}"
        )
    return [
        *said,
        f"{baseline}. Whatever else happened to {lift.brand} at the time is counted in.",
        *lift.notes,
    ]


def lift_account(lift: Lift, posts: pl.DataFrame, zone: str) -> Analysis:
    """Describe a lift; `posts` are those behind it, each with its `reaction`."""
    groups = lift.figures.head(1).with_row_index("group")
    reactions = reaction_table(posts, groups).drop("group")
    time, start = pl.col("time").dt.convert_time_zone(zone), lift.span.start
    periods = lift.periods.select(
        time,
        pl.col("volume").alias("posts"),
        pl.col("usual", "usual_low", "usual_high").round().cast(pl.Int64),
        *("net", "usual_net", "usual_net_low", "usual_net_high"),
        covered=pl.col("exposure").round(3),
    )
    unit = _length(lift.step).removeprefix("1 ")
    marks = tuple(filter(None, [start, lift.span.end]))
    whole = periods.filter((pl.col("covered") > 0.9) | (pl.col("time") == start))
    in_points = periods.with_columns(pl.col("^.*net.*$") * 100).rename({"net": "net_sentiment"})
    pictures = [
        Picture(f"Posts each {unit}", whole, "time", "posts", "lines", band="usual", marks=marks),
        Picture(
            "Net sentiment, as the model reads it",
            in_points,
            *("time", "net_sentiment"),
            kind="lines",
            band="usual_net",
            marks=marks,
        ),
    ]
    spans = [marks[1] - marks[0], *(length for length, _ in lift.lasted.values())]
    if lift.step == DAY and min(spans) < DAY:
        hours = lift.hours.filter(pl.col("position").is_between(-1, 0))
        hours = hours.select(time, "usual", posts="volume")
        shown = marks if spans[0] <= DAY else marks[:1]
        pictures.insert(
            0,
            Picture("Posts each hour", hours, "time", "posts", "lines", band="usual", marks=shown),
        )
    days = {
        f"{measure}_days": pl.lit(
            lift.lasted[measure][0] / DAY if measure in lift.lasted else None, pl.Float64
        )
        for measure in _MEASURES
    }
    tables = {
        "Lift": lift.figures,
        "Duration": pl.DataFrame({"start": marks[0], "end": marks[1]}).with_columns(**days),
        "Reactions": reactions,
        "Posts": shown_posts(posts, zone).drop("group"),
        "Periods": periods,
    }
    sentences = _sentences(lift, reactions.row(0, named=True))
    return Analysis(f"{lift.brand}: campaign lift", sentences, tables, pictures)
