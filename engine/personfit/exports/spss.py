"""SPSS files, with the labels, levels, formats and missing values that the original declared."""

import datetime as dt
import math
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from personfit.errors import InputError
from personfit.exports.cells import Cells, decimals_of, is_number, numbers_in
from personfit.exports.sheet import Sheet
from personfit.survey.column import Column, answer_of
from personfit.survey.table import Table
from personfit.survey.vocabulary import is_blank

RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
# In bytes.
LONGEST_NAME = 64
LONGEST_LABEL = 255
LONGEST_VALUE_LABEL = 120
LONGEST_MISSING_TEXT = 8
LONGEST_TEXT = 32_767
MOST_BYTES_A_CHARACTER = 4
TOO_LONG = f"SPSS holds at most {LONGEST_TEXT:,} bytes in a cell. Export as CSV or Parquet."

MOST_MISSING_CODES = 3
LETTER_CODES = {letter: -1001 - at for at, letter in enumerate(ascii_lowercase)}  # Stata's and SAS's .a to .z
FIRST_WORD_CODE = -1101
TEXT_FORMAT = re.compile(r"A(HEX)?\d+")
SECOND_ZERO = dt.datetime(1582, 10, 14)
TIME_FORMATS = {dt.datetime: "DATETIME20", dt.date: "DATE11", dt.time: "TIME8", dt.timedelta: "TIME11"}

Missing = list[Any]  # codes, or one range as {"lo": …, "hi": …} and at most one code


@dataclass(frozen=True)
class Variable:
    values: np.ndarray  # floats or text
    value_labels: Mapping[Any, str]
    missing: Missing
    display_format: str = ""


def obstacle(table: Table) -> str:
    """Why SPSS cannot hold the table; "" if it can."""
    if table.longest_text * MOST_BYTES_A_CHARACTER <= LONGEST_TEXT:
        return ""
    texts = (cell for column in table.columns.values() for cell in column.cells if isinstance(cell, str))
    return TOO_LONG if any(len(text.encode()) > LONGEST_TEXT for text in texts) else ""


