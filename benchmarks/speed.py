"""Speed beside peers in one run, from raw, distinct texts. Run it on an idle machine."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import polars as pl

import renown
from benchmarks import peers
from benchmarks.common import parser, show

RENOWN = [sys.executable, "-m", "renown"]
_PEAK = (
    "import resource, subprocess, sys, time; began = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def seconds(work: Callable[[], object]) -> float:
    """Return how long a call takes."""
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def process(what: str, *command: object, runs: int = 1) -> dict[str, object]:
    """Return a command's median time and peak memory (on Linux), measured from a small parent."""
    outputs = (
        subprocess.check_output([sys.executable, "-c", _PEAK, *map(str, command)])
        for _ in range(runs)
    )
    times, peaks = zip(*(map(float, output.split()) for output in outputs), strict=True)
    return {"": what, "seconds": median(times), "MB": round(max(peaks) / 1024)}


def posts(data: Path) -> list[str]:
    """Return a quarter of a million distinct real posts, shuffled."""
    names = ("semeval_message", "megabus_2015", "sentiment140_sample")
    texts = pl.concat(
        pl.read_parquet(data / f"{name}.parquet", columns=["text"]).head(100_000) for name in names
    )
    return texts["text"].drop_nulls().unique(maintain_order=True).shuffle(0).to_list()


def spliced(texts: list[str], times: int) -> pl.Series:
    """Return about so many times more texts, each the start of one post and the end of another."""
    words = pl.Series(texts).str.split(" ")
    return pl.concat(
        words.list.head(9).list.join(" ") + " " + words.shuffle(n).list.tail(9).list.join(" ")
        for n in range(times)
    ).unique(maintain_order=True)


def distinct_texts(data: Path) -> pl.Series:
    """Return a million distinct texts."""
    return spliced(posts(data), 5)[:1_000_000]


def as_rows(texts: pl.Series, first: int = 0) -> pl.DataFrame:
    """Give texts ids, authors and times."""
    rows = texts.to_frame("text").with_row_index("id", first)
    times = pl.datetime(2020, 1, 1) + pl.duration(seconds=pl.col("id") * 30)
    return rows.with_columns(created_at=times, author=pl.format("a{}", pl.col("id") % 99_991))


def rate(score: Callable[..., object], most: int, *columns: list[str]) -> float:
    """Return posts a second: the median of three calls on other posts each, after a warm-up."""
    score(*(column[-64:] for column in columns))
    size = min(most, len(columns[0]) // 3)
    calls = ([column[n * size : (n + 1) * size] for column in columns] for n in range(3))
    return size / median(seconds(partial(score, *given)) for given in calls)


def models(data: Path) -> None:
    """Time Renown and its peers on the same posts. No peer is told the brand."""
    texts, file = posts(data), data / "brand_tweets_unlabelled.parquet"
    recent = pl.read_parquet(file, columns=["text", "target"]).drop_nulls()
    recent = recent.unique("text", maintain_order=True).sample(fraction=1, shuffle=True, seed=0)
    about = [text for text in texts if "megabus" in text.lower()]
    toward = partial(renown.score, brand="Megabus")
    inputs = {
        "Mixed posts, scored whole": (renown.score, [texts]),
        "Posts about Megabus, toward it": (toward, [about]),
        "The same, spliced to make larger calls": (toward, [spliced(about, 8).to_list()]),
        f"Recent posts, each toward one of {recent['target'].n_unique()} brands": (
            renown.score,
            [column.to_list() for column in recent],
        ),
    }
    others = {
        "roberta-base pipeline": (peers.roberta(), 320),
        "TextBlob": (peers.textblob(), 5_000),
        "tf-idf": (peers.tfidf(data), 40_000),
        "fastText": (peers.fast_text(data), 75_000),
        "VADER": (peers.vader(), 20_000),
    }
    ours = {"fast": 200_000, "accurate": 6_000, "bayes": 75_000, "lexicon": 75_000}
    for title, (score, columns) in inputs.items():
        rates = {name: rate(peer, most, columns[0]) for name, (peer, most) in others.items()}
        for model, most in ours.items():
            rates[model] = rate(partial(score, model=model), most, *columns)
        named = ("roberta-base pipeline", "VADER", "fastText")
        show(
            title,
            [
                {"": name, "posts a second": f"{speed:,.0f}"}
                | {f"× {peer}": f"{speed / rates[peer]:,.2f}" for peer in named}
                for name, speed in rates.items()
            ],
        )


def commands(data: Path) -> None:
    """Time whole commands."""
    megabus = data / "megabus_2015.parquet"
    texts = pl.read_parquet(megabus)["text"]
    renown.score(texts[:10], "Megabus")
    rows = [
        {
            "": "`renown.score` on the Megabus posts",
            "seconds": seconds(lambda: renown.score(texts, "Megabus")),
        }
    ]
    with tempfile.TemporaryDirectory() as folder:
        few, page = Path(folder, "few.csv"), Path(folder, "report.html")
        pl.read_parquet(megabus).sample(100, seed=0).write_csv(few)
        report = ("--brand", "Megabus", "-o", page)
        first_score = "import renown; renown.score(['a post'], 'Lumo', 'fast')"
        rows += [
            process("Report on the Megabus posts", *RENOWN, "report", megabus, *report),
            process(
                "The same with `fast`",
                *RENOWN,
                "report",
                megabus,
                *report,
                "--model",
                "fast",
                runs=3,
            ),
            process("Report on 100 posts", *RENOWN, "report", few, *report, runs=5),
            process("`renown --help`", *RENOWN, "--help", runs=5),
            process(
                "Start Python and score a post with `fast`",
                sys.executable,
                "-c",
                first_score,
                runs=5,
            ),
        ]
    show("Commands", rows)


def million(data: Path) -> None:
    """Time a million distinct posts."""
    import Stemmer
    from sklearn.feature_extraction.text import CountVectorizer

    texts = distinct_texts(data)
    stemmer, split = Stemmer.Stemmer("english"), CountVectorizer().build_analyzer()
    vectoriser = CountVectorizer(analyzer=lambda text: stemmer.stemWords(split(text)))
    some, vader = texts[:300_000].to_list(), peers.vader()
    renown.mine.code(some[:100], stem=True)
    rows = [
        {
            "": "CountVectorizer with the same stemmer, 300,000 posts",
            "seconds": seconds(lambda: vectoriser.fit_transform(some)),
        },
        {
            "": "`renown.mine.code`, 300,000 posts",
            "seconds": seconds(lambda: renown.mine.code(some, stem=True)),
        },
        {
            "": "VADER, ten times 100,000 posts",
            "seconds": 10 * seconds(lambda: vader(some[:100_000])),
        },
    ]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "posts.csv")
        as_rows(texts).write_csv(file)
        fast = ("--assign-brand", "Megabus", "--model", "fast", "-o")
        rows += [
            process(
                "`renown mine code`, tf-idf, stemmed",
                *RENOWN,
                "mine",
                "code",
                file,
                "--stem",
                "--coding",
                "tfidf",
                "-o",
                Path(folder, "coded.parquet"),
            ),
            process(
                "`renown score --model fast`",
                *RENOWN,
                "score",
                file,
                *fast,
                Path(folder, "scored.parquet"),
            ),
        ]
    show(f"{len(texts):,} posts from CSV, unless stated", rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (models, commands, million)}
    options = parser(__doc__)
    options.add_argument("--only", choices=parts)
    given = options.parse_args()
    for name in [given.only] if given.only else parts:
        parts[name](given.data)
