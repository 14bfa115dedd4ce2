"""One function of parameters and answers that scores everybody."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from personfit.arrays import Floats, ScaleCodes
from personfit.model.grid import Grid, grid_of, nodes_needed
from personfit.model.parameters import Parameters
from personfit.model.sample import Sample, sample_of
from personfit.model.sides import ClosedForms, Mixed, closed_forms, variants_of
from personfit.model.typical import TypicalClass
from personfit.numerics import products


@dataclass(frozen=True)
class Posterior:
    """Arrays have one entry a case."""

    parameters: Parameters
    typical: TypicalClass
    attentive: Mixed | None  # None where the side has one class only
    careless: Mixed | None
    if_typical: Floats  # the log-likelihood if attentive
    if_careless: Floats
    probability: Floats  # of being careless
    log_likelihood: float

    @property
    def log_ratios(self) -> Floats:
        return self.if_careless - self.if_typical

    @property
    def log_odds(self) -> Floats:
        return logit(self.parameters.prevalence) + self.log_ratios

    def by_class(self, careless: bool) -> dict[str, Floats]:
        """The probability of each class of one side, given that side."""
        mixed = self.careless if careless else self.attentive
        places = variants_of(self.parameters.side(careless))
        return {name: mixed.posterior(variants) for name, variants in places.items() if mixed}


class Rescored(NamedTuple):
    """An entry for each row of answers."""

    if_typical: Floats  # the log-likelihood
    log_ratios: Floats  # of careless to typical


def grids_for(parameters: Parameters, sample: Sample) -> list[Grid]:
    """For each scale, trait nodes as fine as its items need."""
    quadrature = parameters.quadrature
    scales = parameters.items.split(sample.item_slices)
    return [grid_of(nodes_needed(items, quadrature), quadrature.reach) for items in scales]


def posterior_of(
    parameters: Parameters, sample: Sample, grids: Sequence[Grid] | None = None, fixed: ClosedForms | None = None
) -> Posterior:
    """Each case's likelihoods. `grids` and `fixed` let an optimiser hold them from one call to the next."""
    fixed = fixed or closed_forms(parameters, sample)
    typical = TypicalClass(parameters, sample, grids or grids_for(parameters, sample))
    if_typical = typical.log_likelihood
    if_careless = fixed.random
    attentive = careless = None
    if parameters.classes:
        if_typical = if_typical / parameters.repetition
    if fixed.honest:
        attentive = fixed.honest.led_by(if_typical).mixed(parameters.shares(careless=False))
        if_typical = attentive.log_likelihood
    if fixed.careless:
        careless = fixed.careless.mixed(parameters.shares(careless=True))
        if_careless = careless.log_likelihood
    if parameters.prevalence == 0:
        total = np.einsum("p,p", if_typical, sample.weights)
        probability = np.zeros(len(sample))
    else:
        total, probability = products.mix(if_typical, if_careless, logit(parameters.prevalence), sample.weights)
    total += sample.size * math.log1p(-parameters.prevalence)
    return Posterior(parameters, typical, attentive, careless, if_typical, if_careless, probability, float(total))


def rescore(parameters: Parameters, scales: ScaleCodes) -> Rescored:
    """Any rows of answers under the GRM or the paper's mixture."""
    sample = sample_of(scales)
    posterior = posterior_of(parameters, sample)
    return Rescored(posterior.if_typical[sample.case_of], posterior.log_ratios[sample.case_of])
