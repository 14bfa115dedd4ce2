"""Charts of the classical indices and of Bell's person response curves."""

import altair as alt
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import expit

from personfit.arrays import Floats, Ints, evenly
from personfit.charts.persons import by_verdict, histogram
from personfit.charts.theme import (
    GRAY,
    LOOKS,
    SERIES,
    Look,
    bars,
    figure,
    labelled_axis,
    line,
    points,
    rows_high,
    rule,
    safe,
)
from personfit.diagnostics.indices import INDICES
from personfit.diagnostics.reliability import PersonReliability
from personfit.diagnostics.response_curves import D
from personfit.verdict.verdicts import VERDICTS

MOST_PER_VERDICT = 1200
MOST_ROC_POINTS = 200


def overlap(table: pd.DataFrame) -> go.Figure:
    table = table.sort_values("agreement", ascending=False)
    styles = {"both": LOOKS["aberrant"], "verdict only": LOOKS["undecided"], "index only": LOOKS["Mixture"]}
    traces = [
        bars(f"Flagged by {name}", table[name], np.arange(len(table)), style, orientation="h", hovertemplate="%{x:,}")
        for name, style in styles.items()
    ]
    return figure(
        traces,
        "Respondents",
        labelled_axis([INDICES[key].label for key in table.index], downward=True),
        rows_high(len(table), 17),
        barmode="stack",
    )


def distribution(values: Floats, verdicts: Ints, key: str, cutoff: float) -> go.Figure:
    low, high = np.nanquantile(np.r_[values, cutoff], [0.002, 0.998])
    is_count = np.all(np.nan_to_num(values) % 1 == 0) and high - low < 60
    edges = (
        np.arange(np.floor(low) - 1.5, high + 2)
        if is_count
        else np.linspace(min(low, cutoff) - 1e-6, max(high, cutoff) + 1e-6, 51)
    )
    return histogram(
        by_verdict(values, verdicts),
        edges,
        f"{INDICES[key].label} (dotted: the cut-off)",
        280,
        shapes=[rule("x", cutoff)],
    )


def linked_scatter(values: pd.DataFrame, verdicts: Ints, keys: list[str]) -> alt.HConcatChart:
    """The first index against each of the others. A brush in one panel lights up the same people in all."""
    rows = np.concatenate([evenly(np.flatnonzero(verdicts == at), MOST_PER_VERDICT) for at in range(3)])
    data = values.iloc[rows][list(dict.fromkeys(keys))].assign(row=rows, verdict=np.array(VERDICTS)[verdicts[rows]])
    brush, click = alt.selection_interval(name="brush"), alt.selection_point(name="person", fields=["row"])
    names = list(VERDICTS[:3])
    base = (
        alt.Chart(width=760 // (len(keys) - 1) - 40, height=280)
        .mark_point(filled=True, size=36)
        .encode(
            alt.X(f"{keys[0]}:Q", title=INDICES[keys[0]].label, scale=alt.Scale(zero=False)),
            color=alt.Color(
                "verdict:N",
                scale=alt.Scale(domain=names, range=[LOOKS[name].colour for name in names]),
                legend=alt.Legend(orient="top", title=None),
            ),
            shape=alt.Shape("verdict:N", scale=alt.Scale(domain=names, range=[LOOKS[name].symbol for name in names])),
            tooltip=["verdict", *(alt.Tooltip(key, title=INDICES[key].label, format=".2f") for key in keys)],
            opacity=alt.condition(brush, alt.value(0.7), alt.value(0.05)),
        )
    )
    panels = [
        base.encode(y=alt.Y(f"{key}:Q", title=INDICES[key].label, scale=alt.Scale(zero=False))).add_params(brush, click)
        for key in keys[1:]
    ]
    return alt.hconcat(*panels, data=data)


def roc(curves: dict[str, tuple[Floats, Floats, float]]) -> go.Figure:
    """The verdict and the four best indices stand out; a click in the legend shows any other."""
    traces = []
    for at, name in enumerate(sorted(curves, key=lambda name: name != "Verdict")):
        alarms, hits, area = curves[name]
        kept = np.unique(np.linspace(0, len(hits) - 1, MOST_ROC_POINTS).astype(int))
        traces.append(
            line(
                f"{name}: {area:.2f}",
                alarms[kept],
                hits[kept],
                SERIES[at % len(SERIES)],
                visible=True if at < 5 else "legendonly",
            )
        )
    axis = {"tickformat": ".0%", "range": (0, 1.01)}
    return figure(
        traces,
        {"title": "False alarms", **axis},
        {"title": "Hit rate", **axis},
        440,
        legend={"title": "Area under the curve"},
    )


def response_curve(analysis: PersonReliability, row: int, height: int = 340) -> go.Figure:
    """Bell's Figure 1."""
    table, own = analysis.curve(row), analysis.persons.iloc[row]
    traces = [
        points(
            "Answers",
            table["difficulty"],
            table["right"],
            Look(GRAY, "solid", "circle-open", ""),
            hovertext=[safe(item) for item in table["item"]],
            hoverinfo="text",
        ),
        line("Isotonic steps", table["difficulty"], table["isotonic"], Look(GRAY, "dot", "x", ""), line_shape="hvh"),
    ]
    # Location and slope are in standard units of the items' difficulty.
    difficulty = np.linspace(table["difficulty"].min(), table["difficulty"].max(), 80)
    standard = (difficulty - table["difficulty"].mean()) / (table["difficulty"].std() or 1)
    for name, prefix, style in (("Curve", "", SERIES[0]), ("Isotonic curve", "isotonic_", SERIES[1])):
        traces.append(
            line(name, difficulty, expit(D * own[f"{prefix}slope"] * (own[f"{prefix}location"] - standard)), style)
        )
    what = ("Item difficulty", "Right") if analysis.is_test else ("Step difficulty", "Step passed")
    return figure(traces, what[0], {"title": what[1], "range": (-0.08, 1.08)}, height)
