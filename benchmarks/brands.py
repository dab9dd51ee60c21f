"""The cost of finding and marking brands, and of suggesting terms."""

import time
from collections.abc import Callable
from functools import partial

import polars as pl

import renown
from benchmarks.common import parser, show
from recipes.senses import listed
from renown.brands.brand import Brand
from renown.brands.matching import Matcher
from renown.brands.suggestions import suggestions
from renown.pipeline import to_mentions
from renown.schema import BATCH_ROWS


def seconds(work: Callable[[], object]) -> float:
    """Return the least CPU time of three runs."""
    spent = []
    for _ in range(3):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return min(spent)


def main() -> None:
    """Print the table."""
    data, model = parser(__doc__).parse_args().data, renown.load_model("fast")
    texts = pl.read_parquet(data / "brand_tweets_unlabelled.parquet")["text"].drop_nulls()
    posts = pl.DataFrame({"text": texts.sample(BATCH_ROWS, seed=0).to_list()})
    posts = posts.with_columns(brand=None, language=None, flag=None).cast(pl.String)
    jobs: dict[str, Callable[[], object]] = {}
    for names in (["Swiggy"], listed("coined")[:200]):
        matcher = Matcher([Brand(name.title()) for name in names])
        jobs[f"Match {len(names)} in 50,000 posts"] = partial(matcher.pair, posts)
        jobs[f"Match, mark and score {len(names)}"] = partial(to_mentions, posts, matcher, model)
    jobs["Suggest for one brand, 20,000 posts"] = partial(
        suggestions, posts.head(20_000), [Brand("Apple")]
    )
    show("Brands", [{"Job": name, "CPU s": seconds(job)} for name, job in jobs.items()])


if __name__ == "__main__":
    main()
