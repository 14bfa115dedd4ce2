"""The same place on the screen throughout, or throughout each scale. On a test that is the same letter.

Every place is equally likely. So a popular end of the scale, such as the zeros of a symptom scale, draws people into
this class only where it is many times as common as honest answers would make it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, Ints, log_sum_exp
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
        return ratios if responses.chosen is None else ratios + self._of_letters(responses)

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
        by_format = [self._of_counts(counts, n_places) for n_places, counts in tallies.counts.items()]
        return tallies.by_person(np.sum(by_format, axis=0)[:, None])

    def _of_letters(self, responses: Responses) -> Floats:
        """(persons, 1). Only a person's commonest letters count as options, so others' stray ones change nothing."""
        assert responses.chosen is not None
        questionnaire = responses.questionnaire
        total = np.zeros((len(responses), 1))
        for items in questionnaire.item_slices:
            if n_options := int(questionnaire.options[items.start]):
                letters = np.where(responses.codes[:, items] == MISSING, MISSING, responses.chosen[:, items])
                n_letters = max(n_options, int(letters.max(initial=0)) + 1)
                n_items = letters.shape[1]
                tallies = tallies_of(letters, np.full(n_items, n_letters), np.zeros(n_items, int))
                commonest_first = -np.sort(-tallies.counts[n_letters])
                total += tallies.by_person(self._of_counts(commonest_first, n_options)[:, None])
        return total

    def _of_counts(self, counts: Ints, n_places: int) -> Floats:
        """For each row of counts, whose first columns are the places that the line may keep."""
        gain = np.log1p((1 - self.slips) * n_places / self.slips)
        return log_sum_exp(counts[:, :n_places] * gain) - np.log(n_places) + counts.sum(axis=1) * np.log(self.slips)
