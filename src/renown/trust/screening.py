"""Flag the mentions that are not a real person's own opinion of the brand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from renown.brands.brand import Brand
from renown.brands.senses import other_senses
from renown.models.base import on_all_cores
from renown.schema import IS_ATTENTION, IS_COUNTABLE, IS_OPINION, Flag
from renown.spill import Spill
from renown.text.patterns import reposted_author
from renown.trust.accounts import suspects
from renown.trust.coordination import with_groups
from renown.trust.families import with_families
from renown.trust.flooding import floods
from renown.trust.noise import is_own, with_signs
from renown.trust.overrules import COUNT, Overrules
from renown.trust.stretches import load, stretches
from renown.trust.wording import plain

__all__ = ["COUNT", "Overrules", "Screening", "screen"]

_REPEATS = {
    Flag.REPOST.value: "reposts a post that is already here",
    Flag.COPY.value: "has the same text as an earlier post",
}
_ACCOUNTS = pl.Schema({"author": pl.String(), "score": pl.Float64(), "reasons": pl.Categorical()})
Rule = tuple[pl.Expr, Flag, pl.Expr]
"""When it holds, the flag that it gives, and the reason."""


@dataclass(frozen=True)
class Screening:
    """What screening found, beside the flags."""

    accounts: pl.DataFrame
    """Suspect accounts: `author`, `score` and `reasons`."""


def _first_of(rules: list[Rule]) -> dict[str, pl.Expr]:
    """Return the `flag` and `why` of the first rule that holds, or nulls."""
    flag = why = pl.lit(None, pl.String)
    for holds, name, reason in reversed(rules):
        flag = pl.when(holds).then(name.expr).otherwise(flag)
        why = pl.when(holds).then(reason).otherwise(why)
    return {"flag": flag, "why": why}


def _judge(files: list[Path], brands: Mapping[str, Brand]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the verdicts on a stretch's posts, and its suspect accounts."""
    posts = load(files)
    posts = posts.filter(~is_own(posts["author"], posts["brand"], brands))
    posts = with_signs(posts.with_columns(plain=plain(posts["text"])))
    is_spam = pl.col("spam").is_not_null()
    posts = posts.with_columns(compared=~pl.col("rated") & ~pl.col("repost") & ~is_spam)
    posts = with_groups(with_families(posts))
    posts = posts.join(floods(posts), on="at", how="left", maintain_order="left")
    verdict, reason = pl.col("verdict"), pl.col("reason")

    def repeats(family: str) -> pl.Expr:
        own = pl.when(IS_OPINION).then(family)
        return own.is_not_null() & ~own.is_first_distinct()

    rules: list[Rule] = [
        (is_spam, Flag.SPAM, pl.col("spam")),
        (verdict == Flag.SPAM, Flag.SPAM, reason),
        (verdict == Flag.COORDINATED, Flag.COORDINATED, reason),
        (pl.col("flood").is_not_null(), Flag.FLOODING, pl.col("flood")),
        ((verdict == Flag.COPY) & repeats("family"), Flag.COPY, reason),
        (repeats("copies"), Flag.COPY, pl.lit("has nearly the same words as an earlier post")),
    ]
    posts = posts.with_columns(**_first_of(rules))
    in_group = pl.when(pl.col("flag") == Flag.COORDINATED).then("family")
    posts = posts.with_columns(group=in_group.rank("dense").cast(pl.UInt32))
    verdicts = posts.drop_nulls("flag").select(
        "at", pl.col("flag", "why").cast(pl.Categorical), "group"
    )
    return verdicts, suspects(posts)


def _applying(
    verdicts: pl.DataFrame,
    brands: Mapping[str, Brand],
    is_other_sense: Callable[[pl.DataFrame], pl.Series],
    overrules: Overrules,
) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Return what flags the batches, which must come in order."""
    start, places = 0, verdicts["at"].to_numpy()

    def apply(batch: pl.DataFrame) -> pl.DataFrame:
        nonlocal start
        first, last = places.searchsorted(np.array([start, start + batch.height], places.dtype))
        found = batch.select("row").with_row_index("at", start)
        found = found.join(verdicts[first:last], on="at", how="left", maintain_order="left")
        start += batch.height
        quoted = batch.select(pl.when(IS_OPINION, "repost").then(reposted_author(pl.col("text"))))
        own, echoes = (is_own(s, batch["brand"], brands) for s in (batch["author"], *quoted))
        rules: list[Rule] = [
            (IS_ATTENTION & own, Flag.OWN_ACCOUNT, pl.lit("is by the brand's own account")),
            (
                IS_COUNTABLE & is_other_sense(batch),
                Flag.OFF_TOPIC,
                pl.lit("uses the name in another sense"),
            ),
            (pl.lit(echoes), Flag.REPOST, pl.lit("reposts the brand's own post")),
        ]
        ruled = _first_of(rules)
        repeat = pl.col("flag").replace_strict(_REPEATS, default=None)
        screened = batch.with_columns(
            flag=pl.coalesce(ruled["flag"], found["flag"].cast(pl.String), "flag"),
            why=pl.coalesce(ruled["why"], found["why"].cast(pl.String), repeat),
            group=pl.when(ruled["flag"].is_null()).then(found["group"]),
        )
        return overrules.apply(screened, batch)

    return apply


def screen(mentions: Spill, brands: Mapping[str, Brand], overrules: Overrules) -> Screening:
    """Set `flag` in place, and add `why` and the number of a coordinated `group`."""
    if not mentions.height:
        return Screening(_ACCOUNTS.to_frame())
    is_other_sense = other_senses(mentions.scan(), brands)
    kinds = {"at": pl.UInt32, "flag": pl.Categorical, "why": pl.Categorical, "group": pl.UInt32}
    verdicts, accounts, groups = [pl.DataFrame(schema=kinds)], [_ACCOUNTS.to_frame()], 0
    with stretches(mentions, list(brands)) as files:
        for first in range(0, len(files), 2):  # two at a time, to bound memory on any machine
            pair = files[first : first + 2]
            for found, suspect in on_all_cores(lambda own: _judge(own, brands), pair):
                verdicts.append(found.with_columns(pl.col("group") + groups))
                accounts.append(suspect)
                groups += found["group"].drop_nulls().n_unique()
    mentions.rewrite(_applying(pl.concat(verdicts).sort("at"), brands, is_other_sense, overrules))
    ranked = pl.concat(accounts).sort("score", "author", "reasons", descending=[True, False, False])
    ranked = ranked.unique("author", keep="first", maintain_order=True)
    return Screening(ranked.cast({"reasons": pl.String}))
