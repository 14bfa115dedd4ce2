"""The same place on the screen throughout, or throughout each scale. On a test that is the same letter.

Every place is equally likely. So a popular end of the scale, such as the zeros of a symptom scale, draws people into
this class only where it is many times as common as honest answers would make it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, log_sum_exp
from personfit.model.classes.base import LatentClass, Outline
from personfit.model.classes.bells import ONE_LINE
from personfit.model.classes.random import draw_at_random
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import Chance
from personfit.numerics.tallies import Tallies, tallies_of

THROUGHOUT, BY_SCALE = range(2)


@dataclass(frozen=True)
class StraightLine(LatentClass):
    slips: Chance = 0.03  # the share of answers that are random instead

    name = "straight line"
    is_mechanical = True
    descriptions = (ONE_LINE,)
    first_share = 0.06
    least_share = 0.02

    @classmethod
    def start(cls, outline: Outline) -> Self:
        return cls(cls.even_shares(2))

    def log_ratios(self, responses: Responses) -> Floats:
        ratios = np.hstack([self._log_ratios(responses.rating_tallies), self._log_ratios(responses.scale_tallies)])
        if responses.chosen is None:
            return ratios
        questionnaire = responses.questionnaire
        letters = np.where(responses.codes == MISSING, MISSING, responses.chosen)
        n_letters = np.maximum(questionnaire.options, letters.max(initial=0) + 1)
        return ratios + self._log_ratios(tallies_of(letters, n_letters, questionnaire.scale_of_item))

    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        scale = questionnaire.scale_of_item * (variant == BY_SCALE)
        _, line_of_item = np.unique([scale, questionnaire.n_categories], axis=1, return_inverse=True)
        places = rng.random((n, line_of_item.max() + 1))[:, line_of_item.ravel()]
        keeps_to_it = questionnaire.is_rating & (rng.random(places.shape) >= self.slips)
        lines = (places * questionnaire.n_categories).astype(np.int8)
        return np.where(keeps_to_it, lines, draw_at_random(questionnaire, n, rng))

    def suits(self, questionnaire: Questionnaire) -> bool:
        return len(self.shares) == 2

    def _log_ratios(self, tallies: Tallies) -> Floats:
        total = np.zeros(len(tallies.group))
        for n_places, counts in tallies.counts.items():
            gain = np.log1p((1 - self.slips) * n_places / self.slips)
            total += log_sum_exp(counts * gain) - np.log(n_places) + counts.sum(axis=1) * np.log(self.slips)
        return tallies.by_person(total[:, None])
