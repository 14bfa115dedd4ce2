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
    SEQUENTIAL,
    distinct_labels,
    figure,
    labelled_axis,
    look,
    omitting,
    points,
    rows_high,
    safe,
    shared_labels,
)
from personfit.diagnostics.scale_scores import answer_shares
from personfit.survey.scale import Scale

SMALLEST_LABELLED_CELL = 22  # pixels
LARGEST_RESIDUAL = 6
DASHES = {"solid": [1, 0], "dash": [6, 4], "dot": [2, 3], "dashdot": [8, 3, 2, 3]}


def shares(
    percents: Mapping[str, Floats], items: Sequence[str], size: int = 150, columns: int = 4, top: float | None = None
) -> alt.FacetChart:
    """A heatmap of each table of two items' joint answers. The colours are darkest at `top` percent."""
    top = top or max(1, *(table.max() for table in percents.values()))
    colours = alt.Scale(type="sqrt", domain=[0, top], range=SEQUENTIAL, clamp=True)
    return _heatmaps(percents, items, colours, ".0f", size, columns)


def residuals(tables: Mapping[str, Floats], items: Sequence[str], size: int = 150) -> alt.FacetChart:
    """A heatmap of each table: blue above 0, and orange below."""
    colours = alt.Scale(domain=[-LARGEST_RESIDUAL, 0, LARGEST_RESIDUAL], range=DIVERGING, clamp=True, interpolate="rgb")
    return _heatmaps(tables, items, colours, ".1f", size, 4)


def _heatmaps(
    tables: Mapping[str, Floats], items: Sequence[str], colours: alt.Scale, pattern: str, size: int, columns: int
) -> alt.FacetChart:
    cells = [
        (name, first + 1, second + 1, value)
        for name, table in tables.items()
        for (first, second), value in np.ndenumerate(table)
    ]
    data = pd.DataFrame(cells, columns=["panel", "first", "second", "value"])
    down, across = distinct_labels(items, size // 6)
    base = alt.Chart(width=size, height=size).encode(
        alt.X("second:O", title=across, axis=alt.Axis(labelAngle=0)),
        alt.Y("first:O", title=down, sort="descending"),
        tooltip=["first", "second", alt.Tooltip("value", format=".1f")],
    )
    layers = [base.mark_rect().encode(alt.Color("value:Q", scale=colours, legend=None))]
    if size / data[["first", "second"]].max(axis=None) >= SMALLEST_LABELLED_CELL:
        layers.append(base.mark_text(color=INK, fontSize=11).encode(text=alt.Text("value:Q", format=pattern)))
    panels = alt.Facet("panel:N", sort=list(tables), title=None, header=alt.Header(labelFontSize=13))
    return alt.layer(*layers, data=data).facet(panels, columns=columns, spacing=14)


def matrix(table: pd.DataFrame, title: str, reach: float = 1.0) -> go.Figure:
    """A heatmap of correlations, or of changes in them."""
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


def pair_overview(pairs: pd.DataFrame, titles: Sequence[str], above: str, below: str) -> go.Figure:
    """G² of these pairs under one model above the diagonal, and another below. Each mark carries its two items."""
    items = np.union1d(pairs["first"], pairs["second"])
    places = {side: np.searchsorted(items, pairs[side]) for side in ("first", "second")}
    largest = max(pairs[[above, below]].max(axis=None), 1e-9)
    traces = []
    for name, across, down in ((above, "second", "first"), (below, "first", "second")):
        sizes = 3 + min(30, 300 / len(items)) * np.sqrt(pairs[name] / largest)
        carried = {
            "customdata": pairs[["first", "second", name]].to_numpy(),
            "hovertemplate": "G² = %{customdata[2]:.1f}",
        }
        traces.append(points(name, places[across], places[down], look(name), sizes, **carried))
    labels = [titles[item] for item in items]
    chart = figure(
        traces, labelled_axis(labels, 16), labelled_axis(labels, 40, downward=True), 480, clickmode="event+select"
    )
    is_cut = len(items) < len(titles)
    return omitting(chart, f"Of {len(titles):,} items, these are the {len(items)} that fit worst." * is_cut)


def item_information(table: pd.DataFrame, titles: Sequence[str]) -> alt.FacetChart:
    """A panel for each item, with a line for each model."""
    labels = distinct_labels(titles, 26)
    if len(set(labels)) < len(labels):  # items with one wording would share a panel
        labels = [f"{position}. {label}" for position, label in enumerate(labels, 1)]
    data = table.assign(item=np.array(labels)[table["item"]])
    names = list(table["model"].unique())
    legend = alt.Legend(orient="top", title=None)
    lines = alt.Chart(data, width=150, height=90).mark_line()
    lines = lines.encode(
        alt.X("theta:Q", title="Trait"),
        alt.Y("information:Q", title=None),
        alt.Color("model:N", scale=alt.Scale(domain=names, range=[look(name).colour for name in names]), legend=legend),
        alt.StrokeDash("model:N", scale=alt.Scale(domain=names, range=[DASHES[look(name).dash] for name in names])),
    )
    return lines.facet(alt.Facet("item:N", sort=labels, title=None), columns=4)


def answer_distributions(scale: Scale, page: slice = slice(None)) -> go.Figure:
    """The share of all rows in each category of each item, and missing."""
    by_item = answer_shares(scale)[page]
    cells = {
        "type": "heatmap",
        "name": safe(scale.name),
        "x": np.arange(by_item.shape[1]),
        "y": np.arange(len(by_item)),
        "z": by_item,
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
        rows_high(len(by_item)) - 40,
    )
