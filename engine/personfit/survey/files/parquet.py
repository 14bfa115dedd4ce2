"""Parquet files, and what the exports note in them about a column."""

import io
from dataclasses import replace

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from pydantic import BaseModel, ValidationError

from personfit.errors import InputError
from personfit.survey.column import Answer, Column
from personfit.survey.files.limits import check_size
from personfit.survey.settings import Settings
from personfit.survey.table import Table, table_of

# With a blank among them, pandas would make floats of integers, and round long ids.
NULLABLE_INTEGERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
METADATA_KEY = b"personfit"
MOST_LONG_COLUMNS = 5  # with so few, the rows may be answers rather than respondents
ROWS_AT_A_TIME = 2**13


class Description(BaseModel):
    text: str = ""
    labels: list[tuple[Answer, str]] = []
    missing: list[Answer] = []


def metadata_of(column: Column) -> dict[bytes, str]:
    """A field's metadata, from which `read_parquet` restores the question, the labels and the missing codes."""
    description = Description(
        text=column.text, labels=list(column.labels.items()), missing=sorted(column.missing, key=str)
    )
    return {} if description == Description() else {METADATA_KEY: description.model_dump_json()}


def read_parquet(content: bytes, name: str, settings: Settings) -> Table:
    """The table in a Parquet file, with any descriptions that its columns carry."""
    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        stored = _within_limits(file, name)
        frame = stored.to_pandas(types_mapper=NULLABLE_INTEGERS.get)
        descriptions = {
            field.name: Description.model_validate_json(field.metadata[METADATA_KEY])
            for field in stored.schema
            if METADATA_KEY in (field.metadata or {})
        }
    except (pa.ArrowException, OSError, ValidationError) as error:
        raise InputError(f"'{name}' is damaged, cut off or encrypted. Save it again.") from error
    nested = [field.name for field in stored.schema if pa.types.is_nested(field.type) and field.name in frame]
    table = table_of(frame.astype(dict.fromkeys(nested, "str")), name)
    described = {
        key: replace(table.columns[key], text=found.text, labels=dict(found.labels), missing=frozenset(found.missing))
        for key, found in descriptions.items()
        if key in table.columns
    }
    return replace(table, columns={**table.columns, **described})


def _within_limits(file: parquet.ParquetFile, name: str) -> pa.Table:
    """Text is counted as it is read: a value that is stored once may stand in every row."""
    meta = file.metadata
    check_size(name, rows=meta.num_rows if meta.num_columns > MOST_LONG_COLUMNS else 0, columns=meta.num_columns)
    check_size(name, n_bytes=sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups)))
    check_size(name, n_bytes=meta.num_rows * meta.num_columns)
    batches = []
    text_bytes = 0
    for batch in file.iter_batches(ROWS_AT_A_TIME):
        text_bytes += sum(
            column.nbytes
            for column in batch.columns
            if not pa.types.is_primitive(column.type) and not pa.types.is_dictionary(column.type)
        )
        check_size(name, n_bytes=text_bytes)
        batches.append(batch)
    return pa.Table.from_batches(batches, file.schema_arrow)
