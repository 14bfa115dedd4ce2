"""One function of parameters and answers that scores everybody."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from personfit.arrays import Floats, ScaleCodes
from personfit.model import speed
from personfit.model.careless import CarelessClasses
from personfit.model.grid import Grid, grid_of, nodes_needed
from personfit.model.parameters import Parameters
from personfit.model.sample import Sample, sample_of
from personfit.model.typical import TypicalClass
from personfit.numerics import products

# With styles a grid is 84 times the work, and nobody compares its log-likelihood to three decimals.
STYLED_COARSENESS, STYLED_REACH = 1.6, 5.0


@dataclass(frozen=True)
class Posterior:
    """Arrays have one entry a case."""

    typical: TypicalClass
    if_typical: Floats  # log-likelihoods, times included
    if_careless: Floats
    probability: Floats  # of being careless
    prevalence: float
    log_likelihood: float

    @property
    def log_odds(self) -> Floats:
        return logit(self.prevalence) + self.if_careless - self.if_typical


def grids_for(parameters: Parameters, sample: Sample) -> list[Grid]:
    scales = parameters.items.split(sample.item_slices)
    if parameters.style is None:
        return [grid_of(nodes_needed(items)) for items in scales]
    return [grid_of(nodes_needed(items, STYLED_COARSENESS), STYLED_REACH) for items in scales]


def posterior_of(
    parameters: Parameters,
    sample: Sample,
    grids: Sequence[Grid] | None = None,
    careless: CarelessClasses | None = None,
) -> Posterior:
    """`grids` and `careless` let an optimiser hold them fixed from one call to the next."""
    typical = TypicalClass(parameters, sample, grids or grids_for(parameters, sample))
    if_typical = typical.log_likelihood
    if_careless = (careless or CarelessClasses(sample, parameters.guessing)).log_likelihood(parameters.composition)
    if parameters.speed is not None and sample.pace is not None:
        by_times = speed.log_densities(parameters.speed, sample.pace)
        if_typical, if_careless = if_typical + by_times[0], if_careless + by_times[1]
    prevalence = parameters.prevalence
    if prevalence == 0:
        total, probability = np.einsum("p,p", if_typical, sample.weights), np.zeros(len(sample))
    else:
        total, probability = products.mix(if_typical, if_careless, logit(prevalence), sample.weights)
    total += sample.size * math.log1p(-prevalence)
    return Posterior(typical, if_typical, if_careless, probability, prevalence, float(total))


def rescore(parameters: Parameters, scales: ScaleCodes) -> Floats:
    """For each row of answers: the log-likelihood if typical, and the log ratio of careless to typical."""
    sample = sample_of(scales)
    posterior = posterior_of(parameters, sample)
    return np.array([posterior.if_typical, posterior.if_careless - posterior.if_typical])[:, sample.case_of]
