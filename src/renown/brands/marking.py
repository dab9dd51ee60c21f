"""Put the mark where a text names the brand that it is known to be about."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import polars as pl

from renown import limits
from renown.brands.judging import shipped
from renown.models.lexicon import default_words
from renown.text.lists import word_list
from renown.text.terms import (
    END,
    MARK,
    START,
    fold,
    has_mark,
    joined,
    mark_named,
    replaced,
    spelled,
)

_WORD_BREAK = r"(?<=[A-Za-z][a-z])(?<!Mc)(?=[A-Z\d])|-(?=[A-Z])|[\s_:,/]+"
_MID_SENTENCE = f"(?<before>{START}[a-z]+,? )"
_MOST_LEADING_WORDS = 4
_NEGATIONS = ("not", "never")


def mark(texts: pl.Series, terms: Sequence[str]) -> pl.Series:
    """Replace the brand's terms with MARK.

    Where no term is found, the name may be respelt, or else cut to one word ("Kestrel" for
    "Kestrel Air"). A text that names the brand in no way is taken as addressed to it.
    """
    return _unnamed(mark_named(texts, terms), _loosely(terms[0]))


def _unnamed(texts: pl.Series, patterns: Sequence[str]) -> pl.Series:
    """Mark, in the texts with no mark yet, the first of the patterns that is found."""
    if (places := (~has_mark(texts)).arg_true()).is_empty():
        return texts
    rest = texts.gather(places)
    if patterns:
        rest = _unnamed(replaced(rest, patterns[0], "${before}" + MARK), patterns[1:])
    return texts.clone().scatter(places, rest if patterns else f"{MARK}: " + rest)


@lru_cache(limits.BRANDS)
def _loosely(name: str) -> list[str]:
    """Return patterns for the name, the surest first. The group `before` is no part of it."""
    parts = [words for part in re.split(r"[()]", name) if (words := _words(part))]
    words, *bracketed = parts or [[name]]
    leading = [words[:n] for n in (len(words), *range(_MOST_LEADING_WORDS, 1, -1))]
    phrases = [p for p in leading if len(p) > 1 and p[-1].lower() not in word_list("stop_words")]
    ends = [*words[:1], *(part[0] for part in bracketed if len(part) == 1)]
    phrases += [part for part in bracketed if len(part) > 1]
    tiers = (
        [_titled(p) if _could_be_opinion(p) else _phrase(p) for p in phrases],
        _single_words(ends, surname=words[-1] if len(words) > 1 else ""),
    )
    return ["|".join(dict.fromkeys(options)) for options in tiers if options]


def _words(name: str) -> list[str]:
    """Split a name, also where its words are run together, as in "HomeDepot"."""
    words = [word.strip("@#.!-") for word in re.split(_WORD_BREAK, name)]
    words = [word for word in words if joined(word) or word == "&"]
    return words[1:] if len(words) > 1 and words[0].lower() == "the" else words


def _phrase(words: Sequence[str]) -> str:
    """Match the words in any case, each with or without a final s."""
    stems = (re.sub(r"(?<=\w{3})['’]?s$", "", word) for word in words)
    parts = (
        f"(?:{spelled(stem + 's')}|{spelled(stem)})" if stem[-1].isalpha() else spelled(stem)
        for stem in stems
    )
    return "(?i:[@#]?" + r"[\s:\-]{0,3}".join(parts) + ")"


def _titled(words: Sequence[str]) -> str:
    """Match the words written as a name: each with a capital, and not shouted."""
    return START + " ".join(pl.escape_regex(word.capitalize()) for word in words) + f"s?{END}"


@cache
def _opinion_and_common_words() -> tuple[frozenset[str], frozenset[str]]:
    lists = map(word_list, ("stop_words", "filler", "not_topics"))
    return frozenset(default_words()), frozenset[str]().union(*lists)


def _could_be_opinion(words: Sequence[str]) -> bool:
    """Tell whether words could carry a view or turn one round, as "good game" and "not on" do."""
    (opinion, common), folded = _opinion_and_common_words(), [fold(word) for word in words]
    is_short_verdict = len(words) < 3 and not opinion.isdisjoint(folded)
    return is_short_verdict or all(word in opinion or word in common for word in folded)


def _single_words(firsts: Sequence[str], surname: str) -> list[str]:
    """Match words that may stand for the whole name.

    The mark hides the word, so one that could mean something else needs its capital. One that
    could carry the opinion, as in "Best Buy", must also be where only a name has a capital.
    """
    anywhere, mid_sentence = [], []
    for word in (w for w in (*firsts, surname) if len(w) > 2 and w[0].isalpha()):
        if _could_be_opinion([word]):
            mid_sentence += [_titled([word])] * (fold(word) not in _NEGATIONS)
        elif fold(word) not in shipped().ordinary:
            anywhere += [rf"(?i:[@#]\w*{joined(word)}\w*)"] * (len(word) > 3) + [_phrase([word])]
        elif word in firsts:
            anywhere += [
                rf"(?i:#{joined(word)}\w*)",
                _titled([word]),
                START + pl.escape_regex(word.upper()) + END,
            ]
        else:
            mid_sentence.append(_titled([word]))
        if word in firsts:
            anywhere.append(rf"(?i:@{joined(word)}\w*)")
    return anywhere + [f"{_MID_SENTENCE}(?:{'|'.join(mid_sentence)})"] * bool(mid_sentence)
