"""Spell a post as its reader saw it, for finding brands and for the models. Posts stay as given."""

import html
import re
import unicodedata

import polars as pl

_BYTES = {bytes([b]).decode("cp1252", "ignore") or chr(b): b for b in range(0x80, 0x100)}
_TAIL = f"[{''.join(sign for sign, byte in _BYTES.items() if byte < 0xC0)}]"
_GARBLED = f"[ÂÃ]{_TAIL}|[âï]{_TAIL}{{2}}|ðŸ{_TAIL}{{2}}"
"""An accent, quote or emoji as a spreadsheet saves it after opening UTF-8 as Windows-1252."""
_STYLED = "[\U0001d400-\U0001d7ff０-９＠-Ｚａ-ｚ＃ⓐ-ⓩⒶ-ⓁⓃ-Ⓩℂℊ-ℎℐ-ℒℕℙ-ℝℤℬℭℯ-ℱℳℴ]"
_UNSEEN = "\u00ad\u200b\u2060\ufeff"
_RATINGS = {"★☆☆☆☆": "1/5 👎", "★★☆☆☆": "2/5 👎", "★★★☆☆": "3/5", "★★★★☆": "4/5 👍"}
_WIDE = "|".join([_GARBLED, _STYLED, f"[{_UNSEEN}]", *_RATINGS])
_ESCAPED = r"&#[0-9]{2,6};|&#[xX][0-9A-Fa-f]{2,5};|&[a-z]{2,6};|<U\+[0-9A-F]{4,8}>"
_ODD = f"{_ESCAPED}|{_WIDE}"


def _meant(piece: str) -> str:
    if piece[0] in "&<":  # R writes what it cannot encode as <U+0001F621>
        return html.unescape(piece.replace("<U+", "&#x").replace(">", ";"))
    if piece in _RATINGS:
        return f" {_RATINGS[piece]} "
    if len(piece) > 1:
        return bytes(map(_BYTES.__getitem__, piece)).decode(errors="replace").strip(_UNSEEN)
    return unicodedata.normalize("NFKC", piece).strip(_UNSEEN)


def restored_term(term: str) -> str:
    """Return a name or a search term as it stands in restored texts."""
    return re.sub(_ODD, lambda found: _meant(found[0]), term)


def restored(texts: pl.Series) -> pl.Series:
    """Undo styled letters, escapes and garbling. No text's result depends on another."""
    text = pl.lit(texts)
    is_wide = text.str.len_bytes() > text.str.len_chars()
    is_odd = text.str.contains(_ESCAPED) | pl.when(is_wide).then(text).str.contains(_WIDE)
    places = pl.select(is_odd.arg_true()).to_series()
    if places.is_empty():
        return texts
    odd = texts.gather(places)
    pieces = odd.str.extract_all(_ODD).explode().unique().to_list()
    plain = odd.str.replace_many({piece: _meant(piece) for piece in pieces}, leftmost=True)
    return texts.clone().scatter(places, plain)
