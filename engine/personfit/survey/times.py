"""Response times in seconds, from numbers or durations."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from personfit.arrays import Floats
from personfit.errors import InputError
from personfit.survey.column import Answer, Column
from personfit.survey.vocabulary import means_no_answer

DURATION = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)")
SECONDS_IN = (86_400, 3600, 60, 1)
LOWEST_MISSING_CODE = 999  # the survey's smaller ones, such as 9, are real times


def seconds_in(column: Column, missing: Collection[Answer] = ()) -> Floats:
    """NaN where unknown. A time of zero or less is a page that was not seen."""
    known = column.without([code for code in missing if not isinstance(code, str) and code >= LOWEST_MISSING_CODE])
    seconds = known.spread(map(_in_seconds, column.answers), np.nan, float)
    return np.where(seconds > 0, seconds, np.nan)


def unread_times(columns: Iterable[Column]) -> list[str]:
    """A note on the first text that is no time; an error if a column holds nothing else."""
    notes = []
    for column in columns:
        unread = [answer for answer in column.counts if isinstance(answer, str) and not DURATION.fullmatch(answer)]
        if unread and len(unread) == len(column.counts):
            raise InputError(
                f"The time column '{column.name}' holds no numbers. Give seconds, or drop it from `times`."
            )
        if text := next((answer for answer in unread if not means_no_answer(answer)), None):
            where = f"'{column.name}', row {column.first_row(text)}"
            notes.append(f"Some times are not numbers and count as unknown, such as '{text}' in {where}.")
    return notes[:1]


def _in_seconds(answer: Answer) -> float:
    if not isinstance(answer, str):
        return answer
    parts = DURATION.fullmatch(answer)
    return sum(unit * float(part or 0) for unit, part in zip(SECONDS_IN, parts.groups())) if parts else np.nan
