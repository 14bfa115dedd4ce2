"""Which respondents a reviewer sees, and in what order."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from personfit.arrays import Floats, Ints
from personfit.results.outcome import Outcome
from personfit.verdict.verdicts import ABERRANT, UNDECIDED, VERDICTS

ORDERS: dict[str, Callable[[Floats], Floats]] = {
    "Most probable first": lambda log_odds: -log_odds,
    "Least probable first": lambda log_odds: log_odds,
    "Closest to one half": np.abs,
    "File order": np.zeros_like,
}


def listed_rows(outcome: Outcome, verdicts: Collection[str], search: str, order: str) -> Ints:
    """A search looks through everybody, whatever their verdict."""
    if search.strip():
        table, wanted = outcome.result.verdict_table(outcome.zone), search.strip()
        exact = table["id"] == wanted
        found = pd.concat(
            [table[column].str.contains(wanted, case=False, regex=False) for column in ("id", "pattern")], axis=1
        ).any(axis=1)
        rows = np.flatnonzero(exact if exact.any() else found)
    else:
        rows = np.flatnonzero(np.isin(outcome.verdicts, [VERDICTS.index(verdict) for verdict in verdicts]))
    return rows[np.argsort(ORDERS[order](outcome.result.log_odds[rows]), kind="stable")]


def queue_of(outcome: Outcome) -> Ints:
    """The undecided, then the aberrant; the least certain of each first."""
    return np.concatenate(
        [listed_rows(outcome, [VERDICTS[verdict]], "", "Closest to one half") for verdict in (UNDECIDED, ABERRANT)]
    )
