"""What a row that is no respondent is instead."""

from typing import NamedTuple

import numpy as np

from personfit.arrays import Bools
from personfit.survey.column import Answer, Column, plain
from personfit.survey.proposals.exclusions import is_consent


class Noun(NamedTuple):
    one: str
    several: str


PREVIEW_MARKS = ("preview", "survey preview", "survey test", "test")
# Qualtrics's response types: 1 is a preview, 2 a test and 8 spam; the rest are their sums with other types.
STATUS_CODES = {1: "preview", 2: "preview", 17: "preview", 8: "spam", 9: "spam", 12: "spam"}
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
    name = str(plain(column.name)).replace(" ", "")
    word = plain(column.labels.get(mark, mark))
    if name in ("status", "distributionchannel"):
        if word in PREVIEW_MARKS or word == "spam":
            return "spam" if word == "spam" else "preview"
        if name == "status" and 0 in column.counts and isinstance(mark, int):
            return STATUS_CODES.get(mark, "excluded")
    return "refusal" if is_consent(column) else "excluded"


def counted_rows(kind: str, n: int) -> str:
    """Such as "3 refusals of consent"."""
    return f"{n:,} {NOUNS[kind].one if n == 1 else NOUNS[kind].several}"
