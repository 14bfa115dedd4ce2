"""Calibrating the whole-survey model: first the classes, then on their odds the lapses and the weighing."""

from dataclasses import replace

import numpy as np

from personfit.model.crowds import counted_parts
from personfit.model.lapses import fit_lapses
from personfit.model.responses import Responses
from personfit.model.sample import Sample, person_weights, sample_from
from personfit.model.starts import Keys
from personfit.model.weighing import fit_weighing
from personfit.model.whole_survey import fit_whole_survey
from personfit.progress import taking
from personfit.survey.structure import correlations, near_duplicates
from personfit.verdict.answer_fit import AnswerFit
from personfit.verdict.other_group import find_other_group
from personfit.verdict.survey_model import SurveyModel, without_items

ENOUGH_TO_CALIBRATE = 40_000  # persons
ENOUGH_TO_WEIGH = 10_000  # by their checks
ENOUGH_FOR_SHARES = 1500  # of lapses, and of another group


def calibrate(responses: Responses, keys: Keys, starts: int = 2, seed: int = 0) -> SurveyModel:
    """The model that fits these people, each of whom has an answer and a weight above zero."""
    responses = _at_most(ENOUGH_TO_CALIBRATE, responses)
    left_out = _repeated_items(responses)
    responses = without_items(responses, left_out)
    sample = sample_from(responses)
    if (parts := counted_parts(sample, keys)) is not None:
        assert responses.weights is not None
        responses = replace(responses, weights=parts * responses.weights)
        sample = sample_from(responses)
    with taking(0.9):
        parameters, convergence = fit_whole_survey(sample, keys, starts, seed)
    model = SurveyModel.of_answers(responses.questionnaire, parameters)
    enough = ENOUGH_FOR_SHARES if responses.failed is None else ENOUGH_TO_WEIGH
    return _completed(replace(model, convergence=convergence, left_out=left_out), _at_most(enough, responses, sample))


def _completed(model: SurveyModel, responses: Responses) -> SurveyModel:
    fit = AnswerFit.of(model, responses)
    flagged = fit.log_odds > 0
    model = replace(model, other_group=find_other_group(responses, flagged & ~fit.is_mechanical, ~flagged))
    model = replace(model, weighing=fit_weighing(responses, fit.raw_log_odds(fit.in_other_group(model))))
    return replace(model, lapses=fit_lapses(model.parameters, responses, model.times, fit.log_chance_of_typical))


def _at_most(n: int, responses: Responses, sample: Sample | None = None) -> Responses:
    """A systematic sample that the rows' order has no part in, with weights that average 1."""
    if len(responses) > n:
        responses = responses[(sample or sample_from(responses)).spread_persons(n)]
    return replace(responses, weights=person_weights(np.ones(len(responses), bool), responses.weights))


def _repeated_items(responses: Responses) -> dict[int, int]:
    """Of two near-duplicates the later is left out. Together they would capture the trait, and misfit the honest."""
    return {
        items.start + later: items.start + earlier
        for items in responses.questionnaire.item_slices
        for earlier, later in near_duplicates(correlations(responses.codes[:, items]))
    }
