"""A whole-survey model for items that are known, without any respondents."""

from dataclasses import replace

import numpy as np

from personfit.model.parameters import Parameters
from personfit.model.responses import Questionnaire, Responses
from personfit.model.sample import sample_from
from personfit.model.starts import with_classes
from personfit.simulation import draw_whole_survey
from personfit.verdict.survey_model import SurveyModel

IMAGINED_PERSONS = 2000


def imagined_model(questionnaire: Questionnaire, typical: Parameters, prevalence: float) -> SurveyModel:
    """With each class as persons drawn from this typical class suggest it, at its first share."""
    codes = draw_whole_survey(typical, questionnaire.scale_sizes, IMAGINED_PERSONS, np.random.default_rng(0))
    sample = sample_from(Responses(questionnaire, codes))
    parameters = with_classes(replace(typical, classes={}, prevalence=prevalence), sample, sample.weights)
    return SurveyModel.of_answers(questionnaire, parameters)
