"""Find the posts that are not in a model's language, without losing short English ones."""

from collections.abc import Sequence

import polars as pl
import pycld2

from renown.text.lists import word_list
from renown.text.patterns import HANDLE, LINK

_NOT_LATIN = r"[\p{L}&&[^\p{Latin}\p{Common}\p{Inherited}]]"
_UNKNOWN = ["und", "unknown", "zxx", "qme", "qam", "qht", "qct", "qst", "art", "un", "xx"]
_SAMPLE_CHARACTERS = 1000


def _any_of(name: str, flags: str = "i-u") -> str:
    words = "|".join(word for word in word_list(name) if word.isascii())
    return rf"(?:^|[ \n])(?{flags}:{words})(?:$|[ \n.,!?])"


def _detect(text: str) -> str:
    return str(pycld2.detect(text, isPlainText=True, bestEffort=True)[2][0][1])


def in_other_language(
    texts: pl.Series, stated: pl.Series | None, known: Sequence[str]
) -> pl.Series:
    """Tell which texts are in none of the `known` languages; with none known, any will do.

    A text needs two signs: another script, or an accent, a foreign word or the source's
    statement; and then the verdict of the detector, CLD2. A tie goes to English.
    """
    other = pl.repeat(False, len(texts), eager=True)
    if not known:
        return other
    text = pl.col("text")
    letters = r"[\x{c0}-\x{1fff}\x{3040}-\x{d7af}]"
    # Capitalised words are often names ("Los Angeles", "Nestlé"), which are no sign of a language.
    hint = texts.str.contains(f"{letters}|{_any_of('foreign_signs', '-u')}")
    if stated is not None and stated.count():
        said = stated.str.to_lowercase()
        said_other = (~said.is_in(_UNKNOWN) & ~said.str.head(2).is_in(known)).fill_null(False)
    else:
        said_other = other
    rows = pl.DataFrame({"text": texts, "said_other": said_other}).with_row_index()
    rows = rows.filter(hint | said_other)
    english = text.str.count_matches(_any_of("english_signs"))
    foreign = text.str.count_matches(_any_of("foreign_signs"))
    rows = rows.filter((english <= foreign // 2) | text.str.contains(letters))
    if rows.is_empty():
        return other
    prose = text.str.head(_SAMPLE_CHARACTERS).str.replace_all(
        rf"{LINK}|{HANDLE}|[#$]\w+|[^\p{{L}}\p{{M}}'’ ]+", " "
    )
    script = text.str.count_matches(_NOT_LATIN)
    mostly_script = (script >= 4) & (script * 3 >= text.str.count_matches("[A-Za-z]"))
    common = text.str.replace_all(r"\p{Lu}\w*", " ")
    signs = common.str.count_matches(f"{letters}|{_any_of('foreign_signs')}") + pl.col("said_other")
    several_words = text.str.count_matches(r"\p{L}{2,}") >= 3
    rows = (
        rows.with_columns(prose)
        .filter(((english <= foreign // 2) & (signs > english) & several_words) | mostly_script)
        .with_columns(sure=mostly_script & (english == 0) & (tuple(known) == ("en",)))
    )
    found = pl.Series([_detect(text) for text in rows["text"]], dtype=pl.String)
    return other.clone().scatter(
        rows["index"].filter(rows["sure"] | ~found.is_in([*known, "un"])), True
    )
