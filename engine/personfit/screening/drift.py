"""Whether new respondents still fit a calibration. A change in a trait's level is no drift."""

from collections.abc import Collection, Iterator, Sized
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from personfit.arrays import MISSING, evenly, turned
from personfit.errors import listed
from personfit.model.evidence.times import log_paces
from personfit.model.stored import Moderates
from personfit.screening.survey_judge import SurveyJudge
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.times import SECONDS_IN_UNIT
from personfit.wording import percent

FEWEST_FOR_DRIFT = 30
MOST_COMPARED = 100_000
CLEAR_Z = 4.0
WORSE_FIT = 0.25  # in standard deviations
ITEM_SHIFT = 0.3  # likewise
MOVED_Z = 3.0
LEAST_MOVE = 0.02  # of the prevalence
OTHER_PACE = 2.0  # times as fast or as slow
OTHER_UNIT = 20.0

Finite = Annotated[float, Field(ge=-1e6, le=1e6)]


@dataclass(frozen=True)
class Baseline:
    """Summaries of a sample, none of which says anything about one respondent."""

    n: NonNegativeInt
    fit: tuple[Finite, Finite]  # mean and SD of the log-likelihood per answer
    item_means: Moderates  # of each keyed answer less the person's mean on the scale, among the typical
    item_sds: Moderates

    def suits(self, items: Sized) -> bool:
        return len(self.item_means) == len(self.item_sds) == len(items)


def baseline_of(judge: SurveyJudge) -> Baseline:
    """The summaries of the people who were assessed."""
    survey = judge.survey
    assessed = np.isfinite(judge.log_odds)
    per_answer = pd.Series(judge.judgement.log_likelihood[assessed] / survey.answered[assessed])
    typical = evenly(np.flatnonzero(judge.log_odds < 0), MOST_COMPARED)
    codes = turned(survey.codes[typical], survey.n_categories, judge.slopes < 0)
    answers = pd.DataFrame(np.where(codes == MISSING, np.nan, codes / (survey.n_categories - 1)))
    scales = [answers.iloc[:, items] for items in survey.item_slices]
    centred = pd.concat([scale.sub(scale.mean(axis=1), axis=0) for scale in scales], axis=1)
    mean, spread = np.nan_to_num([per_answer.mean(), per_answer.std()]).tolist()
    return Baseline(
        len(per_answer), (mean, spread), centred.mean().fillna(0).to_numpy(), centred.std().fillna(0).to_numpy()
    )


def drift_notes(old: Baseline, judge: SurveyJudge) -> list[str]:
    """A sentence on each way in which the respondents differ from the calibration's sample."""
    if np.isfinite(judge.log_odds).sum() < FEWEST_FOR_DRIFT:
        return []
    return [*_prevalence_notes(old, judge), *_fit_notes(old, judge), *_pace_notes(judge)]


def unit_question(judge: SurveyJudge, known: Collection[str]) -> Question | None:
    """Whether some times are in another unit, judged by those whose answers look attentive.

    Times that seem far too short would count against everybody, so that question must be answered first.
    """
    factors = _pace_factors(judge, judge.judgement.log_ratios < 0)
    units = judge.survey.settings.units
    far = {
        name: factor
        for name, factor in factors.items()
        if name not in known and abs(np.log(factor)) > np.log(OTHER_UNIT)
    }
    if not far:
        return None

    def nearest_unit(factor: float) -> str:
        return min(SECONDS_IN_UNIT, key=lambda unit: abs(np.log(factor * SECONDS_IN_UNIT[unit])))

    likeliest = {name: nearest_unit(factor) for name, factor in far.items()}
    in_seconds = Option("they are seconds", {"units": {**units, **dict.fromkeys(far, "s")}})
    converted = Option(
        f"they are in {' and '.join(sorted(set(likeliest.values())))}", {"units": {**units, **likeliest}}
    )
    too_short = min(far.values()) < 1
    return Question(
        f"The times in {listed(far)} are far {'shorter' if too_short else 'longer'} than the calibration's. Are they "
        f"in another unit, such as {likeliest[next(iter(far))]}?",
        (converted, in_seconds) if too_short else (in_seconds, converted),
        blocking=too_short,
    )


def _prevalence_notes(old: Baseline, judge: SurveyJudge) -> Iterator[str]:
    rows = np.flatnonzero(np.isfinite(judge.log_odds) & judge.survey.counted)
    if not len(rows):
        return
    shares = [judge.models[group].parameters.prevalence for group in judge.members]
    before = float(np.average(shares, weights=list(map(len, judge.members.values()))))
    now = judge.prevalence_among(rows)
    error = np.hypot((now.high - now.low) / 4, np.sqrt(before * (1 - before) / max(old.n, 1)))
    if abs(now.estimate - before) > max(MOVED_Z * error, LEAST_MOVE):
        yield (
            f"The prevalence of detectable carelessness has {'risen' if now.estimate > before else 'fallen'} from "
            f"{percent(before, 1)} in the calibration to {percent(now.estimate, 1)} (95% interval "
            f"{percent(now.low, 1)} to {percent(now.high, 1)}). The verdicts still start from the calibration's."
        )


def _fit_notes(old: Baseline, judge: SurveyJudge) -> Iterator[str]:
    new = baseline_of(judge)
    error = CLEAR_Z * np.sqrt(1 / max(old.n, 1) + 1 / new.n)
    old_mean, old_spread = old.fit
    if old_mean - new.fit[0] > max(WORSE_FIT, error) * old_spread:
        yield (
            "These respondents fit the calibration clearly worse than its own sample did. Check the coding, and "
            "calibrate again if the questionnaire or the population has changed."
        )
    moved = np.abs(new.item_means - old.item_means) > max(ITEM_SHIFT, error) * old.item_sds
    moved &= np.minimum(old.item_sds, new.item_sds) > 0
    if moved.any():
        yield (
            f"Answers to {listed(np.array(judge.survey.items)[moved])} no longer fit the calibration: they moved "
            "against the rest of their scale. Check their wording and coding."
        )


def _pace_notes(judge: SurveyJudge) -> Iterator[str]:
    factors = _pace_factors(judge, np.isfinite(judge.log_odds))
    factor = float(np.median(list(factors.values()) or [1]))
    if not 1 / OTHER_PACE < factor < OTHER_PACE:
        yield (
            f"These respondents were {max(factor, 1 / factor):,.1f} times as {'slow' if factor > 1 else 'fast'} as the "
            "calibration's. Their times are judged as they stand; calibrate again if the questionnaire has changed."
        )


def _pace_factors(judge: SurveyJudge, among: np.ndarray) -> dict[str, float]:
    """For each timer: the median time of these rows, over the calibration's."""
    tables = []
    for group, rows in judge.members.items():
        model = judge.models[group]
        if model.times:
            paces = log_paces(judge.responses(group)[among[rows]]) - model.times.centres
            tables.append(pd.DataFrame(paces, columns=list(model.questionnaire.timers)))
    return np.exp(pd.concat(tables).median().dropna()).to_dict() if tables else {}
