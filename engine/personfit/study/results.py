"""The study's outcomes, beside the figures that the mixture paper published."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from personfit.arrays import Floats
from personfit.diagnostics.pairs import ExpectedPairs
from personfit.model.items import Items
from personfit.model.parameters import Parameters
from personfit.simulation import design_items
from personfit.study.design import FACTORS, Design

APPROACHES = ("mixture", "traditional")
DIFFERENCES = (
    "The paper's cdf has +slope × theta, which would send high traits to low categories. Here the sign is minus.",
    (
        "Its p values are not the cumulative proportions at theta = 0. Its threshold "
        "formula is followed, which gives its Table 1."
    ),
    "Its 'prevalence underestimated by 3%' describes the share flagged. The estimated parameter is unbiased.",
    "Its strength-of-assignment figures behave as medians, so medians are given.",
    (
        "The traditional cut-off is set for each condition, which raises that "
        "approach's predictive value above the paper's."
    ),
    (
        "One answer from a flagged pattern: the paper reports 10%. Its stated measure, the distance "
        "to an observed pattern, gives far fewer here."
    ),
    "The paper used 15 quadrature points and 100 starts. Here the grid follows the items, and there are 3 starts.",
)
Outcome = Callable[[pd.DataFrame], float]


def _of(query: str, column: str, summary: str = "mean") -> Outcome:
    return lambda rows: rows.query(query)[column].agg(summary)


def _lowest_information(shape: str) -> Outcome:
    return lambda rows: (
        rows.query(f"prevalence > 0 and shape == '{shape}'")
        .groupby(["prevalence", "loading"])["information_ratio_grm"]
        .mean()
        .min()
    )


SOME, SHAPES = "prevalence > 0", ("modal", "uniform", "skewed")
PUBLISHED: dict[str, tuple[float, Outcome]] = {
    "Best log-likelihood replicated": (0.998, _of("n > 0", "replicated")),
    **{
        f"Median log-likelihood gain per person, {s}": (p, _of(f"{SOME} and shape == '{s}'", "gain", "median"))
        for s, p in zip(SHAPES, (0.36, 0.06, 0.01))
    },
    "Slope bias, GRM": (-0.13, _of(SOME, "slope_bias_grm")),
    "Slope bias, mixture": (0.0, _of(SOME, "slope_bias_mixture")),
    "Loading bias, GRM": (-0.07, _of(SOME, "loading_bias_grm")),
    **{f"Lowest information ratio, {s}": (p, _lowest_information(s)) for s, p in (("modal", 0.46), ("uniform", 0.58))},
    "Share flagged less true share, mixture": (
        -0.03,
        lambda rows: rows.query(SOME).eval("flagged_mixture - true_share").mean(),
    ),
    "Estimated less true prevalence, mixture": (
        np.nan,
        lambda rows: rows.query(SOME).eval("estimated_prevalence - true_share").mean(),
    ),
    "Clean replications with nobody flagged": (
        0.9,
        lambda rows: (rows.query("prevalence == 0")["flagged_mixture"] == 0).mean(),
    ),
    "False alarms in clean data, traditional": (0.06, _of("prevalence == 0", "flagged_traditional")),
    **{f"PPV, {a}": (p, _of(SOME, f"ppv_{a}")) for a, p in zip(APPROACHES, (0.8, 0.75))},
    **{
        f"PPV at 10% prevalence, {a}": (p, _of("prevalence == 0.1", f"ppv_{a}"))
        for a, p in zip(APPROACHES, (0.78, 0.65))
    },
    **{f"NPV, {a}": (0.94, _of(SOME, f"npv_{a}")) for a in APPROACHES},
    **{f"Adjusted Rand index, {a}": (np.nan, _of(SOME, f"ari_{a}")) for a in APPROACHES},
    **{
        f"Posterior of the flagged, {shape}, loading {loading}": (
            p,
            _of(f"{SOME} and shape == '{shape}' and loading == {loading}", "strength_flagged", "median"),
        )
        for shape, own in (("modal", (0.97, 0.97)), ("uniform", (0.72, 0.89)), ("skewed", (0.64, 0.70)))
        for loading, p in zip((0.4, 0.7), own)
    },
    "Not flagged, but one answer from a flagged pattern": (0.1, _of(SOME, "one_change_away")),
}
# (single, dropped), in percent.
PUBLISHED_EFFECTS = {
    "gain": {"shape": (73, 83), "loading": (9, 15), "prevalence": (6, 11)},
    "loading_bias_grm": {"prevalence": (28, 53), "loading": (22, 37), "shape": (19, 31)},
    "threshold1_bias_grm": {"loading": (8, 14), "prevalence": (53, 69), "shape": (20, 33)},
    "threshold2_bias_grm": {"loading": (1, 6), "prevalence": (14, 46), "shape": (44, 78)},
    "threshold3_bias_grm": {"loading": (3, 9), "prevalence": (17, 47), "shape": (45, 76)},
    "information_ratio_grm": {"prevalence": (19, 47), "shape": (34, 64)},
    "flagged_error": {"approach": (7, 29), "prevalence": (46, 73), "loading": (2, 5), "shape": (8, 19)},
    "ppv": {"shape": (51, 56), "prevalence": (17, 26), "loading": (4, 8), "approach": (3, 14)},
    "npv": {"approach": (0, 6)},
    "ari": {},
}
OUTCOME_NAMES = {
    "gain": "log-likelihood gain",
    "loading_bias_grm": "GRM's loading bias",
    **{f"threshold{k}_bias_grm": f"GRM's bias in threshold {k}" for k in (1, 2, 3)},
    "information_ratio_grm": "GRM's information ratio",
    "flagged_error": "share flagged less true share",
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "ari": "adjusted Rand index",
}
PUBLISHED_TABLE_1 = {
    "skewed": (1.59, -2.82, -1.56, 0.27),
    "modal": (1.13, -2.92, 0.0, 2.92),
    "uniform": (1.33, -2.21, 0.0, 2.21),
}


def beside_the_paper(rows: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(
        [(name, outcome(rows), paper) for name, (paper, outcome) in PUBLISHED.items()],
        columns=["outcome", "here", "paper"],
    )
    return table.dropna(subset="here").assign(difference=lambda t: t["here"] - t["paper"]).set_index("outcome")


def sentence(rows: pd.DataFrame | None) -> str:
    if rows is None or not (rows["prevalence"] > 0).any():
        return (
            "The paper found that random responders shrink the GRM's slopes by 13%, and that the "
            "mixture removes the bias. Run the study to check."
        )
    grm, mixture, value = (
        PUBLISHED[name][1](rows) for name in ("Slope bias, GRM", "Slope bias, mixture", "PPV, mixture")
    )
    return (
        f"Random responders bias the GRM's slopes by {grm:+.0%} and the mixture's by {mixture:+.1%}, "
        f"and {value:.0%} of the mixture's flags are right."
    )


def by_approach(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each replication and approach."""
    outcomes = ("flagged", "ari", "ppv", "npv")
    parts = [
        rows[[*FACTORS, "true_share"]].assign(approach=a, **{o: rows[f"{o}_{a}"] for o in outcomes}) for a in APPROACHES
    ]
    return pd.concat(parts, ignore_index=True).assign(flagged_error=lambda t: t["flagged"] - t["true_share"])


