"""Theme by brand: how much each is raised and liked, against rivals and against before."""

from dataclasses import dataclass
from statistics import NormalDist

import polars as pl

from renown.notes import listed
from renown.reputation.evidence import Evidence
from renown.reputation.periods import Span
from renown.reputation.totals import CHANCES, as_cells, interval, measured, totals
from renown.reputation.voices import SIDES, clearest
from renown.schema import IS_OPINION, chance
from renown.stats.intervals import columns, difference
from renown.stats.keyness import keyness

LEAST_POSTS = 20
"""A theme is set against rivals only where both sides have this many posts."""
CLEAR_GAP = 0.1
"""The least gap in net sentiment that is called better or worse."""
_EXAMPLE_THEMES, _EXAMPLES = 12, 2
_KEYS = ["brand", "theme"]
_NEGATIVE, _POSITIVE = map(chance, SIDES)


@dataclass(frozen=True)
class ThemeFindings:
    """What each brand's opinions are about. docs/themes.md lists the columns."""

    table: pl.DataFrame
    """A row for each brand and theme, the most raised first."""
    posts: pl.DataFrame
    """The clearest complaints and praise in each brand's main themes."""
    sentences: dict[str, list[str]]
    """For each brand, what the table comes to."""


def aspects_of(mentions: pl.LazyFrame) -> pl.LazyFrame:
    """Return a row for each opinion and theme, whose label and probabilities are the aspect's."""
    negative, positive = pl.col(_NEGATIVE), pl.col(_POSITIVE)
    return (
        mentions.filter(IS_OPINION, pl.col("theme").is_not_null())
        .drop("theme", *CHANCES)
        .explode("aspects")
        .unnest("aspects")
        .with_columns(negative.cast(pl.Float64), positive.cast(pl.Float64))
        .with_columns(
            (1 - negative - positive).clip(0).alias(chance("neutral")),
            label=pl.when(negative > 0.5)
            .then(pl.lit("negative"))
            .when(positive > 0.5)
            .then(pl.lit("positive"))
            .otherwise(pl.lit("neutral")),
        )
    )


def theme_table(
    evidence: Evidence,
    opinions: pl.LazyFrame,
    aspects: pl.LazyFrame,
    period: Span,
    spans: tuple[Span, Span] | None,
) -> pl.DataFrame:
    """Return `ThemeFindings.table`, from the cells of opinions and those of their aspects."""
    sums = totals(aspects.filter(period.holds()), *_KEYS).sort(_KEYS)
    sizes = opinions.filter(period.holds()).group_by("brand").agg(opinions=pl.sum("posts"))
    counts = {"posts": "posts", "complaints": _NEGATIVE, "praise": _POSITIVE}
    own = measured(sums)
    return (
        sums.join(sizes.collect(engine="streaming"), on="brand", maintain_order="left")
        .select(
            *_KEYS,
            *(
                (pl.col(c) / evidence.sampled).round().cast(pl.Int64).alias(n)
                for n, c in counts.items()
            ),
            share=(pl.col("posts") / pl.col("opinions")).round(6),
        )
        .hstack(own.select("negative", "positive", "^net.*$"))
        .hstack(_against_rivals(sums, own))
        .join(_movement(opinions, aspects, spans), on=_KEYS, how="left")
        .with_columns(pl.col("rising").fill_null(False))
        .sort(pl.col("brand").cast(pl.Enum(list(evidence.brands))), -pl.col("posts"), "theme")
    )


def theme_sentences(table: pl.DataFrame) -> dict[str, list[str]]:
    """Return what the table comes to, for each brand."""
    parts = table.partition_by("brand", as_dict=True)
    return {str(name): _sentences(rows) for (name,), rows in parts.items()}


