"""How a brand's name or alias is spelled in posts: one definition for finding and for marking."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import polars as pl

from renown.text.patterns import holding
from renown.text.restoring import restored_term

MARK = "\ue000"
"""Stands in a text where the brand was named, so that a model never sees the name itself."""

# The invisible sign that ends ❤️ and ✈️ counts as part of a word, but must not hide the next.
START, END = r"(?:\b{start-half}|\x{fe0f})", r"\b{end-half}"
_OTHER_LETTER = r"[\w&&[^\x00-\x7f]]"
_FEW_TEXTS = 700
"""For fewer texts than this, compiling a second, quicker pattern costs more than it saves."""
_APOSTROPHE = "['’‘`´]"
_ACCOUNT_SUFFIX = (
    "(?:_?(?:support|help|helps|cares?|assist|service|team|official|app|hq|news|store"
    "|uk|us|usa|eu|in|india|ca|canada|au)){0,2}"
)
_TAG_PREFIX = "boycott|delete|cancel|uninstall|ban|stop|never|thanks|thankyou|ilove|love|ihate|team"
_TAG_SUFFIX = "fail|fails|sucks|down|outage|scam|problems|love|rocks|life"
_UNDECOMPOSED = str.maketrans("øłđħı", "oldhi")


def fold(text: str) -> str:
    """Return the text in lower case, without the accents of Latin letters."""
    lower = unicodedata.normalize("NFD", restored_term(text).lower())
    bare = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", lower)
    return unicodedata.normalize("NFC", bare).translate(_UNDECOMPOSED)


@cache
def accented_letters() -> dict[str, str]:
    """Return, for each plain Latin letter, its accented lower-case forms."""
    forms: dict[str, str] = defaultdict(str)
    for letter in map(chr, [*range(0xE0, 0x250), *range(0x1E00, 0x1F00)]):
        if letter.islower() and fold(letter).isascii():
            forms[fold(letter)] += letter
    return dict(forms)


def _letter(char: str) -> str:
    forms = accented_letters().get(char)
    return f"[{char}{forms}][\u0300-\u036f]?" if forms else pl.escape_regex(char)


def spelled(term: str) -> str:
    """Match the term as running text: its gaps and apostrophes may be typed or left out."""
    parts = []
    for piece in re.findall(r"\s*&\s*|[\s\-]+|.", fold(term)):
        if "&" in piece:
            parts.append(r"(?: ?& ?| and )")
        elif piece.isspace() or "-" in piece:
            parts.append(r"[\s_\-]{0,3}")
        elif re.fullmatch(_APOSTROPHE, piece):
            parts.append(f"{_APOSTROPHE}?")
        else:
            parts.append(_letter(piece))
    if re.search(r"[^\W\d]{4}s$", term):
        parts.insert(-1, f"{_APOSTROPHE}?")
    # Scripts written without spaces have no word edges to insist on.
    start, end = (unicodedata.east_asian_width(char) != "W" for char in (term[0], term[-1]))
    return START * start + "".join(parts) + END * end


def joined(term: str) -> str:
    """Match the term's words run together, as handles and hashtags write them."""
    if re.search(r"[+#*]$", term):  # "Disney+" is not "#Disney"
        term = term.replace("+", " plus").replace("#", " sharp")
    return "_?".join("".join(map(_letter, word)) for word in re.findall(r"[^\W_]+", fold(term)))


def _names(terms: Sequence[str]) -> list[str]:
    return [term for term in terms if term[0] not in "@#" and joined(term)]


def _whole(terms: Sequence[str]) -> str:
    """Match any term that stands by itself, as words, a handle or a hashtag."""
    options = []
    for term in sorted(terms, key=len, reverse=True):
        if term in _names(terms):
            options.append(f"[@#]{joined(term)}{_ACCOUNT_SUFFIX}{END}")
        options.append(spelled(term))
    return f"(?i:{'|'.join(options)})"


def _inside_hashtag(terms: Sequence[str]) -> str | None:
    """Match a name inside a longer hashtag; groups 1 to 4 hold the rest of the tag."""
    names = _names(terms)
    if not names:
        return None
    any_case = "|".join(map(joined, names))
    capitals = "|".join(
        name[0].upper() + f"(?i:{joined(name[1:])})" for name in names if name[0].isalpha()
    )
    known = f"(?i:#({_TAG_PREFIX})?(?:{any_case})({_TAG_SUFFIX})?){END}"
    if not capitals:
        return known
    return (
        rf"{known}|#([A-Za-z0-9_]*[a-z0-9_])?(?:{capitals})([A-Z][a-z][A-Za-z0-9_]*|[0-9]+)?{END}"
    )


def names_any(text: pl.Expr, terms: Sequence[str]) -> pl.Expr:
    """Tell whether the text holds any of the terms."""
    return text.str.contains("|".join(filter(None, [_whole(terms), _inside_hashtag(terms)])))


def _with_ascii_edges(pattern: str) -> str:
    """Return a pattern that matches wherever this one does, and also beside letters beyond ASCII.

    Unicode's word edges put a search on its slow path at the first emoji or curly quote.
    """
    return re.sub(r"\\b\{(start|end)-half\}", r"(?-u:\g<0>)", pattern)


def _for_plain_letters(pattern: str) -> str:
    """Return a pattern that matches the same in texts with no letter beyond ASCII."""
    pattern = re.sub(r"\[([a-z])[^\x00-\x7f]+\]\[\u0300-\u036f\]\?", r"\1", pattern)
    return _with_ascii_edges(pattern.replace(START, r"\b{start-half}"))


def replaced(texts: pl.Series, pattern: str, value: str) -> pl.Series:
    """Replace a pattern that few texts hold, or that has groups, which are slow to fill."""
    sought = pattern if len(texts) < _FEW_TEXTS else _with_ascii_edges(pattern)
    if (places := texts.str.contains(sought).arg_true()).is_empty():
        return texts
    return texts.clone().scatter(places, texts.gather(places).str.replace_all(pattern, value))


def _marked(texts: pl.Series, pattern: str) -> pl.Series:
    """Mark a pattern that most texts hold."""
    if len(texts) < _FEW_TEXTS:
        return texts.str.replace_all(pattern, MARK)
    marked = texts.str.replace_all(_for_plain_letters(pattern), MARK)
    if (places := holding(texts, _OTHER_LETTER)).is_empty():
        return marked
    return marked.scatter(places, texts.gather(places).str.replace_all(pattern, MARK))


def mark_named(texts: pl.Series, terms: Sequence[str]) -> pl.Series:
    """Replace the terms with MARK, wherever `names_any` would find them."""
    if has_mark(texts).any():
        texts = texts.str.replace_many([MARK], [" "])
    texts, inside = _marked(texts, _whole(terms)), _inside_hashtag(terms)
    return replaced(texts, inside, f"$1$3 {MARK} $2$4") if inside else texts


def has_mark(texts: pl.Series) -> pl.Series:
    """Tell which texts hold MARK."""
    return texts.str.contains(MARK, literal=True)
