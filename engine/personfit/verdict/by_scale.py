"""What each scale says of each person."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from personfit.arrays import MISSING, Floats
from personfit.model.parameters import Parameters
from personfit.model.posterior import grids_for
from personfit.model.responses import Questionnaire, Responses
from personfit.model.sample import sample_of
from personfit.model.sides import Side, random_log_likelihoods
from personfit.model.typical import ScaleLikelihood, TypicalClass
from personfit.numerics.products import FLOOR, LOG_TINY
from personfit.verdict.judging import in_parts, joined
from personfit.verdict.survey_model import SurveyModel, without_items


@dataclass(frozen=True)
class ByScale:
    """Arrays are (persons, scales)."""

    log_ratios: Floats  # untempered, of careless to attentive on that scale alone
    answered: Floats
    theta: Floats  # the posterior mean, if the person is typical
    theta_se: Floats

    def evidence(self, log_ratios: Floats, answer_evidence: Floats) -> Floats:
        """The evidence of all answers, shared out among the scales.

        Each has its own ratio, and a part of what only shows across scales, by its number of answers.
        """
        across = log_ratios - self.log_ratios.sum(axis=1)
        parts = self.answered / np.maximum(self.answered.sum(axis=1, keepdims=True), 1)
        tempering = np.divide(answer_evidence, log_ratios, out=np.zeros(len(parts)), where=log_ratios != 0)
        return (self.log_ratios + across[:, None] * parts) * tempering[:, None]


def by_scale(model: SurveyModel, responses: Responses) -> ByScale:
    """Each person's trait and likelihood ratio on each scale."""
    return joined(in_parts(partial(_of_part, model.parameters), without_items(responses, model.left_out)))


def _of_part(parameters: Parameters, responses: Responses) -> ByScale:
    sample = sample_of(responses.by_scale)
    typical = TypicalClass(parameters, sample, grids_for(parameters, sample))
    columns = []
    for at, (scale, pattern_of) in enumerate(zip(typical.scales, sample.pattern_of)):
        log_ratios = _alone(parameters, responses.questionnaire, at, scale, typical.cell_weights)
        answered = (scale.patterns.codes != MISSING).sum(axis=1)
        columns.append([log_ratios[pattern_of], answered[pattern_of], *typical.trait(at)])
    return ByScale(*np.transpose(columns, (1, 2, 0))[:, sample.case_of])


def _alone(
    parameters: Parameters, questionnaire: Questionnaire, at: int, scale: ScaleLikelihood, cell_weights: Floats
) -> Floats:
    """The log likelihood ratio of each of one scale's patterns."""
    alone = Responses(questionnaire.of_scale(at), scale.patterns.codes)
    typical = np.log(scale.integrals @ cell_weights + FLOOR) + scale.lifts * LOG_TINY
    typical -= random_log_likelihoods(scale.patterns, alone.questionnaire.guessing)

    def of_side(careless: bool) -> Floats:
        ratios = [latent.of_scale(questionnaire, at).log_ratios(alone) for latent in parameters.side(careless)]
        side = Side.of(np.column_stack(ratios if careless else [typical, *ratios]) / parameters.repetition)
        return side.mixed(parameters.shares(careless)).log_likelihood

    return of_side(careless=True) - of_side(careless=False)
