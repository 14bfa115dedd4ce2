"""A plan applied to a screening, before any review."""

from dataclasses import dataclass

import numpy as np

from personfit.arrays import Bools, Ints
from personfit.screening.rules import KINDS, LAPSE, Screened, Turn, check_plan
from personfit.survey.plan import Plan


@dataclass(frozen=True)
class Exclusions:
    removed_by: np.ndarray  # for each row: its kind if it is no respondent, the first rule to remove it, or ""
    removed: Bools
    found: dict[str, Bools]  # by each rule in its turn; the rule on lapses blanks them, and the others remove
    blanked: Bools  # who stays, without the answers after their lapse


def apply_plan(plan: Plan, result: Screened, verdicts: Ints) -> Exclusions:
    """Whom each rule takes of those left by the rules before it."""
    check_plan(plan, result.survey)
    removed_by = result.survey.excluded_as.copy()
    left = removed_by == ""
    blanked = np.zeros(len(left), bool)
    found = {}
    for rule in plan:
        found[rule.key] = left & KINDS[rule.kind].finds(rule, Turn(result, verdicts, left, blanked))
        if rule.key == LAPSE:
            blanked = found[rule.key]
        else:
            removed_by[found[rule.key]] = rule.key
            left = left & ~found[rule.key]
    return Exclusions(removed_by, ~left, found, blanked & left)


def after_lapse(result: Screened, rows: Bools) -> dict[str, Bools]:
    """For each item, which of these rows were shown it at or after the onset of their lapse."""
    if not rows.any():
        return {}
    onsets = np.where(rows, result.scores["lapse_onset"].to_numpy(float, na_value=np.nan), np.inf)
    return {item: places >= onsets for item, places in zip(result.survey.items, result.places.T)}
