"""What was left out of the figures, why, and what they would be with it."""

from dataclasses import dataclass

import polars as pl

from renown.picking import picked
from renown.reputation.evidence import Evidence
from renown.reputation.figures import plural, points
from renown.reputation.periods import Span
from renown.schema import IS_OPINION, SCREENED, Flag

ALL = "all of these"
"""The `reason` of the row that adds up a brand's others."""
_EXAMPLES, _GROUPS, _ACCOUNTS, _NAMED, _BARS = 3, 10, 20, 20, 24
_SHOWN = ["text", "author", "created_at", "link"]
_LEAN = ((pl.col("p_positive") - pl.col("p_negative")) * 1e6).round().cast(pl.Int64)
_IS_ASIDE = pl.col("flag").is_in(SCREENED) & _LEAN.is_not_null()
_SPOKEN = {
    Flag.OWN_ACCOUNT: "by its own accounts",
    Flag.OFF_TOPIC: "off topic",
    Flag.SPAM: "spam",
    Flag.COORDINATED: "coordinated",
    Flag.FLOODING: "from flooding accounts",
    Flag.COPY: "copied",
    Flag.REPOST: "reposted",
}


@dataclass(frozen=True)
class LeftOut:
    """Tables that each have a `brand` column. Net runs from -1 to 1, and times are in UTC.

    `net` is that of the posts in question, `net_with` the brand's if they counted, and `effect`
    the difference that this would make. Where the mentions are a sample, reasons and groups
    have their posts scaled up, while accounts and time lines are those of the sample.
    """

    reasons: pl.DataFrame
    """`reason` (a flag, and lastly ALL), `posts`, `net`, `net_with`, `effect`."""
    examples: pl.DataFrame
    """`reason`, `why`, `text`, `author`, `created_at`, `link`."""
    groups: pl.DataFrame
    """The largest coordinated groups: `group`, `side` ("for" or "against"), `posts`, `accounts`,
    `authors` (the busiest, as one text), `first`, `last`, `why`, `net`, `net_with`, `effect`."""
    group_times: pl.DataFrame
    """`group`, `start`, `end`, `posts`: each group's time in equal steps."""
    group_posts: pl.DataFrame
    """`group`, `text`, `author`, `created_at`, `link`."""
    accounts: pl.DataFrame
    """The most suspect accounts: `author`, `score`, `reasons`, `posts`, and how many `counted`."""
    counts: pl.DataFrame
    """A row for each brand: its `net`, and how many `groups` and `suspect_accounts` in all."""


def _collect(rows: pl.LazyFrame) -> pl.DataFrame:
    return rows.collect(engine="streaming")


def _effects(sums: pl.DataFrame, counted: pl.DataFrame) -> pl.DataFrame:
    """Turn `posts` and their summed `lean` into `net`, `net_with` and `effect`."""
    posts, lean, opinions, base = (pl.col(n) for n in ("posts", "lean", "opinions", "base"))
    net_with = (lean + base) / (posts + opinions) / 1e6
    return (
        sums.join(counted, on="brand", maintain_order="right_left")
        .with_columns(
            net=lean / posts / 1e6,
            net_with=net_with,
            effect=(net_with - base / opinions / 1e6).fill_nan(None),
        )
        .drop("lean", "opinions", "base")
    )


def _samples(posts: pl.LazyFrame, by: str, *more: str) -> pl.DataFrame:
    """Return a few different posts of each kind, drawn by their hash so that order is no matter."""
    drawn = posts.with_columns(draw=pl.col("text").hash(), tie=pl.struct(_SHOWN[1:]).hash())
    texts = drawn.group_by("brand", by, "draw").agg(pl.col("tie").min())
    firsts = _collect(texts).sort("draw").group_by("brand", by).head(_EXAMPLES)
    chosen = picked(drawn.join(firsts.lazy(), on=["brand", by, "draw", "tie"], how="semi"))
    chosen = chosen.unique(["brand", by, "draw"]).sort("brand", by, "draw")
    return chosen.select("brand", by, *more, *_SHOWN)


