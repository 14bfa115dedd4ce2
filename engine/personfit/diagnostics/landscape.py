"""The two models' log-likelihoods: in replicates of the data, along prevalence, and over prevalence and slope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import logit

from personfit.arrays import MISSING, Bools, Floats
from personfit.diagnostics.fit import ScaleFit
from personfit.model.items import LOGISTIC_VARIANCE
from personfit.model.mixture import fit_pair
from personfit.model.parameters import Parameters
from personfit.model.posterior import posterior_of
from personfit.numerics import products
from personfit.progress import tracked
from personfit.simulation import draw_mixture
from personfit.workers import run_all

REPLICATIONS = (20, 50, 200, 1000)
LARGE_SAMPLE = 2500
HIGHEST_PREVALENCE = 0.98
PERSONS_IN_TASK = 20_000  # so that small replicates go several at a time


@dataclass(frozen=True)
class Bootstrap:
    replicates: pd.DataFrame  # generator, loglik_grm, loglik_mixture, gain
    loglik_grm: float  # of the observed data
    loglik_mixture: float

    @property
    def gain(self) -> float:
        return self.loglik_mixture - self.loglik_grm

    @property
    def p_value(self) -> float:
        """How often data simulated from the GRM gain as much from the mixture as the observed data do."""
        gains = self.replicates["gain"][self.replicates["generator"] == "GRM"]
        return float((1 + (gains >= self.gain - 1e-6).sum()) / (1 + len(gains)))


def replication_counts(fit: ScaleFit) -> Sequence[int]:
    """The numbers of replicates to offer. A large sample starts with the fewest that can give p < .05."""
    return REPLICATIONS if len(fit.log_odds) >= LARGE_SAMPLE else REPLICATIONS[1:]


def bootstrap(fit: ScaleFit, replications: int = 100, seed: int = 0) -> Bootstrap:
    """Both models' log-likelihoods in data simulated from each, with the real data's weights and missing answers."""
    rows = np.lexsort([fit.data.scaled_weights, *(fit.scale.codes == MISSING).T[np.argsort(fit.grm.items.slopes)]])
    gaps = fit.scale.codes[rows] == MISSING
    weights = None if fit.data.weights is None else fit.data.weights[rows]
    models = {"GRM": fit.grm.parameters, "Mixture": fit.mixture.parameters}
    batch = min(max(PERSONS_IN_TASK // len(gaps), 1), 5)
    tasks = [
        (name, models[name], [(seed, at, r) for r in range(start, min(start + batch, replications))])
        for start in range(0, replications, batch)
        for at, name in enumerate(models)
    ]
    replicates = [row for part in run_all(partial(_replicate, gaps, weights), tasks, "threads") for row in part]
    table = pd.DataFrame(replicates, columns=["generator", "loglik_grm", "loglik_mixture"])
    table["gain"] = table["loglik_mixture"] - table["loglik_grm"]
    return Bootstrap(table, fit.grm.log_likelihood, fit.mixture.log_likelihood)


def _replicate(
    gaps: Bools, weights: Floats | None, task: tuple[str, Parameters, list[tuple[int, ...]]]
) -> list[tuple[str, float, float]]:
    name, model, seeds = task
    samples = (np.where(gaps, MISSING, draw_mixture(model, len(gaps), np.random.default_rng(seed))) for seed in seeds)
    pairs = (fit_pair(codes, model.items.n_categories, weights, starts=1, guessing=model.guessing) for codes in samples)
    return [(name, pair.grm_log_likelihood, pair.mixture_log_likelihood) for pair in pairs]


def prevalence_axis(fit: ScaleFit, points: int) -> Floats:
    """Equally spaced prevalences from 0 to well beyond the estimate and its interval."""
    _, high = fit.mixture.prevalence_interval
    return np.linspace(0, min(max(2 * fit.mixture.prevalence, 1.5 * high), HIGHEST_PREVALENCE), points)


def profile_curve(fit: ScaleFit) -> pd.Series:
    """The best log-likelihood at each prevalence."""
    mixture = fit.mixture
    shares = sorted(
        {
            *prevalence_axis(fit, 17).tolist(),
            mixture.prevalence,
            *np.minimum(mixture.prevalence_interval, HIGHEST_PREVALENCE).tolist(),
        }
    )
    return pd.Series({share: mixture.log_likelihood - mixture.profile.drop(share) for share in tracked(shares)})


def surface(fit: ScaleFit) -> pd.DataFrame:
    """Log-likelihoods by the mean absolute slope (rows) and prevalence (columns), at fixed standardised thresholds."""
    mixture = fit.mixture
    sample = fit.data.sample
    shares = prevalence_axis(fit, 31)
    slopes = mixture.items.slopes
    low = min(0.75, 0.85 * np.abs(fit.grm.items.slopes).mean() / np.abs(slopes).mean())
    rows = {}
    for factor in tracked(np.linspace(low, 1.25, 25).tolist()):
        stretch = np.sqrt((LOGISTIC_VARIANCE + (factor * slopes) ** 2) / (LOGISTIC_VARIANCE + slopes**2))
        at = posterior_of(
            replace(mixture.parameters, items=mixture.items.scaled(factor, stretch), prevalence=0.0), sample
        )
        mixed = [at.log_likelihood]
        for share in shares[1:]:
            total, _ = products.mix(at.if_typical, at.if_careless, logit(share), sample.weights)
            mixed.append(total + sample.size * np.log1p(-share))
        rows[factor * np.abs(slopes).mean()] = mixed
    return pd.DataFrame.from_dict(rows, "index", columns=shares)
