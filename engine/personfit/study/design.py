"""The factors of the simulation study, and one replication of one condition."""

import zlib
from dataclasses import asdict, dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from personfit.arrays import Codes
from personfit.diagnostics.likelihood_ratio import QUANTILE, log_ratios
from personfit.diagnostics.robustness import nearest_other
from personfit.errors import InputError
from personfit.model.items import LOGISTIC_VARIANCE, Items
from personfit.model.mixture import fit_pair
from personfit.model.parameters import Parameters
from personfit.numerics.patterns import collapse
from personfit.screening.accuracy import adjusted_rand, confusion
from personfit.simulation import SHAPES, design_items, draw_careless, draw_typical

FACTORS = ("prevalence", "n", "loading", "shape")
OWN_SCALE = "own scale"
INFORMATION_THETA = np.linspace(-2.5, 2.5, 11)
CLEAN_SAMPLES = 10  # from which a condition's traditional cut-off is taken


class Condition(NamedTuple):
    prevalence: float
    n: int
    loading: float
    shape: str


@dataclass(frozen=True)
class Design:
    """The defaults are the mixture paper's 36 conditions."""

    prevalence: tuple[float, ...] = (0.0, 0.1, 0.2)
    n: tuple[int, ...] = (1000, 4000)
    loading: tuple[float, ...] = (0.4, 0.7)
    shape: tuple[str, ...] = ("skewed", "modal", "uniform")
    items: int = 8
    categories: int = 4
    seed: int = 0
    truth: tuple[
        tuple[float, ...], ...
    ] = ()  # a fitted scale's slope and thresholds, item by item, in place of loading and shape

    def __post_init__(self) -> None:
        usable = (
            all(0 <= share < 1 for share in self.prevalence)
            and all(30 <= n <= 1_000_000 for n in self.n)
            and all(0 < loading < 1 for loading in self.loading)
            and set(self.shape) <= set(SHAPES)
            and min(self.items - 1, self.categories, self.seed + 2) >= 2
        )
        if not (usable and self.conditions):
            raise InputError(
                "A study needs at least one level of each factor: prevalences below 1, 30 to a million persons, "
                "loadings between 0 and 1, three items or more, and a seed that is not negative."
            )

    @classmethod
    def truth_of(cls, items: Items) -> tuple[tuple[float, ...], ...]:
        return tuple(tuple(row[:k].tolist()) for row, k in zip(items.coefficients, items.n_categories))

    @property
    def conditions(self) -> list[Condition]:
        truths = (
            [(round(float(np.abs(self.true_items.loadings).mean()), 2), OWN_SCALE)]
            if self.truth
            else product(self.loading, self.shape)
        )
        return list(
            dict.fromkeys(
                Condition(float(share), n, *truth) for share, n, truth in product(self.prevalence, self.n, truths)
            )
        )

    @property
    def true_items(self) -> Items:
        width = max(map(len, self.truth))
        return Items(
            np.array([[*row, *[0.0] * (width - len(row))] for row in self.truth]),
            np.array([len(row) for row in self.truth]),
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def draw(design: Design, condition: Condition, replication: int) -> tuple[Items, Codes, np.ndarray]:
    """Each replication has its own seed, which depends on nothing but the condition and its number."""
    rng = np.random.default_rng([design.seed, zlib.crc32(repr(tuple(condition)).encode()), replication])
    if design.truth:
        items = design.true_items
    else:
        loadings = np.clip(rng.normal(condition.loading, 0.05, design.items), 0.05, 0.97)
        items = design_items(
            loadings, design.categories, condition.shape, np.zeros(design.items), np.zeros(design.items, bool)
        )
    codes, is_random = (
        draw_typical(items, rng.standard_normal(condition.n), rng),
        rng.random(condition.n) < condition.prevalence,
    )
    codes[is_random] = draw_careless("random", is_random.sum(), items.n_categories, rng)
    return items, codes, is_random


@cache
def traditional_cutoff(design: Design, clean: Condition) -> float:
    """As in the paper: the 95% quantile of the ratio in samples of this condition without random responders."""
    samples = (draw(design, clean, replication)[:2] for replication in range(CLEAN_SAMPLES))
    return float(
        np.quantile(
            [log_ratios(fit_pair(codes, items.n_categories, starts=1).grm, codes) for items, codes in samples], QUANTILE
        )
    )


def replicate(design: Design, condition: Condition, replication: int) -> dict[str, Any]:
    truth, codes, is_random = draw(design, condition, replication)
    pair = fit_pair(codes, truth.n_categories, reverse=truth.slopes < 0)
    posterior, flagged = expit(pair.log_odds), pair.log_odds > 0
    row: dict[str, Any] = {
        **condition._asdict(),
        "replication": replication,
        "loglik_grm": pair.grm_log_likelihood,
        "loglik_mixture": pair.mixture_log_likelihood,
        "gain": (pair.mixture_log_likelihood - pair.grm_log_likelihood) / condition.n,
        "converged": pair.convergence.converged,
        "replicated": pair.convergence.replicated,
        "estimated_prevalence": pair.mixture.prevalence,
        "true_share": is_random.mean(),
        "strength_flagged": np.median(posterior[flagged]) if flagged.any() else np.nan,
        "strength_passed": np.median(posterior[~flagged]) if not flagged.all() else np.nan,
        "one_change_away": _one_change_away(codes, truth, flagged),
    }
    for name, fitted in (("grm", pair.grm), ("mixture", pair.mixture)):
        row |= {f"{outcome}_{name}": value for outcome, value in _recovery(fitted, truth).items()}
    traditional = log_ratios(pair.grm, codes) > traditional_cutoff(design, condition._replace(prevalence=0.0))
    for name, flags in (("mixture", flagged), ("traditional", traditional)):
        caught, wrong, missed, passed = confusion(flags, is_random)
        row |= {
            f"flagged_{name}": flags.mean(),
            f"ari_{name}": adjusted_rand(flags, is_random),
            f"ppv_{name}": caught / (caught + wrong) if caught + wrong else np.nan,
            f"npv_{name}": passed / (passed + missed) if passed + missed else np.nan,
        }
    return row


def _recovery(fitted: Parameters, truth: Items) -> dict[str, float]:
    items = fitted.items
    standardised = [own.thresholds / np.sqrt(LOGISTIC_VARIANCE + own.slopes**2)[:, None] for own in (items, truth)]
    ratios = items.information(INFORMATION_THETA).sum(axis=0) / truth.information(INFORMATION_THETA).sum(axis=0)
    return {
        "slope": np.abs(items.slopes).mean(),
        "slope_bias": np.abs(items.slopes).mean() / np.abs(truth.slopes).mean() - 1,
        "loading_bias": np.abs(items.loadings).mean() - np.abs(truth.loadings).mean(),
        **{f"threshold{k}": value for k, value in enumerate(np.nanmean(items.thresholds, axis=0), 1)},
        **{
            f"threshold{k}_bias": value
            for k, value in enumerate(np.nanmean(standardised[0] - standardised[1], axis=0), 1)
        },
        "information_ratio": ratios.mean(),
        **{f"information_at_{theta:g}": value for theta, value in zip(INFORMATION_THETA, ratios)},
    }


def _one_change_away(codes: Codes, truth: Items, flagged: np.ndarray) -> float:
    """The share of the persons not flagged who are one answer from the observed pattern of someone flagged."""
    if flagged.all() or not flagged.any():
        return np.nan
    patterns, pattern_of = collapse(codes, truth.n_categories)
    is_flagged = np.bincount(pattern_of, flagged) > 0
    distances = nearest_other(patterns.codes, is_flagged, np.flatnonzero(~is_flagged))
    return float(np.average(distances == 1, weights=np.bincount(pattern_of)[~is_flagged]))
