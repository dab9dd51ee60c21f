"""How often a campaign's intervals cover the truth: on planted lifts, and on placebo dates."""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

import renown
from benchmarks.common import CLASSES, held_out, parser, show
from recipes.corpus import Corpus
from renown.brands.brand import Brand
from renown.reputation.campaigns.lift import measure_lift
from renown.reputation.campaigns.ranking import rank_airings
from renown.reputation.evidence import Evidence
from renown.reputation.model_error import ModelError, leans, model_error
from renown.reputation.totals import CHANCES, as_cells
from renown.schema import UTC_TIME
from renown.sources.coverage import of_files

ZERO = datetime(2025, 1, 6, tzinfo=UTC)
WEEK = np.array([1.1, 1.15, 1.1, 1.1, 1.05, 0.7, 0.8])
HOURS = 1 + 0.7 * np.sin((np.arange(24) - 11) * np.pi / 12)
# Days of baseline and of campaign, posts a day, then what differs from one brand with no gap.
CASES = {
    "A week, 200 posts a day": (28, 7, 200, {}),
    "A week, 20 posts a day": (28, 7, 20, {}),
    "A week, with a rival": (28, 7, 200, {"rival": True}),
    "A week, as the whole market moves": (28, 7, 200, {"rival": True, "shock": True}),
    "A gap, and an unfinished last day": (28, 4.6, 200, {"gap": True}),
    "Three hours, 2,000 posts a day": (14, 0.125, 2000, {}),
    "Two days, after only five": (5, 2, 200, {}),
}
_LEAST_OF_A_CLASS = 15


def scored(rows: pl.DataFrame, name: str, model: str, cache: Path) -> pl.DataFrame:
    """Return rows with the model's probabilities, which are kept for the next run."""
    scorer = renown.load_model(model)
    path = cache / f"campaign {name} {scorer.signature}.parquet"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        scores = renown.score(rows["text"], brand=rows["brand"], model=scorer)
        scores.select(CHANCES).write_parquet(path)
    return rows.hstack(pl.read_parquet(path)).drop_nulls(CHANCES)


def pools(data: Path, split: str, model: str, cache: Path) -> list[list[np.ndarray]]:
    """Return, for each topic with enough of every class, the model's outputs by true class."""
    corpus = Corpus(data)
    if split == "dev":
        rows = corpus.table("semeval_topic", "train").filter(
            pl.col("brand").is_in(corpus.dev_topics)
        )
    else:
        rows = pl.concat(held_out(data, name) for name in ("semeval_topic", "twitter_entity"))
    rows = scored(rows.select("text", "brand", "label"), split, model, cache)
    found = [
        [topic.filter(label=label)[CHANCES].to_numpy() for label in CLASSES]
        for topic in rows.sort("brand", maintain_order=True).partition_by("brand")
    ]
    return [pool for pool in found if min(map(len, pool)) >= _LEAST_OF_A_CLASS]


def posts_at(
    rng: np.random.Generator, brand: str, days: np.ndarray, mix: np.ndarray, pool: list
) -> pl.DataFrame:
    """Return a resampled post at each time, whose true class is drawn from its row of `mix`."""
    truth = (rng.random((len(days), 1)) > np.cumsum(mix, axis=-1)[..., :2]).sum(axis=1)
    chances = np.empty((len(days), 3))
    for label, outputs in enumerate(pool):
        chances[truth == label] = rng.choice(outputs, (truth == label).sum())
    micros = pl.Series((ZERO.timestamp() + days * 86400) * 1e6).cast(pl.Int64)
    return pl.DataFrame(chances, CHANCES, orient="row").with_columns(
        brand=pl.lit(brand), created_at=micros.cast(UTC_TIME)
    )


def evidence(posts: pl.DataFrame) -> Evidence:
    """Return scored posts as evidence in which every one is an opinion by another author."""
    mentions = (
        posts.with_row_index("row")
        .with_columns(source=pl.lit("s"), file=pl.lit("f"), text=pl.col("row").cast(pl.String))
        .with_columns(flag=pl.lit(None, pl.String), voice=pl.lit(None, pl.UInt64), reach=1)
        .with_columns(id=pl.col("text"), rating=pl.lit(None, pl.Float64))
        .lazy()
    )
    names = sorted(posts["brand"].unique())
    brands, coverage = {name: Brand(name) for name in names}, [(names, of_files(mentions, "UTC"))]
    return Evidence(mentions, as_cells(mentions), brands, coverage, "", [], None)


