"""A ranking of airings as sentences, tables and pictures."""

from typing import Any

import polars as pl

from renown.reputation.campaigns.ranking import Ranking
from renown.reputation.campaigns.reactions import REACTIONS, reaction_table, shown_posts
from renown.reputation.campaigns.watched import minutes
from renown.reputation.figures import plural, points
from renown.reputation.totals import interval
from renown.result import Analysis, Picture
from renown.schema import UTC_TIME
from renown.stats.intervals import difference

_MAIN = ("added", "net", "added_positive", "cost_per_positive")
_BARS, _NAMED, _MANY = 20, 4, 25


def _bounded(*names: str) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


def _labels(airings: pl.DataFrame) -> pl.Series:
    """Name each airing by its ad, with its show or time where the ad is not enough."""
    ad, time = pl.col("ad"), pl.col("time").dt.to_string("%-d %b %H:%M")
    placed = pl.concat_str(ad, "show", separator=" on ", ignore_nulls=True)
    timed = pl.when(placed.is_unique()).then(placed).otherwise(placed + ", " + time)
    return airings.select(pl.when(ad.is_unique()).then(ad).otherwise(timed).alias("name"))["name"]


def _leader(table: pl.DataFrame, measure: str, lowest: bool = False) -> tuple[dict[str, Any], str]:
    """Return the best row, and a clause on whether it is clear of the next."""
    ranked = table.drop_nulls(measure).sort(measure, descending=not lowest, maintain_order=True)
    if ranked.height < 2:
        return (ranked.row(0, named=True) if ranked.height else {}), ""
    gap = difference(interval(ranked[0], measure), interval(ranked[1], measure))
    lead = ", clearly ahead of" if gap.low * gap.high > 0 else ", too close to call against"
    return ranked.row(0, named=True), f"{lead} {ranked['name'][1]}"


def _most_added(table: pl.DataFrame, among: str = "") -> str:
    best, lead = _leader(table, "added")
    if not (table["added_low"] > 0).any():
        return f"{among}none clearly added posts." if among else "No airing clearly added posts."
    return (
        f"{among}{best['name']} added {'the most posts: ' * bool(lead)}about {best['added']:,}"
        f"{' posts' * (not lead)} (95% interval {best['added_low']:,} to {best['added_high']:,})"
        f"{lead}."
    )


def _sentences(ranking: Ranking, airings: pl.DataFrame, sums: dict[str, pl.DataFrame]) -> list[str]:
    said = [_most_added(airings)]
    if (count := airings["added"].count()) >= _MANY:
        said[0] += (
            f" Of {count:,} airings, {(airings['added_low'] > 0).sum():,} clearly added posts; "
            f"chance alone would give about {round(count / 40):,}."
        )
    best, lead = _leader(airings, "net")
    if best:
        drew = "was liked best: its added posts have" if lead else "added posts with"
        said.append(
            f"{best['name']} {drew} a net sentiment of {points(best['net'])} "
            f"({points(best['net_low'])} to {points(best['net_high'])}){lead}."
        )
    best, lead = _leader(airings, "cost_per_positive", lowest=True)
    if best:
        said.append(
            f"{best['name']} cost {'least, ' * bool(lead)}about {best['cost_per_positive']:,.2f} "
            f"for each added positive post{lead}."
        )
    felt = airings.filter(pl.col("reaction").is_in(REACTIONS)).head(_NAMED)
    if felt.height:
        parts = (f"{reaction} at {name}" for name, reaction in felt["name", "reaction"].rows())
        said.append(f"People were {'; '.join(parts)}.")
    for title, table in sums.items():
        named = table.with_columns(name=title[:-1].lower()).drop_nulls("name")
        said.append(_most_added(named, f"Of the {title.lower()}, "))
    noted = airings.drop_nulls("note").sort(
        ~pl.col("note").str.contains("told apart"), maintain_order=True
    )
    said += [f"{name}: {note}." for name, note in noted["name", "note"].head(_NAMED).rows()]
    if noted.height > _NAMED:
        said[-1] += f" The table has {plural(noted.height - _NAMED, 'more such note')}."
    if airings["note"].str.contains("told apart").any():
        said.append("To tell close ads of one brand apart, give each a rule of its own.")
    if ranking.unscored:
        said.append(
            f"Left out: {plural(ranking.unscored, 'post')} that met a rule but no followed brand."
        )
    return [*said, f"Posts count for {ranking.minutes} minutes after an airing, less the usual."]


