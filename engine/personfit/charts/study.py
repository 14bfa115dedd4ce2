"""The mixture paper's figures, drawn from a study's replications, and the planning chart."""

from typing import Any

import altair as alt
import pandas as pd

from personfit.arrays import evenly
from personfit.charts.theme import GRAY, SERIES, look
from personfit.study.design import INFORMATION_THETA
from personfit.study.results import by_approach

MOST_POINTS = 4000


def _series(column: str, names: list, title: str | None) -> dict[str, Any]:
    styles = [
        look(str(name), at) if column == "approach" else SERIES[at % len(SERIES)] for at, name in enumerate(names)
    ]
    shapes = ["circle", "triangle-up", "square", "diamond", "cross", "triangle-down"] * len(names)
    return {
        "color": alt.Color(
            f"{column}:N",
            scale=alt.Scale(domain=names, range=[s.colour for s in styles]),
            legend=alt.Legend(orient="top", title=title),
        ),
        "shape": alt.Shape(
            f"{column}:N",
            scale=alt.Scale(domain=names, range=shapes[: len(names)]),
            legend=alt.Legend(orient="top", title=title),
        ),
    }


def _panels(chart: Any) -> alt.FacetChart:
    return chart.facet(column=alt.Column("shape:N", title=None, header=alt.Header(labelFontSize=14)), row="loading:N")


def by_condition(rows: pd.DataFrame, outcome: str, title: str, series: str) -> alt.FacetChart:
    """The mean and the middle 90% of the replications, along prevalence."""
    grouped = rows.groupby(["shape", "loading", "prevalence", series])[outcome]
    data = (
        pd.DataFrame({"mean": grouped.mean(), "low": grouped.quantile(0.05), "high": grouped.quantile(0.95)})
        .dropna()
        .reset_index()
    )
    styled = _series(series, sorted(data[series].unique().tolist()), None)
    base = alt.Chart(width=230, height=130).encode(
        alt.X("prevalence:O", axis=alt.Axis(labelAngle=0, format=".0%")), xOffset=f"{series}:N"
    )
    spans = base.mark_rule().encode(
        alt.Y("low:Q", title=title, scale=alt.Scale(zero=False)), y2="high:Q", color=styled["color"]
    )
    means = base.mark_point(filled=True, size=70, opacity=1).encode(
        y="mean:Q", tooltip=[alt.Tooltip("mean", format=".3f")], **styled
    )
    return _panels(alt.layer(spans, means, data=data))


def figures(rows: pd.DataFrame) -> dict[str, alt.FacetChart]:
    """Figures 2 to 5, the information ratio and the landscape plots."""
    factors, both = ["shape", "loading", "prevalence"], by_approach(rows)
    loadings = rows.rename(columns={"loading_bias_grm": "traditional", "loading_bias_mixture": "mixture"}).melt(
        factors, ["traditional", "mixture"], "approach"
    )
    steps = {
        name: name.removesuffix("_bias_grm").replace("threshold", "threshold ")
        for name in rows.filter(regex=r"threshold\d+_bias_grm")
    }
    thresholds = rows.rename(columns=steps).melt(factors, list(steps.values()), "step")
    return {
        "Figure 2: bias in the loadings": by_condition(loadings, "value", "Bias", "approach"),
        "Figure 3: bias in the GRM's thresholds": by_condition(thresholds, "value", "Bias", "step"),
        "Figure 4: share flagged less the true share": by_condition(both, "flagged_error", "Difference", "approach"),
        "Figure 5: positive predictive value": by_condition(both.query("prevalence > 0"), "ppv", "PPV", "approach"),
        "Information: the GRM's over the true one": information(rows),
        "Landscapes: log-likelihood per person": landscapes(rows),
    }


def information(rows: pd.DataFrame) -> alt.FacetChart:
    columns = {f"information_at_{theta:g}_grm": theta for theta in INFORMATION_THETA.tolist()}
    means = rows.groupby(["shape", "loading", "prevalence"])[list(columns)].mean().rename(columns=columns)
    data = means.rename_axis(columns="theta").stack().rename("ratio").reset_index()
    chart = alt.Chart(data, width=230, height=130).mark_line(point=True)
    return _panels(
        chart.encode(
            alt.X("theta:Q", title="Trait"),
            alt.Y("ratio:Q", title="Ratio"),
            **_series("prevalence", sorted(data["prevalence"].unique().tolist()), "Prevalence"),
        )
    )


def landscapes(rows: pd.DataFrame) -> alt.FacetChart:
    shown = evenly(rows, MOST_POINTS).eval("GRM = loglik_grm / n\nMixture = loglik_mixture / n")
    data = shown[["shape", "loading", "prevalence", "GRM", "Mixture"]]
    base, free = alt.Chart(width=220, height=150), alt.Scale(zero=False)
    marks = base.mark_point(filled=True, size=18).encode(
        alt.X("GRM:Q", scale=free),
        alt.Y("Mixture:Q", scale=free, title="Mixture"),
        **_series("prevalence", sorted(data["prevalence"].unique().tolist()), "Prevalence"),
    )
    return _panels(
        alt.layer(base.mark_line(color=GRAY, strokeWidth=1).encode(x="GRM:Q", y="GRM:Q"), marks, data=data)
    ).resolve_scale(x="independent", y="independent")


def planning(planned: pd.DataFrame, target: float) -> alt.FacetChart:
    data = planned.assign(share=planned["reversed_share"].map("{:.0%}".format))
    base = alt.Chart(width=170, height=190)
    lines = base.mark_line(point=True).encode(
        alt.X("items:Q", title="Items"),
        alt.Y("hit_rate:Q", title="Hit rate", axis=alt.Axis(format=".0%")),
        tooltip=["items", "reversed", alt.Tooltip("hit_rate", format=".0%")],
        **_series("share", list(data["share"].unique()), "Reversed"),
    )
    goal = base.mark_rule(color=GRAY, strokeDash=[3, 3]).encode(y=alt.datum(target))
    return alt.layer(lines, goal, data=data).facet(
        column=alt.Column(
            "pattern:N", title=None, sort=list(data["pattern"].unique()), header=alt.Header(labelFontSize=14)
        )
    )
