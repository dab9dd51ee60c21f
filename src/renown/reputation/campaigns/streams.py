"""Which posts belong to each airing's ad, by their text and their time."""

from collections.abc import Mapping
from datetime import timedelta
from zlib import crc32

import numpy as np
import polars as pl

from renown.brands.brand import Brand, same_name
from renown.brands.matching import Matcher
from renown.brands.parsing import LONGEST_TERM, is_rule
from renown.errors import InputError
from renown.reputation.campaigns.reactions import PICKED_BY
from renown.reputation.campaigns.watched import minutes
from renown.reputation.evidence import Evidence
from renown.reputation.periods import Span
from renown.schema import IS_ATTENTION, IS_OPINION, Flag

HISTORY_DAYS, LONGEST_MINUTES = 14, 1440


def needed_span(airings: pl.DataFrame) -> Span:
    """Return the time whose posts bear on the airings."""
    first, last = airings["time"].sort()[[0, -1]]
    return Span(first - timedelta(HISTORY_DAYS + 3), last + timedelta(minutes=LONGEST_MINUTES))


def subjects_of(
    airings: pl.DataFrame, brands: Mapping[str, Brand]
) -> tuple[pl.DataFrame, dict[str, Brand]]:
    """Add each airing's `subject`, which picks its posts, and return those by name.

    It is the rule or else the brand, spelled as in `brands`. An airing with neither belongs to
    the brand that its ad is named after, or else to the first.
    """
    known = {same_name(name): brand for brand in brands.values() for name in brand.names}
    subjects, rows = dict[str, Brand](), []
    for ad, name, rule in airings["ad", "brand", "rule"].rows():
        if name and is_rule(name) and not name.isupper():
            name, rule = None, rule or name
        if not name and not rule:
            name = ad if same_name(ad) in known or not brands else next(iter(brands))
        owner = name and known.setdefault(same_name((own := Brand.parse(name)).name), own)
        subject = owner
        if rule and not (owner and same_name(rule) == same_name(owner.name)):
            terms = (f'"{term}"' for part in rule.split(",") if (term := part.strip(' "')))
            rule = rule if is_rule(rule) else " OR ".join(terms)
            label = f"{owner.name if owner else 'Rule'}: {rule}"
            if len(label) > LONGEST_TERM:
                label = f"{label[: LONGEST_TERM - 20]} {crc32(rule.encode())}"
            try:
                subject = Brand(label, rule=rule)
            except InputError as error:
                raise InputError(f"The ad {ad!r} has a faulty rule. {error}") from None
        subjects[subject.name] = subject
        if owner:
            subjects[owner.name] = owner
        rows.append((owner.name if owner else None, subject.name))
    named = pl.DataFrame(rows, {"brand": pl.String, "subject": pl.String}, orient="row")
    return airings.with_columns(named.get_columns()), subjects


def posts_by_subject(
    evidence: Evidence, airings: pl.DataFrame, subjects: Mapping[str, Brand]
) -> tuple[dict[str, pl.DataFrame], int]:
    """Return each subject's posts in order of time, and how many that meet a rule lack a score.

    A post that names several brands brings its sentiment toward the advertiser.
    """
    owners = airings.select("subject", owner="brand").unique()
    is_ruled = pl.col("subject").ne_missing(pl.col("owner"))
    is_unscored = pl.col("flag").eq_missing(Flag.NO_BRAND)
    near = evidence.mentions.filter(needed_span(airings).holds(), IS_ATTENTION | is_unscored)
    positive, negative = (pl.col(p).fill_null(0) * IS_OPINION for p in ("p_positive", "p_negative"))
    kept = [
        *PICKED_BY,
        (pl.col("created_at").dt.epoch("us") / 60e6).alias("minute"),
        IS_OPINION.alias("opinions"),
        positive.alias("positive"),
        (positive - negative).alias("net"),
    ]
    order, brand = ["minute", "lot"], pl.col("brand")
    plain = near.filter(brand.is_in(owners.filter(~is_ruled)["subject"].implode()))
    posts = plain.select(kept).collect(engine="streaming").sort("brand", *order)
    names = posts["brand"]
    streams = {
        name: posts[names.search_sorted(name, "left") : names.search_sorted(name, "right")]
        for name in owners.filter(~is_ruled)["subject"]
    }
    if not (ruled := owners.filter(is_ruled)).height:
        return streams, 0
    matcher = Matcher([subjects[name] for name in ruled["subject"]])
    parts = [near.select(*kept, subject="brand", unscored=is_unscored).head(0).collect()]
    for batch in near.drop_nulls("text").collect_batches(chunk_size=50_000):
        found = matcher.find(batch["text"])
        parts.append(batch[found["at"]].select(*kept, subject=found["brand"], unscored=is_unscored))
    met = (
        pl.concat(parts)
        .join(ruled, on="subject")
        .sort(brand.ne_missing(pl.col("owner")), brand.ne_missing(pl.col("subject")), brand)
        .unique(["subject", "row"], keep="first")
        .sort(order)
    )
    streams |= {name: met.filter(subject=name, unscored=False) for name in ruled["subject"]}
    return streams, met.filter("unscored")["row"].n_unique()


def while_on_air(posts: pl.DataFrame, airings: pl.DataFrame, length: float) -> pl.Series:
    """Return the `row` of the posts that follow any of the airings within `length` minutes."""
    times, at = np.r_[-np.inf, minutes(airings["time"])], posts["minute"].to_numpy()
    return posts["row"].filter(at - times[np.searchsorted(times, at, "right") - 1] < length)
