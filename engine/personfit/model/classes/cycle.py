"""Ratings that repeat a short sequence over and over."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, Ints, log_sum_exp
from personfit.model.classes.base import Description, LatentClass, Outline
from personfit.model.classes.random import draw_at_random
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import Array, Chance
from personfit.numerics.runtime import kernel

FEWEST_ITEMS = 20  # fewer may repeat by chance
PERIODS = np.arange(2, 13)


@dataclass(frozen=True)
class Cycle(LatentClass):
    """Each of the periods is equally likely."""

    periods: Annotated[Ints, Array(1, 2, 100, int)]
    slips: Chance = 0.05  # the share of answers that are random instead

    name = "cycle"
    is_mechanical = True
    descriptions = (Description("random", "The answers repeat one short sequence, whatever the question asks"),)
    first_share = 0.01
    least_share = 0.002

    @classmethod
    def start(cls, outline: Outline) -> Self | None:
        """Without the periods at which most people repeat themselves: there the questions repeat too."""
        responses = outline.responses
        if responses.questionnaire.is_rating.sum() < FEWEST_ITEMS:
            return None
        repeats = cls(cls.even_shares(), PERIODS)._by_period(responses) > 0
        periods = PERIODS[np.average(repeats, axis=0, weights=responses.weights) < 0.5]
        return cls(cls.even_shares(), periods) if len(periods) else None

    def log_ratios(self, responses: Responses) -> Floats:
        return (log_sum_exp(self._by_period(responses)) - np.log(len(self.periods)))[:, None]

    def _by_period(self, responses: Responses) -> Floats:
        shown = np.ascontiguousarray(np.take_along_axis(responses.ratings, responses.order, axis=1))
        n_categories = responses.questionnaire.n_categories[responses.order]
        gains = np.log(self.slips + (1 - self.slips) * n_categories).astype(np.float32)
        return _period_log_ratios(shown, n_categories.astype(np.int8), gains, np.log(self.slips), self.periods)

    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        codes = draw_at_random(questionnaire, n, rng)
        order = questionnaire.order
        formats = np.where(questionnaire.is_rating, questionnaire.n_categories, 0)
        periods = rng.choice(self.periods, n)
        for place, item in enumerate(order):
            earlier = order[np.maximum(place - periods, 0)]
            can_repeat = (place >= periods) & (formats[earlier] == questionnaire.n_categories[item])
            repeats = can_repeat & questionnaire.is_rating[item] & (rng.random(n) >= self.slips)
            codes[repeats, item] = codes[repeats, earlier[repeats]]
        return codes


@kernel
def _period_log_ratios(shown: Codes, n_categories: Codes, gains: np.ndarray, loss: float, periods: Ints) -> Floats:
    logs = np.zeros((len(shown), len(periods)))
    for person in range(len(shown)):
        codes = shown[person]
        formats = n_categories[person % len(gains)]
        gain = gains[person % len(gains)]
        for at, period in enumerate(periods):
            total = 0.0
            for first in range(len(codes) - period):
                second = np.uint64(first + period)  # unsigned, so that the loop vectorises
                comparable = (
                    (codes[first] != MISSING) & (codes[second] != MISSING) & (formats[first] == formats[second])
                )
                total += comparable * (gain[first] if codes[first] == codes[second] else loss)
            logs[person, at] = total
    return logs
