"""Excel workbooks, written row by row so that memory does not grow with the file."""

import io
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from personfit.errors import InputError
from personfit.exports.sheet import Sheet
from personfit.numerics.runtime import slices
from personfit.survey.table import Table

MOST_ROWS, LONGEST_TEXT = 1_048_576, 32_767
ROWS_AT_A_TIME = 10_000
OPTIONS = {
    "constant_memory": True,
    "use_zip64": True,
    "remove_timezone": True,
    "default_date_format": "yyyy-mm-dd hh:mm:ss",
}


def fits_excel(table: Table) -> bool:
    return len(table) + max(len(table.header_rows), 1) <= MOST_ROWS and table.longest_text <= LONGEST_TEXT


def to_excel(sheet: Sheet) -> bytes:
    import xlsxwriter

    if len(sheet.frame) + len(sheet.header) > MOST_ROWS:
        raise InputError(f"Excel holds at most {MOST_ROWS:,} rows. Export as CSV or Parquet.")
    file = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder, xlsxwriter.Workbook(file, OPTIONS | {"tmpdir": folder}) as book:
        page = book.add_worksheet("data")
        page.add_write_handler(str, _write_text)
        for row, cells in enumerate(chain(sheet.header, _rows(sheet.typed()))):
            page.write_row(row, 0, cells)
    return file.getvalue()


def _rows(frame: pd.DataFrame) -> Iterator[Sequence[Any]]:
    for part in slices(len(frame), ROWS_AT_A_TIME):
        yield from zip(*(_values(cells) for _, cells in frame.iloc[part].items()))


def _values(cells: pd.Series) -> np.ndarray:
    """None for a blank, and text for infinity, which Excel lacks."""
    values = cells.astype(object).where(cells.notna(), None).to_numpy(copy=True)
    infinite = (values == np.inf) | (values == -np.inf)
    values[infinite] = list(map(str, values[infinite]))
    return values


def _write_text(page: Any, row: int, column: int, text: str, *_: Any) -> int:
    """XlsxWriter would take some text for a formula or a link."""
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"Row {row + 1} has text beyond Excel's {LONGEST_TEXT:,} characters. Export as CSV or Parquet."
        )
    return int(page.write_string(row, column, text)) if text else 0
