"""Charts of the fitted models: parameters, curves, information and likelihoods."""

from collections.abc import Mapping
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
from personfit.diagnostics.fitted_model import Calibrated, FittedModel
from personfit.diagnostics.landscape import Bootstrap

MOST_ITEMS = 60
SIMULATED_FROM = {"GRM": "From the GRM", "Mixture": "From the mixture"}
OBSERVED = Look(RED, "solid", "star", "")


def parameters(
    models: Mapping[str, Calibrated],
    titles: list[str],
    kind: str,
    errors: bool = True,
    span: tuple[float, float] | None = None,
) -> go.Figure:
    """Each item's slopes, loadings or thresholds under each model, with 95% intervals where asked for."""
    titles = titles[:MOST_ITEMS]
    traces = []
    for at, (name, model) in enumerate(models.items()):
        values = getattr(model, kind).to_numpy()[: len(titles)].reshape(len(titles), -1)
        rows = np.repeat(np.arange(len(titles)), values.shape[1]) + 0.24 * (at - (len(models) - 1) / 2)
        more: dict[str, Any] = {"hovertemplate": "%{x:.2f}"}
        if errors and kind != "loadings" and isinstance(model, FittedModel):
            half = 1.96 * getattr(model.standard_errors, kind).to_numpy()[:MOST_ITEMS].ravel()
            more["error_x"] = {"array": half, "color": look(name).colour, "width": 0, "thickness": 1.5}
        traces.append(points(name, values.ravel(), rows, look(name), **more))
    return figure(
        traces,
        {"title": kind[:-1].capitalize(), "range": span},
        labelled_axis(titles, 44, downward=True),
        rows_high(len(titles), 30),
    )


def curves(table: pd.DataFrame, title: str, top: float | None = None, height: int = 280) -> go.Figure:
    """A line along the trait for each column. A single one is a ratio of two models, and is set against 1."""
    traces = [
        line(str(name), table.index, values, look(str(name), at)) for at, (name, values) in enumerate(table.items())
    ]
    shapes = [rule("y", 1)] if table.shape[1] == 1 else []
    return figure(
        traces,
        "Trait",
        {"title": title, "rangemode": "tozero", "range": top and (0, top)},
        height,
        shapes=shapes,
        showlegend=True,
        hovermode="x",
    )


def category_curves(table: pd.DataFrame) -> go.Figure:
    """Columns are (model, category)."""
    first = table.columns[0][1]
    traces = [
        line(m, table.index, table[m, c], look(m), legendgroup=m, showlegend=c == first, meta=str(at))
        for at, (m, c) in enumerate(table)
    ]
    peaks = table["Mixture"]
    notes = [
        {
            "x": np.clip(own.idxmax(), -2.6, 2.6),
            "y": own.max(),
            "text": safe(name, 22),
            "showarrow": False,
            "yshift": 12,
        }
        for name, own in peaks.items()
    ]
    return figure(traces, "Trait", {"title": "Probability of each answer", "range": (0, 1.1)}, annotations=notes)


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
        points(name, [m.prevalence], [m.slopes.abs().mean()], look(name), 14, cliponaxis=False)
        for name, m in (("GRM", fit.grm), ("Mixture", fit.mixture))
    ]
    return figure(
        [contour, *marks],
        {"title": "Prevalence", "tickformat": ".1~%", "range": table.columns[[0, -1]]},
        {"title": "Mean slope", "range": table.index[[0, -1]]},
        400,
    )
