"""The posts that a reaction is read from, and the reaction that they show."""

import polars as pl

from renown.reputation.evidence import Evidence
from renown.reputation.trend import THIN

REACTIONS = ("amused", "delighted", "angry", "disappointed")
PICKED_BY = (
    *map(pl.col, ("row", "brand", "reach")),
    pl.struct("text", "created_at").hash().alias("lot"),
)
"""What `pick` needs of an opinion."""
_LEAST_SHARE, _LEAST_Z = 0.1, 2


def pick(
    during: pl.LazyFrame, before: pl.LazyFrame | None, group: int, sample: int, shown: int
) -> pl.DataFrame:
    """Return a sample of the opinions `during` and `before`, and the `shown` with most reach."""
    parts = {
        "during": during.bottom_k(sample, by="lot"),
        "before": during.head(0) if before is None else before.bottom_k(sample, by="lot"),
        "shown": during.top_k(shown, by=["reach", "lot"]),
    }
    return pl.concat(
        rows.select("row", "brand", group=pl.lit(group, pl.UInt32), role=pl.lit(role))
        for role, rows in parts.items()
    ).collect(engine="streaming")


def with_text(evidence: Evidence, picked: pl.DataFrame) -> pl.DataFrame:
    """Return picked posts with their text and what is shown beside it."""
    columns = ["row", "brand", "text", "created_at", "author", "label", "reach", "link"]
    posts = evidence.mentions.select(columns).join(picked.lazy(), on=["row", "brand"])
    return posts.collect(engine="streaming")


def reaction_table(posts: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """Return each group's share of each reaction, its `usual_` share, and the `reaction`.

    That is the one which gained the most posts, if they are a tenth of all and more than chance.
    `groups` has `group`, `posts`, `usual` and `added_low`. Where no post was clearly added, a
    reaction can only gain by its share.
    """

    def side(role: str, prefix: str) -> pl.DataFrame:
        shares = ((pl.col("reaction") == name).mean().alias(prefix + name) for name in REACTIONS)
        return posts.filter(role=role).group_by("group").agg(*shares, pl.len().alias(role))

    table = groups.join(side("during", ""), "group", "left", maintain_order="left")
    table = table.join(side("before", "usual_"), "group", "left", maintain_order="left")
    part = pl.when(pl.col("added_low") > 0).then(pl.col("usual") / pl.col("posts")).otherwise(1)
    gains = []
    for name in REACTIONS:
        now, then = pl.col(name), pl.col(f"usual_{name}").fill_null(0)
        variance = now / pl.col("during") + part**2 * then / pl.col("before").fill_null(1)
        gain = now - part * then
        gains.append(gain * ((gain >= _LEAST_SHARE) & (gain > _LEAST_Z * variance.sqrt())))
    best = pl.concat_list(gains).list.arg_max().replace_strict(dict(enumerate(REACTIONS)))
    named = pl.when(pl.max_horizontal(gains) > 0).then(best).otherwise(pl.lit("none"))
    return table.select(
        "group",
        pl.when(pl.col("during") >= THIN).then(named).alias("reaction"),
        pl.col(*REACTIONS, *(f"usual_{name}" for name in REACTIONS)).round(4),
    )


def shown_posts(posts: pl.DataFrame, zone: str) -> pl.DataFrame:
    """Return each group's posts of most reach."""
    return (
        posts.filter(role="shown")
        .sort("group", "reach", "created_at", "text", descending=[False, True, False, False])
        .select(
            "group",
            "text",
            pl.col("created_at").dt.convert_time_zone(zone).alias("time"),
            *("label", "reaction", "reach", "author", "link"),
        )
    )
