"""CSV."""

import codecs
import re
from collections.abc import Sequence
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from personfit.exports.cells import Cells, numbers_in
from personfit.exports.rows import TEXT, joined, rendered
from personfit.exports.sheet import Sheet
from personfit.survey.column import answer_of

FORMULA = re.compile(r"(?![+-]+$)\s*[=+\-@].|[\t\r]", re.S)  # "++" is an answer
# As "-1 rather not" or "+2 = agree (fully)": words alone follow the number, so it names no function, link or cell.
WORDS = r"[^\x00-@\[-`{-\x7f](?:[^\x00-@\[-`{-\x7f]|[ ,.'/?-])*"
SIGNED_LABEL = re.compile(rf"[+-][0-9]+(?:[.,][0-9]+)?(?:(?: ?[=:.–-] ?| ){WORDS})?(?: \({WORDS}\))?")
SIGNED_DURATION = re.compile(r"-[0-9]+:[0-9]{2}:[0-9.]+")
NEEDS_QUOTES = re.compile(r'[,"\r\n]|^ ')
MAY_NEED_CARE = r'[,"\r\n]|^[^0-9A-Za-z]'


def write_csv(sheet: Sheet, file: BinaryIO) -> None:
    """With a byte-order mark only where Excel needs one. Text that would run as a formula gets an apostrophe."""
    header = "".join(",".join(map(_field, row)) + "\n" for row in sheet.header)
    columns = [_column(series) for _, series in sheet.frame.items()]
    texts = [column.dictionary for column in columns if pa.types.is_dictionary(column.type)]
    if not header.isascii() or any(False in pc.string_is_ascii(text).unique().to_pylist() for text in texts):
        file.write(codecs.BOM_UTF8)
    file.write(header.encode())

    def lines(rows: slice) -> pa.Array:
        return joined(joined(*(column[rows] for column in columns), separator=",", blank=""), "\n")

    file.writelines(rendered(lines, *sheet.frame.shape))


def _column(series: pd.Series) -> pa.Array:
    numbers = numbers_in(series)
    if numbers is not None:
        return numbers
    cells = Cells.of(series).as_text()
    return cells.in_arrow(_fields(cells.values))


def _fields(texts: Sequence[str]) -> pa.Array:
    fields = pa.array(texts, TEXT)
    is_odd = pc.match_substring_regex(fields, MAY_NEED_CARE)
    return pc.replace_with_mask(fields, is_odd, pa.array(map(_field, fields.filter(is_odd).to_pylist()), TEXT))


def _field(text: str) -> str:
    if _is_formula(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def _is_formula(text: str) -> bool:
    if not FORMULA.match(text) or SIGNED_LABEL.fullmatch(text) or SIGNED_DURATION.fullmatch(text):
        return False
    return isinstance(answer_of(text), str) and text != "-inf"
