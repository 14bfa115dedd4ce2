"""Calibrating the whole-survey model on a survey's rows."""

from dataclasses import replace

import numpy as np

from personfit.arrays import Bools, Ints
from personfit.model.careless import CarelessClasses
from personfit.model.estimation import Convergence
from personfit.model.parameters import Parameters
from personfit.model.posterior import posterior_of
from personfit.model.whole_survey import fit_whole_survey, roughly_refitted
from personfit.survey.structure import correlations, near_duplicates
from personfit.survey.survey import Survey
from personfit.verdict import directions, mechanical, other_group
from personfit.verdict.survey_model import Preparation, Respondents, SurveyModel

ENOUGH_TO_CALIBRATE = 100_000  # persons
FEWEST_TIMED = 20
FEWEST_BESIDE_CROWD = 30


def calibrate(survey: Survey, times: bool, starts: int, seed: int, rows: Ints) -> SurveyModel:
    scales = survey.scales.values()
    guessing = np.concatenate([np.zeros(len(s.items)) if s.guessing is None else s.guessing for s in scales])
    answered = survey.answered[rows]
    centres = _time_centres(survey, rows) if times else {}
    preparation = Preparation(_repeated_items(survey, rows), centres, float(np.median(answered[answered > 0])))
    respondents = Respondents(survey, rows[survey.counted[rows]], preparation).at_most(ENOUGH_TO_CALIBRATE)

    def fit(own: Respondents) -> tuple[Parameters, Convergence]:
        return fit_whole_survey(own.sample, survey.usable_keys, guessing if guessing.any() else None, starts, seed)

    fitted, convergence = fit(respondents)
    flagged, answers = _flagged(fitted, respondents), respondents.answers
    suspects = mechanical.suspects_among(answers, survey.usable_keys, survey.order)
    if (crowd := _hidden_crowd(fitted, respondents, flagged, suspects)) is not None:
        fitted, convergence = fit(respondents.where(~crowd))
        fitted = _joined_by(fitted, respondents, crowd)
        flagged = _flagged(fitted, respondents)
    profile = other_group.other_profile(other_group.centred_answers(answers), flagged & ~suspects.patterned, ~flagged)
    heeding = directions.heeding_among(fitted, respondents.where(flagged).answers)
    return SurveyModel(preparation, fitted, convergence, profile, heeding)


def _hidden_crowd(
    fitted: Parameters, respondents: Respondents, flagged: Bools, suspects: mechanical.Suspects
) -> Bools | None:
    """Those with mechanical answers, if a crowd of them passes for typical only while taking part in the fit."""
    tried = suspects.patterned | suspects.straight
    if not mechanical.is_a_crowd(tried & ~flagged) or np.count_nonzero(~tried) < FEWEST_BESIDE_CROWD:
        return None
    of_the_rest = roughly_refitted(fitted, respondents.where(~tried).sample, respondents.survey.usable_keys)
    could_be_shown = suspects.patterned | directions.sees_both_directions(of_the_rest, respondents.answers)
    crowd = tried & could_be_shown & _flagged(_joined_by(of_the_rest, respondents, tried), respondents)
    return crowd if mechanical.is_a_crowd(crowd & ~flagged) else None


def _joined_by(fitted: Parameters, respondents: Respondents, careless: Bools) -> Parameters:
    """With the classes' shares as they are once these people, who had no part in the fit, count as careless."""
    assert fitted.composition is not None
    sample, share = respondents.where(careless).sample, float(np.average(careless, weights=respondents.weights))
    others = (1 - share) * fitted.prevalence
    kinds = np.average(CarelessClasses(sample, fitted.guessing).posterior(fitted.composition), 0, sample.weights)
    composition = (others * fitted.composition + share * kinds) / (others + share)
    return replace(fitted, prevalence=others + share, composition=composition)


def _flagged(fitted: Parameters, respondents: Respondents) -> Bools:
    parts = respondents.in_parts(lambda part: posterior_of(fitted, part.sample).log_odds[part.sample.case_of])
    return np.concatenate(parts) > 0


def _repeated_items(survey: Survey, rows: Ints) -> dict[str, str]:
    """Of two near-duplicates one is left out. Together they would capture the trait, and misfit the honest."""
    repeats = {}
    for scale in survey.scales.values():
        for pair in near_duplicates(correlations(scale.codes[rows])):
            kept, dropped = sorted(scale.items[item] for item in pair)
            repeats[dropped] = kept
    return repeats


def _time_centres(survey: Survey, rows: Ints) -> dict[str, float]:
    logs = np.log(survey.seconds.iloc[rows][survey.answered[rows] > 0])
    return {
        name: float(own.median()) for name, own in logs.items() if own.count() >= FEWEST_TIMED and own.nunique() > 1
    }
