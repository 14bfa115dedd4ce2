"""Charts of what removal does, and to whom."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import logit

from personfit.charts.theme import (
    GRAY,
    LOOKS,
    SERIES,
    Look,
    figure,
    labelled_axis,
    line,
    points,
    probability_axis,
    rows_high,
    rule,
)
from personfit.results.impact import TREATMENTS


def shifts(table: pd.DataFrame) -> go.Figure:
    """How far each scale's mean moves from everyone's."""
    names = list(table["scale"].unique())
    traces = [
        points(
            treatment,
            table.loc[table["treatment"] == treatment, "shift"],
            np.arange(len(names)) + 0.2 * at - 0.1,
            SERIES[at],
            hovertemplate="%{x:.3f} SD",
        )
        for at, treatment in enumerate(TREATMENTS[1:])
    ]
    reach = max(0.2, 1.15 * np.nan_to_num(table["shift"].abs().max()))
    return figure(
        traces,
        {"title": "Change in the mean, in standard deviations", "range": (-reach, reach)},
        labelled_axis(names, downward=True),
        rows_high(len(names)),
        shapes=[rule("x", 0)],
    )


def across_cutoffs(values: pd.Series, everyone: float, cutoff: float) -> go.Figure:
    x = logit(values.index.to_numpy())
    traces = [
        line("After removal", x, values, LOOKS["Mixture"], mode="lines+markers"),
        line("Everyone", x[[0, -1]], [everyone] * 2, Look(GRAY, "dash", "x", "")),
    ]
    return figure(
        traces,
        probability_axis("Removing everybody above this probability (dotted: your cut-off)"),
        "Value",
        280,
        shapes=[rule("x", logit(cutoff))],
    )
