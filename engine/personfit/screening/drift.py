"""Whether new respondents still fit a calibration. A change in a trait's level is no drift."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from personfit.arrays import MISSING, Bools, Floats, evenly, turned
from personfit.errors import listed
from personfit.screening.survey_fit import SurveyFit

FEWEST_FOR_DRIFT, MOST_COMPARED = 30, 100_000
CLEAR_Z, WORSE_FIT, ITEM_SHIFT = 4.0, 0.25, 0.3  # the last two in standard deviations
OTHER_PACE = np.log(2)


@dataclass(frozen=True)
class Baseline:
    """Summaries of a sample, none of which says anything about one respondent."""

    n: int
    fit: tuple[float, float]  # mean and SD of the log-likelihood per answer
    item_means: Floats  # of each keyed answer less the person's mean on the scale, among the typical
    item_sds: Floats


def baseline_of(fit: SurveyFit, assessed: Bools) -> Baseline:
    survey = fit.survey
    per_answer = pd.Series(
        fit.gather(lambda judged: judged.findings.answer_log_likelihood)[assessed] / survey.answered[assessed]
    )
    typical = np.flatnonzero(assessed & (fit.log_odds < 0))
    codes = turned(survey.codes[evenly(typical, MOST_COMPARED)], survey.n_categories, fit.slopes < 0)
    answers = pd.DataFrame(np.where(codes == MISSING, np.nan, codes / (survey.n_categories - 1)))
    centred = pd.concat(
        [answers.iloc[:, s].sub(answers.iloc[:, s].mean(axis=1), axis=0) for s in survey.item_slices], axis=1
    )
    mean, spread = np.nan_to_num([per_answer.mean(), per_answer.std()]).tolist()
    return Baseline(
        len(per_answer), (mean, spread), centred.mean().fillna(0).to_numpy(), centred.std().fillna(0).to_numpy()
    )


def drift_notes(old: Baseline, fit: SurveyFit, assessed: Bools) -> list[str]:
    if assessed.sum() < FEWEST_FOR_DRIFT:
        return []
    new, notes = baseline_of(fit, assessed), []
    error = CLEAR_Z * np.sqrt(1 / max(old.n, 1) + 1 / new.n)
    if old.fit[0] - new.fit[0] > max(WORSE_FIT, error) * old.fit[1]:
        notes.append(
            "These respondents fit the calibration clearly worse than its own sample did. Check the coding, and "
            "calibrate again if the questionnaire or the population has changed."
        )
    moved = np.abs(new.item_means - old.item_means) > max(ITEM_SHIFT, error) * old.item_sds
    moved &= np.minimum(old.item_sds, new.item_sds) > 0
    if moved.any():
        notes.append(
            f"Answers to {listed(np.array(fit.survey.items)[moved])} no longer fit the calibration: they moved "
            "against the rest of their scale. Check their wording and coding."
        )
    return notes


def has_another_pace(fit: SurveyFit) -> bool:
    """Half or twice the calibration's median time is another unit or another questionnaire, not carelessness."""
    paces = np.concatenate([[], *(j.respondents.pace for j in fit.judgements if j.respondents.pace is not None)])
    known = paces[np.isfinite(paces)]
    return len(known) >= FEWEST_FOR_DRIFT and abs(np.median(known)) > OTHER_PACE