def write_spss(sheet: Sheet, file: BinaryIO) -> None:
    """A name that SPSS forbids is simplified, and becomes the label if there is no other."""
    import pyreadstat

    columns = dict(zip(_allowed_names(list(sheet.frame)), map(sheet.described, sheet.frame)))
    word_codes = _word_codes(columns.values())
    variables = {name: _variable(sheet, column, word_codes) for name, column in columns.items()}
    labels = [column.text or ("" if name == column.name else column.name) for name, column in columns.items()]
    frame = pd.DataFrame({name: variable.values for name, variable in variables.items()}, copy=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.sav")
        try:
            pyreadstat.write_sav(
                frame,
                path,
                column_labels=[_cut(label, LONGEST_LABEL) or None for label in labels],
                variable_value_labels={name: dict(variable.value_labels) for name, variable in variables.items()},
                missing_ranges={name: variable.missing for name, variable in variables.items()},
                variable_format={name: variable.display_format for name, variable in variables.items()},
                variable_measure={name: column.declaration.measure for name, column in columns.items()},
                variable_display_width={name: column.declaration.display_width for name, column in columns.items()},
                row_compress=True,
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise InputError(
                f"The SPSS file could not be written in '{tempfile.gettempdir()}': {error}. "
                "Free some space there, or export as CSV or Parquet."
            ) from error
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def _allowed_names(names: Sequence[str]) -> list[str]:
    """Valid names first keep what is theirs. SPSS ignores case, so names must differ without it."""
    simple = [_simplified(name) for name in names]
    allowed = list(simple)
    taken: set[str] = set()
    for at in sorted(range(len(names)), key=lambda at: simple[at] != names[at]):
        suffixes = (f".{copy}" for copy in count(1))
        while allowed[at].casefold() in taken:
            suffix = next(suffixes)
            allowed[at] = _cut(simple[at], LONGEST_NAME - len(suffix)) + suffix
        taken.add(allowed[at].casefold())
    return allowed


def _simplified(name: str) -> str:
    """Letters and digits of any script are allowed, with their accents."""
    kept = (sign if sign in "._$#@" or unicodedata.category(sign)[0] in "LMN" else " " for sign in name)
    simple = "_".join("".join(kept).split())
    if not simple[:1].isalpha() or simple.lower() in RESERVED:
        simple = f"v{simple}"
    return _cut(simple, LONGEST_NAME).rstrip(".")


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")


def _word_codes(columns: Collection[Column]) -> dict[str, int]:
    """A number for each word that means no answer, the same in every variable."""
    words = {word for column in columns for word in column.missing if isinstance(word, str)}
    words |= {word for column in columns for word in _blank_words(column)}
    spellings = {word.lower(): word for word in sorted(words)}  # of "X" and "x", only the second is a letter's code
    letters = {word: LETTER_CODES[letter] for letter, word in spellings.items() if letter in LETTER_CODES}
    return letters | dict(zip(sorted(words - letters.keys()), count(FIRST_WORD_CODE, -1)))


def _blank_words(column: Column) -> list[str]:
    return [cell.strip() for cell in column.cells if isinstance(cell, str) and is_blank(cell.strip())]


def _variable(sheet: Sheet, column: Column, word_codes: Mapping[str, int]) -> Variable:
    series = sheet.frame[column.name]
    if TEXT_FORMAT.fullmatch(column.declaration.spss_format) and series.dtype.kind not in "iuf":
        return _textual(series, column)
    if numbers_in(series) is not None:
        return _numeric(series.to_numpy(float, na_value=np.nan), column)
    cells = sheet.cells(column.name).within_precision()
    if cells.values and all(isinstance(value, tuple(TIME_FORMATS)) for value in cells.values):
        return _timed(cells, column) or _textual(series, column)
    words = [value for value in cells.values if not isinstance(value, bool) and not is_number(value)]
    if not words:
        return _numeric(_spread(cells, cells.values), column, decimals=max(map(decimals_of, cells.values), default=0))
    may_be_numeric = len(words) < len(cells.values) or all(word in LETTER_CODES for word in words)
    return (may_be_numeric and _with_coded_words(cells, column, word_codes)) or _textual(series, column)


def _spread(cells: Cells, numbers: Sequence[Any]) -> np.ndarray:
    return np.array([*numbers, np.nan], float)[cells.index]


def _numeric(values: np.ndarray, column: Column, decimals: int = 0) -> Variable:
    labels = {code: _cut(label, LONGEST_VALUE_LABEL) for code, label in column.labels.items() if is_number(code)}
    missing = _missing_numbers(values, column) or _declared(column) or sorted(_codes(column))[:MOST_MISSING_CODES]
    return Variable(values, labels, missing, column.declaration.spss_format or _number_format(values, decimals))


def _with_coded_words(cells: Cells, column: Column, word_codes: Mapping[str, int]) -> Variable | None:
    """Numbers, with "Don't know" as a labelled missing value. None unless SPSS can declare every word missing."""
    words = {value: str(answer_of(value)) for value in cells.values if not is_number(value)}
    if not all(word in word_codes and (word in column.missing or is_blank(word)) for word in words.values()):
        return None
    codes = {word: code for word, code in word_codes.items() if word in column.labels or word in words.values()}
    if not set(codes.values()).isdisjoint(cells.values):
        return None
    values = _spread(cells, [codes[words[value]] if value in words else value for value in cells.values])
    coded = replace(
        column,
        labels={**column.labels, **{code: column.labels.get(word, word) for word, code in codes.items()}},
        missing=column.missing | {*codes.values()},
    )
    return _numeric(values, coded) if _missing_numbers(values, coded) else None


def _number_format(values: np.ndarray, decimals: int) -> str:
    finite = values[np.isfinite(values)]
    decimals = decimals or (2 if (finite != np.trunc(finite)).any() else 0)
    digits = len(f"{-np.abs(finite).max(initial=0):.{decimals}f}")
    return f"F{min(max(digits, 8), 40)}.{decimals}"


def _codes(column: Column) -> set[Any]:
    return set(filter(is_number, column.missing))


def _declared(column: Column) -> Missing:
    return [{"lo": low, "hi": high} for low, high in column.declaration.missing_ranges if is_number(low)]


def _missing_numbers(values: np.ndarray, column: Column) -> Missing:
    """All the column's missing codes, as SPSS takes them: three, or one range and one more. Empty if it cannot."""
    declared = _declared(column)
    codes = _codes(column)
    if all(any(span["lo"] <= code <= span["hi"] for span in declared) for code in codes):
        return declared
    bounds = sorted(codes | {bound for span in declared for bound in span.values()})
    if len(bounds) <= MOST_MISSING_CODES and all(span["lo"] == span["hi"] for span in declared):
        return bounds
    valid = values[~np.isin(values, list(codes))]
    for span, single in ((bounds[1:], bounds[:1]), (bounds[:-1], bounds[-1:])):
        splits_a_range = any(found["lo"] < found["hi"] and single[0] in found.values() for found in declared)
        if not splits_a_range and not ((span[0] <= valid) & (valid <= span[-1])).any():
            return [{"lo": span[0], "hi": span[-1]}, *single]
    return []


def _timed(cells: Cells, column: Column) -> Variable | None:
    """In seconds, as SPSS counts them. None if the kinds are mixed, or if it would lose a time zone."""
    kinds = {next(kind for kind in TIME_FORMATS if isinstance(value, kind)) for value in cells.values}
    is_mixed = bool(kinds & {dt.datetime, dt.date}) and bool(kinds & {dt.time, dt.timedelta})
    seconds = [math.nan if getattr(value, "tzinfo", None) else _seconds(value) for value in cells.values]
    if is_mixed or np.isnan(seconds).any():
        return None
    display_format = column.declaration.spss_format or next(
        TIME_FORMATS[kind] for kind in TIME_FORMATS if kind in kinds
    )
    return Variable(_spread(cells, seconds), {}, _declared(column), display_format)


def _seconds(value: dt.date | dt.time | dt.timedelta) -> float:
    if isinstance(value, dt.timedelta):
        return value.total_seconds()
    if isinstance(value, dt.time):
        value = dt.datetime.combine(SECOND_ZERO, value)
    day = value.toordinal() - SECOND_ZERO.toordinal()
    clock = value.time() if isinstance(value, dt.datetime) else dt.time()
    return dt.timedelta(day, clock.second, clock.microsecond, minutes=clock.minute, hours=clock.hour).total_seconds()


def _textual(series: pd.Series, column: Column) -> Variable:
    cells = Cells.of(series).as_text()
    texts = cells.values
    if any(len(text.encode()) > LONGEST_TEXT for text in texts):
        raise InputError(TOO_LONG)
    spellings = {answer_of(text): text for text in texts} if column.labels or column.missing else {}
    labels = {spellings.get(code, str(code)): _cut(label, LONGEST_VALUE_LABEL) for code, label in column.labels.items()}
    declared = [str(low) for low, _ in column.declaration.missing_ranges]
    absent = dict.fromkeys([*declared, *sorted(spellings[code] for code in column.missing if code in spellings)])
    missing = [text for text in absent if len(text.encode()) <= LONGEST_MISSING_TEXT]
    return Variable(np.array([*texts, ""], object)[cells.index], labels, missing[:MOST_MISSING_CODES])