def drift(rng: np.random.Generator, days: int, size: float) -> np.ndarray:
    """Return a day-to-day wander that keeps 0.8 of itself."""
    steps = rng.normal(0, size * 0.6, days + 30)
    return np.convolve(steps, 0.8 ** np.arange(30), "valid")[:days]


def one_lift(seed: int, case: tuple, planted: bool, topics: list, error: ModelError) -> list[float]:
    """Tell whether each interval covers the truth and excludes zero, and how wide it is."""
    (before, length, rate, extra), rng = case, np.random.default_rng([seed, planted])
    start = before + (0.75 if length < 1 else 0)
    days, parts = int(start + length) + 1, []
    rise, turn = (rng.uniform(0.2, 1), rng.choice([-1, 1]) * rng.uniform(0.1, 0.3)) * np.array(
        planted
    )
    market = [drift(rng, days, 0.08), drift(rng, days, 0.02)]
    for shared, size in zip(market, (0.4, 0.15), strict=True):
        shared[before:] += rng.normal(0, size) * extra.get("shock", False)

    def times(daily: np.ndarray) -> np.ndarray:
        hours = np.repeat(np.arange(days * 24), rng.poisson(np.outer(daily, HOURS).ravel() / 24))
        at = (hours + rng.random(len(hours))) / 24
        is_lost = extra.get("gap", False) & ((abs(at - 12) < 1.5) | (abs(at - start - 2) < 0.5))
        return at[(at < start + length) & ~is_lost]

    for brand in ["A", "B"][: 1 + extra.get("rival", False)]:
        daily = rate * np.resize(WEEK, days) * np.exp(market[0] + drift(rng, days, 0.06))
        daily = rng.gamma(daily)  # doubles the variance of a count
        at, own = times(daily), brand == "A"
        if own:
            more = times(daily * rise)
            at, added = np.r_[at, more[more >= start]], (more >= start).sum()
        usual = rng.dirichlet([25, 30, 25])
        mixes = rng.dirichlet(usual * max(rate - 2, 1), days)  # doubles the binomial variance
        lean = market[1] + drift(rng, days, 0.02) + 0.04 * (np.arange(days) % 7 > 4)
        shift = lean[at.astype(int)] + turn * own * (at >= start)
        mix = mixes[at.astype(int)] + np.outer(shift, [-0.5, 0, 0.5])
        parts.append(posts_at(rng, brand, at, mix, topics[rng.integers(len(topics))]))
    span = (ZERO + timedelta(start), ZERO + timedelta(start + np.ceil(length * 8) / 8))
    found = evidence(pl.concat(parts))
    row = measure_lift(found, "A", *span, error.on(leans(found.mentions))).figures.row(
        0, named=True
    )
    return [*judged(row, "added", added), *judged(row, "net_lift", turn), *widths(row)]


def judged(row: dict, name: str, truth: float) -> list[float]:
    """Tell whether an interval covers the truth, and whether it excludes zero."""
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return [np.nan] * 2 if low is None else [low <= truth <= high, not low <= 0 <= high]


def widths(row: dict) -> list[float]:
    """Return the volume's interval as a part of the usual posts, and that of sentiment."""
    net = np.nan if row["net_lift"] is None else row["net_lift_high"] - row["net_lift_low"]
    return [(row["added_high"] - row["added_low"]) / max(row["usual"], 1), net]


def one_night(
    seed: int, apart: float, brands: int, topics: list, error: ModelError
) -> list[list[float]]:
    """Tell, for four airings `apart` minutes apart, whether the added posts are covered."""
    rng, pool = np.random.default_rng(seed), topics[seed % len(topics)]
    names, times = ["ABCD"[at % brands] for at in range(4)], 3.8 + np.arange(4) * apart / 1440
    sizes, speed, parts = rng.integers(0, 600, 4) * (rng.random(4) < 0.8), rng.uniform(2, 8), []
    for brand in sorted(set(names)):
        rates = np.tile(HOURS, 7) * np.exp(drift(rng, 168, 0.12)) * 120
        hours = np.repeat(np.arange(168), rng.poisson(rng.gamma(rates)))
        parts.append(posts_at(rng, brand, (hours + rng.random(len(hours))) / 24, [0.3] * 3, pool))
    for brand, at, size in zip(names, times, sizes, strict=True):
        waits = speed * rng.lognormal(-0.3, 0.8, size)  # not one of the curves that are fitted
        parts.append(posts_at(rng, brand, at + waits / 1440, rng.dirichlet([3] * 3), pool))
    nothing = pl.lit(None, pl.String)
    sheet = pl.DataFrame(
        {"ad": list("1234"), "brand": names, "time": [ZERO + timedelta(at) for at in times]}
    ).with_columns(rule=nothing, show=nothing, cost=1.0, audience=1.0)
    table = rank_airings(evidence(pl.concat(parts)), sheet, None, error).airings.sort("ad")
    return [
        [judged(row, "added", n)[0], row["added_high"] - row["added_low"]]
        for row, n in zip(table.to_dicts(), sizes, strict=True)
    ]


