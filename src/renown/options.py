"""Options that several commands share. The command line and Python share these names."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
Coding = Literal["binary", "frequency", "tfidf"]
Method = Literal[
    "bayes", "logistic", "nbsvm", "discriminant", "network", "regression", "transformer"
]
Step = Literal[
    "emoticons", "markup", "acronyms", "stop-words", "exclamations", "case",
    "punctuation", "stretching", "non-ascii", "duplicates", "brands", "negation",
]  # fmt: skip
DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
Every = Literal["hour", "day", "week", "month"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What Renown should not work out for itself. Give a column as "none" to do without it."""

    text_column: str | None = None
    """The column with the post's text."""
    time_column: str | None = None
    """The column with the time of posting."""
    id_column: str | None = None
    """The column with the post's id."""
    author_column: str | None = None
    """The column with the author's name."""
    language_column: str | None = None
    """The column with the post's language."""
    engagement_column: str | None = None
    """The column with likes and other reactions."""
    reposts_column: str | None = None
    """The column with the number of reposts."""
    audience_column: str | None = None
    """The column with views, reach or followers."""
    network_column: str | None = None
    """The column with the network's name."""
    rating_column: str | None = None
    """The column with a star rating."""
    link_column: str | None = None
    """The column with the post's address."""
    brand_column: str | None = None
    """Take each post's brand from this column instead of its text."""
    timezone: str | None = None
    """The zone of zoneless times and of the report's days, such as Europe/Paris; else UTC."""
    date_order: DateOrder | None = None
    """How to read dates such as 03/04/25."""
    sheet: str | None = None
    """The sheet of a workbook that holds the posts."""
    encoding: str | None = None
    """The encoding of a text file, such as cp1252."""


@dataclass(frozen=True, kw_only=True)
class TermOptions:
    """How texts become terms."""

    stem: bool = False
    """Cut words to their stems: "delays" and "delayed" become "delay"."""
    stem_language: str = "english"
    """The stemmer's language."""
    stop_words: str | None = None
    """A file of words to leave out, or "none". The default is a short English list."""
    min_documents: int | None = None
    """Leave out terms that are in fewer documents than this."""
    ngrams: int | None = None
    """The most words in a term: 2 adds word pairs."""
