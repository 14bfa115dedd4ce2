"""Heatmaps and other small multiples."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from personfit.arrays import Floats
from personfit.charts.theme import (
    DIVERGING,
    INK,
    LOOKS,
    SEQUENTIAL,
    figure,
    labelled_axis,
    look,
    points,
    rows_high,
    safe,
    shared_labels,
)
from personfit.diagnostics.comparison import THETA
from personfit.diagnostics.fitted_model import Calibrated
from personfit.diagnostics.scale_scores import answer_shares
from personfit.survey.scale import Scale

MOST_PANELS = 48


def heatmaps(
    tables: Mapping[str, Floats], axes: tuple[str, str], kind: str = "share", size: int = 170, top: float | None = None
) -> alt.FacetChart:
    """A panel for each table, numbered by category. `kind` is "share" (shown in percent) or "residual"."""
    rows = [
        (name, first + 1, second + 1, 100 * value / max(table.sum(), 1e-12) if kind == "share" else value)
        for name, table in tables.items()
        for (first, second), value in np.ndenumerate(table)
    ]
    data = pd.DataFrame(rows, columns=["panel", "first", "second", "value"])
    if kind == "share":
        scale = alt.Scale(
            type="sqrt",
            domain=[0, top or max(data["value"].max(), 1)],
            range=SEQUENTIAL,
            clamp=True,
        )
    else:
        scale = alt.Scale(domain=[-6, 0, 6], range=DIVERGING, clamp=True, interpolate="rgb")
    base = alt.Chart(width=size, height=size).encode(
        alt.X("second:O", title=axes[1][:24], axis=alt.Axis(labelAngle=0)),
        alt.Y("first:O", title=axes[0][:24], sort="descending"),
        tooltip=["first", "second", alt.Tooltip("value", format=".1f")],
    )
    layers = [base.mark_rect().encode(alt.Color("value:Q", scale=scale, legend=None))]
    if size / data[["first", "second"]].max(axis=None) >= 22:
        layers.append(
            base.mark_text(color=INK, fontSize=11).encode(
                text=alt.Text("value:Q", format=".0f" if kind == "share" else ".1f")
            )
        )
    return alt.layer(*layers, data=data).facet(
        alt.Facet("panel:N", sort=list(tables), title=None, header=alt.Header(labelFontSize=14)), columns=4, spacing=14
    )


def matrix(table: pd.DataFrame, title: str, reach: float = 1.0) -> go.Figure:
    """Correlations, or changes in them."""
    at = np.arange(len(table))
    cells = {
        "type": "heatmap",
        "name": title,
        "x": at,
        "y": at,
        "z": table.to_numpy(),
        "zmin": -reach,
        "zmax": reach,
        "colorscale": DIVERGING,
        "showscale": False,
    }
    text = {"texttemplate": "%{z:.2f}", "textfont": {"color": INK}} if len(table) <= 16 else {}
    return figure(
        [cells | text | {"hovertemplate": "%{z:.2f}<extra></extra>"}],
        labelled_axis(list(table), 22, showgrid=False, side="top"),
        labelled_axis(list(table), 26, True, showgrid=False),
        rows_high(len(table), 28) + 60,
    )


def pair_overview(pairs: pd.DataFrame, items: Sequence[str]) -> go.Figure:
    """G² of every pair: the GRM above the diagonal, the mixture below. Each mark carries its two items."""
    items = items[: pairs["second"].max() + 1]
    largest, traces = max(pairs[["GRM", "Mixture"]].max(axis=None), 1e-9), []
    for name, (x, y) in (("GRM", ("second", "first")), ("Mixture", ("first", "second"))):
        sizes = 3 + min(30, 300 / len(items)) * np.sqrt(pairs[name].clip(0) / largest)
        traces.append(
            points(
                name,
                pairs[x],
                pairs[y],
                LOOKS[name],
                sizes,
                customdata=pairs[["first", "second", name]].to_numpy(),
                hovertemplate="G² = %{customdata[2]:.1f}",
            )
        )
    return figure(
        traces, labelled_axis(items, 14), labelled_axis(items, 14, downward=True), 440, clickmode="event+select"
    )


def item_information(models: Mapping[str, Calibrated]) -> alt.FacetChart:
    theta = THETA[::4]
    parts = [
        m.item_information(theta)
        .iloc[:, :MOST_PANELS]
        .rename_axis(columns="item")
        .stack()
        .rename("information")
        .reset_index()
        .assign(model=name)
        for name, m in models.items()
    ]
    data, names = pd.concat(parts), list(models)
    return (
        alt.Chart(data, width=170, height=90)
        .mark_line()
        .encode(
            alt.X("theta:Q", title="Trait"),
            alt.Y("information:Q", title=None),
            alt.Color(
                "model:N",
                scale=alt.Scale(domain=names, range=[look(name).colour for name in names]),
                legend=alt.Legend(orient="top", title=None),
            ),
            alt.StrokeDash(
                "model:N", scale=alt.Scale(domain=names, range=[[6, 4] if name == "GRM" else [1, 0] for name in names])
            ),
        )
        .facet(
            alt.Facet("item:N", sort=list(data["item"].unique()), title=None, header=alt.Header(labelLimit=170)),
            columns=4,
        )
    )


def answer_distributions(scale: Scale, page: slice = slice(None)) -> go.Figure:
    """The share of all rows in each category of each item, and missing."""
    shares = answer_shares(scale)[page]
    cells = {
        "type": "heatmap",
        "name": safe(scale.name),
        "x": np.arange(shares.shape[1]),
        "y": np.arange(len(shares)),
        "z": shares,
        "zmin": 0,
        "colorscale": SEQUENTIAL,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "texttemplate": "%{z:.0%}",
        "textfont": {"color": INK},
        "hovertemplate": "%{z:.1%}<extra></extra>",
    }
    return figure(
        [cells],
        labelled_axis([*shared_labels(scale.labels), "missing"], 18, side="top", showgrid=False),
        labelled_axis(scale.titles[page], 55, downward=True, showgrid=False),
        rows_high(len(shares)) - 40,
    )