def placebos(data: Path, runs: int, model: str, cache: Path, error: ModelError) -> list[dict]:
    """Measure a week from random dates of real series, which had their own real events."""
    rng, rows = np.random.default_rng(0), []
    for name, rivals in (("megabus_2015", 0), ("stocknet_tweets", 0), ("stocknet_tweets", 4)):
        posts = pl.read_parquet(data / f"{name}.parquet").select(
            "text", "created_at", brand="target"
        )
        posts = scored(posts.drop_nulls(), name, model, cache).drop("text")
        names, (first, last) = sorted(set(posts["brand"])), posts["created_at"].sort()[[0, -1]]
        results = []
        while len(results) < runs:
            chosen = [str(brand) for brand in rng.choice(names, 1 + rivals, replace=False)]
            start = first + timedelta(int(rng.integers(28, (last - first).days - 7)))
            near = pl.col("created_at").is_between(start - timedelta(56), start + timedelta(8))
            own = posts.filter(near, pl.col("brand").is_in(chosen))
            if own.filter(pl.col("created_at") < start, brand=chosen[0]).height >= 100:
                try:
                    found = evidence(own)
                    lift = measure_lift(
                        found, chosen[0], start, None, error.on(leans(found.mentions))
                    )
                except renown.InputError:  # the series has a hole there
                    continue
                row = lift.figures.row(0, named=True)
                results.append([judged(row, "added", 0)[0], judged(row, "net_lift", 0)[0]])
        volume, net = np.nanmean(results, axis=0)
        rows.append({"series": name, "rivals": rivals, "volume": volume, "sentiment": net})
    return rows


def main() -> None:
    """Print the tables."""
    options = parser(__doc__)
    options.add_argument("--runs", type=int, default=200)
    options.add_argument("--model", default="fast")
    options.add_argument("--split", choices=["dev", "test"], default="test")
    options.add_argument("--cache", type=Path, default=Path("work"), help="a folder for scores")
    given = options.parse_args()
    topics = pools(given.data, given.split, given.model, given.cache)
    error, runs, rows = model_error(renown.load_model(given.model).signature), range(given.runs), []
    for title, case in CASES.items():
        real, placebo = (
            np.nanmean([one_lift(seed, case, planted, topics, error) for seed in runs], axis=0)
            for planted in (True, False)
        )
        rows.append({"case": title})
        for at, name in enumerate(["volume", "sentiment"]):
            figures = (real[2 * at], placebo[2 * at], real[2 * at + 1], placebo[4 + at])
            rows[-1] |= dict(
                zip(
                    [f"{name}: planted", f"{name}: placebo", f"{name}: found", f"{name}: width"],
                    figures,
                    strict=True,
                )
            )
    show(f"Coverage in {given.runs} runs each, on {len(topics)} topics", rows)
    nights = {
        "4 brands, 30 seconds apart": (0.5, 4),
        "1 brand, 10 minutes apart": (10, 1),
        "1 brand, 23 hours apart": (1380, 1),
    }
    rows = []
    for title, night in nights.items():
        covered, width = np.mean([one_night(seed, *night, topics, error) for seed in runs], (0, 1))
        rows.append({"airings": title, "covered": covered, "width in posts": round(width)})
    show("Added posts of four airings", rows)
    show(
        "Placebo dates that show no lift",
        placebos(given.data, given.runs, given.model, given.cache, error),
    )
    rng = np.random.default_rng(0)
    many = evidence(posts_at(rng, "A", rng.uniform(0, 63, 1_000_000), [0.3] * 3, topics[0]))
    began = time.process_time()
    measure_lift(many, "A", ZERO + timedelta(56), None, error)
    print(f"\nA lift on 1,000,000 scored mentions: {time.process_time() - began:.1f} s of CPU")


if __name__ == "__main__":
    main()