def theme_findings(
    evidence: Evidence, period: Span, spans: tuple[Span, Span] | None, timezone: str = "UTC"
) -> ThemeFindings:
    """Work out the themes of a period. `spans` are the latest span and the one before, if any."""
    opinions = evidence.mentions.filter(IS_OPINION).drop_nulls("brand")
    table = theme_table(evidence, as_cells(opinions), as_cells(aspects_of(opinions)), period, spans)
    main = table.group_by("brand").head(_EXAMPLE_THEMES).vstack(table.filter("rising"))
    shown = aspects_of(opinions.filter(period.holds()))
    posts = clearest(shown.join(main.select(_KEYS).lazy(), on=_KEYS, how="semi"), _KEYS, _EXAMPLES)
    return ThemeFindings(
        table,
        posts.with_columns(pl.col("created_at").dt.convert_time_zone(timezone)),
        theme_sentences(table),
    )


def _against_rivals(sums: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """Compare each row with all other brands' posts on the same theme."""
    added = pl.col("volume", "posts", "effective", *CHANCES)
    rivals = measured(sums.with_columns((added.sum().over("theme") - added).clip(0)))
    gap = pl.DataFrame(columns("gap", difference(interval(own, "net"), interval(rivals, "net"))))
    is_fair = (own["posts"] >= LEAST_POSTS) & (rivals["posts"] >= LEAST_POSTS)
    return gap.with_columns(rivals_net=rivals["net"]).with_columns(
        standing=pl.when(~is_fair)
        .then(None)
        .when(pl.col("gap_low") > CLEAR_GAP)
        .then(pl.lit("better"))
        .when(pl.col("gap_high") < -CLEAR_GAP)
        .then(pl.lit("worse"))
        .otherwise(pl.lit("level"))
    )


def _movement(
    opinions: pl.LazyFrame, aspects: pl.LazyFrame, spans: tuple[Span, Span] | None
) -> pl.DataFrame:
    """Return each theme's share of opinions in both spans, and whether it clearly rose."""
    latest, before = (span.holds() for span in spans) if spans else (pl.lit(False), pl.lit(False))

    def by_span(cells: pl.LazyFrame, *keys: str) -> pl.DataFrame:
        both = cells.filter(latest | before, pl.col("posts") > 0).with_columns(is_latest=latest)
        table, is_latest = totals(both, *keys, "is_latest"), pl.col("is_latest")
        return table.group_by(keys).agg(
            now=pl.col("posts").filter(is_latest).sum(),
            then=pl.col("posts").filter(~is_latest).sum(),
            worth=pl.col("effective").sum() / pl.col("posts").sum(),
        )

    table = by_span(aspects, *_KEYS).join(by_span(opinions, "brand"), "brand", suffix="_all")
    now, then, now_all, then_all = map(pl.col, ("now", "then", "now_all", "then_all"))
    z = keyness(*(count * pl.col("worth") for count in (now, now_all, then, then_all)))
    looks = max(table.filter(now + then >= 5).height, 1)
    return table.filter(now_all > 0, then_all > 0).select(
        *_KEYS,
        share_latest=(now / now_all).round(6),
        share_before=(then / then_all).round(6),
        rising=(z > NormalDist().inv_cdf(1 - 0.05 / looks))
        & (now / now_all >= 1.3 * then / then_all),
    )


def _sentences(rows: pl.DataFrame) -> list[str]:
    def named(chosen: pl.DataFrame, detail: str) -> str:
        return listed(
            [f"{row['theme']}{detail.format(**row)}" for row in chosen.head(3).to_dicts()]
        )

    complaints, praise = pl.col("complaints"), pl.col("praise")
    blamed = rows.filter(complaints >= 2, pl.col("negative") >= 0.25).sort(-complaints, "theme")
    liked = rows.filter(praise >= 2, pl.col("net_low") > 0).sort(-praise, "theme")
    parts = {
        "Complaints are most often about": named(blamed, " ({complaints:,})"),
        "Praise outweighs complaints on": named(liked, " ({praise:,} to {complaints:,})"),
        "It does better than its rivals on": named(rows.filter(standing="better"), ""),
        "It does worse than its rivals on": named(rows.filter(standing="worse"), ""),
        "In the latest period, more people raise": named(
            rows.filter("rising"), " ({share_latest:.1%} of opinions, up from {share_before:.1%})"
        ),
    }
    return [f"{opening} {rest}." for opening, rest in parts.items() if rest]
