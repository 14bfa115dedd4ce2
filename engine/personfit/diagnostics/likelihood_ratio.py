"""The traditional comparator: random answering against a GRM fitted alone, with a simulated cut-off."""

import numpy as np

from personfit.arrays import MISSING, Codes, Floats
from personfit.model.parameters import Parameters
from personfit.model.posterior import rescore
from personfit.numerics.patterns import collapse
from personfit.simulation import draw_mixture

QUANTILE = 0.95
MOST_GROUPS = 40
SIMULATED_ANSWERS = 1_200_000  # in all, whatever the sample's size
FEWEST_DRAWS = 500
MOST_DRAWS = 20_000


def log_ratios(parameters: Parameters, codes: Codes) -> Floats:
    """Each row's log likelihood ratio of random answering to the typical class."""
    return rescore(parameters, [(codes, parameters.items.n_categories)]).log_ratios


def ratio_cutoffs(grm: Parameters, codes: Codes, seed: int = 0) -> Floats:
    """For each row, the 95% quantile of the log ratio under the GRM with the same items missing.

    The commonest sets of missing items each get a simulation. Rarer sets share one with others of
    about as many answers, which is drawn from their sets.
    """
    items = grm.items
    order = np.argsort(items.slopes, kind="stable")
    gaps, gap_of = collapse((codes[:, order] == MISSING).astype(np.int8), np.full(len(items), 2))
    sizes = np.bincount(gap_of)
    n_missing = gaps.codes.sum(axis=1)
    group_of = MOST_GROUPS + n_missing * min(MOST_GROUPS, len(items)) // len(items)
    common = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
    group_of[common] = np.arange(len(common))

    rng = np.random.default_rng(seed)
    shares = np.sqrt(np.bincount(group_of, sizes))
    draws = np.clip(SIMULATED_ANSWERS / len(items) * shares / shares.sum(), FEWEST_DRAWS, MOST_DRAWS).astype(int)
    groups = np.unique(group_of)
    masks = []
    for group in groups:
        members = np.flatnonzero(group_of == group)
        masks.append(gaps.codes[rng.choice(members, draws[group], p=sizes[members] / sizes[members].sum())])
    mask = np.vstack(masks).astype(bool)[:, np.argsort(order)]
    simulated = log_ratios(grm, np.where(mask, MISSING, draw_mixture(grm, len(mask), rng)))
    cutoffs = np.zeros(len(draws))
    cutoffs[groups] = [np.quantile(part, QUANTILE) for part in np.split(simulated, draws[groups].cumsum()[:-1])]
    return cutoffs[group_of[gap_of]]
