"""The careless classes, whose likelihoods have a closed form: random, and a dictionary of content-blind ones.

A content-blind person draws every answer, as given and never re-keyed, from a distribution of their own
over the categories. With a Dirichlet prior on that distribution only the counts of the categories matter.
"""

from functools import cache, cached_property
from itertools import product

import numpy as np
from scipy.special import gammaln

from personfit.arrays import Floats, Ints
from personfit.models.sample import Sample

# Categories lie on [-1, 1]. The centres are symmetric because files code their answers in either
# direction, and stop short of the ends, where they would swallow the honest zeros of symptom scales.
CENTRES, WIDTHS, CONCENTRATIONS = (0.0, -0.25, 0.25, -0.5, 0.5), (0.3, 0.6, 2.0), (5.0, 30.0)
DICTIONARY = np.array(list(product(CENTRES, WIDTHS, CONCENTRATIONS)))
UNIFORM_PART = 0.05
EQUAL_PART = 0.3  # of the content-blind share, so that a kind which is rare in this sample stays possible


@cache
def dirichlets(n_categories: int) -> Floats:
    """(dictionary entries, categories)."""
    centre, width, concentration = DICTIONARY.T[:, :, None]
    bell = np.exp(-(((np.linspace(-1, 1, n_categories) - centre) / width) ** 2) / 2)
    bell /= bell.sum(axis=1, keepdims=True)
    return concentration * ((1 - UNIFORM_PART) * bell + UNIFORM_PART / n_categories)


def answer_counts(sample: Sample, scales: list[int] | range) -> dict[int, Ints]:
    """For each answer format (its number of categories): how often each case chose each category."""
    counts: dict[int, Ints] = {}
    for s in scales:
        scale = sample.scales[s]
        for k in np.unique(scale.n_categories).tolist():
            codes = scale.codes[:, scale.n_categories == k]
            by_pattern = np.stack([(codes == category).sum(axis=1) for category in range(k)], axis=1)
            counts[k] = counts.get(k, 0) + by_pattern[sample.pattern_of[s]]
    return counts


def blind_log_likelihoods(counts: dict[int, Ints]) -> Floats:
    """(cases, dictionary entries): Dirichlet-multinomial probabilities of the answer sequences."""
    total = np.zeros((len(next(iter(counts.values()))), len(DICTIONARY)))
    for k, count in counts.items():
        alpha, answered = dirichlets(k), count.sum(axis=1)
        times = np.arange(answered.max() + 1)[:, None]
        for part, chosen in zip(alpha.T, count.T):
            total += (gammaln(part + times) - gammaln(part))[chosen]
        total -= (gammaln(alpha.sum(axis=1) + times) - gammaln(alpha.sum(axis=1)))[answered]
    return total


def class_shares(composition: Floats) -> Floats:
    """Spread part of the content-blind weight equally. The map is symmetric, so it also carries gradients."""
    blind = composition[1:]
    return np.concatenate([composition[:1], (1 - EQUAL_PART) * blind + EQUAL_PART * blind.mean()])


class CarelessClasses:
    def __init__(self, sample: Sample, scales: list[int] | range | None = None) -> None:
        self.sample, self.scales = sample, range(len(sample.scales)) if scales is None else scales

    @cached_property
    def random(self) -> Floats:
        return self.sample.random_by_scale[self.scales].sum(axis=0)

    @cached_property
    def relative(self) -> tuple[Floats, Floats]:
        """Each case's likelihood in every class over that in its best class, and the log of the best."""
        logs = np.column_stack([self.random, blind_log_likelihoods(answer_counts(self.sample, self.scales))])
        best = logs.max(axis=1)
        return np.exp(np.maximum(logs - best[:, None], -600)), best

    def log_likelihood(self, composition: Floats | None) -> Floats:
        if composition is None:
            return self.random
        relative, best = self.relative
        return best + np.log(np.einsum("pc,c->p", relative, class_shares(composition)))

    def posterior(self, composition: Floats) -> Floats:
        """(cases, classes), given that the case is careless."""
        joint = self.relative[0] * class_shares(composition)
        return joint / joint.sum(axis=1, keepdims=True)

    def derivative(self, composition: Floats, weights: Floats) -> Floats:
        relative = self.relative[0]
        mixed = np.einsum("pc,c->p", relative, class_shares(composition))
        return class_shares(np.einsum("p,pc->c", weights / mixed, relative))
