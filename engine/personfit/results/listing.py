"""Which respondents a reviewer sees, and in what order."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from personfit.arrays import Floats, Ints
from personfit.diagnostics.indices import INDICES
from personfit.results.outcome import Outcome
from personfit.verdict.verdicts import ABERRANT, UNDECIDED, VERDICTS

NEVER_CERTAIN = (0.001, 0.999)  # a table would round anything beyond to 0% or 100%
ORDERS: dict[str, Callable[[Floats], Floats]] = {
    "Most probable first": lambda log_odds: -log_odds,
    "Least probable first": lambda log_odds: log_odds,
    "Closest to one half": np.abs,
    "File order": np.zeros_like,
}


def listed_rows(outcome: Outcome, verdicts: Collection[str], search: str, order: str, failed: int = 0) -> Ints:
    """Those who failed at least so many checks. A search looks through everybody, whatever their verdict."""
    if search.strip():
        table = outcome.result.verdict_table(outcome.zone)
        wanted = search.strip()
        exact = table["id"] == wanted
        found = pd.concat(
            [table[column].str.contains(wanted, case=False, regex=False) for column in ("id", "pattern")], axis=1
        ).any(axis=1)
        rows = np.flatnonzero(exact if exact.any() else found)
    else:
        rows = np.flatnonzero(np.isin(outcome.verdicts, [VERDICTS.index(verdict) for verdict in verdicts]))
    if failed and outcome.result.checks_failed is not None:
        rows = rows[outcome.result.checks_failed[rows] >= failed]
    return rows[np.argsort(ORDERS[order](outcome.result.log_odds[rows]), kind="stable")]


def people_table(outcome: Outcome, rows: Ints) -> pd.DataFrame:
    """These rows as a reviewer sees them, by position. A column that says nothing of them is left out."""
    result = outcome.result
    table = result.verdict_table(outcome.zone, rows).rename(
        columns={"posterior": "probability", "log_odds": "log odds"}
    )
    table["probability"] = table["probability"].clip(*NEVER_CERTAIN)
    if result.survey.groups is not None:
        table.insert(1, "group", result.survey.groups[rows])
    if result.checks_failed is not None:
        table["checks failed"] = pd.array(result.checks_failed[rows], "Int64")
    for column, field in {"decision": "action", "blank scales": "blanked", "note": "note"}.items():
        table[column] = outcome.log.column(len(result.survey), field)[rows]
    return table.drop(columns=[name for name in ("reason", "blank scales", "note") if not table[name].any()])


def lapsed_table(outcome: Outcome, lapses: pd.DataFrame) -> pd.DataFrame:
    """As `people_table`, for those who probably lapsed, with how probably and from where."""
    table = people_table(outcome, lapses.index.to_numpy())
    table.insert(1, "chance of a lapse", lapses["probability"].clip(*NEVER_CERTAIN))
    table.insert(2, "from question", lapses["onset"])
    return table.drop(columns=["log odds", "pattern", "reason"], errors="ignore")


def flagged_by(outcome: Outcome, key: str, cutoffs: pd.Series) -> pd.DataFrame:
    """As `people_table`, for those whom one classical index flags: the most suspicious first, with its value."""
    indices = outcome.result.indices
    values = indices.values[key].to_numpy()
    rows = np.flatnonzero(indices.flags(cutoffs)[key])
    direction = -1 if INDICES[key].suspicious == "high" else 1
    rows = rows[np.argsort(direction * values[rows], kind="stable")]
    table = people_table(outcome, rows)
    table.insert(1, INDICES[key].label, values[rows])
    return table


def index_flags(outcome: Outcome, moved: Mapping[str, float]) -> pd.DataFrame:
    """A row for everybody: the id, the verdict, and each index's value and flag, at the moved or default cut-off."""
    indices = outcome.result.indices
    flags = indices.flags(pd.Series({**indices.table["cutoff"], **moved}))
    table = outcome.result.verdict_table(outcome.zone)[["id", "verdict"]]
    for key in indices.values.dropna(axis=1, how="all"):
        table[key] = indices.values[key].to_numpy()
        table[f"{key}_flag"] = flags[key].to_numpy()
    return table


@dataclass(frozen=True)
class Queue:
    """The undecided, then the aberrant, the least certain of each first; then the other copies, set by set."""

    rows: list[int]
    waiting: list[int]  # those without a decision

    def beside(self, row: int, step: int) -> int:
        """Who stands that many places on. The queue does not wrap: at either end it stays."""
        return self.rows[min(max(self.rows.index(row) + step, 0), len(self.rows) - 1)]

    def next_waiting(self, row: int) -> int | None:
        """The next one without a decision, else the first who was skipped, else None."""
        later = set(self.rows[self.rows.index(row) + 1 :])
        skipped = (other for other in self.waiting if other != row)
        return next((other for other in self.waiting if other in later), next(skipped, None))


def queue_of(outcome: Outcome) -> Queue:
    """The rows to review: the undecided, then the aberrant, then the copies."""
    parts = [listed_rows(outcome, [VERDICTS[verdict]], "", "Closest to one half") for verdict in (UNDECIDED, ABERRANT)]
    rows = list(dict.fromkeys(np.concatenate([*parts, *outcome.result.copies.sets]).tolist()))
    return Queue(rows, outcome.log.undecided(rows))