def effect_sizes(rows: pd.DataFrame) -> pd.DataFrame:
    """In percent: the R² of each factor alone, and the loss in R² when all its terms leave the full factorial model."""
    both, sizes = by_approach(rows), []
    for outcome, published in PUBLISHED_EFFECTS.items():
        data, factors = (both, [*FACTORS, "approach"]) if outcome in both else (rows, list(FACTORS))
        data = data.query(SOME) if outcome in ("gain", "ppv", "npv", "ari") else data
        if outcome not in data or not data[outcome].var() > 0:
            continue
        data = data.dropna(subset=outcome)

        def explained(by: list[str], data: pd.DataFrame = data, outcome: str = outcome) -> float:
            return 100 * data.groupby(by)[outcome].transform("mean").var() / data[outcome].var()

        for factor in (factor for factor in factors if data[factor].nunique() > 1):
            dropped = explained(factors) - explained([other for other in factors if other != factor])
            sizes.append((outcome, factor, explained([factor]), dropped, *published.get(factor, (np.nan, np.nan))))
    return pd.DataFrame(sizes, columns=["outcome", "factor", "single", "dropped", "paper's single", "paper's dropped"])


def nominal_items(design: Design, loading: float, shape: str) -> Items:
    return (
        design.true_items
        if design.truth
        else design_items(np.full(2, loading), design.categories, shape, np.zeros(2), np.zeros(2, bool))
    )


def joint_distributions(design: Design) -> dict[str, Floats]:
    """The paper's Figure 1: two items' joint probabilities under each design, and under random answering."""
    pairs = {
        f"{c.shape}, {c.loading}": ExpectedPairs(Parameters(nominal_items(design, c.loading, c.shape)))
        for c in design.conditions
    }
    return {
        **{name: pair(0, 1) for name, pair in pairs.items()},
        "random": next(iter(pairs.values()))(0, 1, prevalence=1),
    }


def table_1(design: Design, rows: pd.DataFrame) -> pd.DataFrame:
    """At the highest loading and prevalence: true and GRM parameters, and the marginal cdf that each implies."""
    top, lines = rows[(rows["loading"] == rows["loading"].max()) & (rows["prevalence"] == rows["prevalence"].max())], {}
    is_papers = (top["loading"].max(), top["prevalence"].max(), design.categories) == (0.7, 0.2, 4)
    for shape, own in top.groupby("shape"):
        truth = nominal_items(design, own["loading"].max(), str(shape))
        versions = {
            "true": np.r_[np.abs(truth.slopes).mean(), np.nanmean(truth.thresholds, axis=0)],
            "GRM, here": own[["slope_grm", *(f"threshold{k}_grm" for k in range(1, truth.coefficients.shape[1]))]]
            .mean()
            .to_numpy(),
            **(
                {"GRM, paper": np.array(PUBLISHED_TABLE_1[str(shape)])}
                if is_papers and shape in PUBLISHED_TABLE_1
                else {}
            ),
        }
        for name, values in versions.items():
            cdf = ExpectedPairs(Parameters(Items.of(values[:1], values[None, 1:])))(0, 0).sum(axis=1).cumsum()[:-1]
            lines[shape, name] = {
                "slope": values[0],
                **{f"threshold {k}": v for k, v in enumerate(values[1:], 1)},
                **{f"cdf {k}": v for k, v in enumerate(cdf, 1)},
            }
    return pd.DataFrame.from_dict(lines, "index").rename_axis(["shape", "parameters"])
