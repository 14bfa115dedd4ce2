"""What is exported, whatever the format."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from personfit.exports.cells import Cells
from personfit.results.outcome import Outcome
from personfit.survey.column import Column
from personfit.survey.survey import Survey
from personfit.survey.table import distinct_names
from personfit.survey.vocabulary import is_blank

PREFIX = "personfit_"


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

    def cells(self, name: str) -> Cells:
        """A column with its types. Those of a text file, which arrive as categories, are found from the text."""
        series = self.frame[name]
        cells = Cells.of(series)
        is_untyped = isinstance(series.dtype, pd.CategoricalDtype) and not series.cat.ordered
        return cells.with_numbers(name in self.numeric) if is_untyped else cells

    def described(self, name: str) -> Column:
        """What is known of a column besides its cells; nothing for one that was added."""
        return self.columns.get(name) or Column.of(name, np.empty(0))


def annotated(outcome: Outcome) -> Sheet:
    """Every row and column of the file, then the verdicts and scores."""
    table = outcome.result.survey.table
    added = outcome.persons(indices=False).drop(columns=["id", "group"], errors="ignore").add_prefix(PREFIX)
    frame = pd.concat([table.frame, added], axis=1)
    return _sheet(frame.set_axis(distinct_names(list(frame.columns)), axis=1), outcome.result.survey)


def cleaned(outcome: Outcome) -> Sheet:
    """The file without the removed respondents, and with the blanked scales empty."""
    survey = outcome.result.survey
    frame = survey.table.frame.copy(deep=False)
    reviewed = {item for entry in outcome.log.standing for item in entry.items}
    for item in {*survey.items, *reviewed} & set(frame):
        if (blanked := outcome.blanked_item(item)).any():
            frame[item] = frame[item].mask(blanked)
    return _sheet(frame[~outcome.removed], survey)


def _sheet(frame: pd.DataFrame, survey: Survey) -> Sheet:
    """The codes that were read as no answer are declared so, for formats that can say it."""
    settings = survey.settings
    columns = dict(survey.table.columns)
    for name, scale in survey.scales.items():
        for item, offered in zip(scale.items, scale.categories):
            absent = {*settings.scales[name].missing, *settings.missing} & columns[item].counts.keys() - {*offered}
            declared = {answer for answer in absent if not is_blank(answer)}
            columns[item] = replace(columns[item], missing=columns[item].missing | declared)
    numeric = {*survey.items, *settings.timers, *filter(None, [settings.weight])}
    return Sheet(frame, columns, survey.table.header_rows, numeric)
