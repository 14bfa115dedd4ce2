"""Charts of the fitted models: parameters, curves, information and likelihoods."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from personfit.charts.theme import (
    GRAY,
    LOOKS,
    RED,
    SEQUENTIAL,
    Look,
    covering,
    figure,
    labelled_axis,
    line,
    look,
    points,
    rows_high,
    rule,
    safe,
)
from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.landscape import Bootstrap

SIMULATED_FROM = {"GRM": "From the GRM", "Mixture": "From the mixture"}
OBSERVED = Look(RED, "solid", "star", "")


def parameters(
    estimates: pd.DataFrame,
    titles: Sequence[str],
    axis_title: str,
    page: slice = slice(None),
    span: tuple[float, float] | None = None,
) -> go.Figure:
    """A row for each item on the page, with each model's estimates and any intervals. `span` is the least range."""
    items = range(len(titles))[page]
    by_model = estimates[estimates["item"].isin(items)].groupby("model", sort=False)
    traces = []
    for position, (name, shown) in enumerate(by_model):
        style = look(str(name))
        rows = shown["item"] - items.start + 0.24 * (position - (by_model.ngroups - 1) / 2)
        more: dict[str, Any] = {"hovertemplate": "%{x:.2f}"}
        if "margin" in shown and shown["margin"].notna().any():
            more["error_x"] = {"array": shown["margin"], "color": style.colour, "width": 0, "thickness": 1.5}
        traces.append(points(str(name), shown["value"], rows, style, **more))
    axis = {"title": axis_title, "range": span and covering(span, estimates["value"])}
    return figure(
        traces, axis, labelled_axis(titles[page], 44, downward=True), rows_high(len(items), 12 * by_model.ngroups)
    )


def misfit(table: pd.DataFrame, titles: Sequence[str], page: slice = slice(None)) -> go.Figure:
    """A row for each item or scale on the page, with a mark for each model's column."""
    long = table.rename_axis("item").reset_index().melt("item", var_name="model")
    return parameters(long, titles, "Mean G² of its pairs of items", page, (0, 1.05 * table.max(axis=None)))


def curves(table: pd.DataFrame, title: str, top: float | None = None, height: int = 280) -> go.Figure:
    """A line along the trait for each column. The axis reaches `top` at least."""
    traces = [
        line(str(name), table.index, values, look(str(name), position))
        for position, (name, values) in enumerate(table.items())
    ]
    axis = {"title": title, "rangemode": "tozero", "range": top and covering((0, top), table.to_numpy())}
    return figure(traces, "Trait", axis, height, showlegend=True, hovermode="x")


def category_curves(table: pd.DataFrame) -> go.Figure:
    """A line for each (model, answer) column. The last model's peaks are named."""
    first_answer = table.columns[0][1]
    traces = [
        line(
            model, table.index, table[model, answer], look(model), legendgroup=model, showlegend=answer == first_answer
        )
        for model, answer in table
    ]
    last_model = table[table.columns[-1][0]]
    names = [
        {
            "x": np.clip(curve.idxmax(), -2.6, 2.6),
            "y": curve.max(),
            "text": safe(answer, 22),
            "showarrow": False,
            "yshift": 12,
        }
        for answer, curve in last_model.items()
    ]
    return figure(traces, "Trait", {"title": "Probability of each answer", "range": (0, 1.1)}, annotations=names)


def prevalences(table: pd.DataFrame, column: str, title: str) -> go.Figure:
    """A share for each row, between the columns `low` and `high`."""
    share = table[column]
    interval = {
        "array": table["high"] - share,
        "arrayminus": share - table["low"],
        "color": LOOKS["Mixture"].colour,
        "width": 0,
    }
    trace = points(
        title, share, np.arange(len(table)), LOOKS["Mixture"], error_x=interval, hovertemplate="%{x:.1%}<extra></extra>"
    )
    return figure(
        [trace],
        {"title": title, "tickformat": ".0%", "rangemode": "tozero"},
        labelled_axis(list(table.index), downward=True),
        rows_high(len(table)),
    )


def landscape(bootstrap: Bootstrap, as_gain: bool = False) -> go.Figure:
    """The paper's plot. `as_gain` lays its diagonal flat, which parts clouds that lie close to it."""
    table = bootstrap.replicates
    column = "gain" if as_gain else "loglik_mixture"
    ends = np.array(
        [min(table["loglik_grm"].min(), bootstrap.loglik_grm), max(table["loglik_grm"].max(), bootstrap.loglik_grm)]
    )
    clouds = [
        points(SIMULATED_FROM[str(name)], cloud["loglik_grm"], cloud[column], look(str(name)), 7, 0.7)
        for name, cloud in table.groupby("generator")
    ]
    traces = [
        line("Equal fit", ends, ends * (not as_gain), Look(GRAY, "dot", "x", "")),
        *clouds,
        points("Your data", [bootstrap.loglik_grm], [getattr(bootstrap, column)], OBSERVED, 18),
    ]
    y = "Gain from the mixture" if as_gain else "Log-likelihood of the mixture"
    return figure(
        traces, {"title": "Log-likelihood of the GRM", "tickformat": ","}, {"title": y, "tickformat": ","}, 400
    )


def profile(curve: pd.Series, fit: ScaleFit) -> go.Figure:
    """The best log-likelihood along prevalence, with both models and the interval marked."""
    mixture = fit.mixture
    traces = [
        line("Best fit at each prevalence", curve.index, curve, LOOKS["Mixture"]),
        points("GRM", [0], [fit.grm.log_likelihood], LOOKS["GRM"], 12),
        points("Mixture", [mixture.prevalence], [mixture.log_likelihood], LOOKS["Mixture"], 12),
    ]
    shapes = [rule("x", end) for end in mixture.prevalence_interval]
    return figure(
        traces,
        {"title": "Prevalence (dotted: 95% interval)", "tickformat": ".1~%"},
        {"title": "Log-likelihood", "tickformat": ","},
        400,
        shapes=shapes,
    )


def surface(table: pd.DataFrame, fit: ScaleFit) -> go.Figure:
    """Contours of the log-likelihood over prevalence and mean slope, with both models marked."""
    top = fit.mixture.log_likelihood
    contour = {
        "type": "contour",
        "name": "log-likelihood",
        "x": table.columns,
        "y": table.index,
        "z": table.to_numpy(),
        "colorscale": SEQUENTIAL,
        "ncontours": 16,
        "zmax": top,
        "zmin": max(table.min(axis=None), top - 10 - 1.2 * (top - fit.grm.log_likelihood)),
        "line": {"color": GRAY},
        "colorbar": {"tickformat": ","},
    }
    marks = [
        points(name, [model.prevalence], [model.mean_slope], look(name), 14, cliponaxis=False)
        for name, model in (("GRM", fit.grm), ("Mixture", fit.mixture))
    ]
    return figure(
        [contour, *marks],
        {"title": "Prevalence", "tickformat": ".1~%", "range": table.columns[[0, -1]]},
        {"title": "Mean slope", "range": table.index[[0, -1]]},
        400,
    )
