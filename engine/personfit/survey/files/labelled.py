"""SPSS, Stata and SAS files, which carry their own names, types, labels and missing values."""

import codecs
import datetime as dt
import io
import struct
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import pyreadstat

from personfit.errors import InputError
from personfit.survey.column import Column, Declaration, answer_of
from personfit.survey.files.archives import DAMAGED
from personfit.survey.files.limits import check_size
from personfit.survey.files.text import decoded
from personfit.survey.settings import Settings
from personfit.survey.table import Table, table_of

Reader = Callable[..., tuple[pd.DataFrame, Any]]
ZSAV_BLOCK = struct.Struct("<qqii")  # where it starts, unpacked and packed; then its size, unpacked and packed
TRANSPORT_RECORD = 80
SECONDS_A_DAY = 86_400
ICONV_NAMES = {"mac-roman": "macintosh", "utf-8-sig": "utf-8"}


def read_spss(content: bytes, name: str, settings: Settings) -> Table:
    """The table in a .sav or .zsav file, with its labels and missing codes."""
    if content.startswith(b"$FL3") and len(content) > ZSAV_BLOCK.size:
        unpacked_start, packed_start, unpacked_size, _ = ZSAV_BLOCK.unpack(content[-ZSAV_BLOCK.size :])
        check_size(name, n_bytes=unpacked_start + unpacked_size if 0 < packed_start < len(content) else 0)
    return _table(partial(pyreadstat.read_sav, user_missing=True), content, name, settings.encoding)


def read_portable(content: bytes, name: str, settings: Settings) -> Table:
    """The table in an SPSS portable file."""
    return _table(pyreadstat.read_por, content, name, None)


def read_stata(content: bytes, name: str, settings: Settings) -> Table:
    """The table in a .dta file, with its labels and missing codes."""
    reader = partial(pyreadstat.read_dta, user_missing=True)
    is_unicode = content.startswith(b"<stata_dta>") and b"<release>117" not in content[:64]
    return (_table if is_unicode else _table_in_any_encoding)(reader, content, name, settings.encoding)


def read_sas(content: bytes, name: str, settings: Settings) -> Table:
    """The table in a .sas7bdat file."""
    return _table(partial(pyreadstat.read_sas7bdat, user_missing=True), content, name, settings.encoding)


def read_sas_transport(content: bytes, name: str, settings: Settings) -> Table:
    """The table in a SAS transport file."""
    # The format does not count its rows, but always fills its last record.
    if len(content) % TRANSPORT_RECORD:
        raise InputError(DAMAGED.format(name))
    return _table_in_any_encoding(pyreadstat.read_xport, content, name, settings.encoding)


def _table_in_any_encoding(reader: Reader, content: bytes, name: str, encoding: str | None) -> Table:
    """For formats that declare none. Latin-1 gives back the bytes, which are then judged as those of a text file."""
    table = _table(reader, content, name, encoding or "latin-1")
    texts = (
        text
        for column in table.columns.values()
        for text in (column.name, column.text, *column.labels.values(), *column.cells)
        if isinstance(text, str) and not text.isascii()
    )
    stored = b"" if encoding else "\n".join(texts).encode("latin-1", errors="ignore")
    return _table(reader, content, name, decoded(stored, name, None).encoding) if stored else table


def _table(reader: Reader, content: bytes, name: str, encoding: str | None) -> Table:
    def read(**options: Any) -> tuple[pd.DataFrame, Any]:
        return reader(io.BytesIO(content), **options, **({"encoding": _for_iconv(encoding)} if encoding else {}))

    try:
        _, meta = read(metadataonly=True)
        check_size(name, rows=meta.number_rows or 0, columns=meta.number_columns)
        frame, meta = read()
        if clocks := _clock_columns(frame, meta):
            frame = _with_durations(frame, read(usecols=clocks, disable_datetime_conversion=True)[0])
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(_cause(error, name, encoding)) from error
    table = table_of(frame, name)
    return replace(table, columns={key: _described(column, meta) for key, column in table.columns.items()})


def _for_iconv(encoding: str) -> str:
    name = codecs.lookup(encoding).name
    return ICONV_NAMES.get(name, name.replace("_", "-"))


def _cause(error: Exception, name: str, encoding: str | None) -> str:
    if isinstance(error, OverflowError):
        return f"'{name}' has a date beyond the year 9999. Give that variable the format of a number."
    if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
        if encoding:
            return f"'{name}' cannot be read as {encoding}. Correct `encoding`."
        return (
            f"Some text in '{name}' is not in the encoding that the file declares. Name the one it was typed in, "
            'such as `encoding = "latin-1"` for Western European.'
        )
    return DAMAGED.format(name)


def _clock_columns(frame: pd.DataFrame, meta: Any) -> list[str]:
    """Those stored in seconds and read as times of day. Stata's formats start with %, and hold whole stamps."""
    firsts = {str(name): next(iter(cells.dropna()), None) for name, cells in frame.items() if cells.dtype == object}
    formats = meta.original_variable_types
    return [name for name, first in firsts.items() if isinstance(first, dt.time) and formats[name][0] != "%"]


def _with_durations(frame: pd.DataFrame, seconds: pd.DataFrame) -> pd.DataFrame:
    """As a time of day, 26 hours would become 2."""
    numbers = seconds.apply(pd.to_numeric, errors="coerce")
    beyond_a_day = numbers.loc[:, ((numbers < 0) | (numbers >= SECONDS_A_DAY)).any()]
    return frame.assign(
        **{str(name): pd.to_timedelta(cells.dropna(), unit="s") for name, cells in beyond_a_day.items()}
    )


def _described(column: Column, meta: Any) -> Column:
    name = column.name
    labels = {answer_of(code): label for code, label in meta.variable_value_labels.get(name, {}).items()}
    ranges = tuple((span["lo"], span["hi"]) for span in meta.missing_ranges.get(name, ()))
    missing = {answer_of(code) for code in meta.missing_user_values.get(name, ())}
    for low, high in ranges:
        if isinstance(low, str):
            missing.add(answer_of(low))
        else:
            missing |= {code for code in [*column.counts, *labels] if not isinstance(code, str) and low <= code <= high}
    measure = meta.variable_measure.get(name, "unknown")
    is_spss = str(meta.file_format).startswith(("sav", "por"))
    declaration = Declaration(
        spss_format=(meta.original_variable_types.get(name) or "") if is_spss else "",
        measure="" if measure == "unknown" else measure,
        display_width=meta.variable_display_width.get(name, 0) if is_spss else 0,
        missing_ranges=ranges,
    )
    text = meta.column_names_to_labels.get(name) or ""
    return replace(column, text=text, labels=labels, missing=frozenset(missing), declaration=declaration)
