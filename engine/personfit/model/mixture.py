"""One scale: the GRM, and its mixture with random responders (Braeken and van Laar, 2025)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from personfit.arrays import Bools, Codes, Floats, Ints
from personfit.model.estimation import Convergence, Estimate, best_of, climb, jittered, starting_items
from personfit.model.items import Items
from personfit.model.objective import Prior
from personfit.model.parameters import Parameters
from personfit.model.sample import Sample, sample_of

NEGLIGIBLE_GAIN = 1e-5


@dataclass(frozen=True)
class Pair:
    grm: Parameters
    mixture: Parameters
    grm_log_likelihood: float
    mixture_log_likelihood: float
    log_odds: Floats  # of each person
    convergence: Convergence


def fit_pair(
    codes: Codes,
    n_categories: Ints,
    weights: Floats | None = None,
    reverse: Bools | None = None,
    starts: int = 3,
    seed: int = 0,
    guessing: Floats | None = None,
) -> Pair:
    """The GRM and the paper's mixture of one scale's answers, with each person's log odds of random answering."""
    order = canonical_order(codes, n_categories)
    sample = sample_of([(codes[:, order], n_categories[order])], weights)
    prior = Prior()
    items = starting_items(sample.scales[0], sample.weights, prior.pseudo_count)
    grm = climb(Parameters(items, guessing=None if guessing is None else guessing[order]), sample, prior)
    first = _mixture_from(grm, sample, prior)
    rng = np.random.default_rng(seed)
    others = [jittered(first.parameters, rng) for _ in range(starts - 1)]
    mixture, convergence = best_of(others, sample, prior, first)
    if mixture is not first:
        # A better basin for the mixture may hold a better GRM too.
        rival = climb(replace(mixture.parameters, prevalence=0.0), sample, prior, grm)
        grm = max(grm, rival, key=lambda estimate: estimate.value)
    if mixture.value < grm.value + NEGLIGIBLE_GAIN:
        mixture = grm

    def restored(parameters: Parameters) -> Parameters:
        return replace(parameters, items=oriented(parameters.items[np.argsort(order)], reverse), guessing=guessing)

    return Pair(
        restored(grm.parameters),
        restored(mixture.parameters),
        grm.scores.log_likelihood,
        mixture.scores.log_likelihood,
        logit(mixture.parameters.prevalence) + mixture.scores.log_ratios[sample.case_of],
        replace(convergence, converged=grm.converged and mixture.converged),
    )


def canonical_order(codes: Codes, n_categories: Ints) -> Ints:
    """An order of the items that depends on their answers alone, so that the columns' order leaves no trace."""
    sums = codes.sum(axis=0, dtype=np.int64)
    squares = np.einsum("pi,pi->i", codes, codes, dtype=np.int64)
    return np.lexsort([squares, sums, n_categories])


def orientation(slopes: Floats, reverse: Bools | None) -> float:
    """-1 if the trait must be flipped to follow the declared keys or, without any, most of the slopes."""
    keyed = slopes if reverse is None else np.where(reverse, -slopes, slopes)
    return -1.0 if (np.sign(keyed[np.abs(keyed) > 0.05]).sum() or keyed.sum()) < 0 else 1.0


def oriented(items: Items, reverse: Bools | None) -> Items:
    """The items, with the trait flipped if `orientation` says so."""
    return items.scaled(slopes=orientation(items.slopes, reverse))


def _mixture_from(grm: Estimate, sample: Sample, prior: Prior) -> Estimate:
    """The GRM itself if the likelihood falls as prevalence leaves 0; otherwise the climb from there."""
    ratios = np.exp(np.minimum(grm.scores.log_ratios, 500))
    if np.einsum("p,p", ratios, sample.weights) <= sample.size:
        return grm
    prevalence = 0.1
    for _ in range(3):
        probability = prevalence * ratios / (prevalence * ratios + 1 - prevalence)
        prevalence = min(max(np.einsum("p,p", probability, sample.weights) / sample.size, 1e-3), 0.9)
    # Random answers flatten the GRM's items, by about their share.
    items = grm.parameters.items.scaled(1 + prevalence, 1 + prevalence)
    return climb(replace(grm.parameters, items=items, prevalence=prevalence), sample, prior)
