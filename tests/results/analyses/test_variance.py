"""The intervals of a change, by simulation. Whom a rule removes is known here, so no model is fitted."""

import numpy as np
import pytest

from personfit.results.analyses.descriptives import Correlations, Means
from personfit.results.analyses.pooling import Estimate, interval
from personfit.results.analyses.variance import Linearised, effective_degrees_of_freedom

N = 400
SURVEYS = 600


def population(rng, n, share):
    """Two traits that correlate 0.6, but for the careless, who also score higher."""
    is_careless = rng.random(n) < share
    values = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], n)
    return np.where(is_careless[:, None], rng.normal(0.5, 1, (n, 2)), values), 1.0 - is_careless


@pytest.mark.parametrize(("statistic", "share"), [(Means, 0.02), (Means, 0.2), (Correlations, 0.2)])
def test_the_interval_of_a_change_covers_it(statistic, share):
    rng = np.random.default_rng(0)
    values, kept = population(rng, 400_000, share)
    truth = statistic(values, kept).estimate[0] - statistic(values, np.ones(len(kept))).estimate[0]
    design = Linearised(np.ones(N), np.arange(N), np.zeros(N, int))
    covered = []
    for _ in range(SURVEYS):
        values, kept = population(rng, N, share)
        before = statistic(values, design.weights)
        after = statistic(values, kept)
        deviations = design.deviations(after, kept) - design.deviations(before, design.weights)
        freedom = effective_degrees_of_freedom(deviations)
        low, high = interval(Estimate(after.estimate - before.estimate, (deviations**2).sum(axis=0), freedom))[:, 0]
        covered.append(low < truth < high)
    assert 0.92 < np.mean(covered) < 0.98
