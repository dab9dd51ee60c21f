"""Counts and ratings as spreadsheets and sites write them."""

import polars as pl

_MULTIPLES = {"k": 1e3, "m": 1e6}


def read_numbers(values: pl.Series) -> pl.Series:
    """Return "1,204", "1.204", "4,5", "1.2K" or "4 out of 5" as numbers, and the rest as null.

    Counts are whole and ratings small, so a mark before exactly three digits groups thousands.
    """
    if values.dtype.is_numeric():
        return values.cast(pl.Float64).fill_nan(None)
    if values.dtype.is_nested():
        return pl.Series([None] * len(values), dtype=pl.Float64)
    distinct = values.cast(pl.String).drop_nulls().unique()
    text = pl.lit(distinct).str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    digits = text.str.extract(r"^(-?[0-9]+(?:[.,' ][0-9]+)*(?:e\+?[0-9]+)?)(?:$|[\s/km+*★])")
    whole = digits.str.replace_all(r"[.,' ]([0-9]{3})(?-u:\b)", "$1").str.replace(",", ".")
    multiple = text.str.extract(r"^[0-9.,]+ ?([km])$").replace_strict(_MULTIPLES, default=1.0)
    stars = pl.when(text.str.contains(r"^[★⭐][★⭐☆\x{fe0f}]*$")).then(
        text.str.count_matches("[★⭐]")
    )
    numbers = pl.select(pl.coalesce(whole.cast(pl.Float64, strict=False) * multiple, stars))
    return values.cast(pl.String).replace_strict(
        distinct, numbers.to_series(), default=None, return_dtype=pl.Float64
    )


def read_decimals(values: pl.Series) -> pl.Series:
    """Return measurements such as "0.125", "1.234,5", "$1,200" or "(3.5)" as numbers, or null.

    The whole column shows which mark is the decimal one; where nothing does, it is the point.
    """
    if values.dtype.is_numeric():
        numbers = values.cast(pl.Float64)
    else:
        text = values.cast(pl.String).str.normalize("NFKC").str.replace_all(r"[\s'\p{Sc}%]", "")
        text = text.str.replace(r"^\((.*)\)$|^−(.*)$|^(.*)-$", "-$1$2$3")
        if text.str.contains(r",(?:[0-9]{1,2}|[0-9]{4,})$|^-?0,|\.[0-9]{3}[.,]").any():
            text = text.str.replace_all(r"\.([0-9]{3})(?-u:\b)", "$1").str.replace(",", ".")
        numbers = text.str.replace_all(",", "").cast(pl.Float64, strict=False)
    return numbers.set(~numbers.is_finite(), None)
