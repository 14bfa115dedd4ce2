"""What each scale says of each person."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.model.parameters import Parameters
from personfit.model.posterior import grids_for, rescore
from personfit.model.responses import Questionnaire, Responses
from personfit.model.sample import sample_of
from personfit.model.sides import Side
from personfit.model.typical import TypicalClass
from personfit.numerics.patterns import collapse
from personfit.numerics.runtime import in_waves, slices
from personfit.verdict.judging import in_parts
from personfit.verdict.survey_model import SurveyModel, without_items

PATTERNS_IN_PART = 10_000


@dataclass(frozen=True)
class ByScale:
    """Arrays are (persons, scales)."""

    log_ratios: Floats  # untempered, of careless to attentive on that scale alone
    answered: Ints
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
    responses = without_items(responses, model.left_out)
    traits = np.concatenate(in_parts(partial(_traits, model.parameters), responses), axis=2)
    scales = range(len(responses.questionnaire.scale_sizes))
    log_ratios = np.array(in_waves(partial(_log_ratios, model.parameters, responses), scales))
    answered = np.array([(codes != MISSING).sum(axis=1, dtype=np.int16) for codes, _ in responses.by_scale])
    return ByScale(log_ratios.T, answered.T, theta=traits[:, 0].T, theta_se=traits[:, 1].T)


def _traits(parameters: Parameters, responses: Responses) -> Floats:
    """(scales, 2, persons): the posterior mean and SD."""
    sample = sample_of(responses.by_scale)
    typical = TypicalClass(parameters, sample, grids_for(parameters, sample))
    return np.array([typical.trait(at) for at in range(len(sample.scales))])[..., sample.case_of]


def _log_ratios(parameters: Parameters, responses: Responses, at: int) -> Floats:
    """Each person's, on one scale alone. Each distinct pattern is worked out once."""
    patterns, pattern_of = collapse(*responses.by_scale[at])
    parts = [patterns.codes[part] for part in slices(len(patterns), PATTERNS_IN_PART)]
    return np.concatenate([_alone(parameters, responses.questionnaire, at, codes) for codes in parts])[pattern_of]


def _alone(parameters: Parameters, questionnaire: Questionnaire, at: int, codes: Codes) -> Floats:
    alone = Responses(questionnaire.of_scale(at), codes)
    of_scale = parameters.changed(
        items=parameters.items[questionnaire.item_slices[at]],
        guessing=alone.questionnaire.guessing,
        loadings=None,
        classes={},
    )
    typical = -rescore(of_scale, alone.by_scale).log_ratios

    def of_side(careless: bool) -> Floats:
        ratios = [latent.of_scale(questionnaire, at).log_ratios(alone) for latent in parameters.side(careless)]
        side = Side.of(np.column_stack(ratios if careless else [typical, *ratios]) / parameters.repetition)
        return side.mixed(parameters.shares(careless)).log_likelihood

    return of_side(careless=True) - of_side(careless=False)
