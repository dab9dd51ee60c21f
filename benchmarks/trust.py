"""Measure screening: planted campaigns, real opinions left out, account scores and speed."""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
from sklearn.metrics import roc_auc_score

import renown
from benchmarks import plants, speed
from benchmarks.common import parser, show
from renown.api.evidence import evidence_of
from renown.schema import BATCH_ROWS, IS_ATTENTION, IS_OPINION, UTC_TIME
from renown.trust.accounts import BEHAVIOUR, SUSPECT, scored

_BRAND = "Megabus"
_LEAN = pl.col("p_positive") - pl.col("p_negative")
_STAGES = """
import re, sys, time, pathlib, polars as pl
from renown.brands.brand import Brand
from renown.spill import Spill
from renown.trust.repeats import settle_repeats
from renown.trust.screening import screen
from renown.trust.overrules import Overrules
folder = pathlib.Path(sys.argv[1])
posts = Spill(map(pl.read_parquet, sorted(folder.glob("*.parquet"))), folder)
def stage(work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
    print(time.perf_counter() - wall, time.process_time() - cpu, peak)
    return result
mentions = stage(lambda: Spill(settle_repeats(posts), folder))
stage(lambda: screen(mentions, {"Lumo": Brand("Lumo")}, Overrules()))
"""


def screened(posts: pl.DataFrame, model: str) -> pl.DataFrame:
    """Return a mention for each post, in order."""
    with evidence_of(posts.drop("from_brand"), None, _BRAND, model, {}) as evidence:
        return evidence.mentions.collect()


def campaigns(data: Path, model: str, kinds: tuple[str, ...], seeds: int) -> None:
    """Plant each kind on both sides, in some weeks of the real year, and screen those weeks."""
    posts, rows = pl.read_parquet(data / "megabus_2015.parquet"), []

    def raw(posts: pl.DataFrame) -> float:
        return renown.score(posts["text"], _BRAND, model=model).select(_LEAN.mean()).item()

    def net(mentions: pl.DataFrame) -> float:
        return mentions.filter(IS_OPINION).select(_LEAN.mean()).item()

    for kind in kinds:
        for side in plants.SIDES:
            for seed in range(seeds):
                weeks, size = plants.stretch(posts, kind, side, seed, raw)
                both = pl.concat([weeks, plants.plant(weeks, kind, side, seed, size)])
                after = screened(both, model)
                rows.append(
                    {
                        "kind": kind,
                        "posts": size,
                        "raw": 100 * abs(raw(both) - raw(weeks)),
                        "left": 100 * abs(net(after) - net(screened(weeks, model))),
                        "flagged": after["flag"].tail(size).is_not_null().mean(),
                    }
                )
    table = pl.DataFrame(rows).group_by("kind", maintain_order=True)
    summary = {
        "planted posts, mean": pl.col("posts").mean().round().cast(int),
        "raw shift, least": pl.col("raw").min(),
        "points left, mean": pl.col("left").mean(),
        "points left, most": pl.col("left").max(),
        "flagged, mean": pl.col("flagged").mean(),
        "flagged, least": pl.col("flagged").min(),
    }
    show(f"Planted campaigns, {2 * seeds} of each kind", table.agg(**summary).to_dicts())


def voices(data: Path, model: str) -> None:
    """Show what became of the model-labelled sample, when the whole year is screened."""
    labels = pl.read_csv(Path(__file__).parent / "data" / "megabus_voices.csv")
    mentions = screened(pl.read_parquet(data / "megabus_2015.parquet"), model)
    sample = labels.hstack(mentions.select("flag", volume=IS_ATTENTION)[labels["row"]])
    rows = [
        {
            "label": label,
            "posts": part.height,
            "left out": part["flag"].is_not_null().mean(),
            "in volume": part["volume"].mean(),
            "flags": ", ".join(
                f"{count} {flag}"
                for flag, count in part["flag"].drop_nulls().value_counts(sort=True).rows()
            ),
        }
        for (label,), part in sample.sort("label").group_by("label", maintain_order=True)
    ]
    show("The sample of 500", rows)


