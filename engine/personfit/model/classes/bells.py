"""Answers drawn from a person's own distribution over the categories, which is a Dirichlet about a bell.

Only the counts of the categories then matter. Categories lie on [-1, 1], and each answer format has its own draw.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from personfit.arrays import Codes, Floats, Ints
from personfit.model.classes.base import Description
from personfit.model.classes.random import AT_RANDOM, draw_from
from personfit.model.responses import Questionnaire
from personfit.model.stored import Chance, Moderates, Positives
from personfit.numerics.tallies import Tallies, urn_log_likelihoods

ONE_LINE = Description("straight line", "Nearly every answer is the same, whatever the question asks")
CONTENT_BLIND = (
    ONE_LINE,
    Description("random", "Nearly every answer is at one end or the other, with little relation to the questions"),
    AT_RANDOM,
    Description("one-sided", "The answers lean to one side, whatever the question asks"),
    Description("midpoint", "The answers stay near the middle, even on questions where most people take a side"),
)
NEARLY_ALL = 0.85
RANDOM_SPREAD = 0.8  # of a uniform distribution's SD
OFF_CENTRE = 0.25


@dataclass(frozen=True)
class Bells:
    """An entry for each combination of a width, a concentration and a centre, the last changing fastest."""

    widths: Positives
    concentrations: Positives
    centres: Moderates
    uniform_part: Chance = 0.05

    def __len__(self) -> int:
        return self.n_shapes * len(self.centres)

    @property
    def n_shapes(self) -> int:
        return len(self.widths) * len(self.concentrations)

    def dirichlets(self, n_categories: int) -> Floats:
        """(categories, entries)."""
        width, concentration, centre = np.array(list(product(self.widths, self.concentrations, self.centres))).T
        distances = ((np.linspace(-1, 1, n_categories)[:, None] - centre) / width) ** 2
        bell = np.exp((distances.min(axis=0) - distances) / 2)
        return concentration * ((1 - self.uniform_part) * bell / bell.sum(axis=0) + self.uniform_part / n_categories)

    def log_ratios(self, tallies: Tallies) -> Floats:
        """(tallies, entries): the log-likelihood, less that of answering at random."""
        total = np.zeros((len(tallies.group), len(self)))
        for n_categories, counts in tallies.counts.items():
            total += urn_log_likelihoods(counts, self.dirichlets(n_categories))
            total += np.log(n_categories) * counts.sum(axis=1)[:, None]
        return total

    def fill(
        self, codes: Codes, questionnaire: Questionnaire, items: slice, entries: Ints, rng: np.random.Generator
    ) -> None:
        """Draw the ratings among these items anew, each person by their entry."""
        chosen = np.arange(len(questionnaire))[items][questionnaire.is_rating[items]]
        for n_categories in np.unique(questionnaire.n_categories[chosen]):
            alike = chosen[questionnaire.n_categories[chosen] == n_categories]
            habit = rng.gamma(self.dirichlets(n_categories).T[entries])
            codes[:, alike] = draw_from(habit[:, None].repeat(len(alike), axis=1), rng)


def content_blind_habit(by_scale: Tallies) -> Ints:
    """Each person's position in `CONTENT_BLIND`. Taken by scale, since people change their place between grids."""
    sums = np.zeros((6, len(by_scale.group)))
    for n_categories, counts in by_scale.counts.items():
        places = np.linspace(-1, 1, n_categories)
        n = counts.sum(axis=1)
        mean = counts @ places / np.maximum(n, 1)
        squares = np.maximum(counts @ places**2 - n * mean**2, 0)
        sums += [
            n,
            np.maximum(n - 1, 0),
            np.maximum(counts.max(axis=1) - 1, 0),
            (counts[:, 0] + counts[:, -1]) * (n_categories > 3),
            squares / places.var(),
            np.maximum(n * mean**2 - squares / np.maximum(n - 1, 1), 0),
        ]
    answered, pairs, repeats, at_ends, spread, lean = by_scale.by_person(sums.T).T
    is_spread = spread >= RANDOM_SPREAD**2 * pairs
    habits = [
        repeats >= NEARLY_ALL * pairs,
        is_spread & (at_ends > NEARLY_ALL * answered),
        is_spread,
        lean > OFF_CENTRE**2 * answered,
    ]
    return np.select(habits, range(len(habits)), len(habits))
