"""What each rule of the plan does, and how the model judges the people whom it takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from personfit.arrays import Bools
from personfit.results.outcome import Outcome
from personfit.screening.exclusions import apply_plan
from personfit.screening.rules import LAPSE, words_for
from personfit.survey.plan import Rule
from personfit.verdict.verdicts import VERDICTS


@dataclass(frozen=True)
class Effect:
    """Before any review. The rule on lapses takes answers, and the others take respondents."""

    rule: Rule
    meeting: Bools  # whom it would take as the only rule
    in_turn: Bools  # whom it takes after the rules before it
    only: Bools  # whom no other rule takes
    verdicts: dict[str, int]  # of those who meet it
    only_verdicts: dict[str, int]


def effects_of(outcome: Outcome) -> list[Effect]:
    """Of each rule, in the plan's order."""

    def verdicts_of(rows: Bools) -> dict[str, int]:
        return dict(zip(VERDICTS, np.bincount(outcome.verdicts[rows], minlength=len(VERDICTS)).tolist()))

    effects = []
    for rule in outcome.plan:
        if rule.key == LAPSE:
            only = outcome.by_plan.blanked
        else:
            otherwise = apply_plan(outcome.plan.without(rule.key), outcome.result, outcome.verdicts)
            only = outcome.by_plan.found[rule.key] & ~otherwise.removed
        meeting = outcome.found_alone[rule.key]
        in_turn = outcome.by_plan.found[rule.key]
        effects.append(Effect(rule, meeting, in_turn, only, verdicts_of(meeting), verdicts_of(only)))
    return effects


def rule_table(outcome: Outcome) -> pd.DataFrame:
    """By key, how many meet each rule, how many it takes in its turn, and how many only it takes, by verdict."""
    effects = effects_of(outcome)
    rows = [
        {
            "respondents_who": words_for(effect.rule, outcome.settings),
            "meet_it": int(effect.meeting.sum()),
            "in_its_turn": int(effect.in_turn.sum()),
            "only_by_it": int(effect.only.sum()),
            **{f"only_{verdict.replace(' ', '_')}": n for verdict, n in effect.only_verdicts.items()},
        }
        for effect in effects
    ]
    return pd.DataFrame(rows, pd.Index([effect.rule.key for effect in effects], name="rule"))
