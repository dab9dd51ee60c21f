"""Film revenue from buzz, on SIMULATED films and posts: no public data is at hand.

Planted: an opening earns 8 million for each post an hour and 4,000 a theatre. A second weekend
earns 5 million for each post an hour, and 3 million for each unit of the ratio.
"""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl

import renown

rng, posts, films = np.random.default_rng(0), [], []
for number in range(24):
    name, release = f"Film{chr(65 + number)}", date(2025, 1, 10) + timedelta(7 * number)
    liked, theatres, rates = rng.uniform(0.4, 0.85), int(rng.integers(1000, 4000)), []
    for day, size in zip(range(-7, 7), rng.uniform(20, 200, 2).repeat(7), strict=True):
        rates.append(count := int(size * rng.uniform(0.7, 1.3)))
        times = datetime.combine(release + timedelta(day), datetime.min.time()) + rng.random(
            count
        ) * timedelta(1)
        posts += [
            (t, f"{name} is " + ("great, loved it" if rng.random() < liked else "awful, hated it"))
            for t in times
        ]
    opening = 8 * np.mean(rates[:7]) / 24 + 0.004 * theatres + rng.normal(0, 2)
    second = 5 * np.mean(rates[7:]) / 24 + 3 * liked / (1 - liked) + rng.normal(0, 1.5)
    films.append((name, release, theatres, opening, second))

posts = pl.DataFrame(posts, ["created_at", "text"], orient="row")
films = pl.DataFrame(films, ["film", "release", "theatres", "opening", "second"], orient="row")
for outcome, after_days in (("opening", 0), ("second", 7)):
    result = renown.forecast.launches(
        posts,
        films,
        outcome_column=outcome,
        after_days=after_days,
        predictors="theatres",
        model="lexicon",
    )
    found = dict(result.tables["Coefficients"]["predictor", "coefficient"].rows())
    rate = sum(value for name, value in found.items() if name.startswith("rate"))
    print(
        f"{outcome}: rate {rate:.2f}, theatres {found['theatres']:.4f}, "
        f"ratio {found['ratio']:.2f}.",
        result.analysis.sentences[1],
    )
