"""Rows that share an id, an address or any other cell."""

import numpy as np
import pandas as pd

from personfit.arrays import Bools, Ints
from personfit.survey.column import Answer, Column
from personfit.survey.survey import Survey
from personfit.survey.vocabulary import is_blank

ALONE = -1  # the set of a row that is in none


def sets_of(column: Column) -> Ints:
    """A number for each row, the same for equal cells. Blanks, and masks such as "*****", are `ALONE`."""
    texts = [text.casefold() if _names_somebody(text, column) else None for text in column.cell_texts]
    return column.spread(pd.factorize(np.array(texts, object))[0], ALONE, int)


def id_sets(survey: Survey) -> Ints:
    """As `sets_of`, for the ids. In a diary a person's rows have different ones."""
    return pd.factorize(np.where(survey.ids == "", None, survey.ids))[0]


def repeating(sets: Ints, among: Bools, spare_first: bool = True) -> Bools:
    """Which of the rows `among` share their set with another of them."""
    rows = np.flatnonzero(among & (sets != ALONE))
    repeats = np.zeros(len(sets), bool)
    repeats[rows] = pd.Series(sets[rows]).duplicated("first" if spare_first else False)
    return repeats


def _names_somebody(text: Answer, column: Column) -> bool:
    return any(map(str.isalnum, str(text))) and not is_blank(text) and text not in column.missing
