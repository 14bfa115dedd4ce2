"""The sets of copies as tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from personfit.arrays import Floats, Ints
from personfit.diagnostics import crowds
from personfit.results.outcome import Outcome
from personfit.survey.pace import seconds_per_item
from personfit.survey.survey import Survey, group_labels


def agreement(survey: Survey, rows: Ints) -> Floats:
    """For each of these rows, the share of answers that are the first row's."""
    return crowds.agreement(survey.codes[rows], survey.codes[rows[0]])


def set_table(outcome: Outcome) -> pd.DataFrame:
    """A row for each set, the largest first. It names nobody."""
    survey = outcome.result.survey
    sets = outcome.result.copies.sets
    table = {
        "records": [len(rows) for rows in sets],
        "least agreement with the first": [agreement(survey, rows).min() for rows in sets],
        "removed": [int(outcome.removed[rows].sum()) for rows in sets],
    }
    return pd.DataFrame(table, pd.RangeIndex(1, len(sets) + 1, name="set"))


def member_table(outcome: Outcome, rows: Ints, columns: Sequence[str] = ()) -> pd.DataFrame:
    """One set's records, by position in the file, with their cells in these columns."""
    survey = outcome.result.survey
    table = outcome.result.verdict_table(outcome.zone, rows)[["id", "verdict"]]
    table["agreement"] = agreement(survey, rows)
    seconds = seconds_per_item(survey)[rows]
    if np.isfinite(seconds).any():
        table["seconds per item"] = seconds
    for name in columns:
        table[name if name not in table else f"{name} (column)"] = group_labels(survey.table.columns[name])[rows]
    table["removed by"] = outcome.removed_by[rows]
    return table
