"""JASP's files from 0.18 on, which hold an SQLite database."""

import json
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from personfit.errors import InputError
from personfit.survey.column import Answer, Column, Declaration, answer_of
from personfit.survey.files import archives
from personfit.survey.files.limits import check_size
from personfit.survey.settings import Settings
from personfit.survey.table import Table, table_of

MEASURES = {"scale": "scale", "ordinal": "ordinal"}


def read_jasp(content: bytes, name: str, settings: Settings) -> Table:
    """Every row of the first data set, whatever the file's filters hide."""
    with tempfile.TemporaryDirectory() as folder:
        with archives.opened(content, name) as archive:
            path = archive.extract("internal.sqlite", folder)
        try:
            with closing(sqlite3.connect(path)) as database:
                database.row_factory = sqlite3.Row
                return _table(database, name)
        except (sqlite3.Error, json.JSONDecodeError, IndexError) as error:
            raise InputError(
                f"'{name}' is damaged, or of a later version of JASP. Export its data from JASP as CSV."
            ) from error


def _table(database: sqlite3.Connection, name: str) -> Table:
    if database.execute("SELECT 1 FROM sqlite_master WHERE type = 'view'").fetchone():
        raise sqlite3.DatabaseError("JASP writes no views, and one could yield rows without end.")
    fields = database.execute(
        "SELECT * FROM Columns WHERE dataSet = (SELECT min(id) FROM DataSets) ORDER BY colIdx"
    ).fetchall()
    if not fields:
        raise InputError(f"'{name}' holds JASP's results, but no data.")
    data = f"DataSet_{_whole(fields[0]['dataSet'])}"
    check_size(name, rows=database.execute(f"SELECT count(*) FROM {data}").fetchone()[0], columns=len(fields))
    shared_blanks = _blanks(database.execute("SELECT * FROM DataSets ORDER BY id").fetchone())
    levels = [
        database.execute("SELECT * FROM Labels WHERE columnId = ? ORDER BY ordering", [field["id"]]).fetchall()
        for field in fields
    ]
    cells = [_cells(database, data, field, found) for field, found in zip(fields, levels)]
    table = table_of(pd.concat(cells, axis=1, keys=[field["name"] for field in fields]), name)
    columns = {
        key: _described(column, field, found, shared_blanks)
        for (key, column), field, found in zip(table.columns.items(), fields, levels)
    }
    return replace(table, columns=columns)


def _cells(database: sqlite3.Connection, data: str, field: sqlite3.Row, levels: list[sqlite3.Row]) -> pd.Series:
    """A cell is the code of a level, or else a number. Before 0.97, each of the two had a column of its own."""
    stored = f"Column_{_whole(field['id'])}"
    has_labels = dict(field).get("hasLabels")
    selected = (
        f"{stored}_INT, {stored}_DBL" if has_labels is None else f"{stored}, NULL" if has_labels else f"NULL, {stored}"
    )
    originals = {level["value"]: _original(level) for level in levels}
    rows = database.execute(f"SELECT {selected} FROM {data} ORDER BY rowNumber")
    cells = pd.Series([originals.get(code, number) for code, number in rows], dtype=object)
    return cells.mask(cells.isin(["nan", ""]) | cells.isna(), np.nan).infer_objects()


def _described(column: Column, field: sqlite3.Row, levels: list[sqlite3.Row], shared_blanks: set[Answer]) -> Column:
    labels = {answer_of(_original(level)): level["label"] for level in levels}
    is_ordered = field["columnType"] == "ordinal" and any(isinstance(answer, str) for answer in labels)
    blanks = _blanks(field, shared_blanks)
    return replace(
        column,
        text=field["description"] or (field["title"] if field["title"] != field["name"] else "") or "",
        labels={answer: label for answer, label in labels.items() if label and answer_of(label) != answer},
        levels=tuple(labels) if is_ordered else (),
        missing=frozenset(answer for answer in column.counts if {answer, labels.get(answer)} & blanks),
        declaration=Declaration(measure=MEASURES.get(field["columnType"], "nominal")),
    )


def _original(level: sqlite3.Row) -> Any:
    value = json.loads(level["originalValueJson"] or "null")
    return value if isinstance(value, int | float | str) else level["label"]


def _blanks(row: sqlite3.Row, shared: set[Answer] | None = None) -> set[Answer]:
    """What a data set declares missing, or a column in place of the data set's shared ones."""
    declared = json.loads(dict(row).get("emptyValuesJson") or "{}")
    stated = declared if isinstance(declared, dict) else {}
    if shared is not None and not stated.get("custom"):
        return shared
    return set(map(answer_of, stated.get("strings") or ()))


def _whole(number: object) -> int:
    """For the name of a table or a column, which a query cannot take as a parameter."""
    if not isinstance(number, int):
        raise sqlite3.DataError(f"{number!r} is no id.")
    return number
