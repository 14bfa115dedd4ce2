"""SPSS files, with the labels and missing values that the original declared."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import pandas as pd

from personfit.exports.sheet import Sheet
from personfit.survey.column import Column
from personfit.survey.table import distinct_names

RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
LONGEST_NAME, LONGEST_LABEL, MOST_MISSING_CODES = 58, 255, 3  # a name has room left for a suffix; a label is in bytes
STATA_MISSING = {letter: -1001 - at for at, letter in enumerate(ascii_lowercase)}


class Variable(NamedTuple):
    values: pd.Series
    label: str
    value_labels: dict[Any, str]
    missing: list[Any]


def to_spss(sheet: Sheet) -> bytes:
    """A name that SPSS forbids is simplified, and kept whole as the variable's label."""
    import pyreadstat

    frame = sheet.typed()
    described = [_variable(cells, sheet.columns.get(str(name))) for name, cells in frame.items()]
    variables = dict(zip(_allowed_names(list(frame)), described))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.sav")
        pyreadstat.write_sav(
            pd.DataFrame({name: own.values for name, own in variables.items()}, copy=False),
            path,
            column_labels=[own.label for own in described],
            variable_value_labels={name: own.value_labels for name, own in variables.items() if own.value_labels},
            missing_ranges={name: own.missing for name, own in variables.items() if own.missing},
            row_compress=True,
        )
        return path.read_bytes()


def _allowed_names(names: list[str]) -> list[str]:
    simple = [re.sub(r"[^A-Za-z0-9_.]+", "_", name)[:LONGEST_NAME].rstrip("_.") for name in names]
    simple = [name if name[:1].isalpha() and name.lower() not in RESERVED else f"v{name}" for name in simple]
    # SPSS ignores case, so names must differ without it.
    return [name + unique[len(name) :] for name, unique in zip(simple, distinct_names([n.lower() for n in simple]))]


def _variable(cells: pd.Series, column: Column | None) -> Variable:
    label = ((column and column.text) or str(cells.name)).encode()[:LONGEST_LABEL].decode(errors="ignore")
    if column and _has_stata_missing(column):
        cells, column = _with_numbered_missing(cells, column)
    labels = column.labels if column else {}
    if pd.api.types.is_numeric_dtype(cells):
        numbered = {code: wording for code, wording in labels.items() if not isinstance(code, str)}
        return Variable(cells.astype(float), label, numbered, _missing_numbers(column) if column else [])
    if pd.api.types.is_datetime64_dtype(cells):
        return Variable(cells, label, {}, [])
    missing = sorted(map(str, column.missing if column else ()))[:MOST_MISSING_CODES]
    worded = {str(code): wording for code, wording in labels.items()}
    return Variable(cells.astype("string").fillna("").astype(object), label, worded, missing)


def _missing_numbers(column: Column) -> list[Any]:
    """SPSS takes three missing codes, or one range and one code."""
    codes = sorted(code for code in column.missing if not isinstance(code, str))
    valid = [answer for answer in column.counts if not isinstance(answer, str) and answer not in codes]
    if len(codes) > MOST_MISSING_CODES:
        for span, single in ((codes, []), (codes[1:], codes[:1]), (codes[:-1], codes[-1:])):
            if not any(span[0] <= answer <= span[-1] for answer in valid):
                return [{"lo": span[0], "hi": span[-1]}, *single]
    return codes[:MOST_MISSING_CODES]


def _has_stata_missing(column: Column) -> bool:
    """Numbers, but for Stata's missing values .a to .z."""
    letters = column.missing & STATA_MISSING.keys()
    return bool(letters) and all(answer in letters for answer in column.counts if isinstance(answer, str))


def _with_numbered_missing(cells: pd.Series, column: Column) -> tuple[pd.Series, Column]:
    def numbered(code: Any) -> Any:
        return STATA_MISSING.get(code, code)

    labels = {numbered(code): wording for code, wording in column.labels.items()}
    missing = frozenset(map(numbered, column.missing))
    return pd.to_numeric(cells.map(numbered)), replace(column, labels=labels, missing=missing)
