"""The user's word on which posts count."""

from dataclasses import dataclass

import polars as pl

from renown.errors import InputError
from renown.schema import IS_ATTENTION, IS_COUNTABLE, SCREENED, Flag
from renown.trust.own_accounts import handle, handles

COUNT = "count"
"""In place of a flag: count this post, whatever Renown makes of it."""


def _known(name: str, choices: list[str], action: str) -> str:
    spelled = " ".join(str(name).lower().replace("-", " ").replace("_", " ").split())
    if spelled not in choices:
        raise InputError(f"{name!r} is not a flag to {action}. Choose from {', '.join(choices)}.")
    return spelled


@dataclass(frozen=True)
class Overrules:
    """The user's word, which outranks every flag. A word on a post outranks one on its author."""

    keep: tuple[str, ...] = ()
    """Flags whose posts count all the same."""
    trusted: tuple[str, ...] = ()
    """Authors whose posts always count."""
    blocked: tuple[str, ...] = ()
    """Authors whose posts never count."""
    posts: pl.DataFrame | None = None
    """`row`, `brand`, and the `flag` to give, or COUNT."""

    def __post_init__(self) -> None:
        """Refuse unknown flags and contradictions, and take one name in place of several."""
        for field in ("keep", "trusted", "blocked"):
            given = getattr(self, field)
            object.__setattr__(self, field, (given,) if isinstance(given, str) else tuple(given))
        flags = [flag.value for flag in SCREENED]
        object.__setattr__(self, "keep", tuple(_known(name, flags, "keep") for name in self.keep))
        both = pl.select(handles(self.trusted).list.set_intersection(handles(self.blocked))).item()
        if len(both):
            raise InputError(f"{both[0]!r} is both trusted and blocked. Take it off one list.")
        if self.posts is not None:
            posts = self.posts.select("row", "brand", "flag").drop_nulls("flag")
            posts = posts.cast({"row": pl.Int64, "brand": pl.String, "flag": pl.String})
            names = {n: _known(n, [*flags, COUNT], "give a post") for n in posts["flag"].unique()}
            posts = posts.with_columns(pl.col("flag").replace(names))
            object.__setattr__(self, "posts", posts.unique(["row", "brand"], keep="last"))

    def apply(self, batch: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
        """Overrule a screened batch. `before` holds the same rows as they came to screening."""
        said: list[tuple[pl.Expr, pl.Expr, str]] = []
        author = handle(pl.col("author"))
        if self.keep:
            unscored = pl.col("flag").is_in(self.keep) & ~before.select(IS_COUNTABLE).to_series()
            batch = batch.with_columns(
                flag=pl.when(unscored).then(before["flag"]).otherwise("flag"),
                why=pl.when(~unscored).then("why"),
            )
            said.append((pl.col("flag").is_in(self.keep), pl.lit(COUNT), "you keep its flag"))
        if self.trusted:
            said.append(
                (author.is_in(handles(self.trusted)), pl.lit(COUNT), "you trust its author")
            )
        if self.blocked:
            said.append(
                (author.is_in(handles(self.blocked)), Flag.SPAM.expr, "you blocked its author")
            )
        if self.posts is not None and self.posts.height:
            rows = batch.select(pl.col("row").cast(pl.Int64), "brand")
            given = rows.join(self.posts, on=["row", "brand"], how="left", maintain_order="left")
            said.append((pl.lit(given["flag"]).is_not_null(), pl.lit(given["flag"]), "you said so"))
        for applies, flag, why in said:
            # A post with no score can be set aside, but cannot be made to count.
            can, is_post = map(pl.lit, before.select(a=IS_COUNTABLE, b=IS_ATTENTION))
            holds = applies & pl.col("brand").is_not_null() & (can | is_post & (flag != COUNT))
            batch = batch.with_columns(
                flag=pl.when(holds).then(flag.replace(COUNT, None)).otherwise("flag"),
                why=pl.when(holds).then(pl.when(flag != COUNT).then(pl.lit(why))).otherwise("why"),
                group=pl.when(~holds.fill_null(False)).then("group"),
            )
        return batch
