"""Sequential monitoring: the evidence after each answer, against Wald's bounds."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log
from os import PathLike

import numpy as np
import pandas as pd

from personfit.arrays import MISSING
from personfit.errors import InputError, did_you_mean, listed
from personfit.screening.calibration import Calibration, loaded, survey_for
from personfit.screening.survey_fit import stored_fit
from personfit.survey.column import Answer
from personfit.survey.settings import Settings
from personfit.survey.table import table_of


@dataclass(frozen=True)
class WaldBounds:
    false_alarms: float = 0.01
    misses: float = 0.05

    def __post_init__(self) -> None:
        if not (0 < self.false_alarms < 0.5 and 0 < self.misses < 0.5):
            raise InputError("Both error rates must lie between 0 and 0.5.")

    @property
    def lower(self) -> float:
        return log(self.misses / (1 - self.false_alarms))

    @property
    def upper(self) -> float:
        return log((1 - self.misses) / self.false_alarms)

    def decisions(self, evidence: np.ndarray) -> np.ndarray:
        """The first crossing decides, and stands from there on."""
        crossed = np.select([evidence >= self.upper, evidence <= self.lower], ["aberrant", "typical"], "undecided")
        decided = np.flatnonzero(crossed != "undecided")
        if len(decided):
            crossed[decided[0] :] = crossed[decided[0]]
        return crossed


def monitor(
    answers: Mapping[str, Answer | None],
    calibration: Calibration | str | PathLike[str],
    *,
    false_alarms: float = 0.01,
    misses: float = 0.05,
    group: str = "",
) -> pd.DataFrame:
    """The evidence after each of one respondent's answers so far, given as {item: answer} in the order asked.

    `evidence` is the log likelihood ratio, careless to typical; the last `decision` is the current one.
    The error rates hold if the calibration does. Name the `group` if groups were calibrated apart.
    """
    bounds = WaldBounds(false_alarms, misses)
    calibration = loaded(calibration)
    if group not in calibration.models:
        raise InputError(
            f"Name the respondent's group, one of {listed(calibration.models)}."
            if "" not in calibration.models
            else "This calibration has no groups."
        )
    items = [item for scale in calibration.settings.scales.values() for item in scale.items]
    for item in answers:
        if item not in items:
            raise InputError(f"'{item}' is not an item of the calibration.{did_you_mean(item, items)}")
    row = pd.DataFrame([[answers.get(item) for item in items]], columns=items, dtype=object)
    survey = survey_for(calibration, table_of(row, "answers"), Settings())
    fit = stored_fit(survey, {"": calibration.models[group]})
    turn = {item: at for at, item in enumerate(answers)}
    asked = np.array([turn.get(item, len(answers)) for item in survey.items])
    so_far = np.where(asked <= np.arange(max(len(answers), 1))[:, None], survey.codes[0], MISSING)
    evidence = fit.sequential_evidence(0, so_far)[: len(answers)]
    return pd.DataFrame(
        {"answer": list(answers.values()), "evidence": evidence, "decision": bounds.decisions(evidence)},
        pd.Index(list(answers), name="item"),
    )
