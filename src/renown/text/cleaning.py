"""The twelve classic steps that clean a post for a bag-of-words model."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import get_args

import polars as pl

from renown.errors import InputError
from renown.options import Step
from renown.text.lists import dictionary, word_list
from renown.text.patterns import EDGE, HANDLE, LINK, REPOST, WORD
from renown.text.terms import MARK

DICTIONARIES = ("emoticons", "acronyms", "exclamations", "negations")
NEGATORS = ["not", "no", "never", "cannot"] + [
    f"{verb}n{mark}t"
    for verb in (
        "is",
        "are",
        "was",
        "were",
        "do",
        "does",
        "did",
        "ca",
        "could",
        "wo",
        "would",
        "ai",
    )
    for mark in ("'", "")
]
_SOFTENERS = ["very", "so", "too", "that", "really", "at all", "even"]
_STRETCH = re.compile(r"([^\W\d])\1{2,}", re.IGNORECASE)
_BREAK = "\x01"  # stands for removed punctuation, so that "not. Bad" is no negation


def _skeleton(word: str) -> str:
    """Return a word without stretched letters or repeated syllables: "hahaaa" gives "ha"."""
    return re.sub(r"^(.{2,3}?)\1+.?$", r"\1+", re.sub(r"(.)\1+", r"\1", word))


def emoticon_pattern(emoticons: Iterable[str]) -> str:
    """Match any of the emoticons, but not in "re:Design" or "12:30"."""
    options = []
    for face in sorted(emoticons, key=len, reverse=True):
        start, end = (EDGE * c.isalnum() for c in (face[0], face[-1]))
        if face.isascii() and face[0] in "()":
            start = r"(?-u:\B)"
        options.append(start + pl.escape_regex(face) + "+" * face.isascii() + end)
    return "|".join(options)


def _spaced(phrase: str) -> str:
    """Pad every word, so that neighbouring matches never share a space."""
    return "".join(f" {word} " for word in phrase.split())


class Cleaner:
    """Applies every step but those in `skip`; `dictionaries` holds the four word tables."""

    def __init__(
        self, skip: Iterable[Step] = (), dictionaries: Mapping[str, Mapping[str, str]] | None = None
    ) -> None:
        self.skip = sorted(set(skip))
        if unknown := set(self.skip) - set(get_args(Step)):
            raise InputError(
                f"There is no cleaning step {min(unknown)!r}. "
                f"The steps are {', '.join(get_args(Step))}."
            )
        self.dictionaries = dictionaries or load_dictionaries()
        self._emoticons = self.dictionaries["emoticons"]
        self._acronyms = {
            key.lower(): value for key, value in self.dictionaries["acronyms"].items()
        }
        cries = self.dictionaries["exclamations"].items()
        self._cries = {_skeleton(key.lower()): (len(key), value) for key, value in cries}
        self._cry_letters = {frozenset(key) - {"+"} for key in self._cries}
        negations = self.dictionaries["negations"]
        self._negations = {
            _spaced(phrase): _spaced(meaning) for phrase, meaning in negations.items()
        }
        negated = (_spaced(pl.escape_regex(p[4:])) for p in negations if p.startswith("not "))
        softeners = "|".join(map(_spaced, _SOFTENERS))
        self._negated = f"(?i) (?:{'|'.join(NEGATORS)}) (?:{softeners})?({'|'.join(negated)})"
        self._token = rf"{LINK}|{HANDLE}|#\w+|{emoticon_pattern(self._emoticons)}|{WORD}|\S"

    def does(self, step: Step) -> bool:
        """Tell whether a step is on."""
        return step not in self.skip

    def _rewrite(self, token: str) -> str:
        """Apply the steps that look at one token alone."""
        face = token if token in self._emoticons else token.rstrip(token[-1]) + token[-1]
        if face in self._emoticons and self.does("emoticons"):
            return self._emoticons[face]
        if len(token) > 1 and (
            token[0] in "@#" or token.lower().startswith(("http", "www.", "pic."))
        ):
            return token.lower() if self.does("case") else token
        lower = token.lower()
        is_stretched = _STRETCH.search(lower)
        shrunk = _STRETCH.sub(r"\1", lower) if is_stretched else lower
        words = self._acronyms.get(lower) or self._acronyms.get(shrunk)
        if words and self.does("acronyms"):
            return "  ".join(words.split())
        if frozenset(lower) in self._cry_letters and self.does("exclamations"):
            least, cry = self._cries.get(_skeleton(lower), (0, ""))
            if cry and len(lower) >= least:
                return cry
        token = lower if self.does("case") else token
        if is_stretched and self.does("stretching"):
            token = _shrink(token)
        if token.isascii() and token.isalpha():
            return token
        if self.does("punctuation"):
            token = re.sub(r"'[sS]$|[\d_]", "", token).strip("'")
            if all(
                (c.isascii() and not c.isalpha()) or unicodedata.category(c)[0] == "P"
                for c in token
            ):
                return _BREAK
        if self.does("non-ascii"):
            token = unicodedata.normalize("NFKD", token).encode("ascii", "ignore").decode()
        return token

    def clean(self, texts: pl.Series) -> pl.Series:
        """Return the cleaned texts, in which brands must already be replaced with MARK.

        Dropping duplicates and reposts is left to the caller, who has all the rows.
        """
        text = pl.lit(texts).str.replace_all("’", "'", literal=True)
        text = text.str.replace_all(rf"{MARK}(?:'[sS]{EDGE})?", " ")
        if self.does("markup"):
            text = text.str.replace_all(rf"{REPOST}|{LINK}|{HANDLE}|#\w+", " ")
        tokens = pl.select(text.str.extract_all(self._token)).to_series()
        rewritten = {
            token: self._rewrite(token)
            for token in tokens.explode().drop_nulls().unique().to_list()
        }
        changed = {token: new for token, new in rewritten.items() if new != token}
        tokens = tokens.list.eval(pl.element().replace(changed))
        cleaned = " " + tokens.list.join("  ") + " "
        if self.does("negation"):
            cleaned = cleaned.str.replace_all(self._negated, " not $1")
            cleaned = cleaned.str.replace_many(
                self._negations, ascii_case_insensitive=True, leftmost=True
            )
        dropped = [*word_list("stop_words") * self.does("stop-words"), _BREAK]
        cleaned = cleaned.str.replace_many(
            [*map(_spaced, dropped)], [" "], ascii_case_insensitive=True
        )
        return cleaned.str.replace_all(" {2,}", " ").str.strip_chars().alias("cleaned")


def _shrink(token: str) -> str:
    """Shrink a stretched letter to one, or to two where that makes a common word."""
    double = _STRETCH.sub(r"\1\1", token)
    known = (word for word in (double, double[:-1]) if word.lower() in word_list("doubled"))
    return next(known, _STRETCH.sub(r"\1", token))


def load_dictionaries(extra: Path | None = None) -> dict[str, dict[str, str]]:
    """Return the shipped dictionaries, extended by the files of the same names in a folder."""
    if extra and not any((extra / f"{name}.tsv").exists() for name in DICTIONARIES):
        raise InputError(
            f"{extra} holds none of {', '.join(f'{n}.tsv' for n in DICTIONARIES)}. "
            "Name a folder that does."
        )
    return {name: dictionary(name, extra) for name in DICTIONARIES}