def accounts(data: Path, half: int) -> None:
    """Score one half of each set of accounts. No rule reads `verified`, `lang` or `subset`."""
    rows = []
    for name, seen in {"cresci2015": None, "nyu2017": pl.datetime(2017, 12, 31)}.items():
        table = pl.read_parquet(data / f"accounts_{name}.parquet")
        table = table.filter([int(author, 16) % 2 == half for author in table["author_id"]])
        age = None if seen is None else seen.cast(UTC_TIME) - pl.col("created_at")
        facts = table.select(
            "default_profile",
            "verified",
            is_bot=pl.col("label") != "genuine",
            followers="followers_count",
            following="friends_count",
            author_posts="statuses_count",
            author_likes="favourites_count",
            age=pl.lit(None, pl.Int64) if age is None else age.dt.total_days(),
            in_group=False,
            **{name: pl.lit(None, pl.Float64) for name in BEHAVIOUR},
        )
        parts = {
            "AUC": scored(facts),
            "without verified accounts": scored(facts.filter(~pl.col("verified"))),
        }
        rows.append(
            {"set": name, "accounts": table.height}
            | {key: roc_auc_score(part["is_bot"], part["score"]) for key, part in parts.items()}
            | {
                "genuine called suspect": (
                    parts["AUC"].filter(~pl.col("is_bot"))["score"] >= SUSPECT
                ).mean()
            }
        )
    show(f"Account scores, on the {'odd' if half else 'even'} half", rows)


def timings(data: Path, millions: list[float]) -> None:
    """Time both stages in a fresh process (on Linux), on distinct texts and with half alike."""
    texts, rows = speed.distinct_texts(data), []
    scores = renown.score(texts, model="fast").drop("flag")
    for size in (int(1e6 * count) for count in millions):
        for alike in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                for first in range(0, size, BATCH_ROWS):
                    lap, at = divmod(first, len(texts))
                    own = texts[at : at + BATCH_ROWS] + f" {lap}"
                    if alike:
                        own.scatter(range(0, len(own), 2), "Lumo is fined after a day of outages")
                    posts = renown.read(speed.as_rows(own, first)).with_row_index("row", first)
                    posts.with_columns(
                        *scores[at : at + posts.height], brand=pl.lit("Lumo")
                    ).write_parquet(Path(folder, f"{first:09}.parquet"))
                lines = subprocess.check_output([sys.executable, "-c", _STAGES, folder], text=True)
            for stage, line in zip(("repeats", "screening"), lines.splitlines(), strict=True):
                wall, cpu, peak = map(float, line.split())
                rows.append(
                    {"posts": f"{size:,}", "half alike": alike, "stage": stage}
                    | {"seconds": wall, "CPU seconds": cpu, "peak MB so far": round(peak)}
                )
    show("Speed", rows)


def main() -> None:
    """Run the chosen parts."""
    options = parser(__doc__)
    parts = ["tuning", "held-out", "voices", "accounts", "speed"]
    options.add_argument("parts", nargs="+", choices=parts)
    options.add_argument("--model", default="fast")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument(
        "--half", type=int, default=1, help="0 for the accounts that rules were checked on"
    )
    options.add_argument("--millions", type=float, nargs="+", default=[1, 2])
    given = options.parse_args()
    work = {
        "tuning": lambda: campaigns(given.data, given.model, plants.TUNING, given.seeds),
        "held-out": lambda: campaigns(given.data, given.model, plants.HELD_OUT, given.seeds),
        "voices": lambda: voices(given.data, given.model),
        "accounts": lambda: accounts(given.data, given.half),
        "speed": lambda: timings(given.data, given.millions),
    }
    for part in given.parts:
        work[part]()


if __name__ == "__main__":
    main()
