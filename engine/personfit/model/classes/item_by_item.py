"""Each rating drawn from its item's own distribution, with no regard to the others, as a simple bot does."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from personfit.arrays import MISSING, Codes, Floats
from personfit.model.classes.base import Description, LatentClass, Outline
from personfit.model.classes.random import chance_table, draw_from
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import ChanceTable
from personfit.numerics.tallies import sum_rows

FEWEST_ITEMS = 15  # on fewer, it cannot be told from typical people near the average
IMAGINED_ANSWERS = 0.5  # in each category


@dataclass(frozen=True)
class ItemByItem(LatentClass):
    chances: ChanceTable  # (items, categories)

    name = "item by item"
    has_degrees = False  # to be somewhat like it is only to be average
    descriptions = (
        Description("random", "Each answer is a common one, but similar questions do not get similar answers"),
    )
    first_share = 0.02
    least_share = 0.005

    @classmethod
    def start(cls, outline: Outline) -> Self | None:
        questionnaire = outline.responses.questionnaire
        if questionnaire.is_rating.sum() < FEWEST_ITEMS:
            return None
        guesses = chance_table(questionnaire.n_categories, questionnaire.guessing)
        chances = np.where(questionnaire.is_rating[:, None], item_margins(outline), guesses)
        return cls(cls.even_shares(), chances)

    def log_ratios(self, responses: Responses) -> Floats:
        return independent_log_ratios(responses.questionnaire, responses.codes, self.chances)

    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        return draw_from(np.broadcast_to(self.chances, (n, *self.chances.shape)), rng)

    def suits(self, questionnaire: Questionnaire) -> bool:
        return len(self.shares) == 1 and are_chances_for(questionnaire, self.chances)

    def of_scale(self, questionnaire: Questionnaire, scale: int) -> Self:
        return replace(self, chances=self.chances[questionnaire.item_slices[scale]])


def item_margins(outline: Outline) -> Floats:
    """(items, categories): the share of the sample that chose each."""
    n_categories = outline.responses.questionnaire.n_categories
    width = n_categories.max()
    counts = [np.bincount(codes - MISSING, outline.weights, width + 1)[1:] for codes in outline.responses.codes.T]
    smoothed = counts + IMAGINED_ANSWERS * (np.arange(width) < n_categories[:, None])
    return smoothed / smoothed.sum(axis=1, keepdims=True)


def independent_log_ratios(questionnaire: Questionnaire, codes: Codes, chances: Floats) -> Floats:
    """(persons, 1): of answers drawn from an (items, categories) table, to answers at random."""
    at_random = chance_table(questionnaire.n_categories, questionnaire.guessing)
    ratios = np.divide(chances[:, : at_random.shape[1]], at_random, out=np.ones(at_random.shape), where=at_random > 0)
    table = np.pad(np.log(ratios), [(0, 0), (1, 0)])  # the first column is for a missing answer
    rows = codes + (np.arange(len(table)) * table.shape[1] - MISSING)
    return sum_rows(table.reshape(-1, 1), np.ascontiguousarray(rows))


def are_chances_for(questionnaire: Questionnaire, chances: Floats) -> bool:
    """Whether the table gives a chance to every category that is offered, and to no other."""
    return np.array_equal(chances > 0, chance_table(questionnaire.n_categories, None) > 0)
