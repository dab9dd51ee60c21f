"""Flag the mentions that are not a real person's own opinion of the brand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from renown.brands.brand import Brand
from renown.brands.senses import other_senses
from renown.schema import IS_ATTENTION, IS_COUNTABLE, IS_OPINION, Flag
from renown.spill import Spill
from renown.text.patterns import reposted_author
from renown.text.restoring import with_restored
from renown.threads import on_all_cores
from renown.trust.accounts import suspects
from renown.trust.coordination import with_groups
from renown.trust.families import with_families
from renown.trust.flooding import floods
from renown.trust.noise import with_signs
from renown.trust.overrules import Overrules
from renown.trust.own_accounts import OwnAccounts
from renown.trust.stretches import in_order, stretches
from renown.trust.wording import plain

_REPEATS = {
    Flag.REPOST.value: "reposts a post that is already here",
    Flag.COPY.value: "has the same text as an earlier post",
}
ACCOUNTS = pl.Schema({"author": pl.String(), "score": pl.Float64(), "reasons": pl.Categorical()})
VERDICTS = pl.Schema(
    {"at": pl.UInt32(), "flag": pl.Categorical(), "why": pl.Categorical(), "group": pl.UInt32()}
)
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


def judge(posts: pl.DataFrame, own: OwnAccounts) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the verdicts on a stretch's posts, and its suspect accounts."""
    posts = in_order(posts.filter(~own.holds(posts["author"], posts["brand"])))
    posts = with_restored(posts)
    posts = with_signs(posts.with_columns(plain=plain(posts["text"])), own)
    is_spam, is_desk = pl.col("spam").is_not_null(), pl.col("desk").is_not_null()
    posts = posts.with_columns(compared=~(pl.col("rated") | pl.col("repost") | is_spam | is_desk))
    posts = with_groups(with_families(posts))
    posts = posts.join(floods(posts), on="at", how="left", maintain_order="left")
    verdict, reason = pl.col("verdict"), pl.col("reason")

    def repeats(family: str) -> pl.Expr:
        member = pl.when(IS_OPINION).then(family)
        return member.is_not_null() & ~member.is_first_distinct()

    rules: list[Rule] = [
        (is_desk, Flag.OWN_ACCOUNT, pl.col("desk")),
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
    verdicts = posts.drop_nulls("flag").select("at", "flag", "why", "group").cast(VERDICTS)
    return verdicts, suspects(posts.filter(~is_desk))


def applying(
    verdicts: pl.DataFrame,
    own: OwnAccounts,
    is_other_sense: Callable[[pl.DataFrame], pl.Series],
    overrules: Overrules,
    start: int = 0,
) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Return what flags the batches, which must come in order from the place `start`."""
    places = verdicts["at"].to_numpy()

    def apply(batch: pl.DataFrame) -> pl.DataFrame:
        nonlocal start
        first, last = places.searchsorted(np.array([start, start + batch.height], places.dtype))
        found = batch.select("row").with_row_index("at", start)
        found = found.join(verdicts[first:last], on="at", how="left", maintain_order="left")
        start += batch.height
        quoted = batch.select(reposted_author(pl.when(IS_OPINION, "repost").then("text")))
        by_brand, echo = (own.holds(names, batch["brand"]) for names in (batch["author"], *quoted))
        ruled = _first_of(
            [
                (IS_ATTENTION & by_brand, Flag.OWN_ACCOUNT, pl.lit("is by the brand's account")),
                (
                    IS_COUNTABLE & is_other_sense(batch),
                    Flag.OFF_TOPIC,
                    pl.lit("uses the name in another sense"),
                ),
                (pl.lit(echo), Flag.REPOST, pl.lit("reposts the brand's own post")),
            ]
        )
        repeat = pl.col("flag").replace_strict(_REPEATS, default=None)
        screened = batch.with_columns(
            flag=pl.coalesce(ruled["flag"], found["flag"].cast(pl.String), "flag"),
            why=pl.coalesce(ruled["why"], found["why"].cast(pl.String), repeat),
            group=pl.when(ruled["flag"].is_null()).then(found["group"]),
        )
        return overrules.apply(screened, batch)

    return apply


def most_suspect(accounts: pl.DataFrame) -> pl.DataFrame:
    """Return each of the ACCOUNTS once, with its highest score, and the highest first."""
    ranked = accounts.sort("score", "author", "reasons", descending=[True, False, False])
    return ranked.unique("author", keep="first", maintain_order=True).cast({"reasons": pl.String})


def screen(mentions: Spill, brands: Mapping[str, Brand], overrules: Overrules) -> Screening:
    """Set `flag` in place, and add `why` and the number of a coordinated `group`."""
    verdicts, accounts, groups = [VERDICTS.to_frame()], [ACCOUNTS.to_frame()], 0
    if mentions.height:
        own, waiting = OwnAccounts(brands), stretches(mentions, list(brands))
        while pair := list(islice(waiting, 2)):  # two at a time, to bound memory on any machine
            for found, suspect in on_all_cores(lambda posts: judge(posts, own), pair):
                verdicts.append(found.with_columns(pl.col("group") + groups))
                accounts.append(suspect)
                groups += found["group"].drop_nulls().n_unique()
        is_other_sense = other_senses(mentions.scan(), brands)
        mentions.rewrite(applying(pl.concat(verdicts).sort("at"), own, is_other_sense, overrules))
    return Screening(most_suspect(pl.concat(accounts)))
