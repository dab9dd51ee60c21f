"""What the user has settled: themes, which posts count, labels and corrections."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import polars as pl

from renown.schema import SENTIMENTS, chance
from renown.themes.theme import Theme
from renown.trust.overrules import Overrules

if TYPE_CHECKING:
    from renown.store.settings import Settings


@dataclass(frozen=True)
class Guidance:
    """The user's word on a corpus."""

    themes: tuple[Theme, ...] = ()
    overrules: Overrules = field(default_factory=Overrules)
    flags: dict[str, str] = field(default_factory=dict)
    """The flag to give the post with each id, key or link."""
    labels: pl.DataFrame | None = None
    """`ticket` and `label`; from a workspace, also `row` and `brand`."""
    corrections: pl.DataFrame | None = None
    """See `store.marks.CORRECTIONS`."""

    @classmethod
    def of(cls, settings: "Settings | None", keep: Iterable[str] | str = ()) -> "Guidance":
        """Return what renown.toml says, with further flags to `keep`."""
        kept = (keep,) if isinstance(keep, str) else tuple(keep)
        if settings is None:
            return cls(overrules=Overrules(keep=kept))
        trust = settings.trust
        return cls(
            tuple(Theme(t.name.strip(), tuple(t.terms), t.hide) for t in settings.themes),
            Overrules((*trust.keep, *kept), tuple(trust.trusted), tuple(trust.blocked)),
            trust.posts,
        )

    def overrules_for(self, mentions: pl.LazyFrame) -> Overrules:
        """Return the overrules, with the single posts that they name."""
        named = [] if self.corrections is None else [self.corrections["row", "brand", "flag"]]
        if self.flags:
            flag = pl.col("id", "key", "link").replace_strict(self.flags, default=None)
            found = mentions.select("row", "brand", flag=pl.coalesce(flag)).drop_nulls()
            named.append(found.collect(engine="streaming"))
        if not named:
            return self.overrules
        posts = pl.concat(named, how="vertical_relaxed").drop_nulls()
        return replace(self.overrules, posts=posts.unique(["row", "brand"], keep="first"))


def corrected(batch: pl.DataFrame, corrections: pl.DataFrame | None) -> pl.DataFrame:
    """Put the user's labels in place of the model's, as certain, and add `handled`."""
    if corrections is None or corrections.is_empty():
        return batch.with_columns(handled=False)
    said = batch.select("row", "brand").join(
        corrections, on=["row", "brand"], how="left", maintain_order="left"
    )
    return batch.with_columns(
        *(
            (said["label"] == s).cast(pl.Float64).alias(chance(s)).fill_null(batch[chance(s)])
            for s in SENTIMENTS
        ),
        said["label"].fill_null(batch["label"]),
        said["handled"].fill_null(False),
    )
