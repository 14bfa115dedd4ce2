"""Honest people who read, and rate all items of a scale alike.

On each scale the person has a centre, about which the *keyed* ratings scatter. So ignoring a reversed item is
evidence of carelessness, in proportion, and so is one answer across scales that honest people answer differently.
Where all items point one way this class nearly coincides with the content-blind ones, and the answers settle little.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from personfit.arrays import MISSING, Codes, Floats, log_sum_exp, turned
from personfit.model.classes.base import Description, LatentClass, Outline
from personfit.model.classes.bells import Bells
from personfit.model.classes.item_by_item import are_chances_for, independent_log_ratios, item_margins
from personfit.model.classes.random import draw_from
from personfit.model.grid import grid_of
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import Chances, ChanceTable, Flags, Loadings, Moderates
from personfit.numerics.tallies import Tallies, tallies_of

# The centres pass the ends, so that a bell can lie wholly on an end category.
BELLS = Bells(np.array([0.12, 0.3]), np.array([5.0, 30.0]), np.linspace(-1.2, 1.2, 19))
GENERAL = grid_of(7, 2.7)
SMOOTHING = 0.15  # of the sample's scale means


@dataclass(frozen=True)
class OneOpinion(LatentClass):
    """A variant for each shape of the bells. Centres follow the sample's scale means, joined by a general factor."""

    bells: Bells
    is_reversed: Flags  # by item
    centre_chances: ChanceTable  # (scales, centres)
    loadings: Loadings
    general_nodes: Moderates
    general_weights: Chances
    margins: ChanceTable  # (items, categories), for scored items, on which nobody has an opinion

    name = "one opinion"
    is_careless = False
    descriptions = (
        Description("", "someone who reads, and has one opinion on each topic, could answer much the same"),
    )
    first_share = 0.15
    least_share = 0.05

    @classmethod
    def start(cls, outline: Outline) -> Self | None:
        responses = outline.responses
        if not responses.questionnaire.is_rating.any():
            return None
        tallies = _keyed_tallies(responses, outline.is_reversed)
        answered = sum(counts.sum(axis=1) for counts in tallies.counts.values())
        totals = sum(counts @ np.linspace(-1, 1, k) for k, counts in tallies.counts.items())
        nearness = np.exp(-((((totals / np.maximum(answered, 1))[:, None] - BELLS.centres) / SMOOTHING) ** 2) / 2)
        weights = outline.weights.repeat(tallies.tally_of.shape[1])
        persons = np.bincount(tallies.tally_of.ravel(), weights) * (answered > 0)
        counts = np.full((tallies.tally_of.shape[1], len(BELLS.centres)), 1 / len(BELLS.centres))
        np.add.at(counts, tallies.group, nearness * (persons / nearness.sum(axis=1))[:, None])
        return cls(
            cls.even_shares(BELLS.n_shapes),
            BELLS,
            outline.is_reversed,
            counts / counts.sum(axis=1, keepdims=True),
            outline.loadings,
            GENERAL.theta,
            GENERAL.weights,
            item_margins(outline),
        )

    def log_ratios(self, responses: Responses) -> Floats:
        tallies = _keyed_tallies(responses, self.is_reversed)
        by_centre = self.bells.log_ratios(tallies).reshape(len(tallies.group), self.bells.n_shapes, -1)
        largest = by_centre.max(axis=2, keepdims=True)
        by_node = np.log(np.exp(by_centre - largest) @ self._centres_given_general()[tallies.group]) + largest
        joined = tallies.by_person(by_node.reshape(len(by_node), -1)).reshape(len(responses), *by_node.shape[1:])
        ratios = log_sum_exp(joined + np.log(self.general_weights))
        questionnaire = responses.questionnaire
        if questionnaire.is_rating.all():
            return ratios
        scored = np.where(questionnaire.is_rating, MISSING, responses.codes)
        return ratios + independent_log_ratios(questionnaire, scored, self.margins)

    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        codes = draw_from(np.broadcast_to(self.margins, (n, *self.margins.shape)), rng)
        nodes = draw_from(np.tile(self.general_weights, (n, 1)), rng)
        for items, chances in zip(questionnaire.item_slices, self._centres_given_general()):
            entries = variant * len(self.bells.centres) + draw_from(chances.T[nodes], rng).astype(int)
            self.bells.fill(codes, questionnaire, items, entries, rng)
        return turned(codes, questionnaire.n_categories, self.is_reversed & questionnaire.is_rating)

    def suits(self, questionnaire: Questionnaire) -> bool:
        return (
            len(self.shares) == self.bells.n_shapes
            and len(self.is_reversed) == len(questionnaire)
            and self.centre_chances.shape == (len(questionnaire.scale_sizes), len(self.bells.centres))
            and len(self.loadings) == len(questionnaire.scale_sizes)
            and len(self.general_nodes) == len(self.general_weights)
            and are_chances_for(questionnaire, self.margins)
        )

    def of_scale(self, questionnaire: Questionnaire, scale: int) -> Self:
        items = questionnaire.item_slices[scale]
        return replace(
            self,
            is_reversed=self.is_reversed[items],
            centre_chances=self.centre_chances[[scale]],
            loadings=np.zeros(1),
            general_nodes=np.zeros(1),
            general_weights=np.ones(1),
            margins=self.margins[items],
        )

    def _centres_given_general(self) -> Floats:
        """(scales, centres, nodes), by a Gaussian copula."""
        cuts = ndtri(np.clip(self.centre_chances.cumsum(axis=1)[:, :-1, None], 0, 1))
        loadings = self.loadings[:, None, None]
        below = ndtr((cuts - loadings * self.general_nodes) / np.sqrt(1 - loadings**2))
        return np.maximum(np.diff(below, axis=1, prepend=0, append=1), 1e-12)


def _keyed_tallies(responses: Responses, is_reversed: np.ndarray) -> Tallies:
    questionnaire = responses.questionnaire
    keyed = turned(responses.ratings, questionnaire.n_categories, is_reversed)
    return tallies_of(keyed, questionnaire.n_categories, questionnaire.scale_of_item)
