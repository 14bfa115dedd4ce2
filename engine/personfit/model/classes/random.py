"""The mixture paper's class: every category is equally likely, and a scored item is right by a lucky guess."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from personfit.arrays import Codes, Floats, Ints
from personfit.model.classes.base import Description, LatentClass, Outline
from personfit.model.responses import Questionnaire, Responses

AT_RANDOM = Description(
    "random", "The answers jump about with little relation to the questions, as if chosen at random"
)


@dataclass(frozen=True)
class Random(LatentClass):
    name = "random"
    descriptions = (AT_RANDOM,)
    first_share = 0.25
    least_share = 0.02

    @classmethod
    def start(cls, outline: Outline) -> Self:
        return cls(cls.even_shares())

    def log_ratios(self, responses: Responses) -> Floats:
        return np.zeros((len(responses), 1))

    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        return draw_at_random(questionnaire, n, rng)


def chance_table(n_categories: Ints, guessing: Floats | None) -> Floats:
    """(items, categories): a random responder's probabilities."""
    table = (np.arange(n_categories.max()) < n_categories[:, None]) / n_categories[:, None]
    if guessing is not None:
        scored = guessing > 0
        table[scored, 0] = 1 - guessing[scored]
        table[scored, 1] = guessing[scored]
    return table


def draw_from(chances: Floats, rng: np.random.Generator) -> Codes:
    """A category for each distribution along the last axis."""
    below = chances.cumsum(axis=-1)
    return (rng.random((*chances.shape[:-1], 1)) * below[..., -1:] > below).sum(axis=-1).astype(np.int8)


def draw_at_random(questionnaire: Questionnaire, n: int, rng: np.random.Generator) -> Codes:
    """The answers of n random responders."""
    table = chance_table(questionnaire.n_categories, questionnaire.guessing)
    return draw_from(np.broadcast_to(table, (n, *table.shape)), rng)
