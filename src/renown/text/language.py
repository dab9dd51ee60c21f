"""Find the posts that are not in a model's language, without losing short English ones."""

import threading
from collections.abc import Sequence
from functools import cache

import polars as pl
import pycld2

from renown.text.lists import word_list
from renown.text.patterns import HANDLE, LINK

_NOT_LATIN = r"[\p{L}&&[^\p{Latin}\p{Common}\p{Inherited}]]"
_BEYOND_ASCII = r"[\x{c0}-\x{1fff}\x{3040}-\x{d7af}]"
# Digits, punctuation, signs and emoji. As ranges they match thrice as fast as "not \p{L}" does.
_NO_LETTER = (
    r"\x00-\x1f!-&(-@\[-`{-\x{bf}×÷\x{2000}-\x{2018}\x{201a}-\x{2bff}\x{3000}-\x{3004}"
    r"\x{3008}-\x{3020}・\x{e000}-\x{f8ff}\x{fe00}-\x{fe6f}\x{ff00}-\x{ff20}\x{ff3b}-\x{ff40}"
    r"\x{ff5b}-\x{ff65}\x{fdd0}-\x{fdef}\x{ffe0}-\x{10ffff}"
)
_NOT_PROSE = rf"{LINK}|{HANDLE}|[#$](?:[0-9_]|[^{_NO_LETTER}'’ ])+|[{_NO_LETTER}]+"
_THREE_WORDS = r"(?:[^ '’]{2}[ '’].*){2}[^ '’]{2}"
_UNKNOWN = ["und", "unknown", "zxx", "qme", "qam", "qht", "qct", "qst", "art", "un", "xx"]
_SAMPLE_CHARACTERS = 1000
_MANY_SIGNS = 3
_ONE_AT_A_TIME = threading.Lock()
"""The detector lets go of Python's lock for each text; two threads would pass it to and fro."""


@cache
def _any_of(name: str, flags: str = "i-u") -> str:
    words = "|".join(word for word in word_list(name) if word.isascii())
    return rf"(?:^|[ \n])(?{flags}:{words})(?:$|[ \n.,!?])"


def _detect(text: str) -> str:
    return str(pycld2.detect(text, isPlainText=True, bestEffort=True)[2][0][1])


@cache
def _weighing() -> tuple[list[pl.Expr], ...]:
    """Return the steps from `text` and `said_other` to `prose`, `is_suspect` and `is_plain`."""
    prose, english, foreign, signs, script = map(
        pl.col, ("prose", "english", "foreign", "signs", "script")
    )
    uncapitalised = prose.str.replace_all(r"\p{Lu}[^ '’]*", " ")
    cleaned = pl.col("text").str.head(_SAMPLE_CHARACTERS).str.replace_all(_NOT_PROSE, " ")
    counts = [
        prose.str.count_matches(_any_of("english_signs")).alias("english"),
        (" " + prose + " ").str.extract_all(_any_of("foreign_signs")).alias("foreign"),
        uncapitalised.str.count_matches(f"{_BEYOND_ASCII}|{_any_of('foreign_signs')}")
        .add(pl.col("said_other"))
        .alias("signs"),
        prose.str.count_matches(_NOT_LATIN).alias("script"),
    ]
    latin = pl.when(script >= 4).then(prose).str.count_matches("[A-Za-z]")
    mostly_script = (script * 3 >= latin).fill_null(False)
    worded = (english <= foreign.list.len() // 2) & (signs > english)
    many = (signs >= _MANY_SIGNS) & (foreign.list.n_unique() >= _MANY_SIGNS)
    verdicts = [
        (mostly_script | (worded & prose.str.contains(_THREE_WORDS))).alias("is_suspect"),
        ((mostly_script | many) & (english == 0)).alias("is_plain"),
    ]
    return [cleaned.alias("prose")], counts, verdicts


def in_other_language(
    texts: pl.Series, stated: pl.Series | None, known: Sequence[str]
) -> pl.Series:
    """Tell which texts are in none of the `known` languages; with none known, any will do.

    A text needs two signs: another script, or an accent, a foreign word or the source's
    statement; and then the verdict of the detector, CLD2. A tie goes to English.
    With no English word, another script or three different foreign words need no verdict.
    """
    other = pl.repeat(False, len(texts), eager=True)
    if not known:
        return other
    # Capitalised words are often names ("Los Angeles", "Nestlé"), which are no sign of a language.
    hint = texts.str.contains(f"{_BEYOND_ASCII}|{_any_of('foreign_signs', '-u')}")
    said_other = other
    if stated is not None and stated.count():
        said = stated.str.to_lowercase()
        said_other = (~said.is_in(_UNKNOWN) & ~said.str.head(2).is_in(known)).fill_null(False)
    places = (hint | said_other).arg_true()
    if places.is_empty():
        return other
    rows = pl.DataFrame({"text": texts.gather(places), "said_other": said_other.gather(places)})
    for step in _weighing():  # few steps, as each call of Polars has to win back Python's lock
        rows = rows.with_columns_seq(step)
    prose, is_suspect, is_plain = rows.select("prose", "is_suspect", "is_plain")
    sure = is_plain & (tuple(known) == ("en",))
    asked, allowed = is_suspect & ~sure, {*known, "un"}
    questions = prose.filter(asked).to_list()
    with _ONE_AT_A_TIME:
        verdicts = [_detect(text) not in allowed for text in questions]
    return other.clone().scatter(places.filter(sure.scatter(asked.arg_true(), verdicts)), True)
