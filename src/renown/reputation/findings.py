"""Everything that a report says, worked out once from the evidence."""

from collections import Counter
from dataclasses import dataclass, replace

import polars as pl

from renown.errors import InputError
from renown.notes import spoken_counts
from renown.reputation import queue, voices
from renown.reputation.evidence import Evidence
from renown.reputation.left_out import LeftOut, left_out
from renown.reputation.levels import differences, levels
from renown.reputation.periods import Span, spoken_days, time_range
from renown.reputation.scope import Scope
from renown.reputation.themes import ThemeFindings, theme_findings
from renown.reputation.timeline import Changes, Timeline, changes, timeline
from renown.reputation.totals import measured, totals
from renown.schema import IS_OPINION, NOT_POSTS, SCREENED, Flag

_NETWORKS, _ALL_COMPLAINTS, _DRAWN_PERIODS = 12, 5000, 4000
_SPELLED = {name.title(): name for name in ("YouTube", "TikTok", "LinkedIn", "WhatsApp", "RSS")}


@dataclass(frozen=True)
class RowAccount:
    """What became of every row: `read` is `counted` plus all that were set aside."""

    read: int
    set_aside: dict[str, int]
    counted: int


@dataclass(frozen=True)
class Findings:
    """A report's content. Every table has a `brand` column; docs/report.md lists the rest."""

    rows: RowAccount
    brands: pl.DataFrame
    differences: pl.DataFrame
    timeline: Timeline | None
    drawn: Timeline | None
    """The timeline, or one in longer steps if that has more periods than a chart can show."""
    changes: Changes
    themes: ThemeFindings
    complaints: pl.DataFrame
    left_out: LeftOut
    words: pl.DataFrame
    posts: pl.DataFrame
    authors: pl.DataFrame
    networks: pl.DataFrame
    ratings: pl.DataFrame
    timezone: str
    model: str
    notes: list[str]


def account(evidence: Evidence, period: Span) -> RowAccount:
    """Count each row once, however many brands it names."""
    flag = pl.col("flag")
    is_aside = flag.is_in([*NOT_POSTS, Flag.NO_BRAND]).fill_null(False)
    fate = pl.when(is_aside | period.holds()).then(flag).otherwise(Flag.OUTSIDE_PERIOD.expr)
    table = evidence.cells.group_by(fate).agg(pl.col("rows").sum()).collect(engine="streaming")
    counts = Counter(dict(table.rows())) + Counter(evidence.not_stored)
    set_aside = {flag.value: counts[flag] for flag in Flag if flag in counts}
    return RowAccount(sum(counts.values()), set_aside, counts.get(None, 0))


def _networks(inside: pl.LazyFrame) -> pl.DataFrame:
    name = pl.col("network").str.strip_suffix(".").str.to_titlecase().replace(_SPELLED)
    table = totals(inside.drop_nulls("network"), "brand", name)
    if table.height:
        table = table.vstack(totals(inside.filter(name.is_null()), "brand", "network"))
    table = table.sort("brand", "volume", "network", descending=[False, True, False])
    table = table.with_columns(pl.col("network").fill_null("Not stated"))
    return measured(table.group_by("brand", maintain_order=True).head(_NETWORKS))


def find(evidence: Evidence, scope: Scope) -> Findings:
    """Work out the findings for a period. Earlier mentions serve only for comparison."""
    period, zone, brands = scope.period, scope.timezone, evidence.brands
    rows, overall = account(evidence, period), levels(evidence, period)
    if not overall["volume"].sum():
        raise InputError(_nothing_found(rows, evidence, zone))
    inside = evidence.cells.drop_nulls("brand").filter(period.holds())
    opinions = evidence.mentions.filter(period.holds(), IS_OPINION)
    rated, rating, volume = inside.drop_nulls("rating"), pl.col("rating"), pl.col("volume")
    mean = ((rating * volume).sum() / volume.sum()).fill_nan(None).round(4)
    stars = rated.group_by("brand").agg(mean_rating=mean).collect(engine="streaming")
    ratings = totals(rated, "brand", (rating + 0.5).floor().cast(pl.Int64))
    each = int(overall["posts"].sum()) / overall.height
    times = drawn = timeline(evidence, scope, each)
    if times and scope.every and times.trend.height > _DRAWN_PERIODS * overall.height:
        drawn = timeline(evidence, replace(scope, every=None), each)
    counts = {
        name: round(posts * evidence.sampled) for name, posts in overall["brand", "posts"].rows()
    }
    return Findings(
        rows=rows,
        brands=overall.join(stars, on="brand", how="left", maintain_order="left"),
        differences=differences(overall),
        timeline=times,
        drawn=drawn,
        changes=changes(evidence, scope),
        themes=theme_findings(evidence, period, times.spans if times else None, zone),
        complaints=queue.complaint_queue(
            evidence, period, zone, min(queue.MOST, max(_ALL_COMPLAINTS // len(brands), 20))
        ),
        left_out=left_out(evidence, period),
        words=voices.telling_words(opinions, brands, counts),
        posts=voices.telling_posts(opinions).with_columns(
            pl.col("created_at").dt.convert_time_zone(zone)
        ),
        authors=voices.top_authors(opinions),
        networks=_networks(inside),
        ratings=measured(ratings.sort("brand", "rating")),
        timezone=zone,
        model=evidence.model,
        notes=evidence.notes,
    )


def _nothing_found(rows: RowAccount, evidence: Evidence, zone: str) -> str:
    if Flag.OUTSIDE_PERIOD in rows.set_aside:
        times = time_range(evidence.cells.drop_nulls("brand"), zone)
        covered = f"run from {spoken_days(*times)}" if times else "have no times"
        return f"No post about these brands lies between --since and --until: they {covered}."
    if screened := [flag for flag in SCREENED if flag in rows.set_aside]:
        return (
            f"Every post about these brands was left out (rows: {spoken_counts(rows.set_aside)}). "
            f'To count them all the same, pass --keep "{screened[0]}".'
        )
    return no_match(list(evidence.brands), spoken_counts(rows.set_aside))


def no_match(brands: list[str], reasons: str) -> str:
    """Say that no post is about any of the brands, and what to try."""
    return (
        f"No post names {' or '.join(brands[:5]) or 'a brand'} (rows: {reasons}). "
        'Check the spelling and --text-column, add terms with --brand "NAME=term,term", '
        "or use --assign-brand NAME if every post is about one brand."
    )
