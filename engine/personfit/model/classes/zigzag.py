"""Ratings that walk across the categories a step at a time, and turn or start again at the end."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.model.classes.base import Description, LatentClass, Outline
from personfit.model.classes.random import draw_at_random
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import Chance
from personfit.numerics.runtime import kernel

FEWEST_ITEMS = 15  # a short scale of ever harder items makes an honest staircase
FEWEST_CATEGORIES = 3


@dataclass(frozen=True)
class Zigzag(LatentClass):
    slips: Chance = 0.1  # the share of answers that are random instead
    fresh_starts: Chance = 0.5  # the same, for the first answer on another scale

    name = "zigzag"
    is_mechanical = True
    descriptions = (Description("random", "The answers zigzag a step at a time, whatever the question asks"),)
    first_share = 0.01
    least_share = 0.002

    @classmethod
    def start(cls, outline: Outline) -> Self | None:
        n_walkable = np.count_nonzero(outline.responses.questionnaire.n_categories >= FEWEST_CATEGORIES)
        return cls(cls.even_shares()) if n_walkable >= FEWEST_ITEMS else None

    def log_ratios(self, responses: Responses) -> Floats:
        questionnaire = responses.questionnaire
        items = questionnaire.n_categories, questionnaire.scale_of_item
        return _log_ratios(responses.ratings, responses.order, *items, self.slips, self.fresh_starts)[:, None]

    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        codes = draw_at_random(questionnaire, n, rng)
        n_categories = questionnaire.n_categories
        for row in codes:
            step = 0
            for last, item in zip(questionnaire.order, questionnaire.order[1:]):
                if n_categories[item] != n_categories[last] or n_categories[item] < FEWEST_CATEGORIES:
                    step = 0
                    continue
                is_new_scale = questionnaire.scale_of_item[item] != questionnaire.scale_of_item[last]
                if rng.random() >= (self.fresh_starts if is_new_scale else self.slips):
                    row[item] = _next_places(int(row[last]), step, int(n_categories[item]))[rng.integers(2)]
                step = _step(int(row[last]), int(row[item]), int(n_categories[item]))
        return codes


@kernel
def _step(before: int, after: int, n_categories: int) -> int:
    """+1 or -1 for a step, which may go round from one end to the other; 0 for anything else."""
    distance = (after - before) % n_categories
    return 1 if distance == 1 else -1 if distance == n_categories - 1 else 0


@kernel
def _next_places(place: int, step: int, n_categories: int) -> tuple[int, int]:
    """Two equally likely places, which are the same in the middle of a walk."""
    if step != 0 and 0 <= place + step < n_categories:
        return place + step, place + step
    return (place + 1) % n_categories, (place - 1) % n_categories


@kernel
def _log_ratios(
    codes: Codes, order: Ints, n_categories: Ints, scale: Ints, slips: float, fresh_starts: float
) -> Floats:
    logs = np.zeros(len(codes))
    for person in range(len(codes)):
        last = -1
        step = 0
        ratio = 1.0
        for item in order[person % len(order)]:
            place = int(codes[person, item])
            if place == MISSING:
                continue
            k = n_categories[item]
            if last < 0 or n_categories[last] != k or k < FEWEST_CATEGORIES:
                step = 0
            else:
                last_place = int(codes[person, last])
                first, second = _next_places(last_place, step, k)
                at_random = slips if scale[item] == scale[last] else fresh_starts
                ratio *= at_random + (1 - at_random) * k * (0.5 * (place == first) + 0.5 * (place == second))
                step = _step(last_place, place, k)
            last = item
            if not 1e-100 < ratio < 1e100:
                logs[person] += np.log(ratio)
                ratio = 1.0
        logs[person] += np.log(ratio)
    return logs
