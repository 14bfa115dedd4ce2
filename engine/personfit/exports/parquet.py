"""Parquet, with each column's question, labels and missing codes in its metadata."""

import datetime as dt
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from personfit.exports.cells import Cells, is_number
from personfit.exports.sheet import Sheet
from personfit.numerics.runtime import slices
from personfit.survey.files.parquet import NULLABLE_INTEGERS, metadata_of

ROWS_IN_A_GROUP = 100_000


def write_parquet(sheet: Sheet, file: BinaryIO) -> None:
    """A column that mixes kinds of value is written as text."""
    names = list(sheet.frame)
    table = pa.table([_column(sheet, name) for name in names], names)
    fields = [
        field.with_type(_stored(field.type)).with_metadata(metadata_of(sheet.described(field.name)))
        for field in table.schema
    ]
    # Told of its nullable integers, pandas does not read long ids beside a blank as floats.
    in_pandas = pa.schema(fields).empty_table().to_pandas(types_mapper=NULLABLE_INTEGERS.get)
    schema = pa.schema(fields, pa.Schema.from_pandas(in_pandas, preserve_index=False).metadata)
    with parquet.ParquetWriter(file, schema) as writer:
        for rows in slices(len(table), ROWS_IN_A_GROUP):
            writer.write_table(table[rows].cast(schema))


def _column(sheet: Sheet, name: str) -> pa.Array:
    series = sheet.frame[name]
    is_categorical = isinstance(series.dtype, pd.CategoricalDtype)
    if series.dtype != object and not (is_categorical and not series.cat.ordered):
        return pa.array(series, from_pandas=True)
    cells = sheet.cells(name)
    kinds = {float if is_number(value) else type(value) for value in cells.values}
    if kinds == {dt.date, dt.datetime}:  # Excel gives a stamp at midnight as a date
        return cells.in_arrow(pa.array(pd.to_datetime(cells.values)))
    if len(kinds) == 1:
        try:
            return cells.in_arrow(pa.array(cells.values))
        except (pa.ArrowException, OverflowError):
            pass  # no type of Arrow's holds them all, as with a long integer beside a fraction
    texts = Cells.of(series).as_text()
    return texts.in_arrow(pa.array(texts.values, pa.string()))


def _stored(kind: pa.DataType) -> pa.DataType:
    """Only ordered categories stay categories."""
    return kind.value_type if pa.types.is_dictionary(kind) and not kind.ordered else kind