def _groups(grouped: pl.LazyFrame, sampled: float) -> pl.DataFrame:
    time = pl.col("created_at")
    sums = grouped.group_by("brand", "group").agg(
        posts=(pl.len() / sampled).round().cast(pl.Int64),
        lean=_LEAN.sum() / sampled,
        accounts=pl.col("author").hash().n_unique(),
        first=time.min(),
        last=time.max(),
        why=pl.col("why").min(),
    )
    side = pl.when(pl.col("lean") > 0).then(pl.lit("for")).otherwise(pl.lit("against"))
    return _collect(sums).with_columns(side=side).sort("posts", "group", descending=[True, False])


def _busiest(grouped: pl.LazyFrame) -> pl.DataFrame:
    authors = _collect(grouped.drop_nulls("author").group_by("group", "author").len())
    return (
        authors.sort("len", "author", descending=[True, False])
        .group_by("group")
        .agg(authors=pl.col("author").head(_NAMED).str.join(", "))
    )


def _times(grouped: pl.LazyFrame, groups: pl.DataFrame) -> pl.DataFrame:
    first, bar = pl.col("first"), pl.col("bar")
    minutes = (pl.col("last") - first).dt.total_minutes() // _BARS + 1
    steps = groups.drop_nulls("first").select("brand", "group", "first", step=minutes)
    found = (
        grouped.select("group", "created_at")
        .join(steps.lazy(), on="group")
        .group_by("group", bar=(pl.col("created_at") - first).dt.total_minutes() // pl.col("step"))
        .agg(posts=pl.len())
    )
    bars = steps.join(pl.DataFrame({"bar": range(_BARS)}), how="cross", maintain_order="left_right")
    return bars.join(_collect(found), ["group", "bar"], "left", maintain_order="left").select(
        "brand",
        "group",
        start=first + pl.duration(minutes=bar * pl.col("step")),
        end=first + pl.duration(minutes=(bar + 1) * pl.col("step")),
        posts=pl.col("posts").fill_null(0),
    )


def _accounts(mentions: pl.LazyFrame, suspects: pl.DataFrame) -> pl.DataFrame:
    found = (
        mentions.filter(IS_OPINION | _IS_ASIDE, pl.col("flag").ne_missing(Flag.OWN_ACCOUNT))
        .join(suspects.lazy().select("author"), on="author", how="semi")
        .group_by("brand", "author")
        .agg(posts=pl.len(), counted=IS_OPINION.sum())
    )
    return (
        _collect(found)
        .join(suspects, on="author")
        .sort("brand", "score", "posts", "author", descending=[False, True, True, False])
        .select("brand", "author", "score", "reasons", "posts", "counted")
    )


def _by_reason(
    mentions: pl.LazyFrame, cells: pl.LazyFrame, names: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return each brand's `opinions` and their summed lean, and the same by reason."""
    lean = (pl.col("p_positive") - pl.col("p_negative")).sum()
    sums = cells.group_by("brand").agg(opinions=pl.col("posts").sum(), base=lean)
    counted = names.join(_collect(sums), on="brand", how="left", maintain_order="left").fill_null(0)
    aside = mentions.filter(_IS_ASIDE).group_by("brand", reason="flag")
    parts = _collect(aside.agg(posts=pl.len().cast(pl.Int64), lean=_LEAN.sum()))
    parts = parts.sort("posts", "reason", descending=[True, False])
    whole = parts.group_by("brand").agg(pl.lit(ALL).alias("reason"), pl.sum("posts", "lean"))
    return counted, pl.concat([parts, whole])


def by_reason(evidence: Evidence, period: Span) -> pl.DataFrame:
    """Return `LeftOut.reasons` alone, which needs no text."""
    inside = period.holds() & pl.col("brand").is_not_null()
    names = pl.DataFrame({"brand": list(evidence.brands)}, {"brand": pl.String})
    mentions, cells = evidence.mentions.filter(inside), evidence.cells.filter(inside)
    counted, reasons = _by_reason(mentions, cells, names)
    return _effects(reasons, counted)


def left_out(evidence: Evidence, period: Span) -> LeftOut:
    """Work out what screening left out of a period's figures."""
    inside = period.holds() & pl.col("brand").is_not_null()
    mentions = evidence.mentions.filter(inside)
    names = pl.DataFrame({"brand": list(evidence.brands)}, {"brand": pl.String})
    counted, reasons = _by_reason(mentions, evidence.cells.filter(inside), names)
    reasons = reasons.with_columns(
        (pl.col("posts", "lean") / evidence.sampled).round().cast(pl.Int64)
    )
    grouped = mentions.drop_nulls("group")
    every_group = _groups(grouped, evidence.sampled)
    groups = every_group.group_by("brand", maintain_order=True).head(_GROUPS)
    grouped = grouped.filter(pl.col("group").is_in(groups["group"].implode()))
    groups = groups.join(_busiest(grouped), on="group", how="left", maintain_order="left")
    accounts = _accounts(mentions, evidence.screening.accounts)
    counts = counted.select("brand", net=(pl.col("base") / pl.col("opinions") / 1e6).fill_nan(None))
    for name, table in {"groups": every_group, "suspect_accounts": accounts}.items():
        counts = counts.join(
            table.group_by("brand").len(name), "brand", "left", maintain_order="left"
        )
        counts = counts.with_columns(pl.col(name).fill_null(0))
    return LeftOut(
        reasons=_effects(reasons, counted),
        examples=_samples(mentions.filter(_IS_ASIDE).rename({"flag": "reason"}), "reason", "why"),
        groups=_effects(groups, counted).select(
            "brand", "group", "side", "posts", "accounts", "authors", "first", "last", "why",
            "net", "net_with", "effect",
        ),
        group_times=_times(grouped, groups),
        group_posts=_samples(grouped, "group"),
        accounts=accounts.group_by("brand", maintain_order=True).head(_ACCOUNTS),
        counts=counts,
    )  # fmt: skip


def sentences(found: LeftOut, brand: str) -> list[str]:
    """Say in plain words what was left out for a brand; nothing, if nothing was."""
    counts, lines = found.counts.filter(brand=brand).row(0, named=True), []
    if rows := found.reasons.filter(brand=brand).to_dicts():
        *parts, whole = rows
        kinds = ", ".join(f"{part['posts']:,} {_SPOKEN[part['reason']]}" for part in parts)
        now, otherwise = points(counts["net"]), points(whole["net_with"])
        change = f"still be {now}" if now == otherwise else f"be {otherwise}"
        instead = f" instead of {now}" * (now != otherwise and counts["net"] is not None)
        lines.append(
            f"Sentiment leaves out {plural(whole['posts'], 'post')} about {brand}: {kinds}. "
            f"With nothing left out, net sentiment would {change}{instead}."
        )
    if counts["groups"]:
        group = found.groups.filter(brand=brand).row(0, named=True)
        which = (
            f"{counts['groups']:,} groups look coordinated. The largest"
            if counts["groups"] > 1
            else "One group looks coordinated. It"
        )
        effect = f", which would move net sentiment by {points(group['effect'])}"
        lines.append(
            f"{which} has {plural(group['posts'], 'post')} {group['side']} {brand} from "
            f"{plural(group['accounts'], 'account')}{effect * (group['effect'] is not None)}."
        )
    if suspects := counts["suspect_accounts"]:
        lines.append(
            f"{plural(suspects, 'account')} {'looks' if suspects == 1 else 'look'} suspect. "
            "That alone keeps no post from counting."
        )
    return lines
