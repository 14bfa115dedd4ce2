"""The two sides of the mixture, the attentive and the careless. Each is itself a mixture of its classes' variants."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from personfit.arrays import Floats, consecutive
from personfit.model.classes.base import LatentClass
from personfit.model.classes.random import chance_table
from personfit.model.parameters import Parameters
from personfit.model.sample import Sample
from personfit.numerics.patterns import Patterns
from personfit.numerics.runtime import in_threads

EQUAL_PART = 0.3  # of a class's share is spread over its variants, so that one which is rare here stays possible
WORTH_THREADS = 500  # cases
LOWEST_LOG = -600.0


@dataclass(frozen=True)
class Side:
    """Each case's likelihood under each variant, which is `relative` * exp(`best`)."""

    relative: Floats  # (cases, variants)
    best: Floats

    @classmethod
    def of(cls, logs: Floats) -> "Side":
        best = logs.max(axis=1)
        return cls(np.exp(np.maximum(logs - best[:, None], LOWEST_LOG)), best)

    def led_by(self, logs: Floats) -> "Side":
        """With one more variant in front."""
        best = np.maximum(self.best, logs)
        first, rest = np.exp(np.maximum([logs - best, self.best - best], LOWEST_LOG))
        return Side(np.column_stack([first, self.relative * rest[:, None]]), best)

    def mixed(self, shares: Floats) -> "Mixed":
        total = np.einsum("pv,v->p", self.relative, shares)
        return Mixed(self, shares, total, self.best + np.log(total))


class Mixed(NamedTuple):
    side: Side
    shares: Floats
    total: Floats  # the likelihood over exp(side.best)
    log_likelihood: Floats

    def posterior(self, variants: slice) -> Floats:
        """That each case is of one of these variants, given its side."""
        return np.einsum("pv,v->p", self.side.relative[:, variants], self.shares[variants]) / self.total


class ClosedForms(NamedTuple):
    """The likelihoods that no estimated parameter changes, so that an optimiser computes them once."""

    random: Floats  # the log-likelihood of each case
    careless: Side | None
    honest: Side | None  # without the typical class


def closed_forms(parameters: Parameters, sample: Sample) -> ClosedForms:
    """Each case's likelihood at random, and under every class but the typical one."""
    random = np.zeros(len(sample))
    for scale, pattern_of, items in zip(sample.scales, sample.pattern_of, sample.item_slices):
        guessing = None if parameters.guessing is None else parameters.guessing[items]
        random += random_log_likelihoods(scale, guessing)[pattern_of]

    def log_ratios(latent: LatentClass) -> Floats:
        assert sample.responses is not None
        return latent.log_ratios(sample.responses)

    each = in_threads if len(sample) > WORTH_THREADS else map
    by_class = dict(zip(parameters.classes, each(log_ratios, list(parameters.classes.values()))))

    def side(careless: bool) -> Side | None:
        if not parameters.side(careless):
            return None
        ratios = np.hstack([by_class[latent.name] for latent in parameters.side(careless)])
        return Side.of((ratios + random[:, None]) / parameters.repetition)

    return ClosedForms(random, side(careless=True), side(careless=False))


def random_log_likelihoods(patterns: Patterns, guessing: Floats | None) -> Floats:
    """Of each pattern, if it was answered at random."""
    chances = chance_table(patterns.n_categories, guessing)
    return patterns.summed(np.log(chances + (chances == 0)))


def variants_of(classes: Sequence[LatentClass]) -> dict[str, slice]:
    """Where each class of one side lies among that side's variants."""
    typical = [1] if classes and not classes[0].is_careless else [0]
    places = consecutive([*typical, *(len(latent.shares) for latent in classes)])[1:]
    return {latent.name: place for latent, place in zip(classes, places)}


def share_prior(classes: Sequence[LatentClass]) -> Floats:
    """The matrix that turns freely estimated shares into ones that leave every class and variant its least."""
    typical = [] if classes[0].is_careless else [1]
    sizes = [*typical, *(len(latent.shares) for latent in classes)]
    least = np.repeat([0.0] * len(typical) + [latent.least_share / len(latent.shares) for latent in classes], sizes)
    spreading = block_diag(*((1 - EQUAL_PART) * np.eye(size) + EQUAL_PART / size for size in sizes))
    return (1 - least.sum()) * spreading + least[:, None]
