"""What is exported, whatever the format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from personfit.review.outcome import Outcome
from personfit.survey.column import Column
from personfit.survey.table import distinct_names

PREFIX = "personfit_"
PLAIN_NUMBER = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?")
MOST_EXACT = 1e15  # Excel and SPSS keep 15 digits


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame
    columns: Mapping[str, Column] = field(default_factory=dict)  # for question texts and value labels
    header_rows: tuple[tuple[str, ...], ...] = ()  # the file's own, over its first columns

    @property
    def header(self) -> list[list[str]]:
        names = list(map(str, self.frame.columns))
        return [[*row, *names[len(row) :]] for row in self.header_rows or [()]]

    def typed(self) -> pd.DataFrame:
        """Text becomes a number only if the number reads the same: "007", "1,500" and long ids stay text."""
        return pd.DataFrame({name: _typed(cells) for name, cells in self.frame.items()}, copy=False)


def annotated(outcome: Outcome) -> Sheet:
    """Every row and column of the file, then the verdicts and scores."""
    table = outcome.result.survey.table
    added = outcome.persons(indices=False).drop(columns=["id", "group"], errors="ignore").add_prefix(PREFIX)
    frame = pd.concat([table.frame, added], axis=1)
    return Sheet(frame.set_axis(distinct_names(list(frame.columns)), axis=1), table.columns, table.header_rows)


def cleaned(outcome: Outcome) -> Sheet:
    """The file without the removed respondents, and with the blanked scales empty."""
    table = outcome.result.survey.table
    frame = table.frame.copy(deep=False)
    for item in {item for entry in outcome.log.standing for item in entry.items} & set(frame):
        frame[item] = frame[item].mask(outcome.log.blanked(len(frame), [item]))
    return Sheet(frame[~outcome.removed], table.columns, table.header_rows)


def _typed(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_integer_dtype(cells) and cells.abs().max() >= MOST_EXACT:
        return cells.astype("string")
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return cells
    column = Column.of("", cells)
    if all(map(_is_plain_number, column.cells)):
        numbers = pd.Series(column.cell_numbers, dtype=float).convert_dtypes().array
        return pd.Series(numbers.take(column.index, allow_fill=True), cells.index)
    return pd.Series(column.spread(column.cells, None, object), cells.index, object)


def _is_plain_number(cell: object) -> bool:
    return bool(PLAIN_NUMBER.fullmatch(cell)) if isinstance(cell, str) else isinstance(cell, int | float)
