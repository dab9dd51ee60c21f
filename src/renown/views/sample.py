"""A random sample as a workbook to label."""

from pathlib import Path

import polars as pl

from renown.schema import SENTIMENTS
from renown.views.sheets import add_sheet, cut_to_fit, new_workbook

_HOW = (
    "How does the brand look in this author's eyes? The post's mood is not the question. "
    "Work down from the top; leave a cell empty only if you cannot tell."
)


def write_sample(rows: pl.DataFrame, path: Path) -> None:
    """Write one sheet, with a list to choose each label from."""
    with new_workbook(path) as book:
        sheet = add_sheet(book, "Sample", [cut_to_fit(rows)], is_report=True)
        place = rows.columns.index("label")
        choice = {"validate": "list", "source": list(SENTIMENTS), "input_message": _HOW}
        sheet.data_validation(1, place, rows.height, place, choice)
