"""Content-blind answering that may change sides from scale to scale.

People do so between grids, and answers appear so when a file has flipped some scales' codes.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from personfit.arrays import Codes, Floats
from personfit.model.classes.base import Outline
from personfit.model.classes.bells import Bells
from personfit.model.classes.random import draw_at_random
from personfit.model.classes.steady import Steady
from personfit.model.responses import Questionnaire, Responses

# Only concentrated bells shift: a distribution that varied freely by scale would mimic honest traits.
BELLS = Bells(np.array([0.3, 0.6, 2.0]), np.array([30.0]), np.array([0.0, 0.25, 0.5]))


@dataclass(frozen=True)
class Shifting(Steady):
    name = "shifting"
    first_share = 0.15
    least_share = 0.02

    @classmethod
    def start(cls, outline: Outline) -> Self | None:
        return cls(cls.even_shares(len(BELLS)), BELLS) if outline.responses.questionnaire.is_rating.any() else None

    def log_ratios(self, responses: Responses) -> Floats:
        tallies = responses.scale_tallies
        either_side = np.logaddexp(self.bells.log_ratios(tallies), self._mirrored.log_ratios(tallies))
        return tallies.by_person(either_side - np.log(2))

    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        codes = draw_at_random(questionnaire, n, rng)
        mirrored = codes.copy()
        for items in questionnaire.item_slices:
            self.bells.fill(codes, questionnaire, items, np.full(n, variant), rng)
            self._mirrored.fill(mirrored, questionnaire, items, np.full(n, variant), rng)
        changes_side = rng.random((n, len(questionnaire.scale_sizes))) < 0.5
        return np.where(changes_side[:, questionnaire.scale_of_item], mirrored, codes)

    @property
    def _mirrored(self) -> Bells:
        return replace(self.bells, centres=-self.bells.centres)
