"""Everything that a report says, worked out once from a lazy frame of mentions."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import polars as pl

from renown.brands.brand import Brand
from renown.errors import InputError
from renown.notes import spoken_counts
from renown.options import Every
from renown.reputation import voices
from renown.reputation.evidence import Coverage, Evidence
from renown.reputation.periods import Span, choose_step, compared, spoken_days
from renown.reputation.totals import measured, totals
from renown.reputation.trend import comparison, periods, trend
from renown.schema import IS_ATTENTION, IS_OPINION, NOT_POSTS, Flag
from renown.stats.intervals import columns, share

_NETWORKS = 12
_SPELLED = {name.title(): name for name in ("YouTube", "TikTok", "LinkedIn", "WhatsApp", "RSS")}


@dataclass(frozen=True)
class RowAccount:
    """What became of every row: `read` is `counted` plus all that were set aside."""

    read: int
    set_aside: dict[str, int]
    counted: int


@dataclass(frozen=True)
class Timeline:
    """The findings that need times."""

    first: datetime
    last: datetime
    every: Every
    undated: int
    trend: pl.DataFrame
    spans: tuple[Span, Span] | None
    """The latest span and the one before it, which `comparison` compares."""
    comparison: pl.DataFrame | None


@dataclass(frozen=True)
class Findings:
    """A report's content. Every table has a `brand` column; docs/report.md lists the rest."""

    rows: RowAccount
    brands: pl.DataFrame
    timeline: Timeline | None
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


def time_range(posts: pl.LazyFrame, zone: str) -> tuple[datetime, datetime] | None:
    """Return the times of the first and the last post, if any has one."""
    time = pl.col("created_at")
    first, last = posts.select(first=time.min(), last=time.max()).collect().row(0)
    return first and (first.astimezone(ZoneInfo(zone)), last.astimezone(ZoneInfo(zone)))


def find(evidence: Evidence, period: Span, every: Every | None, timezone: str) -> Findings:
    """Work out the findings for a period. Earlier mentions serve only for comparison."""
    brands, rows = evidence.brands, account(evidence, period)
    branded = evidence.cells.drop_nulls("brand")
    inside = branded.filter(period.holds())
    names = pl.DataFrame({"brand": list(brands)}, {"brand": pl.String})
    overall = measured(
        names.join(totals(inside, "brand"), on="brand", how="left", maintain_order="left")
    )
    if not overall["volume"].sum():
        raise InputError(_nothing_found(rows, brands, time_range(branded, timezone)))
    voice = share(overall["volume"].to_numpy(), int(overall["volume"].sum()))
    opinions = evidence.mentions.filter(period.holds(), IS_OPINION)
    ratings = totals(
        inside.drop_nulls("rating"), "brand", (pl.col("rating") + 0.5).floor().cast(pl.Int64)
    )
    networks = totals(
        inside,
        "brand",
        pl.col("network").str.strip_suffix(".").str.to_titlecase().replace(_SPELLED),
    ).sort("volume", "network", descending=[True, False])
    networks = networks.filter(pl.col("network").is_not_null().any()).with_columns(
        pl.col("network").fill_null("Not stated")
    )
    stars = (
        inside.filter(IS_ATTENTION)
        .group_by("brand")
        .agg(mean_rating=pl.col("rating").mean().round(4))
        .collect()
    )
    return Findings(
        rows=rows,
        brands=overall.with_columns(columns("share_of_voice", voice)).join(
            stars, on="brand", how="left", maintain_order="left"
        ),
        timeline=_timeline(branded, overall, period, every, timezone, evidence.coverage),
        words=voices.telling_words(opinions, brands, dict(overall.select("brand", "posts").rows())),
        posts=voices.telling_posts(opinions).with_columns(
            pl.col("created_at").dt.convert_time_zone(timezone)
        ),
        authors=voices.top_authors(opinions),
        networks=measured(
            networks.sort("brand", maintain_order=True)
            .group_by("brand", maintain_order=True)
            .head(_NETWORKS)
        ),
        ratings=measured(ratings.sort("brand", "rating")),
        timezone=timezone,
        model=evidence.model,
        notes=evidence.notes,
    )


def _nothing_found(
    rows: RowAccount, brands: Mapping[str, Brand], times: tuple[datetime, datetime] | None
) -> str:
    if Flag.OUTSIDE_PERIOD in rows.set_aside:
        covered = f"run from {spoken_days(*times)}" if times else "have no times"
        return f"No post about these brands lies between --since and --until: they {covered}."

    return no_match(list(brands), spoken_counts(rows.set_aside))


def no_match(brands: list[str], reasons: str) -> str:
    """Say that no post is about any of the brands, and what to try."""
    return (
        f"No post names {' or '.join(brands[:5]) or 'a brand'} (rows: {reasons}). "
        "Check the spelling and "
        '--text-column, add terms with --brand "NAME=term,term", or use --assign-brand NAME if '
        "every post is about one brand."
    )


def _timeline(
    branded: pl.LazyFrame,
    overall: pl.DataFrame,
    period: Span,
    every: Every | None,
    zone: str,
    coverage: Coverage,
) -> Timeline | None:
    inside = branded.filter(period.holds(), IS_ATTENTION)
    covered, available = time_range(inside, zone), time_range(branded, zone)
    if covered is None or available is None:
        return None
    names = overall.select("brand")
    every = every or choose_step(*covered, int(overall["posts"].sum()) / names.height)
    spans = compared(period, *covered, available[0])
    undated = inside.filter(pl.col("created_at").is_null()).select(pl.col("row").n_unique())
    edges = periods(*covered, every, names.height)
    groups = [(pl.DataFrame({"brand": group}), stretches) for group, stretches in coverage]

    def in_order(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
        return names.join(pl.concat(tables), on="brand", maintain_order="left_right")

    return Timeline(
        *covered,
        every=every,
        undated=undated.collect().item(),
        trend=in_order(trend(inside, group, edges, own) for group, own in groups),
        spans=spans,
        comparison=in_order(comparison(branded, group, *spans, own) for group, own in groups)
        if spans
        else None,
    )
