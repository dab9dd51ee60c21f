"""How well a brand is told from the ordinary word, and what an export about one brand loses."""

import time
from pathlib import Path

import polars as pl

from benchmarks.common import parser, show
from recipes.corpus import text_hash
from renown.brands.brand import Brand
from renown.brands.matching import Matcher
from renown.brands.senses import other_senses
from renown.schema import BATCH_ROWS
from renown.text.patterns import unescape

LABELS = Path(__file__).parent / "data/senses.csv"
SETS = [
    "sentiment140_sample", "nltk_twitter_samples", "brand_tweets_unlabelled", "bluesky_sample",
    "semeval_message", "goemotions", "senator_tweets", "stocknet_tweets",
    "tweet_sentiment_extraction", "financial_news_tweets",
]  # fmt: skip
TUNED = {
    "Apple": "maker of the iPhone, iPad and Mac",
    "Target": "a chain of discount stores, like Walmart",
    "Delta": "an airline with flights from Atlanta",
    "Shell": "an oil and gas company with petrol stations",
}
UNSEEN = {
    "Subway": "a fast food chain that sells sandwiches",
    "Sprint": "a mobile phone carrier and wireless network",
    "Visa": "a credit card and payments company",
    "Windows": "Microsoft's operating system for the PC",
}


def flags(texts: pl.Series, brand: Brand) -> pl.Series:
    """Tell which texts are taken for the ordinary word, if they are the whole corpus."""
    rows = pl.select(text=unescape(pl.lit(texts)), brand=pl.lit(brand.name), flag=None)
    rows = rows.cast(pl.String)
    test = other_senses(rows.lazy(), {brand.name: brand})
    return pl.concat(map(test, rows.iter_slices(BATCH_ROWS)))


def labelled(data: Path, names: list[str]) -> dict[str, pl.DataFrame]:
    """Return all posts that hold each name, with the `sense` of those that are labelled."""
    texts = pl.concat(pl.read_parquet(data / f"{name}.parquet")["text"] for name in SETS)
    texts, labels = texts.unique().sort(), pl.read_csv(LABELS).filter(pl.col("sense") != "unclear")
    found = Matcher([Brand(name) for name in names]).find(texts)
    posts = found.select(name="brand", text=pl.lit(texts).gather("at"))
    posts = posts.with_columns(hash=pl.col("text").map_elements(text_hash, pl.String))
    posts = posts.join(labels, on=["name", "hash"], how="left")
    return {name: posts.filter(name=name) for name in names}


def judged(posts: pl.DataFrame, brand: Brand) -> pl.DataFrame:
    """Return the labelled posts, with whether each `is_brand` and whether it `is_kept`."""
    rows = posts.with_columns(is_kept=~flags(posts["text"], brand)).drop_nulls("sense")
    return rows.with_columns(is_brand=pl.col("sense") == "brand")


def measures(rows: pl.DataFrame) -> dict[str, object]:
    """Return the precision, recall and F1 of the brand sense, and the F1 of two baselines."""
    brand, kept, size = rows["is_brand"].sum(), rows["is_kept"].sum(), rows.height
    right = rows.filter("is_brand", "is_kept").height
    return {
        "Posts": size,
        "Precision": right / kept,
        "Recall": right / brand,
        "F1": 2 * right / (brand + kept),
        "F1, other sense": 2 * (size - brand - kept + right) / (2 * size - brand - kept),
        "F1, keeping all": 2 * brand / (brand + size),
    }


def accuracy(posts: dict[str, pl.DataFrame], names: dict[str, str]) -> list[dict[str, object]]:
    """Return a row for each name, and pooled rows for each way of running."""
    alone = {name: judged(posts[name].drop_nulls("sense"), Brand(name)) for name in names}
    pooled = {
        "All, each in its labelled posts": list(alone.values()),
        "The same, with a description": [
            judged(posts[name].drop_nulls("sense"), Brand(name, description=line))
            for name, line in names.items()
        ],
        "All, each among all posts with its name": [judged(posts[n], Brand(n)) for n in names],
    }
    parts = alone | {title: pl.concat(rows) for title, rows in pooled.items()}
    return [{"Name": title, **measures(rows)} for title, rows in parts.items()]


def exports(texts: pl.Series, own_name: str) -> list[dict[str, object]]:
    """Return what real posts about one brand lose when it is given an ordinary name."""
    renamed = texts.str.replace_all(f"(?i)@?{own_name}", "United")
    ways = {"As typed": renamed, "In lower case": renamed.str.to_lowercase()}
    ways["Only the name in lower case"] = renamed.str.replace_all("United", "united")
    ways["100 posts, in lower case"] = ways["In lower case"].sample(100, seed=0)
    return [
        {"Posts": way, "Share flagged": flags(typed, Brand("United")).mean()}
        for way, typed in ways.items()
    ]


def main() -> None:
    """Print the tables."""
    data = parser(__doc__).parse_args().data
    posts = labelled(data, [*TUNED, *UNSEEN])
    show("Names tuned on", accuracy(posts, TUNED))
    show("Unseen names", accuracy(posts, UNSEEN))
    megabus = pl.read_parquet(data / "megabus_2015.parquet")["text"].drop_nulls()
    show("Megabus, renamed United and without its handle", exports(megabus, "megabus"))
    mixed = pl.concat(
        rows["text"].str.replace_all(f"(?i){n}", "Apple") for n, rows in posts.items()
    )
    million = mixed.sample(1_000_000, with_replacement=True, seed=0)
    million += " " + pl.int_range(len(million), eager=True).cast(pl.String)
    wall, cpu = time.perf_counter(), time.process_time()
    flags(million, Brand("Apple"))
    spent = {"Wall s": time.perf_counter() - wall, "CPU s": time.process_time() - cpu}
    show("1,000,000 mentions", [dict(spent)])


if __name__ == "__main__":
    main()
