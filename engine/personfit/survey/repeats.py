"""Rows that share an id, an address or any other cell."""

import numpy as np
import pandas as pd

from personfit.arrays import Bools, Ints
from personfit.survey.column import Column, answer_of
from personfit.survey.survey import Survey
from personfit.survey.vocabulary import is_blank

ALONE = -1  # the set of a row that is in none


def sets_of(column: Column) -> Ints:
    """A number for each row, the same for cells that differ at most in case. Blanks and masks ("***") are `ALONE`."""
    set_of_cell, texts = pd.factorize(pd.Series(column.cells).astype(str).str.strip().str.lower())
    is_set = np.bincount(set_of_cell, column.cell_counts, len(texts)) > 1
    is_set[is_set] = [_names_somebody(text, column) for text in texts[is_set]]
    return np.append(np.where(is_set[set_of_cell], set_of_cell, ALONE), ALONE)[column.index]


def id_sets(survey: Survey) -> Ints:
    """As `sets_of`, for the ids. In a diary a person's rows have different ones."""
    if not survey.settings.id:
        return np.full(len(survey), ALONE)
    is_repeated = sets_of(survey.table.columns[survey.settings.id]) != ALONE
    sets = np.full(len(survey), ALONE)
    sets[is_repeated] = pd.factorize(survey.ids[is_repeated])[0]
    return sets


def repeating(sets: Ints, among: Bools, spare_first: bool = True) -> Bools:
    """Which of the rows `among` share their set with another of them."""
    rows = np.flatnonzero(among & (sets != ALONE))
    repeats = np.zeros(len(sets), bool)
    repeats[rows] = pd.Series(sets[rows]).duplicated("first" if spare_first else False)
    return repeats


def repeat_counts(survey: Survey) -> dict[str, int]:
    """For the id column and each column of addresses, how many respondents repeat an earlier one's."""
    sets = {name: sets_of(survey.table.columns[name]) for name in survey.addresses}
    if survey.settings.id:
        sets = {survey.settings.id: id_sets(survey), **sets}
    return {name: int(repeating(of_column, survey.excluded_as == "").sum()) for name, of_column in sets.items()}


def _names_somebody(text: str, column: Column) -> bool:
    return any(map(str.isalnum, text)) and not is_blank(text) and answer_of(text) not in column.missing
