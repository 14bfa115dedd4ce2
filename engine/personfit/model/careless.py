"""The careless classes, whose likelihoods have a closed form: random, and two families of content-blind ones.

A content-blind person draws every answer, as given and never re-keyed, from a distribution of their own
over the categories. With a Dirichlet prior on that distribution only the counts of the categories matter.
A *steady* person keeps one distribution throughout. A *shifting* one may change sides from scale to scale,
as people do between grids, and as answers appear when a file has flipped some scales' codes.
Beside them, the random class also holds the few who `zigzag`.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from itertools import product, starmap
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.caching import computed
from personfit.model import zigzag
from personfit.model.sample import Sample

# Categories lie on [-1, 1]. The centres are symmetric because files code their answers in either
# direction, and stop short of the ends, where they would swallow the honest zeros of symptom scales.
CENTRES, WIDTHS, CONCENTRATIONS = (-0.5, -0.25, 0.0, 0.25, 0.5), (0.3, 0.6, 2.0), (5.0, 30.0)
DICTIONARY = np.array(list(product(CENTRES, WIDTHS, CONCENTRATIONS)))
MIRRORED = np.arange(len(DICTIONARY)).reshape(len(CENTRES), -1)[::-1].ravel()
# Only concentrated entries shift: a distribution that varied freely by scale would mimic honest traits.
SHIFTING = np.flatnonzero((DICTIONARY[:, 0] >= 0) & (DICTIONARY[:, 2] == max(CONCENTRATIONS)))
BLIND = np.vstack([DICTIONARY, DICTIONARY[SHIFTING]])
# The uniform class, and the entries so wide and so concentrated that data cannot tell them from it.
AS_GOOD_AS_RANDOM = np.r_[1.0, (BLIND[:, 1:] == (max(WIDTHS), max(CONCENTRATIONS))).all(axis=1)]
UNIFORM_PART = 0.05
EQUAL_PART = 0.3  # of the content-blind share, so that a kind which is rare in this sample stays possible

Counts = dict[int, Ints]  # for each answer format (its number of categories): (rows, categories)


def even_composition(random: float) -> Floats:
    """Shares of the classes: random, the steady dictionary, the shifting entries."""
    return np.r_[random, np.full(len(BLIND), (1 - random) / len(BLIND))]


def class_shares(composition: Floats) -> Floats:
    """Spread part of the content-blind weight equally. The map is symmetric, so it also carries gradients."""
    blind = composition[1:]
    return np.concatenate([composition[:1], (1 - EQUAL_PART) * blind + EQUAL_PART * blind.mean()])


def chance_table(n_categories: Ints, guessing: Floats | None) -> Floats:
    """(items, categories): a random responder's probabilities. A scored item is right by a lucky guess."""
    table = (np.arange(n_categories.max()) < n_categories[:, None]) / n_categories[:, None]
    if guessing is not None:
        scored = guessing > 0
        table[scored, 0], table[scored, 1] = 1 - guessing[scored], guessing[scored]
    return table


@cache
def dirichlets(n_categories: int) -> Floats:
    """(dictionary entries, categories)."""
    centre, width, concentration = DICTIONARY.T[:, :, None]
    bell = np.exp(-(((np.linspace(-1, 1, n_categories) - centre) / width) ** 2) / 2)
    bell /= bell.sum(axis=1, keepdims=True)
    return concentration * ((1 - UNIFORM_PART) * bell + UNIFORM_PART / n_categories)


def answer_counts(codes: Codes, n_categories: Ints) -> Counts:
    formats = {k: codes[:, n_categories == k] for k in np.unique(n_categories).tolist()}
    return {k: np.stack([(own == category).sum(axis=1) for category in range(k)], axis=1) for k, own in formats.items()}


