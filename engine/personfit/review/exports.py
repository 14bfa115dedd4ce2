"""The original file with verdicts, and the cleaned file, in the formats that analysts use."""

import csv
import io
import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from personfit.errors import InputError
from personfit.review.outcome import Outcome
from personfit.survey.column import Column, answer_of
from personfit.survey.table import Table, distinct_names

PREFIX = "personfit_"
EXCEL_ROWS, EXCEL_TEXT = 1_048_576, 32_767
FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.S)
PLAIN_NUMBER = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?")


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame
    columns: Mapping[str, Column] = field(default_factory=dict)  # for question texts and value labels
    header_rows: tuple[tuple[str, ...], ...] = ()  # the file's own, over its first columns

    @property
    def header(self) -> list[list[str]]:
        names = list(map(str, self.frame.columns))
        return [[*row, *names[len(row) :]] for row in self.header_rows or [()]]


def annotated(outcome: Outcome) -> Sheet:
    """Every row and column of the file, then the verdicts and scores."""
    table = outcome.result.survey.table
    added = outcome.persons(indices=False).drop(columns=["id", "group"], errors="ignore").add_prefix(PREFIX)
    frame = pd.concat([table.frame, added], axis=1)
    return Sheet(frame.set_axis(distinct_names(list(frame.columns)), axis=1), table.columns, table.header_rows)


def cleaned(outcome: Outcome) -> Sheet:
    """The file without the removed respondents, and with the blanked scales empty."""
    survey = outcome.result.survey
    frame = survey.table.frame.copy(deep=False)
    for item in {item for entry in outcome.log.standing for item in entry.items} & set(frame):
        frame[item] = frame[item].mask(outcome.log.blanked(len(frame), [item]))
    return Sheet(frame[~outcome.removed], survey.table.columns, survey.table.header_rows)


def to_csv(sheet: Sheet) -> bytes:
    """With a byte-order mark only where Excel needs one. Text that would run as a formula gets an apostrophe."""
    header = io.StringIO()
    for row in sheet.header:
        csv.writer(header, lineterminator="\n").writerow(map(_inert, row))
    columns = [_as_arrow(cells) for _, cells in sheet.frame.items()]
    texts = "".join(text for own in columns if pa.types.is_dictionary(own.type) for text in own.dictionary.to_pylist())
    # Arrow quotes either all text or none.
    quoting = "needed" if re.search('[,"\r\n]', texts) else "none"
    options = arrow_csv.WriteOptions(include_header=False, quoting_style=quoting)
    file = io.BytesIO()
    file.write(header.getvalue().encode("utf-8" if (header.getvalue() + texts).isascii() else "utf-8-sig"))
    arrow_csv.write_csv(pa.table(columns, names=list(map(str, range(len(columns))))), file, options)
    return file.getvalue()


def fits_excel(table: Table) -> bool:
    longest = max(
        (len(cell) for column in table.columns.values() for cell in column.cells if isinstance(cell, str)), default=0
    )
    return len(table) + max(len(table.header_rows), 1) <= EXCEL_ROWS and longest <= EXCEL_TEXT


