"""Is a planted theme ranked first, are aspects told apart, and how long does it all take?

Real posts, scored by the model, are resampled into 14 steady days and a day with a spike.
Themes are found anew in each time line.
"""

import re
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.common import held_out, parser, show
from renown.api.evidence import evidence_of
from renown.brands.brand import Brand
from renown.models.loading import load_model
from renown.reputation.causes import explain, explain_all
from renown.reputation.evidence import Evidence
from renown.reputation.explanation import Cause, Question
from renown.reputation.periods import Span
from renown.reputation.queue import complaint_queue
from renown.reputation.themes import aspects_of, theme_findings
from renown.schema import IS_OPINION
from renown.spill import Spill
from renown.text.phrases import stems, vague_stems
from renown.themes.aspects import theming
from renown.themes.discovery import find_themes
from renown.themes.tagging import Tagger, vocabulary
from renown.themes.theme import Theme

START, DAYS, DAILY, PLANTED = datetime(2025, 3, 1, tzinfo=UTC), 14, 200, 60
BEFORE = Span(START, START + timedelta(DAYS))
SPIKE = Span(BEFORE.end, START + timedelta(DAYS + 1))
SHIPPED = Tagger([Theme(n, tuple(t.rstrip("?") for t in ts)) for n, ts in vocabulary().items()], {})


def corpora(data: Path) -> Iterator[tuple[Evidence, pl.DataFrame]]:
    """Yield the evidence on each of five brands, and its opinions."""
    others = pl.read_parquet(data / "brand_tweets_unlabelled.parquet")
    posts = {"Megabus": pl.read_parquet(data / "megabus_2015.parquet")}
    posts |= {n: others.filter(target=n) for n in ("Swiggy", "Tesla", "Walmart", "ChatGPT")}
    for name, rows in posts.items():
        with evidence_of(rows.select("text"), [name], None, "fast", {}) as evidence:
            yield evidence, evidence.mentions.filter(IS_OPINION).collect()


def subjects(opinions: pl.DataFrame) -> dict[str, list[str]]:
    """Return words to plant: terms of shipped themes, and nouns that are in no shipped list."""
    text = pl.col("text").str.to_lowercase()
    uses = opinions.select(word=text.str.extract_all(r"\bthe [a-z]{4,}\b")).explode("word")
    counts = uses.drop_nulls().group_by(pl.col("word").str.slice(4)).len()
    words = sorted(counts.filter(pl.col("len") >= 4)["word"])
    sure = {term for name, terms in vocabulary().items() if name != "-" for term in terms}
    words = [w for w in words if PLANTED / 2 <= holding(opinions, w).height <= opinions.height / 20]
    return {
        "known theme": [word for word in words if word in sure],
        "unlisted subject": [
            w for w in words if w not in SHIPPED.themes and stems([w])[0] not in vague_stems()
        ],
    }


def holding(opinions: pl.DataFrame, word: str) -> pl.DataFrame:
    """Return the posts that hold a word."""
    return opinions.filter(pl.col("text").str.contains(rf"(?i-u)\b{word}\b"))


def timeline(
    evidence: Evidence, opinions: pl.DataFrame, planted: pl.DataFrame, rng: np.random.Generator
) -> Evidence:
    """Return steady days, the last of which also has PLANTED posts drawn from `planted`."""
    days = np.r_[np.repeat(np.arange(DAYS + 1), DAILY), [DAYS] * PLANTED]
    drawn = [(opinions, len(days) - PLANTED), (planted, PLANTED)]
    rows = pl.concat(part[rng.integers(part.height, size=n)] for part, n in drawn)
    rows = placed(rows, days + rng.random(len(days)))
    themes = find_themes(rows.lazy(), evidence.brands, [])
    rows = theming(themes, evidence.brands, load_model("fast"), rows.height)(rows)
    return replace(evidence, mentions=rows.lazy(), themes=themes)


def placed(rows: pl.DataFrame, days: np.ndarray, first: int = 0) -> pl.DataFrame:
    """Make the rows new posts, at these days after START."""
    row = pl.int_range(first, first + rows.height, dtype=pl.UInt32)
    times = pl.lit(START) + pl.duration(seconds=pl.Series((days * 86_400).astype(int)))
    return rows.with_columns(row=row, key=row.cast(pl.String), created_at=times)


def names(cause: Cause, word: str) -> bool:
    """Tell whether a cause is clear, and its name or its first phrases give the planted word."""
    said = stems(re.findall("[a-z]+", " ".join([cause.name, *cause.phrases[:3]]).lower()))
    return cause.clear and (cause.name == SHIPPED.themes.get(word) or stems([word])[0] in said)


