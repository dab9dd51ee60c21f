"""Label a brand's random sample one post at a time, in the order drawn and blind to the model."""

from dataclasses import dataclass

import polars as pl

from renown.api.desk import SHOWN_CHARACTERS, Desk, NotFoundError, in_turn
from renown.errors import InputError
from renown.reputation.browsing.filters import Filters
from renown.reputation.browsing.overview import narrowed
from renown.reputation.levels import levels
from renown.reputation.periods import Span
from renown.reputation.sample import TICKET
from renown.store import lookup, marks

_DRAW = ["pool", "start", "end"]


@dataclass(frozen=True)
class Drawn:
    """A post of the sample; `draw` is its place, from 1."""

    ticket: str
    draw: int
    text: str


@dataclass(frozen=True)
class Labelling:
    """How far a brand's sample has come."""

    brand: str
    drawn: int
    labelled: int
    skipped: int
    pool: int
    """How many opinions the sample was drawn from."""
    next: Drawn | None
    last: str | None
    """The ticket that was labelled last, to take back."""
    figures: pl.DataFrame
    """The brand's row of `levels` without the labels, and then with them."""


def begin(desk: Desk, brand: str) -> None:
    """Store a sample of the brand's opinions as they are now. Earlier labels stay."""
    Filters(brand=brand).brands(outline := desk.snapshot.outline)
    if (drawn := outline.drawn.filter(brand=brand)).is_empty():
        raise InputError(f"{brand} has no opinions to label yet. Add posts about it first.")
    with desk.workspace.database() as db:
        marks.store_labels(db, drawn)


def give(desk: Desk, ticket: str, label: str | None) -> None:
    """Label a drawn post, or take its label back."""
    with desk.workspace.database() as db:
        if not marks.set_label(db, ticket, label):
            raise NotFoundError("No drawn post has that ticket. Draw a sample first.")


@in_turn
def labelling(desk: Desk, brand: str, after: int = 0) -> Labelling:
    """Return the state of the brand's latest sample, whose next post lies `after` a place."""
    snapshot, place = desk.snapshot, pl.col("draw")
    Filters(brand=brand).brands(snapshot.outline)
    with desk.workspace.database() as db:
        facts = pl.col("ticket").str.extract_groups(TICKET).struct.field("draw", *_DRAW)
        rows = marks.labels(db).filter(brand=brand).with_columns(facts.cast(pl.Int64, strict=False))
        latest = rows.top_k(1, by=["labelled_at", "pool"])
        rows = rows.join(latest, on=_DRAW, how="semi", nulls_equal=True).sort(place)
        waiting = rows.filter(pl.col("label").is_null(), place > after).head(100)
        texts = lookup.texts(db, waiting["row"]).drop_nulls("text")
    waiting = waiting.join(texts, on="row", maintain_order="left")
    ahead = waiting.select("ticket", place, pl.col("text").str.head(SHOWN_CHARACTERS)).head(1)
    done, upcoming = rows.drop_nulls("label"), next((Drawn(*row) for row in ahead.rows()), None)
    figures = (
        levels(narrowed(snapshot, Filters(), labels), Span()).filter(brand=brand)
        for labels in (None, desk.labels(snapshot))
    )
    return Labelling(
        brand=brand,
        drawn=rows.height,
        labelled=done.height,
        skipped=rows.filter(pl.col("label").is_null(), place <= after).height,
        pool=next(iter(latest["pool"]), 0),
        next=upcoming,
        last=next(iter(done.top_k(1, by=["labelled_at", "draw"])["ticket"]), None),
        figures=pl.concat(figures),
    )
