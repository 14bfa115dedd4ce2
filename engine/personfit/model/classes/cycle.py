"""Ratings that repeat a short sequence over and over."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from personfit.arrays import MISSING, Codes, Floats, log_sum_exp
from personfit.model.classes.base import Description, LatentClass, Outline
from personfit.model.classes.random import draw_at_random
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import Chance
from personfit.numerics.runtime import kernel

FEWEST_ITEMS = 20  # fewer may repeat by chance
SHORTEST_PERIOD = 2


@dataclass(frozen=True)
class Cycle(LatentClass):
    """Every period is equally likely."""

    longest_period: Annotated[int, Field(ge=SHORTEST_PERIOD, le=100)] = 12
    slips: Chance = 0.05  # the share of answers that are random instead

    name = "cycle"
    is_mechanical = True
    descriptions = (Description("random", "The answers repeat one short sequence, whatever the question asks"),)
    first_share = 0.01
    least_share = 0.002

    @classmethod
    def start(cls, outline: Outline) -> Self | None:
        return cls(cls.even_shares()) if outline.responses.questionnaire.is_rating.sum() >= FEWEST_ITEMS else None

    def log_ratios(self, responses: Responses) -> Floats:
        shown = np.ascontiguousarray(np.take_along_axis(responses.ratings, responses.order, axis=1))
        n_categories = responses.questionnaire.n_categories[responses.order]
        gains = np.log(self.slips + (1 - self.slips) * n_categories).astype(np.float32)
        by_period = _by_period(shown, n_categories.astype(np.int8), gains, np.log(self.slips), self.longest_period)
        return (log_sum_exp(by_period) - np.log(by_period.shape[1]))[:, None]

    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        codes = draw_at_random(questionnaire, n, rng)
        order = questionnaire.order
        formats = np.where(questionnaire.is_rating, questionnaire.n_categories, 0)
        periods = rng.integers(SHORTEST_PERIOD, self.longest_period + 1, n)
        for place, item in enumerate(order):
            earlier = order[np.maximum(place - periods, 0)]
            can_repeat = (place >= periods) & (formats[earlier] == questionnaire.n_categories[item])
            repeats = can_repeat & questionnaire.is_rating[item] & (rng.random(n) >= self.slips)
            codes[repeats, item] = codes[repeats, earlier[repeats]]
        return codes


@kernel
def _by_period(shown: Codes, n_categories: Codes, gains: np.ndarray, loss: float, longest_period: int) -> Floats:
    logs = np.zeros((len(shown), longest_period - SHORTEST_PERIOD + 1))
    for person in range(len(shown)):
        codes = shown[person]
        formats = n_categories[person % len(gains)]
        gain = gains[person % len(gains)]
        for period in range(SHORTEST_PERIOD, longest_period + 1):
            total = 0.0
            for first in range(len(codes) - period):
                second = np.uint64(first + period)  # unsigned, so that the loop vectorises
                comparable = (
                    (codes[first] != MISSING) & (codes[second] != MISSING) & (formats[first] == formats[second])
                )
                total += comparable * (gain[first] if codes[first] == codes[second] else loss)
            logs[person, period - SHORTEST_PERIOD] = total
    return logs
