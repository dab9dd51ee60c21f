"""The rows that shipped models may learn from, and the dev rows that they are chosen on.

Every frame has `text`, `brand` (null for the mood of the whole text) and, if known, `label`.
"""

import hashlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import polars as pl

from renown.brands.marking import mark
from renown.text.patterns import HANDLE, LINK, unescape
from renown.text.terms import names_any

OWN = Path(__file__).parent / "data"
CLASSES = ["negative", "neutral", "positive"]
CODES = dict(zip("-0+", CLASSES, strict=True))

TERMS = {
    "Amazon": ["Amazon"],
    "American Airlines": ["American Airlines", "AmericanAir"],
    "AT&T": ["AT&T", "ATT"],
    "Bluesky": ["Bluesky", "blue sky", "bsky"],
    "British Airways": ["British Airways"],
    "ChatGPT": ["ChatGPT", "Chat GPT"],
    "Comcast": ["Comcast", "Xfinity"],
    "Delta": ["Delta"],
    "Dunkin": ["Dunkin", "Dunkin Donuts"],
    "Flipkart": ["Flipkart"],
    "Google": ["Google"],
    "iPhone": ["iPhone", "iPhone14"],
    "JetBlue": ["JetBlue"],
    "Microsoft": ["Microsoft"],
    "Ryanair": ["Ryanair"],
    "Snapdeal": ["Snapdeal"],
    "Southwest": ["Southwest", "SouthwestAir", "Southwest Airlines"],
    "Sprint": ["Sprint"],
    "Starbucks": ["Starbucks"],
    "Swiggy": ["Swiggy"],
    "T-Mobile": ["T-Mobile"],
    "Tesla": ["Tesla"],
    "Twitter": ["Twitter"],
    "Uber": ["Uber", "Uber Eats", "@UberEats_IND"],
    "United": ["United", "United Airlines"],
    "Verizon": ["Verizon", "VZW"],
    "Walmart": ["Walmart"],
    "Zomato": ["Zomato"],
}
"""The brands that the unlabelled posts name often, with their other spellings."""


def text_hash(text: str) -> str:
    """Return the key under which a real post's label is committed."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def bare(text: pl.Expr) -> pl.Expr:
    """Return what is left of a text without case, links, handles and punctuation."""
    return (
        unescape(text)
        .str.replace_all(f"^RT |{LINK}|{HANDLE}", "")
        .str.to_lowercase()
        .str.replace_all("[^a-z0-9]", "")
    )


def marked(rows: pl.DataFrame) -> pl.DataFrame:
    """Mark each row's brand in its text, as scoring does."""
    parts = []
    rows = rows.with_row_index("order").with_columns(unescape(pl.col("text")))
    for (brand,), part in rows.group_by("brand"):
        terms = TERMS.get(brand, [brand])
        parts.append(part if brand is None else part.with_columns(mark(part["text"], terms)))
    return pl.concat(parts).sort("order").drop("order")


def cached(path: Path, make: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """Return the rows in a file, which is first made if it is missing."""
    if not path.exists():
        make().write_parquet(path)
    return pl.read_parquet(path)


class Corpus:
    """The public data folder, seen through the rules on what may be trained on."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def table(self, name: str, split: str | None = None) -> pl.DataFrame:
        """Return one public set, or one split of it."""
        rows = pl.read_parquet(self.folder / f"{name}.parquet")
        rows = rows if split is None else rows.filter(split=split)
        brand = pl.col("target") if "target" in rows.columns else pl.lit(None, pl.String)
        return rows.with_columns(brand=brand)

    @cached_property
    def dev_topics(self) -> list[str]:
        """Return a fixed eighth of SemEval's training topics, which has no dev split of its own."""
        topics = self.table("semeval_topic", "train")["brand"].unique()
        return sorted(topics, key=text_hash)[::8]

    @cached_property
    def _reserved(self) -> pl.Series:
        sets = [
            self.table("semeval_message").filter(pl.col("split") != "train"),
            self.table("semeval_topic", "test"),
            self.table("semeval_topic").filter(pl.col("brand").is_in(self.dev_topics)),
            *map(self.table, ["brands_sxsw", "twitter_entity", "selfdriving", "dong2014"]),
            self.table("megabus_2015"),
        ]
        return pl.concat([rows.select(bare(pl.col("text"))) for rows in sets])["text"].unique()

    def trainable(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Drop every text that also stands in a dev or test set."""
        return rows.filter(~bare(pl.col("text")).is_in(self._reserved.implode()))

    @cached_property
    def brand_posts(self) -> pl.DataFrame:
        """Return the unlabelled real posts, a row for each known brand that a post names."""
        tweets = self.table("brand_tweets_unlabelled").filter(pl.col("source") != "twcs")
        posts = pl.concat([tweets.select("text"), self.table("bluesky_sample").select("text")])
        posts = self.trainable(posts.drop_nulls()).filter(
            bare(pl.col("text")).str.head(60).is_first_distinct()
        )
        searched = unescape(pl.col("text")).str.replace_all(LINK, " ")
        return pl.concat(
            posts.filter(names_any(searched, terms)).with_columns(brand=pl.lit(brand))
            for brand, terms in TERMS.items()
        ).with_columns(hash=pl.col("text").map_elements(text_hash, pl.String))
