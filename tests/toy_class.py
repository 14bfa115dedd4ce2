"""A whole latent class in one module: people who toss a coin between the two end categories."""

from dataclasses import dataclass

import numpy as np

from personfit.model.classes.base import Description, LatentClass
from personfit.model.classes.item_by_item import independent_log_ratios
from personfit.model.classes.random import chance_table, draw_from
from personfit.model.stored import Chance


@dataclass(frozen=True)
class Ends(LatentClass):
    slips: Chance = 0.02

    name = "ends"
    descriptions = (Description("ends", "The answers are tossed between the ends"),)
    first_share = 0.05
    least_share = 0.005

    @classmethod
    def start(cls, outline):
        return cls(cls.even_shares())

    def log_ratios(self, responses):
        return independent_log_ratios(responses.questionnaire, responses.codes, self._chances(responses.questionnaire))

    def draw(self, questionnaire, variant, n, rng):
        return draw_from(np.tile(self._chances(questionnaire), (n, 1, 1)), rng)

    def _chances(self, questionnaire):
        chances = self.slips * chance_table(questionnaire.n_categories, None)
        chances[:, 0] += (1 - self.slips) / 2
        chances[np.arange(len(chances)), questionnaire.n_categories - 1] += (1 - self.slips) / 2
        return chances