def planting(sets: list[tuple[Evidence, pl.DataFrame]], trials: int, seed: int) -> None:
    """Print how often the first cause is the planted one, and how often one is made up."""
    rng, results = np.random.default_rng(seed), []
    for evidence, opinions in sets:
        (brand,), words = evidence.brands, subjects(opinions)
        for kind in [*words, "nothing"] * trials:
            word = str(rng.choice(words[kind])) if kind in words else ""
            plant = holding(opinions, word) if word else opinions
            line = timeline(evidence, opinions, plant, rng)
            first = explain(line, brand, "volume", SPIKE, BEFORE, PLANTED).causes[0]
            is_right = names(first, word) if word else not first.clear
            results.append(
                (kind, "volume", is_right, abs(first.part / PLANTED - 1) if word else None)
            )
            if word and (plant := plant.filter(label="negative")).height >= 20:
                line = timeline(evidence, opinions, plant, rng)
                gap = (
                    plant["p_negative"].to_numpy().mean() - opinions["p_negative"].to_numpy().mean()
                )
                size = gap * PLANTED / (DAILY + PLANTED)
                first = explain(line, brand, "negative", SPIKE, BEFORE, size).causes[0]
                results.append(
                    (kind, "negative share", names(first, word), abs(first.part / size - 1))
                )
    table = pl.DataFrame(results, ["planted", "spike in", "right", "error"], orient="row")
    summary = table.group_by("planted", "spike in").agg(
        trials=pl.len(), right=pl.col("right").mean(), median_error_of_part=pl.col("error").median()
    )
    show("The first cause", summary.sort("planted", "spike in").to_dicts())


def stability(sets: list[tuple[Evidence, pl.DataFrame]]) -> None:
    """Print how many themes stay when a fifth more posts are added."""
    results = []
    for evidence, opinions in sets:
        earlier = opinions.sample(fraction=1 / 1.2, seed=0).lazy()
        then = {theme.name for theme in find_themes(earlier, evidence.brands, [])}
        now = {theme.name for theme in evidence.themes}
        counts = {"themes": len(then), "kept": len(then & now), "new": len(now - then)}
        results.append({"brand": next(iter(evidence.brands)), **counts})
    show("Themes, as a fifth more posts are added", results)


def aspects(data: Path) -> None:
    """Print how often an aspect's side is right, by its post's score and by its own."""
    results = []
    for name in ("semeval2014_absa", "mams"):
        rows = held_out(data, name).filter(pl.col("label") != "neutral").rename({"label": "truth"})
        hits = SHIPPED.find(rows["brand"]).unique("at", keep="first")
        rows = rows[hits["at"]].select("text", "truth", wanted=hits["theme"])
        with evidence_of(rows.select("text").unique(), None, "Acme", "fast", {}) as evidence:
            own = aspects_of(evidence.mentions).select(
                "text", "theme", own=pl.col("p_positive") > pl.col("p_negative")
            )
            whole = evidence.mentions.select(
                "text", whole=pl.col("p_positive") > pl.col("p_negative")
            )
            both = own.join(whole, on="text").collect()
        rows = rows.join(both, left_on=["text", "wanted"], right_on=["text", "theme"])
        right = rows.select((pl.col("whole", "own") == (pl.col("truth") == "positive")).mean())
        results.append({"set": name, "aspects": rows.height, **right.row(0, named=True)})
    show("The side of an aspect", results)


def timing(
    sets: list[tuple[Evidence, pl.DataFrame]], size: int, brand_count: int
) -> dict[str, object]:
    """Return the CPU seconds of each part, on mentions that are spread over brands and 100 days."""
    rng, pool = np.random.default_rng(0), pl.concat(opinions for _, opinions in sets)
    brands = {f"Brand{n}": Brand(f"Brand{n}") for n in range(brand_count)}
    model, seconds = load_model("fast"), {}

    def batch(first: int) -> pl.DataFrame:
        rows = placed(pool[rng.integers(pool.height, size=50_000)], 100 * rng.random(50_000), first)
        return rows.drop("aspects", "theme").with_columns(
            brand=pl.format("Brand{}", pl.col("row") % brand_count),
            text=pl.format("{} {}", "text", "row"),
        )

    def timed(name: str, work: Callable[[], Any]) -> Any:
        start, result = time.process_time(), work()
        seconds[name] = seconds.get(name, 0) + time.process_time() - start
        return result

    with tempfile.TemporaryDirectory() as scratch:
        spill = Spill(map(batch, range(0, size, 50_000)), Path(scratch))
        themes = timed("finding", lambda: find_themes(spill.scan(), brands, []))
        add = theming(themes, brands, model, size)
        spill.rewrite(lambda rows: timed("aspects", lambda: add(rows)))
        evidence = replace(sets[0][0], mentions=spill.scan(), brands=brands)
        days = [START + timedelta(n) for n in range(101)]
        spans = Span(days[72], days[100]), Span(days[44], days[72])
        questions = [
            Question(
                brand,
                "volume",
                Span(days[n], days[n + 1]),
                Span(days[n - 14], days[n]),
                size / brand_count / 300,
            )
            for brand in brands
            for n in range(20, 100, 8)
        ]
        timed("table", lambda: theme_findings(evidence, Span(), spans))
        timed("causes", lambda: explain_all(evidence, questions))
        timed("queue", lambda: complaint_queue(evidence, Span()))
    return {"mentions": size, "brands": brand_count, **seconds, "all": sum(seconds.values())}


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--trials", type=int, default=12, help="for each brand and kind of plant")
    options.add_argument("--seed", type=int, default=2025)
    options.add_argument("--mentions", type=int, default=1_000_000)
    given = options.parse_args()
    scored = list(corpora(given.data))
    planting(scored, given.trials, given.seed)
    stability(scored)
    aspects(given.data)
    show("CPU seconds", [timing(scored, given.mentions, count) for count in (5, 200)])
