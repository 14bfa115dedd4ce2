"""The replications as the tables behind the mixture paper's figures and its Table 1."""

import numpy as np
import pandas as pd

from personfit.arrays import Floats
from personfit.diagnostics.pairs import ExpectedPairs, in_percent
from personfit.model.items import Items
from personfit.model.parameters import Parameters
from personfit.study.design import FACTORS, Design
from personfit.study.replication import INFORMATION_THETA

CELL = ["shape", "loading", "prevalence"]  # the paper pools its two sample sizes
TABLE_1_CELL = (0.2, 0.7)  # prevalence and loading
PUBLISHED_TABLE_1 = {
    "skewed": (1.59, -2.82, -1.56, 0.27),
    "modal": (1.13, -2.92, 0.0, 2.92),
    "uniform": (1.33, -2.21, 0.0, 2.21),
}


def by_approach(rows: pd.DataFrame, traditional: str = "traditional") -> pd.DataFrame:
    """A row for each replication and approach: the mixture, and the traditional one at the named cut-off."""
    parts = []
    for approach in ("mixture", traditional):
        outcomes = {outcome: rows[f"{outcome}_{approach}"] for outcome in ("ari", "ppv", "npv")}
        error = rows[f"flagged_{approach}"] - rows["true_share"]
        parts.append(rows[list(FACTORS)].assign(approach=approach, flagged_error=error, **outcomes))
    return pd.concat(parts, ignore_index=True)


def loading_bias(rows: pd.DataFrame) -> pd.DataFrame:
    """Figure 2: for each cell and model, the mean and the middle 90% of the replications."""
    return _spans(rows, {"loading_bias_grm": "GRM", "loading_bias_mixture": "Mixture"})


def threshold_bias(rows: pd.DataFrame) -> pd.DataFrame:
    """Figure 3: the same for each of the GRM's standardised thresholds."""
    columns = rows.filter(regex=r"^threshold\d+_bias_grm$")
    return _spans(rows, {column: f"threshold {step}" for step, column in enumerate(columns, 1)})


def prevalence_error(rows: pd.DataFrame) -> pd.DataFrame:
    """Figure 4: the same for each approach's share flagged less the true share."""
    errors = {approach: rows[f"flagged_{approach}"] - rows["true_share"] for approach in ("mixture", "traditional")}
    return _spans(rows.assign(**errors), {approach: approach for approach in errors})


def predictive_value(rows: pd.DataFrame) -> pd.DataFrame:
    """Figure 5: the same for each approach's positive predictive value, where there are random responders."""
    return _spans(rows[rows["prevalence"] > 0], {"ppv_mixture": "mixture", "ppv_traditional": "traditional"})


def _spans(rows: pd.DataFrame, series: dict[str, str]) -> pd.DataFrame:
    long = rows[[*CELL, *series]].rename(columns=series).melt(CELL, var_name="series").dropna()
    values = long.groupby([*CELL, "series"])["value"]
    spans = {"mean": values.mean(), "low": values.quantile(0.05), "high": values.quantile(0.95)}
    return pd.DataFrame(spans).reset_index()


def information_curves(rows: pd.DataFrame) -> pd.DataFrame:
    """For each cell and value of the trait, the mean ratio of the GRM's information to the true one."""
    columns = {f"information_at_{theta:g}_grm": theta for theta in INFORMATION_THETA.tolist()}
    means = rows.groupby(CELL)[list(columns)].mean().rename(columns=columns)
    return means.rename_axis(columns="theta").stack().rename("ratio").reset_index()


def log_likelihoods(rows: pd.DataFrame) -> pd.DataFrame:
    """For each replication, its cell and both models' log-likelihood per person."""
    return rows[CELL].assign(GRM=rows["loglik_grm"] / rows["n"], Mixture=rows["loglik_mixture"] / rows["n"])


def joint_distributions(design: Design) -> dict[str, Floats]:
    """Figure 1: two items' joint answers in percent, under each design and under random answering."""
    scales = dict.fromkeys((condition.shape, condition.loading) for condition in design.conditions)
    grms = {f"{shape}, {loading}": Parameters(design.nominal_items(loading, shape)) for shape, loading in scales}
    first = next(iter(grms.values()))
    models = {name: ExpectedPairs(grm) for name, grm in grms.items()} | {"random": ExpectedPairs(first, prevalence=1)}
    rows, columns = first.items.n_categories[:2]
    return in_percent({name: model.with_item(0)[1, :rows, :columns] for name, model in models.items()})


def table_1(design: Design, rows: pd.DataFrame) -> pd.DataFrame:
    """True and GRM parameters for each shape, and the marginal cdf that each implies.

    They are those of the paper's loading and prevalence if these were run, and otherwise of the highest that were.
    """
    cells = set(zip(rows["prevalence"], rows["loading"]))
    prevalence, loading = TABLE_1_CELL if TABLE_1_CELL in cells else max(cells)
    chosen = rows[(rows["prevalence"] == prevalence) & (rows["loading"] == loading)]
    lines: dict[tuple[object, str], dict[str, float]] = {}
    for shape, of_shape in chosen.groupby("shape"):
        truth = design.nominal_items(loading, str(shape))
        columns = ["slope_grm", *(f"threshold{step}_grm" for step in range(1, truth.n_categories.max()))]
        versions = {
            "true": np.r_[np.abs(truth.slopes).mean(), np.nanmean(truth.thresholds, axis=0)],
            "GRM, here": of_shape[columns].mean().to_numpy(),
        }
        if TABLE_1_CELL in cells and design.has_the_papers_scale and shape in PUBLISHED_TABLE_1:
            versions["GRM, paper"] = np.array(PUBLISHED_TABLE_1[str(shape)])
        lines |= {(shape, name): _with_cdf(coefficients) for name, coefficients in versions.items()}
    table = pd.DataFrame.from_dict(lines, "index").rename_axis(["shape", "parameters"])
    return table.assign(loading=loading, prevalence=prevalence)


def _with_cdf(coefficients: Floats) -> dict[str, float]:
    slope, *thresholds = coefficients
    item = Items.of(np.array([slope]), np.array([thresholds]))
    cdf = ExpectedPairs(Parameters(item)).with_item(0)[0].sum(axis=1).cumsum()[:-1]
    return {
        "slope": slope,
        **{f"threshold {step}": threshold for step, threshold in enumerate(thresholds, 1)},
        **{f"cdf {step}": share for step, share in enumerate(cdf, 1)},
    }
