"""What is exported, whatever the format."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from personfit.results.outcome import Outcome
from personfit.survey.column import Column
from personfit.survey.survey import Survey
from personfit.survey.table import distinct_names
from personfit.survey.vocabulary import is_blank

PREFIX = "personfit_"
PLAIN_NUMBER = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?")
MOST_EXACT = 1e15  # Excel and SPSS keep 15 digits


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame
    columns: Mapping[str, Column] = field(default_factory=dict)  # for question texts and value labels
    header_rows: tuple[tuple[str, ...], ...] = ()  # the file's own, over its first columns
    numeric: Collection[str] = ()  # columns that were read as numbers, however they were written

    @property
    def header(self) -> list[list[str]]:
        names = list(map(str, self.frame.columns))
        return [[*row, *names[len(row) :]] for row in self.header_rows or [()]]

    def typed(self) -> pd.DataFrame:
        """Text becomes a number only if that reads the same: "007", "1.10" beside "1.1", and long ids stay text.

        In a column of numbers, "NA" and the like become blanks.
        """
        return pd.DataFrame({name: _typed(own, name in self.numeric) for name, own in self.frame.items()}, copy=False)


def annotated(outcome: Outcome) -> Sheet:
    """Every row and column of the file, then the verdicts and scores."""
    table = outcome.result.survey.table
    added = outcome.persons(indices=False).drop(columns=["id", "group"], errors="ignore").add_prefix(PREFIX)
    frame = pd.concat([table.frame, added], axis=1)
    return _sheet(frame.set_axis(distinct_names(list(frame.columns)), axis=1), outcome.result.survey)


def cleaned(outcome: Outcome) -> Sheet:
    """The file without the removed respondents, and with the blanked scales empty."""
    table = outcome.result.survey.table
    frame = table.frame.copy(deep=False)
    for item in {item for entry in outcome.log.standing for item in entry.items} & set(frame):
        frame[item] = frame[item].mask(outcome.log.blanked(len(frame), [item]))
    return _sheet(frame[~outcome.removed], outcome.result.survey)


def _sheet(frame: pd.DataFrame, survey: Survey) -> Sheet:
    """The codes that were read as no answer are declared so, for formats that can say it."""
    settings, columns = survey.settings, dict(survey.table.columns)
    for name, scale in survey.scales.items():
        for item, offered in zip(scale.items, scale.categories):
            absent = {*settings.scales[name].missing, *settings.missing} & columns[item].counts.keys() - {*offered}
            columns[item] = replace(
                columns[item], missing=columns[item].missing | {a for a in absent if not is_blank(a)}
            )
    numeric = {*survey.items, *settings.times, *filter(None, [settings.weight])}
    return Sheet(frame, columns, survey.table.header_rows, numeric)


def _typed(cells: pd.Series, is_numeric: bool) -> pd.Series:
    if pd.api.types.is_integer_dtype(cells) and cells.abs().max() >= MOST_EXACT:
        return cells.astype("string")
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return cells
    column = Column.of("", cells)
    given = {c: a for c, a in zip(column.cells, column.answers) if a != "" and not (isinstance(a, str) and is_blank(a))}
    numbers = [answer for answer in given.values() if not isinstance(answer, str)]
    reads_the_same = all(map(_is_plain_number, given)) and len(set(numbers)) == len(given)
    if len(numbers) == len(given) > 0 and (is_numeric or reads_the_same):
        typed = pd.Series(column.cell_numbers, dtype=float).convert_dtypes().array
        return pd.Series(typed.take(column.index, allow_fill=True), cells.index)
    return pd.Series(column.spread(column.cells, None, object), cells.index, object)


def _is_plain_number(cell: object) -> bool:
    return bool(PLAIN_NUMBER.fullmatch(cell)) if isinstance(cell, str) else isinstance(cell, int | float)
