"""Airings, ads and shows, ranked by what they added."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from renown.errors import InputError
from renown.reputation.campaigns.reactions import pick
from renown.reputation.campaigns.response import VOLUME, Response, Stream
from renown.reputation.campaigns.scores import figures_of, ranked
from renown.reputation.campaigns.streams import posts_by_subject, subjects_of, while_on_air
from renown.reputation.campaigns.watched import Watched, busy_stretches, coverage_of, minutes
from renown.reputation.evidence import Evidence
from renown.reputation.model_error import ModelError
from renown.reputation.trend import THIN

_TOO_CLOSE = timedelta(minutes=2)
_LENGTHS = (30, 60, 120, 240)


@dataclass(frozen=True)
class Ranking:
    """`airings` has a `group` for each that can be told from the others."""

    airings: pl.DataFrame
    ads: pl.DataFrame
    shows: pl.DataFrame
    minutes: int
    """For how long after an airing posts were counted."""
    picked: pl.DataFrame
    streams: dict[str, pl.DataFrame]
    unscored: int


def _merged(airings: pl.DataFrame) -> pl.DataFrame:
    """Make one row of the airings that have the same subject at nearly the same time."""
    run = (pl.col("time").diff() >= _TOO_CLOSE).fill_null(False).cum_sum().over("subject")
    names, amounts = pl.col("ad", "show"), pl.col("cost", "audience")
    return (
        airings.group_by("subject", run.alias("run"), maintain_order=True)
        .agg(
            names.drop_nulls().unique().sort().str.join(" + ").replace("", None),
            pl.col("time", "brand").first(),
            pl.when(amounts.null_count() == 0).then(amounts.sum()),
            airings=pl.len(),
        )
        .with_row_index("group")
    )


def _responses(
    rows: pl.DataFrame, streams: dict[str, pl.DataFrame], watched: dict[Any, Watched], length: int
) -> list[Response]:
    """Return a response for each row. An ad with a rule takes its posts from the brand's others."""
    rng, found = np.random.default_rng(0), dict[int, Response]()
    for (subject,), own in sorted(rows.partition_by("subject", as_dict=True).items()):
        posts = streams[subject]
        for ruled in rows.filter(pl.col("subject") != subject, brand=subject).partition_by(
            "subject"
        ):
            taken = while_on_air(streams[ruled["subject"][0]], ruled, length)
            posts = posts.filter(~pl.col("row").is_in(taken.implode()))
        stream = Stream(posts, minutes(own["time"]), length, watched[own["brand"][0]])
        found.update(zip(own["group"], stream.responses(rng), strict=True))
    return [found[group] for group in rows["group"]]


def _goes_on(short: list[Response], long: list[Response]) -> bool:
    """Tell whether the longer window clearly adds posts, and a twentieth more."""
    was, now = (np.median(sum(r.added[:, VOLUME] for r in own)) for own in (short, long))
    usual = np.sum([r.usual[:, VOLUME] for r in long], axis=0)
    return bool(now - was > max(0.05 * was, 1.5 * np.sqrt(usual.var() + abs(usual.mean())) + 5))


def _notes(rows: pl.DataFrame, responses: list[Response]) -> list[str | None]:
    """Say what each row's figures must be read with."""
    during = pl.concat(
        response.during.select("row", group=pl.lit(group, pl.UInt32))
        for group, response in enumerate(responses)
    ).join(rows["group", "ad", "brand"], on="group")
    shared = (
        during.with_columns(size=pl.len().over("group"))
        .join(during, on=["row", "brand"], nulls_equal=True)
        .filter(pl.col("group") != pl.col("group_right"))
        .group_by("group", "ad_right")
        .agg(part=pl.len() / pl.col("size").first())
        .filter(pl.col("part") >= 0.25)
        .sort("part", "ad_right")
    )
    twins = {group: (ad, part) for group, ad, part in shared.rows()}
    notes = []
    for at, (count, response) in enumerate(zip(rows["airings"], responses, strict=True)):
        twin, part = twins.get(at, ("", 0))
        said = {
            f"{count} airings that cannot be told apart": count > 1,
            f"cannot be told apart from {twin}: {part:.0%} of its posts fit both": part > 0,
            "overlaps another airing, so the split is estimated": response.overlaps,
            f"the posts cover {response.watched:.0%} of its time": response.watched < 0.9,
            "no baseline, so every post counts as added": response.before is None,
            "too few posts to judge": response.during["opinions"].sum() < THIN,
        }
        told = "; ".join(note for note, holds in said.items() if holds)
        notes.append(told or None if response.watched else "no posts were gathered at this time")
    return notes


def rank_airings(
    evidence: Evidence, airings: pl.DataFrame, length: int | None, error: ModelError
) -> Ranking:
    """Measure each airing over `length` minutes, or for as long as the responses go on."""
    airings, subjects = subjects_of(airings, evidence.brands)
    if unknown := set(airings["brand"].drop_nulls()) - set(evidence.brands):
        raise InputError(
            f"The airings name the brand {min(unknown)!r}, which the posts are not scored for. "
            "Mend its spelling, or add it to renown.toml or with --brand."
        )
    rows, busy = _merged(airings), busy_stretches(evidence, timed=True)
    streams, unscored = posts_by_subject(evidence, airings, subjects)
    watched = {
        brand: Watched(coverage_of(evidence, brand), busy, all_along=False)
        for brand in rows["brand"].unique()
    }
    lengths = [length] if length else _LENGTHS
    length, responses = lengths[0], _responses(rows, streams, watched, lengths[0])
    for longer in lengths[1:]:
        if not _goes_on(responses, more := _responses(rows, streams, watched, longer)):
            break
        length, responses = longer, more
    seen = rows.filter([response.watched > 0 for response in responses])
    if seen.is_empty():
        raise InputError(
            f"No airing lies within the time that the posts cover; the first is at "
            f"{rows['time'][0]:%Y-%m-%d %H:%M %Z}. Check the dates, --date-order and --timezone."
        )

    def figures(own: pl.DataFrame) -> dict[str, Any]:
        parts = [responses[group] for group in own["group"]]
        return figures_of(parts, own, error) if parts[0].watched else {}

    def summed(*by: str) -> pl.DataFrame:
        names = seen.group_by(by, maintain_order=True).agg(pl.col("airings").sum())
        return ranked(names, list(map(figures, seen.partition_by(by))))

    names = rows.select("group", "subject", "ad", "brand", "show", "time", "airings")
    names = names.with_columns(pl.Series("note", _notes(rows, responses), pl.String))
    sample = int(np.clip(50_000 // rows.height, 100, 1000))
    picked = pl.concat(
        pick(_opinions(r.during), None if r.before is None else _opinions(r.before), at, sample, 3)
        for at, r in enumerate(responses)
    )
    table = ranked(names, list(map(figures, rows.iter_slices(1))))
    return Ranking(table, summed("ad", "brand"), summed("show"), length, picked, streams, unscored)


def _opinions(posts: pl.DataFrame) -> pl.LazyFrame:
    return posts.lazy().filter("opinions")
