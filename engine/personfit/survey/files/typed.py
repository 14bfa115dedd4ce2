"""Formats that carry their own names, types and labels: SPSS, Stata, Parquet and R."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyreadstat
from pyarrow import parquet

from personfit.errors import InputError, did_you_mean, listed
from personfit.survey.column import Column, answer_of
from personfit.survey.files.limits import check_size
from personfit.survey.settings import Settings
from personfit.survey.table import Table, table_of


def read_spss(content: bytes, name: str, settings: Settings) -> Table:
    return _labelled(pyreadstat.read_sav, content, name, settings.encoding)


def read_stata(content: bytes, name: str, settings: Settings) -> Table:
    # Formats before 118 declare no encoding; Stata wrote them in Latin-1.
    is_unicode = content.startswith(b"<stata_dta>") and b"<release>117" not in content[:64]
    return _labelled(pyreadstat.read_dta, content, name, settings.encoding or (None if is_unicode else "latin1"))


def read_parquet(content: bytes, name: str, settings: Settings) -> Table:
    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        meta = file.metadata
        unpacked = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
        check_size(name, rows=meta.num_rows if meta.num_columns > 5 else 0, columns=meta.num_columns, n_bytes=unpacked)
        check_size(name, n_bytes=meta.num_rows * meta.num_columns)
        frame = file.read().to_pandas()
        nested = [field.name for field in file.schema_arrow if pa.types.is_nested(field.type) and field.name in frame]
        return table_of(frame.astype(dict.fromkeys(nested, "str")), name)
    except (pa.ArrowException, OSError) as error:
        raise _damaged(name) from error


def read_r(content: bytes, name: str, settings: Settings) -> Table:
    try:
        import pyreadr
    except ImportError as error:
        raise InputError(
            "Reading R data needs the `r` extra: install personfit[r], or save the data as CSV."
        ) from error
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data" + Path(name).suffix)
        path.write_bytes(content)
        try:
            frames = {key or "data": frame for key, frame in pyreadr.read_r(path).items()}
        except (pyreadr.PyreadrError, pyreadr.LibrdataError) as error:
            raise _damaged(name) from error
    chosen = settings.sheet or max(frames, key=lambda key: frames[key].size, default="")
    if chosen not in frames:
        raise InputError(
            f"'{name}' has no data frame '{chosen}'; it has {listed(frames) or 'none'}.{did_you_mean(chosen, frames)}"
        )
    return replace(table_of(frames[chosen], name), sheets=(chosen, *(key for key in frames if key != chosen)))


def _labelled(reader: Any, content: bytes, name: str, encoding: str | None) -> Table:
    try:
        _, meta = reader(io.BytesIO(content), metadataonly=True, encoding=encoding)
        check_size(name, rows=meta.number_rows or 0, columns=meta.number_columns)
        frame, meta = reader(io.BytesIO(content), user_missing=True, encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise _damaged(name) from error

    def described(column: Column) -> Column:
        labels = {answer_of(code): label for code, label in meta.variable_value_labels.get(column.name, {}).items()}
        declared = {answer_of(code) for code in meta.missing_user_values.get(column.name, ())}
        for span in meta.missing_ranges.get(column.name, ()):
            low, high = span["lo"], span["hi"]
            if isinstance(low, str):
                declared.add(answer_of(low))
            else:
                declared |= {c for c in [*column.counts, *labels] if not isinstance(c, str) and low <= c <= high}
        text = meta.column_names_to_labels.get(column.name) or ""
        return replace(column, text=text, labels=labels, missing=frozenset(declared))

    table = table_of(frame, name)
    return replace(table, columns={key: described(column) for key, column in table.columns.items()})


def _damaged(name: str) -> InputError:
    return InputError(
        f"'{name}' is damaged, cut off, encrypted, or not in the `encoding` that it claims. Save it again."
    )
