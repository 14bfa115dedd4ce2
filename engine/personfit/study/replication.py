"""One replication of one condition: both models fitted, and their outcomes against the truth."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from scipy.special import expit

from personfit.arrays import Bools, Codes, Floats
from personfit.diagnostics.likelihood_ratio import QUANTILE, log_ratios
from personfit.diagnostics.robustness import nearest_other
from personfit.model.items import LOGISTIC_VARIANCE, Items
from personfit.model.mixture import fit_pair
from personfit.numerics.patterns import collapse
from personfit.screening.accuracy import adjusted_rand
from personfit.study.design import Condition, Design, draw

Row: TypeAlias = dict[str, Any]

INFORMATION_THETA = np.linspace(-2.5, 2.5, 11)
CLEAN_SAMPLES = 10  # from which a condition's traditional cut-offs are taken
# The paper aims at 5% false alarms, and reports 6%.
CUTOFF_QUANTILES = {"traditional": QUANTILE, "lenient": 0.94}


def replicate(design: Design, condition: Condition, replication: int) -> Row:
    """A row of `replications.csv`."""
    truth, codes, is_random = draw(design, condition, replication)
    pair = fit_pair(codes, truth.n_categories, reverse=truth.slopes < 0)
    flagged = pair.log_odds > 0
    row: Row = {
        **condition._asdict(),
        "replication": replication,
        "loglik_grm": pair.grm_log_likelihood,
        "loglik_mixture": pair.mixture_log_likelihood,
        "gain": (pair.mixture_log_likelihood - pair.grm_log_likelihood) / condition.n,
        "converged": pair.convergence.converged,
        "replicated": pair.convergence.replicated,
        "estimated_prevalence": pair.mixture.prevalence,
        "true_share": is_random.mean(),
        "strength_flagged": _median(expit(pair.log_odds[flagged])),
        "strength_passed": _median(expit(pair.log_odds[~flagged])),
        **_distances(codes, truth, flagged),
    }
    for model, fitted in (("grm", pair.grm), ("mixture", pair.mixture)):
        row |= {f"{outcome}_{model}": value for outcome, value in _recovery(fitted.items, truth).items()}
    ratios = log_ratios(pair.grm, codes)
    cutoffs = _traditional_cutoffs(design, condition._replace(prevalence=0.0))
    for approach, flags in {"mixture": flagged, **{name: ratios > cutoff for name, cutoff in cutoffs.items()}}.items():
        row |= {f"{outcome}_{approach}": value for outcome, value in classification(flags, is_random).items()}
    return row


def classification(flagged: Bools, is_random: Bools) -> dict[str, float]:
    """The share flagged, the adjusted Rand index, and the positive and negative predictive values."""
    return {
        "flagged": flagged.mean(),
        "ari": adjusted_rand(flagged, is_random),
        "ppv": _mean(is_random[flagged]),
        "npv": _mean(~is_random[~flagged]),
    }


def traditional_ratios(items: Items, codes: Codes) -> Floats:
    """Each person's log likelihood ratio under a GRM fitted to these answers alone."""
    return log_ratios(fit_pair(codes, items.n_categories, starts=1).grm, codes)


@cache
def _traditional_cutoffs(design: Design, clean: Condition) -> dict[str, float]:
    """As in the paper: quantiles of the ratio in samples of this condition without random responders."""
    samples = (draw(design, clean, replication) for replication in range(CLEAN_SAMPLES))
    ratios = [traditional_ratios(sample.items, sample.codes) for sample in samples]
    return {approach: float(np.quantile(ratios, share)) for approach, share in CUTOFF_QUANTILES.items()}


def _recovery(fitted: Items, truth: Items) -> dict[str, float]:
    """A `bias` in a loading or threshold is standardised; an `error` is on the logit scale."""
    slope = np.abs(fitted.slopes).mean()
    true_slope = np.abs(truth.slopes).mean()
    ratios = fitted.information(INFORMATION_THETA).sum(axis=0) / truth.information(INFORMATION_THETA).sum(axis=0)
    recovery = {
        "slope": slope,
        "slope_bias": slope / true_slope - 1,
        "slope_error": slope - true_slope,
        "loading_bias": np.abs(fitted.loadings).mean() - np.abs(truth.loadings).mean(),
        "threshold_shrinkage": _shrinkage(fitted.thresholds, truth.thresholds),
        "standardised_shrinkage": _shrinkage(_standardised(fitted), _standardised(truth)),
        "information_ratio": ratios.mean(),
    }
    by_step = {
        "": fitted.thresholds,
        "_bias": _standardised(fitted) - _standardised(truth),
        "_error": fitted.thresholds - truth.thresholds,
    }
    for suffix, values in by_step.items():
        recovery |= {f"threshold{step}{suffix}": mean for step, mean in enumerate(np.nanmean(values, axis=0), 1)}
    return recovery | {f"information_at_{theta:g}": ratio for theta, ratio in zip(INFORMATION_THETA, ratios)}


def _standardised(items: Items) -> Floats:
    return items.thresholds / np.sqrt(LOGISTIC_VARIANCE + items.slopes**2)[:, None]


def _shrinkage(fitted: Floats, truth: Floats) -> float:
    """By what share the thresholds have moved towards 0."""
    size = np.nansum(np.abs(truth))
    return float(np.nansum((truth - fitted) * np.sign(truth.round(9))) / size) if size > 1e-9 else np.nan


def _distances(codes: Codes, truth: Items, flagged: Bools) -> dict[str, float]:
    """Hamming distances to the nearest observed pattern of the other class, from each side."""
    patterns, pattern_of = collapse(codes, truth.n_categories)
    is_flagged = np.bincount(pattern_of, flagged) > 0
    distances = nearest_other(patterns.codes, is_flagged, np.arange(len(is_flagged)))[pattern_of]
    summary = {}
    for side, persons in (("passed", ~flagged), ("flagged", flagged)):
        known = distances[persons & np.isfinite(distances)]
        summary[f"one_change_{side}"] = _mean(known == 1)
        summary[f"distance_{side}"] = _median(known)
    return summary


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan


def _median(values: Floats) -> float:
    return float(np.median(values)) if len(values) else np.nan