def _night(ranking: Ranking, airings: pl.DataFrame, zone: str) -> Picture:
    """Draw the posts around the airing that added most, and around those near it."""
    at = minutes(airings["time"])
    near = airings.filter(abs(at - at[0]) <= 4 * ranking.minutes)
    subjects = near.group_by("subject", maintain_order=True).agg(
        pl.col("ad").unique(maintain_order=True).str.join(", ")
    )[:6]
    near = near.filter(pl.col("subject").is_in(subjects["subject"].implode()))
    first, last = int(minutes(near["time"]).min()), int(minutes(near["time"]).max())
    edges = pl.int_range(first - ranking.minutes // 2, last + ranking.minutes + 2, eager=True)
    times = (edges[:-1] * 60_000_000).cast(UTC_TIME).dt.convert_time_zone(zone)
    rows = pl.concat(
        pl.select(
            time=times,
            posts=ranking.streams[subject]["minute"].search_sorted(edges.cast(float)).diff()[1:],
            ad=pl.lit(ads),
        )
        for subject, ads in subjects.rows()
    )
    marks = tuple(near["time"].sort())
    return Picture("Posts each minute", rows, "time", "posts", "lines", "ad", marks=marks)


def _filled(table: pl.DataFrame) -> pl.DataFrame:
    """Leave out the columns that rest on what the sheet does not give."""
    optional = ("show", "brand", "cost", "audience", "per_million")
    return table.drop(c.name for c in table if c.name.startswith(optional) and not c.count())


def ranking_account(ranking: Ranking, posts: pl.DataFrame, zone: str) -> Analysis:
    """Describe a ranking; `posts` are those picked for it, each with its `reaction`."""
    reactions = reaction_table(posts, ranking.airings)
    airings = ranking.airings.hstack(reactions.drop("group")).with_columns(_labels(ranking.airings))
    sums = {
        title: table.select("rank", name, "airings", *_bounded(*_MAIN, "per_million"))
        for title, name, table in (("Ads", "ad", ranking.ads), ("Shows", "show", ranking.shows))
        if 1 < table.height < airings["added"].count()
    }
    names = airings.select("group", airing="name")
    tables = {
        "Airings": airings.select(
            "rank", "ad", "show", "time", *_bounded(*_MAIN), "reaction", "note"
        ),
        **sums,
        "Details": airings.select(
            pl.col("name").alias("airing"),
            *("brand", "posts", "usual", *_bounded("net_lift", "per_million")),
            *("cost", "audience", "net_rank", "cost_rank"),
        ),
        "Reactions": names.hstack(reactions["reaction", *REACTIONS]).drop("group"),
        "Posts": names.join(shown_posts(posts, zone), "group", maintain_order="left_right").drop(
            "group"
        ),
    }
    top = airings.rename({"name": "airing"}).with_columns(pl.col(_bounded("net")) * 100)
    pictures = [
        Picture(title, rows.select("airing", *_bounded(y)), "airing", y, "bars")
        for title, y in (
            ("Added posts", "added"),
            ("Net sentiment of the added posts", "net"),
            ("Cost of each added positive post", "cost_per_positive"),
        )
        if (rows := top.head(_BARS).drop_nulls(y)).height
    ]
    return Analysis(
        "What each airing added",
        _sentences(ranking, airings, sums),
        {title: _filled(table) for title, table in tables.items()},
        [*pictures, _night(ranking, airings, zone)],
    )
