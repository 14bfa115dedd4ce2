"""Response times in seconds, from numbers, durations, or a start and an end."""

import re
import warnings
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from personfit.arrays import Floats
from personfit.errors import InputError
from personfit.survey.column import Answer, Column
from personfit.survey.settings import Settings
from personfit.survey.table import Table
from personfit.survey.vocabulary import means_no_answer

DURATION = re.compile(
    r"(?:(?:(\d+) days?,? )?(?:(\d+):)?(\d+):(?=\d\d(?:\.\d+)?$))?(\d+(?:\.\d+)?) ?(?:秒|s|secs?|seconds)?"
)
SECONDS_IN_PART = (86_400, 3600, 60, 1)
SECONDS_IN_UNIT = {"ms": 0.001, "s": 1, "min": 60}
LOWEST_MISSING_CODE = 999  # the survey's smaller ones, such as 9, are real times


def timed(table: Table, settings: Settings) -> tuple[pd.DataFrame, list[str]]:
    """The seconds of each timer, with a note on the first text that is no time."""
    timers = [table.column(name, "a time") for name in settings.timers]
    seconds = {}
    for timer in timers:
        if start := settings.since.get(timer.name):
            seconds[timer.name] = seconds_between(table.column(start, f"the start of '{timer.name}'"), timer)
        else:
            unit = SECONDS_IN_UNIT[settings.units.get(timer.name, "s")]
            seconds[timer.name] = seconds_in(timer, settings.missing) * unit
    notes = _unread_times(timer for timer in timers if timer.name not in settings.since)
    return pd.DataFrame(seconds, pd.RangeIndex(len(table))), notes


def seconds_in(column: Column, missing: Collection[Answer] = ()) -> Floats:
    """NaN where unknown. A time of zero or less is a page that was not seen."""
    known = column.without([code for code in missing if not isinstance(code, str) and code >= LOWEST_MISSING_CODE])
    seconds = known.spread(map(_in_seconds, column.answers), np.nan, float)
    return np.where(seconds > 0, seconds, np.nan)


def seconds_between(start: Column, end: Column) -> Floats:
    """From one stamp to the other; NaN where unknown. Day and month are taken in the order that fits the most."""
    readings = [_instants(end, day_first) - _instants(start, day_first) for day_first in (False, True)]
    seconds = max(readings, key=lambda seconds: np.count_nonzero((seconds > 0) & (seconds < SECONDS_IN_PART[0])))
    return np.where(seconds > 0, seconds, np.nan)


def _instants(column: Column, day_first: bool) -> Floats:
    """In seconds. Numbers are told by their size: a spreadsheet's days, or milliseconds or seconds since 1970."""
    numbers = [answer for answer in column.counts if not isinstance(answer, str)]
    if 2 * len(numbers) > len(column.counts):
        size = np.median(numbers)
        unit = SECONDS_IN_PART[0] if 30_000 < size < 70_000 else SECONDS_IN_UNIT["ms" if size > 1e11 else "s"]
        return np.round(column.numbers() * unit, 3)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the first cell contradicts `dayfirst`
        stamps = pd.to_datetime(pd.Series(column.answers, dtype=object), errors="coerce", dayfirst=day_first, utc=True)
    return column.spread((stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), np.nan, float)


def _unread_times(columns: Iterable[Column]) -> list[str]:
    notes = []
    for column in columns:
        unread = [answer for answer in column.counts if isinstance(answer, str) and not DURATION.fullmatch(answer)]
        if unread and len(unread) == len(column.counts):
            raise InputError(
                f"The time column '{column.name}' holds no numbers. Give seconds, name the column with its start "
                "under `since`, or drop it from `times`."
            )
        if text := next((answer for answer in unread if not means_no_answer(answer)), None):
            where = f"'{column.name}', row {column.first_row(text)}"
            notes.append(f"Some times are not numbers and count as unknown, such as '{text}' in {where}.")
    return notes[:1]


def _in_seconds(answer: Answer) -> float:
    if not isinstance(answer, str):
        return answer
    parts = DURATION.fullmatch(answer)
    return sum(unit * float(part or 0) for unit, part in zip(SECONDS_IN_PART, parts.groups())) if parts else np.nan
