"""Joint answers to pairs of items: observed, and expected under each model."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import xlogy

from personfit.arrays import MISSING, Codes, Floats
from personfit.diagnostics.fit import ScaleFit
from personfit.model.careless import chance_table
from personfit.model.grid import grid_for
from personfit.model.parameters import Parameters

MOST_ITEMS = 40  # in the overview


def observed_pair(
    codes: Codes, first: int, second: int, shape: tuple[int, int], weights: Floats | None = None
) -> Floats:
    both = (codes[:, first] != MISSING) & (codes[:, second] != MISSING)
    cells = codes[both, first].astype(int) * shape[1] + codes[both, second]
    return (
        np.bincount(cells, None if weights is None else weights[both], shape[0] * shape[1]).reshape(shape).astype(float)
    )


class ExpectedPairs:
    def __init__(self, model: Parameters) -> None:
        grid = grid_for(model.items)
        self.model = model
        self.curves = model.items.curves(grid.theta)[0] * np.sqrt(grid.weights)
        self.chance = chance_table(model.items.n_categories, model.guessing)

    def __call__(self, first: int, second: int, prevalence: float | None = None) -> Floats:
        """Joint probabilities."""
        share = self.model.prevalence if prevalence is None else prevalence
        k = self.model.items.n_categories
        joint = (1 - share) * self.curves[first] @ self.curves[second].T + share * np.outer(
            self.chance[first], self.chance[second]
        )
        return joint[: k[first], : k[second]]


def pair_counts(fit: ScaleFit, first: int, second: int) -> dict[str, Floats]:
    """Weighted counts: observed, under each model, and among typical and flagged persons."""
    shape = (fit.scale.n_categories[first], fit.scale.n_categories[second])
    weights = fit.data.scaled_weights
    observed = observed_pair(fit.scale.codes, first, second, shape, weights)
    flagged = observed_pair(fit.scale.codes, first, second, shape, weights * (fit.log_odds > 0))
    mixture = ExpectedPairs(fit.mixture.parameters)
    return {
        "Observed": observed,
        "GRM": observed.sum() * ExpectedPairs(fit.grm.parameters)(first, second),
        "Mixture": observed.sum() * mixture(first, second),
        "Random": observed.sum() * mixture(first, second, prevalence=1),
        "Typical": observed - flagged,
        "Flagged": flagged,
    }


def residuals(observed: Floats, expected: Floats) -> Floats:
    return (observed - expected) / np.sqrt(np.maximum(expected, 1e-9))


def g_squared(observed: Floats, expected: Floats) -> float:
    return float(2 * xlogy(observed, observed / np.maximum(expected, 1e-300)).sum())


def all_pairs(fit: ScaleFit) -> pd.DataFrame:
    """G² under both models for every pair of a scale's first 40 items, worst under the GRM first."""
    sample = fit.data.sample
    k = fit.scale.n_categories
    models = [ExpectedPairs(model.parameters) for model in (fit.grm, fit.mixture)]
    codes = np.asfortranarray(sample.scales[0].codes)
    rows = []
    for first, second in combinations(range(min(len(k), MOST_ITEMS)), 2):
        observed = observed_pair(codes, first, second, (k[first], k[second]), sample.weights)
        rows.append((first, second, *(g_squared(observed, observed.sum() * model(first, second)) for model in models)))
    return pd.DataFrame(rows, columns=["first", "second", "GRM", "Mixture"]).sort_values("GRM", ascending=False)
