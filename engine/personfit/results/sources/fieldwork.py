"""`pf.sources`: which columns name sources and days, and the scorecard for each."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from personfit.errors import InputError
from personfit.results.sources.days import Days
from personfit.results.sources.measures import PersonValues
from personfit.results.sources.scorecard import FEWEST_PERSONS, NO_SOURCE, Scorecard
from personfit.screening.screen import Screening
from personfit.survey.dates import days_in, holds_dates
from personfit.survey.settings import Settings
from personfit.survey.survey import Survey, group_labels

SOURCE_NAME = re.compile(r"interviewer|enumerator|\b(int(er)?(num|nr|id)|panel|vendor|supplier|source|device)\b", re.I)
NO_FIELDWORK_DATE = re.compile(r"birth|dob|geburt|naissance|nacim", re.I)


def sources(result: Screening, column: str) -> Scorecard:
    """The scorecard of the sources in a column, such as interviewers; by day if the column holds dates.

    Its `table()` has a row for each source, `named` those that stand out, and by day `changes` says when.
    """
    return _scorecard(PersonValues(result), column)


def usual_scorecards(result: Screening, settings: Settings) -> list[Scorecard]:
    """For each of `usual_columns` that has several sources or days."""
    persons = PersonValues(result)
    cards = [_scorecard(persons, name) for name in usual_columns(result.survey, settings)]
    return [card for card in cards if len(card.names) > 1]


def usual_columns(survey: Survey, settings: Settings) -> list[str]:
    """The columns under `sources`; without that key, those named like sources, and the first column of dates."""
    if settings.sources is not None:
        return list(settings.sources)
    named = [name for name in source_columns(survey) if SOURCE_NAME.search(name.replace("_", " "))]
    return named + date_columns(survey)[:1]


def source_columns(survey: Survey) -> list[str]:
    """The columns whose cells could be sources."""
    settings = survey.settings
    taken = {*survey.items, *survey.seconds, *survey.checks, *survey.addresses, *settings.positions.values()}
    taken |= {settings.id, settings.weight}
    return [
        name
        for name, column in survey.table.columns.items()
        if name not in taken and 2 <= len(column.cells) <= len(survey) / FEWEST_PERSONS and not holds_dates(column)
    ]


def date_columns(survey: Survey) -> list[str]:
    """The columns that could say when a row was collected."""
    dates = [name for name, column in survey.table.columns.items() if len(column.cells) > 1 and holds_dates(column)]
    return [name for name in dates if name != survey.settings.id and not NO_FIELDWORK_DATE.search(name)]


def check_sources(survey: Survey, names: Iterable[str]) -> None:
    """Raises an InputError for a column that is missing, or whose cells must not be shown."""
    for name in names:
        survey.table.column(name, "a source")
        if name in (survey.settings.id, *survey.addresses):
            raise InputError(f"'{name}' names single respondents, and cannot be a source. Choose another column.")


def _scorecard(persons: PersonValues, name: str) -> Scorecard:
    survey = persons.result.survey
    assessed = persons.result.assessed
    check_sources(survey, [name])
    column = survey.table.columns[name]
    by_day = holds_dates(column)
    labels = days_in(column) if by_day else group_labels(column)
    source_of = np.full(len(survey), NO_SOURCE)
    source_of[assessed], names = pd.factorize(labels[assessed], sort=True)
    return (Days if by_day else Scorecard)(name, pd.Index(names.astype(str)), source_of, persons)