def blind_log_likelihoods(counts: Counts, n_rows: int) -> Floats:
    """(rows, dictionary entries): Dirichlet-multinomial probabilities of the answer sequences."""
    total = np.zeros((n_rows, len(DICTIONARY)))
    for k, count in counts.items():
        alpha, answered = dirichlets(k), count.sum(axis=1)
        times = np.arange(answered.max() + 1)[:, None]
        for part, chosen in zip(alpha.T, count.T):
            total += (gammaln(part + times) - gammaln(part)).take(chosen, axis=0)
        total -= (gammaln(alpha.sum(axis=1) + times) - gammaln(alpha.sum(axis=1))).take(answered, axis=0)
    return total


class ByClass(NamedTuple):
    relative: Floats  # (cases, classes): the likelihood over that in the case's best class
    best: Floats  # the log of the best

    def mixed(self, composition: Floats) -> Floats:
        return self.best + np.log(np.einsum("pc,c->p", self.relative, class_shares(composition)))


class CarelessClasses:
    """What does not depend on the parameters is computed once."""

    def __init__(self, sample: Sample, guessing: Floats | None = None) -> None:
        self.sample = sample
        self.guessing = [None if guessing is None else guessing[items] for items in sample.item_slices]

    @computed
    def random(self) -> Floats:
        return reduce(np.add, map(self._random, range(len(self.guessing))))

    def log_likelihood(self, composition: Floats | None) -> Floats:
        return self.random if composition is None else self._whole.mixed(composition)

    def running(self, order: Iterable[int]) -> Iterator[ByClass]:
        """For the first of these scales, for the first two, and so on."""
        return starmap(_by_class, self._sums(order))

    def posterior(self, composition: Floats) -> Floats:
        """(cases, classes), given that the case is careless."""
        joint = self._whole.relative * class_shares(composition)
        return joint / joint.sum(axis=1, keepdims=True)

    def derivative(self, composition: Floats, weights: Floats) -> Floats:
        relative = self._whole.relative
        mixed = np.einsum("pc,c->p", relative, class_shares(composition))
        return class_shares(np.einsum("p,pc->c", weights / mixed, relative))

    @computed
    def _whole(self) -> ByClass:
        return _by_class(*deque(self._sums(range(len(self.guessing))), maxlen=1).pop())

    def _random(self, s: int) -> Floats:
        scale = self.sample.scales[s]
        chances = chance_table(scale.n_categories, self.guessing[s])
        return scale.summed(np.log(chances + (chances == 0)))[self.sample.pattern_of[s]]

    def _sums(self, order: Iterable[int]) -> Iterator[tuple[Floats, Floats, Counts, Floats]]:
        n_cases = len(self.sample)
        random, scored, shifting = np.zeros(n_cases), np.zeros(n_cases), np.zeros((n_cases, len(SHIFTING)))
        zigzagging, rated = np.zeros(n_cases), np.zeros(n_cases, int)
        counts: Counts = {}
        for s in order:
            scale, pattern_of, guessing = self.sample.scales[s], self.sample.pattern_of[s], self.guessing[s]
            chance = self._random(s)
            random += chance
            if guessing is not None and guessing.any():
                scored += chance  # right and wrong are not places on the screen, so there is nothing to favour
            else:
                own = answer_counts(scale.codes, scale.n_categories)
                counts |= {k: counts.get(k, 0) + count.take(pattern_of, axis=0) for k, count in own.items()}
                blind = blind_log_likelihoods(own, len(scale))
                either_side = np.logaddexp(blind[:, SHIFTING], blind[:, MIRRORED[SHIFTING]]) - np.log(2)
                shifting += either_side.take(pattern_of, axis=0)
                if zigzag.is_possible(scale):
                    zigzagging += zigzag.log_ratio_to_random(scale)[pattern_of]
                    rated += (scale.codes != MISSING).sum(axis=1)[pattern_of]
            yield random + zigzag.gain(zigzagging, rated), scored, counts, shifting


def _by_class(random: Floats, scored: Floats, counts: Counts, shifting: Floats) -> ByClass:
    logs = np.column_stack([random - scored, blind_log_likelihoods(counts, len(random)), shifting])
    best = logs.max(axis=1)
    logs -= best[:, None]
    return ByClass(np.exp(np.maximum(logs, -600, out=logs), out=logs), best + scored)
