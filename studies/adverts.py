"""Ads on one night, and one ad on two shows, on SIMULATED posts: no public data is at hand."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

import renown

HALF_HOUR, USUAL = timedelta(minutes=30), 60  # posts in a half hour with no ad, half of them liking
NIGHT = datetime(2025, 2, 9, 20)
# The brand, when its ad aired, and what is planted: the added posts, and the share that like it.
AIRINGS = {
    "One night": [("Lumo", NIGHT, 900, 0.8), ("Orbit", NIGHT + timedelta(seconds=30), 400, 0.3),
                  ("Kestrel", NIGHT + timedelta(seconds=60), 150, 0.6)],
    "Two shows": [("Lumo", NIGHT, 700, 0.75), ("Lumo", NIGHT + timedelta(2), 250, 0.45)],
}  # fmt: skip
rng = np.random.default_rng(0)


def simulated(brand: str, aired: datetime, added: int, liking: float) -> list[tuple[datetime, str]]:
    """Return steady talk around an airing, and a burst that dies away within minutes."""
    steady = [(aired + HALF_HOUR * at, 0.5) for at in rng.uniform(-2, 2, rng.poisson(4 * USUAL))]
    burst = [(aired + timedelta(minutes=after), liking) for after in rng.exponential(4, added)]
    return [
        (time, f"{brand} " + ("great, love it" if rng.random() < p else "awful, hate it"))
        for time, p in steady + burst
    ]


for study, airings in AIRINGS.items():
    posts = pl.DataFrame(
        [post for airing in airings for post in simulated(*airing)],
        ["created_at", "text"],
        orient="row",
    )
    sheet = pl.DataFrame([airing[:2] for airing in airings], ["brand", "time"], orient="row")
    found = renown.campaign(posts, airings=sheet, model="lexicon").tables["Airings"].sort("time")
    for (brand, _, added, liking), row in zip(airings, found.to_dicts(), strict=True):
        print(
            f"{study}, {brand}: {row['added']} added posts ({row['added_low']} to "
            f"{row['added_high']}; planted {added}), net {row['net']:+.2f} ({row['net_low']:+.2f} "
            f"to {row['net_high']:+.2f}; planted {2 * liking - 1:+.2f})"
        )
