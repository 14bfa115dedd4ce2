"""Sequential monitoring: the evidence after each answer, against Wald's bounds."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log
from os import PathLike

import numpy as np
import pandas as pd
from scipy.special import expit

from personfit.arrays import MISSING, Floats, Ints
from personfit.errors import InputError, did_you_mean, listed
from personfit.model.responses import Questionnaire, Responses
from personfit.screening.calibration import Calibration, as_calibration
from personfit.survey.column import Answer
from personfit.verdict.judging import judge
from personfit.verdict.verdicts import ABERRANT, DEFAULT_ZONE, TYPICAL, UNDECIDED, VERDICTS, GrayZone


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

    def decisions(self, evidence: Floats, verdicts: Ints) -> Ints:
        """Positions in `VERDICTS`. The first crossing that the verdict shares decides, and stands from there on."""
        crossed = np.select([evidence >= self.upper, evidence <= self.lower], [ABERRANT, TYPICAL], UNDECIDED)
        decisions = np.where(crossed == verdicts, crossed, UNDECIDED)
        decided = np.flatnonzero(decisions != UNDECIDED)
        if len(decided):
            decisions[decided[0] :] = decisions[decided[0]]
        return decisions


def monitor(
    answers: Mapping[str, Answer | None],
    calibration: Calibration | str | PathLike[str],
    *,
    seconds: Mapping[str, float] | None = None,
    gray_zone: tuple[float, float] = DEFAULT_ZONE,
    false_alarms: float = 0.01,
    misses: float = 0.05,
    group: str = "",
) -> pd.DataFrame:
    """A row for each of one respondent's answers so far, given as {item or check: answer} in the order asked.

    `posterior`, `verdict` and `reason` are what `score` would give had the survey ended there. `evidence` is the
    answers' log likelihood ratio, and the last `decision` says whether to stop; its error rates hold if the
    calibration does. `seconds` holds the timers so far, which count in the last row. Name the `group` if groups were
    calibrated apart.
    """
    bounds = WaldBounds(false_alarms, misses)
    calibration = as_calibration(calibration)
    if group not in calibration.models:
        named = f"Name the respondent's group, one of {listed(calibration.models)}."
        raise InputError("This calibration has no groups." if "" in calibration.models else named)
    model = calibration.models[group]
    judgement = judge(model, _after_each(answers, seconds or {}, calibration, model.questionnaire))
    verdicts = judgement.verdicts(GrayZone(*gray_zone))
    names = np.array(VERDICTS, object)
    table = {
        "answer": np.array(list(answers.values()) or [None], object),
        "evidence": judgement.wald_evidence,
        "decision": names[bounds.decisions(judgement.wald_evidence, verdicts)],
        "posterior": expit(judgement.odds.log_odds),
        "verdict": names[verdicts],
        "reason": np.where(verdicts == UNDECIDED, judgement.reason, ""),
    }
    rows = {name: values[: len(answers)] for name, values in table.items()}
    return pd.DataFrame(rows, pd.Index(list(answers), name="item")).infer_objects()


def _after_each(
    answers: Mapping[str, Answer | None],
    seconds: Mapping[str, float],
    calibration: Calibration,
    questionnaire: Questionnaire,
) -> Responses:
    """A row of responses for each answer, with all that had been given by then."""
    settings = calibration.settings
    items = [item for scale in settings.scales.values() for item in scale.items]
    for kind, names, known in (("an item", answers, [*items, *settings.checks]), ("a timer", seconds, settings.timers)):
        for name in set(names) - set(known):
            raise InputError(f"'{name}' is not {kind} of the calibration.{did_you_mean(name, known)}")
    meanings = calibration.live_answers.meanings(answers)
    turn = {name: at for at, name in enumerate(answers)}
    steps = np.arange(max(len(answers), 1))[:, None]

    def so_far(names: list[str] | tuple[str, ...], field: str, unknown: float) -> np.ndarray:
        values = [getattr(meanings[name], field) if name in meanings else unknown for name in names]
        return np.where([turn.get(name, len(steps)) for name in names] <= steps, values, unknown)

    times = np.full((len(steps), len(questionnaire.timers)), np.nan)
    times[-1] = pd.to_numeric([seconds.get(name, np.nan) for name in questionnaire.timers], errors="coerce")
    asked = np.array([turn.get(item, len(steps)) + 1.0 for item in items])
    return Responses(
        questionnaire,
        so_far(items, "code", MISSING).astype(np.int8),
        chosen=None if questionnaire.is_rating.all() else so_far(items, "option", MISSING).astype(np.int8),
        positions=np.tile(asked, (len(steps), 1)),
        seconds=np.where(times > 0, times, np.nan) if questionnaire.timers else None,
        failed=so_far(questionnaire.checks, "failed", np.nan) if questionnaire.checks else None,
    )
