"""CSV."""

import csv
import io
import re

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from personfit.exports.sheet import Sheet
from personfit.numerics.runtime import in_threads, slices, thread_count
from personfit.survey.column import Column, answer_of

ROWS_AT_A_TIME = 10_000
FORMULA = re.compile(r"(?![+-]+$)\s*[=+\-@].|[\t\r]", re.S)  # "++" is an answer


def to_csv(sheet: Sheet) -> bytes:
    """With a byte-order mark only where Excel needs one. Text that would run as a formula gets an apostrophe."""
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerows(map(_inert, row) for row in sheet.header)
    columns = [_as_arrow(cells) for _, cells in sheet.frame.items()]
    texts = "".join(text for own in columns if pa.types.is_dictionary(own.type) for text in own.dictionary.to_pylist())
    # Arrow quotes either all text or none.
    quoting = "needed" if re.search('[,"\r\n]', texts) else "none"
    options = arrow_csv.WriteOptions(include_header=False, quoting_style=quoting)
    file = io.BytesIO()
    file.write(header.getvalue().encode("utf-8" if (header.getvalue() + texts).isascii() else "utf-8-sig"))
    table = pa.table(columns, names=list(map(str, range(len(columns)))))

    def text_of(rows: slice) -> pa.Buffer:
        text = pa.BufferOutputStream()
        arrow_csv.write_csv(table[rows], text, options)
        return text.getvalue()

    parts = slices(len(table), ROWS_AT_A_TIME)
    for wave in slices(len(parts), thread_count()):
        file.writelines(in_threads(text_of, parts[wave]))
    return file.getvalue()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) and isinstance(answer_of(cell), str) else cell


def _as_arrow(cells: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells):
        is_whole = cells.dtype.kind == "f" and (cells.isna() | ((cells.abs() < 2**53) & (cells.round() == cells))).all()
        return pa.array(cells.astype("Int64") if is_whole else cells, from_pandas=True)
    column = Column.of("", cells)
    texts = [str(answer_of(cell) if isinstance(cell, float) else _inert(cell)) for cell in column.cells]
    return pa.DictionaryArray.from_arrays(pa.array(column.index, mask=column.index < 0), pa.array(texts, pa.string()))
