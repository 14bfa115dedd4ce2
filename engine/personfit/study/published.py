"""The study's outcomes, beside the figures that the mixture paper published.

A published figure is an average over certain conditions. It is shown only beside the same average.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from personfit.study.design import FACTORS, PAPER, Design
from personfit.study.summaries import CELL, information_curves
from personfit.wording import change, counted, percent

ALL = "prevalence >= 0"
CLEAN = "prevalence == 0"
MIXED = "prevalence > 0"
APPROACH_NAMES = {
    "mixture": "mixture",
    "traditional": "traditional at 5% false alarms",
    "lenient": "traditional at 6% false alarms",
}
LIKE_WITH_LIKE = "The paper's figure is blank where it gave none, or where the study lacks some of its conditions."
DIFFERENCES = (
    "The paper's traditional cut-off aims at 5% false alarms, but gives 6%, and never under 5%: it behaves as the "
    "lowest of the clean replications' 95% quantiles. That lenient cut-off, not the bent calibration, makes most of "
    "the mixture's lead in positive predictive value (PPV).",
    "Its '10% one answer away, median 2' is said of the unflagged, but fits the distance from the flagged.",
    "Its R² for slopes and thresholds fit the unstandardised parameters, though its figures show standardised ones.",
    "Its loading bias of −.07 leaves out skewed items of low loading, and its lowest information ratios are the "
    "curves' minima, not their means.",
    "Its 'prevalence underestimated by 3%' describes the share flagged. The estimated parameter is unbiased.",
    "Its posteriors behave as medians. That of the unflagged is under .03 overall, but not in every condition.",
    "Its threshold bias of 7% is not defined, and neither reading here gives it, although its Table 1 is reproduced.",
    "Its cdf has +slope × theta, which would send high traits to low categories, and its p values are not the "
    "cumulative proportions at theta = 0. Here the sign is minus, and its threshold formula is followed.",
    "It used 15 quadrature points and 100 starts. Here the grid follows the items, and there are 3 starts.",
)


@dataclass(frozen=True)
class Summary:
    """One number from many replications."""

    formula: str  # over a row's columns; {} stands for an approach
    statistic: str = "mean"
    across_cells: str | None = None  # of the cells' statistics, if the extreme cell is wanted

    def __call__(self, rows: pd.DataFrame) -> float:
        values = rows.eval(self.formula).astype(float).dropna()
        if self.across_cells is None:
            return float(values.agg(self.statistic))
        return float(values.groupby([rows[factor] for factor in CELL]).agg(self.statistic).agg(self.across_cells))


class Claim(NamedTuple):
    """Where the paper can be read in two ways, each reading is a claim with the same published value."""

    name: str
    paper: float
    conditions: str  # a query on the factors
    summary: Callable[[pd.DataFrame], float]


def _lowest_information(rows: pd.DataFrame) -> float:
    return float(information_curves(rows)["ratio"].min())


def _separation() -> list[Claim]:
    gains = {"modal": 0.36, "uniform": 0.06, "skewed": 0.01}
    return [
        Claim("Best log-likelihood replicated", 0.998, ALL, Summary("replicated")),
        *(
            Claim(f"Median log-likelihood gain per person, {shape}", gain, _shaped(shape), Summary("gain", "median"))
            for shape, gain in gains.items()
        ),
    ]


def _calibration() -> list[Claim]:
    but_the_exception = f"{MIXED} and not (shape == 'skewed' and loading == 0.4)"
    claims = [
        Claim("Slope bias, GRM", -0.13, MIXED, Summary("slope_bias_grm")),
        Claim("Slope bias, mixture", 0.0, MIXED, Summary("slope_bias_mixture")),
        Claim("Loading bias, GRM", -0.07, MIXED, Summary("loading_bias_grm")),
        Claim("Loading bias, GRM, but for skewed items of .4", -0.07, but_the_exception, Summary("loading_bias_grm")),
        Claim("Threshold bias towards 0, GRM", 0.07, MIXED, Summary("threshold_shrinkage_grm")),
        Claim("Threshold bias towards 0, GRM, standardised", 0.07, MIXED, Summary("standardised_shrinkage_grm")),
        Claim("Threshold bias towards 0, mixture", 0.0, MIXED, Summary("threshold_shrinkage_mixture")),
    ]
    lowest_mean = Summary("information_ratio_grm", "mean", "min")
    for shape, ratio in {"modal": 0.46, "uniform": 0.58}.items():
        name = f"Lowest information ratio, {shape}"
        claims.append(Claim(f"{name}: a curve's mean", ratio, _shaped(shape), lowest_mean))
        claims.append(Claim(f"{name}: a curve's minimum", ratio, _shaped(shape), _lowest_information))
    return claims


def _prevalence() -> list[Claim]:
    error = Summary("flagged_{} - true_share")
    return [
        *_by_approach("Share flagged less true share", MIXED, error, mixture=-0.03),
        Claim("Estimated less true prevalence, mixture", -0.03, MIXED, Summary("estimated_prevalence - true_share")),
        *_by_approach("Share flagged less true share at 20%", "prevalence == 0.2", error, traditional=-0.06),
        Claim("Clean replications with nobody flagged", 0.9, CLEAN, Summary("flagged_mixture == 0")),
        *_by_approach("Flagged in clean data", CLEAN, Summary("flagged_{}"), 0.0, 0.06),
        *_by_approach("Largest error in clean data", CLEAN, Summary("flagged_{}", "max"), 0.025, 0.1),
    ]


def _classification() -> list[Claim]:
    return [
        *_by_approach("PPV", MIXED, Summary("ppv_{}"), 0.8, 0.75),
        *_by_approach("PPV at 10%", "prevalence == 0.1", Summary("ppv_{}"), 0.78, 0.65),
        *_by_approach("NPV", MIXED, Summary("npv_{}"), 0.94, 0.94),
        # The paper gives one lowest value, and does not say for which approach.
        *_by_approach("Lowest NPV", MIXED, Summary("npv_{}", across_cells="min"), 0.84, 0.84),
        *_by_approach("Adjusted Rand index", MIXED, Summary("ari_{}"), np.nan, np.nan),
    ]


def _strength() -> list[Claim]:
    posteriors = {
        ("modal", 0.4): 0.97,
        ("modal", 0.7): 0.97,
        ("uniform", 0.4): 0.72,
        ("uniform", 0.7): 0.89,
        ("skewed", 0.4): 0.64,
        ("skewed", 0.7): 0.70,
    }
    claims = [
        Claim(
            f"Posterior of the flagged, {shape}, loading {loading}",
            posterior,
            f"{_shaped(shape)} and loading == {loading}",
            Summary("strength_flagged", "median"),
        )
        for (shape, loading), posterior in posteriors.items()
    ]
    highest = Summary("strength_passed", "median", "max")
    claims.append(Claim("Posterior of the unflagged", 0.03, MIXED, Summary("strength_passed", "median")))
    claims.append(Claim("Posterior of the unflagged, at its highest", 0.03, MIXED, highest))
    for side, who in {"passed": "unflagged", "flagged": "flagged"}.items():
        claims.append(Claim(f"One answer from the other class, {who}", 0.1, MIXED, Summary(f"one_change_{side}")))
        claims.append(Claim(f"Median Hamming distance, {who}", 2, MIXED, Summary(f"distance_{side}", "median")))
    return claims


def _shaped(shape: str) -> str:
    return f"{MIXED} and shape == '{shape}'"


def _by_approach(
    name: str, conditions: str, summary: Summary, mixture: float | None = None, traditional: float | None = None
) -> list[Claim]:
    """A claim for each approach that has a published value; the traditional one is read at both cut-offs."""
    claims = []
    for approach, value in {"mixture": mixture, "traditional": traditional, "lenient": traditional}.items():
        if value is not None:
            of_approach = replace(summary, formula=summary.formula.format(approach))
            claims.append(Claim(f"{name}, {APPROACH_NAMES[approach]}", value, conditions, of_approach))
    return claims


CLAIMS = (*_separation(), *_calibration(), *_prevalence(), *_classification(), *_strength())


class Selection(NamedTuple):
    rows: pd.DataFrame  # as many of each condition
    n_conditions: int
    is_the_papers: bool


def select(design: Design, rows: pd.DataFrame, conditions: str) -> Selection:
    """The rows of the paper's conditions that meet the query if all have been run; otherwise any that meet it."""
    chosen = rows.query(conditions)
    papers = pd.DataFrame(PAPER.conditions).query(conditions)
    shared = chosen.merge(papers, on=list(FACTORS))
    is_the_papers = design.has_the_papers_scale and shared.groupby(list(FACTORS)).ngroups == len(papers)
    by_condition = (shared if is_the_papers else chosen).groupby(list(FACTORS))
    fewest = min(by_condition.size(), default=0)
    return Selection(by_condition.head(fewest), by_condition.ngroups, is_the_papers)


