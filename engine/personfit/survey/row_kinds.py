"""What a row that is no respondent is instead."""

from typing import NamedTuple

import numpy as np

from personfit.arrays import Bools
from personfit.survey.column import Answer, Column
from personfit.survey.platforms import all_platforms
from personfit.survey.proposals.exclusions import is_consent, kind_of_mark


class Noun(NamedTuple):
    one: str
    several: str


NOUNS = {
    "preview": Noun("preview", "previews"),
    "spam": Noun("row marked as spam", "rows marked as spam"),
    "refusal": Noun("refusal of consent", "refusals of consent"),
    "excluded": Noun("row excluded in the settings", "rows excluded in the settings"),
}


def kinds_of(column: Column, rows: Bools) -> np.ndarray:
    """One of `NOUNS` for each of these rows, by its mark in this column."""
    cells, cell_of_row = np.unique(column.index[rows], return_inverse=True)
    marks = [column.answers[cell] if cell >= 0 else "" for cell in cells]
    return np.array([_kind_of(column, mark) for mark in marks], object)[cell_of_row]


def _kind_of(column: Column, mark: Answer) -> str:
    """A mark that no platform or consent question explains is the user's: "excluded"."""
    return kind_of_mark(column, mark, all_platforms()) or ("refusal" if is_consent(column) else "excluded")


def counted_rows(kind: str, n: int) -> str:
    """Such as "3 refusals of consent"."""
    return f"{n:,} {NOUNS[kind].one if n == 1 else NOUNS[kind].several}"