def to_excel(sheet: Sheet) -> bytes:
    import xlsxwriter

    frame, header, file = _typed(sheet.frame), sheet.header, io.BytesIO()
    if len(frame) + len(header) > EXCEL_ROWS:
        raise InputError(f"Excel holds at most {EXCEL_ROWS:,} rows. Export as CSV or Parquet.")
    options = {"remove_timezone": True, "in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(file, options) as book:
        page = book.add_worksheet("data")
        for at, (name, cells) in enumerate(frame.items()):
            for row, value in enumerate([*(own[at] for own in header), *cells.astype(object).where(cells.notna(), "")]):
                # `write` would take text for a formula or a link, and Excel has no infinity.
                if not isinstance(value, str) and value not in (np.inf, -np.inf):
                    page.write(row, at, value)
                elif value and page.write_string(row, at, str(value)):
                    raise InputError(
                        f"Column '{name}' has text beyond Excel's {EXCEL_TEXT:,} characters. Export as CSV or Parquet."
                    )
    return file.getvalue()


def to_spss(sheet: Sheet) -> bytes:
    """A name that SPSS forbids is simplified, and kept whole as the variable's label."""
    import pyreadstat

    frame = _typed(sheet.frame)
    simple = [
        re.sub(
            r"^(?=[^A-Za-z]|(?:all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with)$)",
            "v",
            re.sub(r"[^A-Za-z0-9_.]+", "_", name)[:58].rstrip("_.") or "v",
            flags=re.I,
        )
        for name in frame
    ]
    names = [
        name + unique[len(name) :] for name, unique in zip(simple, distinct_names([name.lower() for name in simple]))
    ]
    data, texts = {}, list[str | None]()
    labels: dict[str, Any] = {}
    missing: dict[str, Any] = {}
    for name, (original, cells) in zip(names, frame.items()):
        cells, column = _with_coded_missing(cells, sheet.columns.get(str(original)))
        is_numeric = pd.api.types.is_numeric_dtype(cells)
        is_date = pd.api.types.is_datetime64_dtype(cells)
        data[name] = (
            cells.astype(float)
            if is_numeric
            else cells
            if is_date
            else cells.astype("string").fillna("").astype(object)
        )
        texts.append(((column and column.text) or str(original)).encode()[:255].decode(errors="ignore"))
        if column:
            labels[name] = {
                code if is_numeric else str(code): label
                for code, label in column.labels.items()
                if not (is_numeric and isinstance(code, str))
            }
            codes = sorted(code for code in column.missing if is_numeric and not isinstance(code, str))
            codes_as_text = sorted(str(code) for code in column.missing)[:3]
            missing[name] = codes_as_text if not is_numeric else codes if len(codes) <= 3 else _as_range(codes, column)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.sav")
        pyreadstat.write_sav(
            pd.DataFrame(data),
            path,
            column_labels=texts,
            variable_value_labels={k: v for k, v in labels.items() if v},
            missing_ranges={k: v for k, v in missing.items() if v},
            row_compress=True,
        )
        return path.read_bytes()


def to_parquet(sheet: Sheet) -> bytes:
    frame = _typed(sheet.frame)
    return frame.astype({name: "string" for name, cells in frame.items() if cells.dtype == object}).to_parquet(
        index=False
    )


FORMATS: dict[str, Callable[[Sheet], bytes]] = {"csv": to_csv, "xlsx": to_excel, "sav": to_spss, "parquet": to_parquet}


def _as_range(codes: list[float], column: Column) -> list[dict[str, float] | float]:
    """SPSS takes three missing codes, or one range and one code."""
    valid = [a for a in column.counts if not isinstance(a, str) and a not in codes]
    for span, single in ((codes, []), (codes[1:], codes[:1]), (codes[:-1], codes[-1:])):
        if not any(span[0] <= answer <= span[-1] for answer in valid):
            return [{"lo": span[0], "hi": span[-1]}, *single]
    return list(codes[:3])


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) and isinstance(answer_of(cell), str) else cell


def _as_arrow(cells: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells):
        is_whole = cells.dtype.kind == "f" and (cells.isna() | ((cells.abs() < 2**53) & (cells.round() == cells))).all()
        return pa.array(cells.astype("Int64") if is_whole else cells, from_pandas=True)
    column = Column.of("", cells)
    texts = [str(answer_of(cell) if isinstance(cell, float) else _inert(cell)) for cell in column.cells]
    return pa.DictionaryArray.from_arrays(pa.array(column.index, mask=column.index < 0), pa.array(texts, pa.string()))


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    """Text becomes a number only if the number reads the same: "007", "1,500" and long ids stay text."""

    def typed(cells: pd.Series) -> pd.Series:
        if pd.api.types.is_integer_dtype(cells) and cells.abs().max() >= 1e15:
            return cells.astype("string")
        if not isinstance(cells.dtype, pd.CategoricalDtype):
            return cells
        column = Column.of("", cells)
        if all(
            PLAIN_NUMBER.fullmatch(cell) if isinstance(cell, str) else isinstance(cell, int | float)
            for cell in column.cells
        ):
            return pd.Series(column.numbers(), cells.index).convert_dtypes()
        return pd.Series(column.spread(column.cells, None, object), cells.index, object)

    return pd.DataFrame({name: typed(cells) for name, cells in frame.items()})


def _with_coded_missing(cells: pd.Series, column: Column | None) -> tuple[pd.Series, Column | None]:
    """Stata's missing values .a to .z as -1001 to -1026, since SPSS has only numbers for them."""
    letters = (
        {code: -1001 - "abcdefghijklmnopqrstuvwxyz".find(code) for code in column.missing if isinstance(code, str)}
        if column
        else {}
    )
    if not (column and letters) or any(isinstance(answer, str) and answer not in letters for answer in column.counts):
        return cells, column
    labels = {letters.get(str(code), code): label for code, label in column.labels.items()}
    return pd.to_numeric(cells.map(lambda cell: letters.get(cell, cell))), replace(
        column, labels=labels, missing=frozenset(letters.values())
    )