def beside_the_paper(design: Design, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each outcome that the study gives. `paper` is blank unless it is of the same conditions."""
    selections = {query: select(design, rows, query) for query in {claim.conditions for claim in CLAIMS}}
    lines = []
    for claim in CLAIMS:
        selection = selections[claim.conditions]
        if selection.n_conditions:
            here = claim.summary(selection.rows)
            paper = claim.paper if selection.is_the_papers else np.nan
            lines.append((claim.name, here, paper, here - paper, selection.n_conditions))
    table = pd.DataFrame(lines, columns=["outcome", "here", "paper", "difference", "conditions"])
    return table.dropna(subset="here").set_index("outcome")


def headline(design: Design, rows: pd.DataFrame | None) -> str:
    """The study's main finding, with the conditions that it is of; the paper's, until there is one."""
    if rows is None or not (selection := select(design, rows, MIXED)).n_conditions:
        return (
            "The paper found that random responders shrink the GRM's slopes by 13%, and that the mixture removes the "
            "bias. Run conditions with random responders to check."
        )
    means = selection.rows[["slope_bias_grm", "slope_bias_mixture", "ppv_mixture"]].mean()
    conditions = counted(selection.n_conditions, "condition")
    scope = f"In the paper's {conditions}" if selection.is_the_papers else f"In the {conditions} run here"
    bias = f"{change(means['slope_bias_grm'])} and the mixture's by {change(means['slope_bias_mixture'], 1)}"
    right = means["ppv_mixture"]
    flags = "The mixture flags nobody." if np.isnan(right) else f"Of the mixture's flags, {percent(right)} are right."
    return f"{scope} with random responders, the GRM's slopes are off by {bias}. {flags}"
