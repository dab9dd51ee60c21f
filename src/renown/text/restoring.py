"""Spell a post as its reader saw it, for whatever reads its words. Posts are kept as given."""

import html
import re
import unicodedata
from html.entities import html5

import polars as pl

from renown.text.patterns import holding

_BYTES = {bytes([b]).decode("cp1252", "ignore") or chr(b): b for b in range(0x80, 0x100)}
_TAIL = "".join(sign for sign, byte in _BYTES.items() if byte < 0xC0)
_NOT_CLOSING = re.sub("[”’…]", "", _TAIL)  # “ITAPOÃ” is as it should be
_GARBLED = f"[ÂÃÄÅ][{_NOT_CLOSING}]|[âï][{_TAIL}]{{2}}|ðŸ[{_TAIL}]{{2}}"
"""An accent, quote or emoji as a spreadsheet saves it after opening UTF-8 as Windows-1252."""
_STYLED = "[\U0001d400-\U0001d7ff０-９＠-Ｚａ-ｚ＃＆＇＋－ⓐ-ⓩⒶ-ⓁⓃ-Ⓩℂℊ-ℎℐ-ℒℕℙ-ℝℤℬℭℯ-ℱℳℴ]"
_UNSEEN = "\u00ad\u200b\u2060\ufeff"
_WIDE = f"{_GARBLED}|{_STYLED}|[{_UNSEEN}]|★+☆+"
_ESCAPED = (
    r"&#55[34][0-9]{2};&#5[67][0-9]{3};|<U\+D83[0-9A-F]><U\+D[C-F][0-9A-F]{2}>"  # in two halves
    r"|&#[0-9]{2,6};|&#[xX][0-9A-Fa-f]{2,5};|&[A-Za-z]{2,6};|<U\+[0-9A-F]{4,8}>"  # the last is R's
)
_ODD = f"{_ESCAPED}|{_WIDE}"
_ROUNDS = 2
"""What one round uncovers, such as escaped stars, the next restores."""


def _unescaped(piece: str) -> str:
    if piece[0] == "&" and piece[1] != "#":
        return html5.get(piece[1:], piece)
    piece = piece.replace("<U+", "&#x").replace(">", ";")
    if piece.count(";") == 1:
        return html.unescape(piece)
    halves = (chr(int(n, 16 if x else 10)) for x, n in re.findall(r"#(x?)(\w+)", piece))
    return "".join(halves).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _rating(stars: str) -> str:
    """Spell out a rating, as the models take any row of stars for praise."""
    full, total = stars.count("★"), len(stars)
    verdict = "👎" if full <= 0.4 * total else "👍" if full > 0.6 * total else ""
    return f" {full}/{total} {verdict} " if total in (5, 10) else stars


def _meant(piece: str) -> str:
    if piece[0] in "&<":
        return _unescaped(piece)
    if piece[0] == "★":
        return _rating(piece)
    if len(piece) > 1:
        return bytes(map(_BYTES.__getitem__, piece)).decode(errors="replace")
    return unicodedata.normalize("NFKC", piece).strip(_UNSEEN)


def restored_term(term: str) -> str:
    """Return a name or a search term as it stands in restored texts."""
    for _ in range(_ROUNDS):
        term = re.sub(_ODD, lambda found: _meant(found[0]), term)
    return term


def restored(texts: pl.Series) -> pl.Series:
    """Undo styled letters, escapes and garbling. No text's result depends on another."""
    places = texts.str.contains(_ESCAPED).scatter(holding(texts, _WIDE), True).arg_true()
    if places.is_empty():
        return texts
    odd = texts.gather(places)
    for _ in range(_ROUNDS):
        pieces = odd.str.extract_all(_ODD).explode().drop_nulls().unique()
        meant = {piece: _meant(piece) for piece in sorted(pieces, key=len, reverse=True)}
        odd = odd.str.replace_many(meant, leftmost=True) if meant else odd
    return texts.clone().scatter(places, odd)


def with_restored(rows: pl.DataFrame) -> pl.DataFrame:
    """Return rows with their `text` restored."""
    return rows.with_columns(restored(rows["text"]))
