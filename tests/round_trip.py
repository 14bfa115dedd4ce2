"""An export read back by another library than wrote it, and set against the cells that went in."""

import csv
import datetime as dt
import io
import re
from decimal import Decimal
from itertools import chain

import pandas as pd
import pyreadstat
from pyarrow import parquet
from python_calamine import CalamineWorkbook

from personfit.exports import FORMATS
from personfit.survey.vocabulary import is_blank


def read_back(content, suffix, header_rows=1):
    """The header's rows, and a list of cells for each column. SPSS's codes for words come back as those words."""
    if suffix == "parquet":
        table = parquet.read_table(io.BytesIO(content))
        return [table.column_names], [column.to_pylist() for column in table.columns]
    if suffix == "sav":
        frame, meta = pyreadstat.read_sav(io.BytesIO(content), user_missing=True)
        return [list(frame)], [_with_words(frame[name], meta.variable_value_labels.get(name, {})) for name in frame]
    if suffix == "csv":
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True))
    else:
        rows = (
            CalamineWorkbook.from_filelike(io.BytesIO(content))
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python(skip_empty_area=False)
        )
    return rows[:header_rows], [list(cells[header_rows:]) for cells in zip(*rows)]


def _with_words(cells, labels):
    def word(code):
        return chr(ord("a") - 1001 - int(code)) if code > -1100 else labels[code]

    return [word(cell) if cell in labels and isinstance(cell, float) and cell < -1000 else cell for cell in cells]


def changes(sheet, suffix):
    """(column, before, after) for each cell that does not come back as it went."""
    header, columns = read_back(FORMATS[suffix](sheet), suffix, len(sheet.header))
    assert len(columns) == sheet.frame.shape[1]
    found = []
    if suffix in ("csv", "xlsx"):
        pairs = zip(chain(*sheet.header), chain(*header), strict=True)
        found += [("header", *pair) for pair in pairs if not is_same(*pair, suffix, is_numeric=False)]
    for (name, cells), back in zip(sheet.frame.items(), columns):
        pairs = dict.fromkeys(zip(cells.astype(object), back, strict=True))
        found += [(name, *pair) for pair in pairs if not is_same(*pair, suffix, name in sheet.numeric)]
    return found


def is_same(before, after, suffix, is_numeric):
    if pd.isna(after) or after == "":
        return pd.isna(before) or before == "" or (suffix != "csv" and _is_blank_word(before))
    if isinstance(before, str) and isinstance(after, str):
        disarmed = suffix == "csv" and re.match(r"\s*[=+\-@]|[\t\r]", before) and after == f"'{before}"
        return bool(disarmed) or after == (before.rstrip(" ") if suffix == "sav" else before)
    if isinstance(before, str):
        return _reads_as(before, after, is_numeric)
    if isinstance(before, dt.timedelta):
        return _duration(after) == before
    if isinstance(before, dt.date):
        # Excel and SPSS hold a stamp in one float, which is exact to a few microseconds.
        return abs(pd.Timestamp(before) - pd.Timestamp(after)) < pd.Timedelta(microseconds=10)
    if isinstance(after, str):
        return after == str(before) or (isinstance(before, float) and float(after) == before)
    return float(before) == after if isinstance(before, Decimal) and isinstance(after, float) else before == after


def _is_blank_word(cell):
    return isinstance(cell, str) and (not cell.strip() or is_blank(cell.strip()))


def _reads_as(text, number, is_numeric):
    """Outside the columns that were read as numbers, a code such as 007 must not have become one."""
    if is_numeric:
        return float(text.replace(",", ".")) == float(number)
    is_plain = re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]\d\d)?", text)
    return bool(is_plain) and Decimal(text) == Decimal(str(number))


def _duration(cell):
    return pd.Timedelta(str(cell) if isinstance(cell, dt.time) else cell)
