"""The mixture paper's figures, drawn from a study's summaries, and the planning chart."""

from typing import Any

import altair as alt
import pandas as pd

from personfit.arrays import evenly
from personfit.charts.theme import GRAY, look, omitting

MOST_POINTS = 4000
PANEL: dict[str, Any] = {"width": 200, "height": 130}
SHAPES = ("circle", "triangle-up", "square", "diamond", "cross", "triangle-down")
HEADER = alt.Header(labelFontSize=14)


def spans(table: pd.DataFrame, title: str) -> alt.FacetChart:
    """Each series' mean, and a line from `low` to `high`, along prevalence."""
    styled = _series(table, "series", None)
    prevalence = alt.X("prevalence:O", title="Prevalence", axis=alt.Axis(labelAngle=0, format=".0%"))
    base = alt.Chart(**PANEL).encode(prevalence, xOffset="series:N")
    low = alt.Y("low:Q", title=title, scale=alt.Scale(zero=False))
    lines = base.mark_rule().encode(low, y2="high:Q", color=styled["color"])
    means = base.mark_point(filled=True, size=70, opacity=1).encode(
        y="mean:Q", tooltip=[alt.Tooltip("mean", format=".3f")], **styled
    )
    return _panels(alt.layer(lines, means, data=table))


def information(curves: pd.DataFrame) -> alt.FacetChart:
    """The information ratio along the trait, a line for each prevalence."""
    styled = _series(curves, "prevalence", "Prevalence")
    lines = alt.Chart(curves, **PANEL).mark_line(point=True)
    return _panels(lines.encode(alt.X("theta:Q", title="Trait"), alt.Y("ratio:Q", title="Ratio"), **styled))


def landscapes(log_likelihoods: pd.DataFrame) -> alt.FacetChart:
    """The mixture's log-likelihood against the GRM's, a point for each replication."""
    shown = evenly(log_likelihoods, MOST_POINTS)
    base = alt.Chart(**PANEL)
    free = alt.Scale(zero=False)
    equal_fit = base.mark_line(color=GRAY, strokeWidth=1).encode(x="GRM:Q", y="GRM:Q")
    marks = base.mark_point(filled=True, size=18).encode(
        alt.X("GRM:Q", scale=free),
        alt.Y("Mixture:Q", scale=free, title="Mixture"),
        **_series(shown, "prevalence", "Prevalence"),
    )
    chart = _panels(alt.layer(equal_fit, marks, data=shown)).resolve_scale(x="independent", y="independent")
    is_thinned = len(shown) < len(log_likelihoods)
    return omitting(chart, f"{len(shown):,} of {len(log_likelihoods):,} replications are drawn." * is_thinned)


def planning(hit_rates: pd.DataFrame, target: float) -> alt.FacetChart:
    """The hit rate by the scale's length: a panel for each pattern, and a line for each share of reversed items."""
    data = hit_rates.assign(share=hit_rates["reversed_share"].map("{:.0%}".format))
    base = alt.Chart(width=150, height=190)
    styled = _series(data, "share", "Reversed")
    lines = base.mark_line().encode(
        alt.X("items:Q", title="Items"),
        alt.Y("hit_rate:Q", title="Hit rate", axis=alt.Axis(format=".0%")),
        alt.StrokeDash("share:N", legend=alt.Legend(orient="top", title="Reversed")),
        color=styled["color"],
        tooltip=["items", "reversed", alt.Tooltip("hit_rate", format=".0%")],
    )
    goal = base.mark_rule(color=GRAY, strokeDash=[3, 3]).encode(y=alt.datum(target))
    panels = alt.Facet("pattern:N", title=None, sort=list(data["pattern"].unique()), header=HEADER)
    return alt.layer(lines, goal, data=data).facet(panels, columns=4)


def _series(table: pd.DataFrame, column: str, title: str | None) -> dict[str, Any]:
    """A colour and a shape for each of the column's values."""
    names = sorted(table[column].unique().tolist())
    colours = [look(str(name), position).colour for position, name in enumerate(names)]
    shapes = [SHAPES[position % len(SHAPES)] for position in range(len(names))]
    legend = alt.Legend(orient="top", title=title)
    return {
        "color": alt.Color(f"{column}:N", scale=alt.Scale(domain=names, range=colours), legend=legend),
        "shape": alt.Shape(f"{column}:N", scale=alt.Scale(domain=names, range=shapes), legend=legend),
    }


def _panels(chart: Any) -> alt.FacetChart:
    return chart.facet(column=alt.Column("shape:N", title=None, header=HEADER), row="loading:N")
