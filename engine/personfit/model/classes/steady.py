"""Content-blind answering: every rating, as given and never re-keyed, comes from one distribution of the person's."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from personfit.arrays import Codes, Floats, Ints
from personfit.model.classes.base import LatentClass, Outline
from personfit.model.classes.bells import CONTENT_BLIND, Bells, content_blind_habit
from personfit.model.classes.random import draw_at_random
from personfit.model.responses import Questionnaire, Responses

# The centres are symmetric because files code their answers in either direction. They stop short of the ends,
# where they would swallow the honest zeros of symptom scales.
BELLS = Bells(np.array([0.3, 0.6, 2.0]), np.array([5.0, 30.0]), np.array([-0.5, -0.25, 0.0, 0.25, 0.5]))


@dataclass(frozen=True)
class Steady(LatentClass):
    """A variant for each entry of the bells."""

    bells: Bells

    name = "steady"
    descriptions = CONTENT_BLIND
    first_share = 0.5
    least_share = 0.05

    @classmethod
    def start(cls, outline: Outline) -> Self | None:
        return cls(cls.even_shares(len(BELLS)), BELLS) if outline.responses.questionnaire.is_rating.any() else None

    def log_ratios(self, responses: Responses) -> Floats:
        return responses.rating_tallies.by_person(self.bells.log_ratios(responses.rating_tallies))

    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        codes = draw_at_random(questionnaire, n, rng)
        self.bells.fill(codes, questionnaire, slice(None), np.full(n, variant), rng)
        return codes

    def describe(self, responses: Responses) -> Ints:
        return content_blind_habit(responses.scale_tallies)

    def suits(self, questionnaire: Questionnaire) -> bool:
        return len(self.shares) == len(self.bells)
