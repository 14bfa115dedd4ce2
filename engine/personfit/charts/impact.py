"""Charts of what removal does, and to whom."""

from collections.abc import Mapping
from typing import Any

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
    safe,
)
from personfit.results.analyses.estimation import Analysis
from personfit.results.analyses.samples import EVERYONE, KEPT

LEAST_REACH = 0.1  # in SDs to either side, so that an axis never makes a trifle look large
SHADE = "rgba(138,143,152,0.18)"
BAND = "rgba(42,134,200,0.18)"
REFERENCE = Look(GRAY, "dash", "diamond", "")
PLAN = LOOKS["aberrant"]._replace(symbol="square")


def forest(analysis: Analysis, term: str) -> go.Figure:
    """One term's estimate and interval under each choice, over a shade of everyone's interval."""
    rows = analysis.of(term)
    places = pd.Series(range(len(rows)), rows.index)
    parts = {
        "Everyone": (rows.index == EVERYONE, REFERENCE),
        "Your plan": (rows.index == KEPT, PLAN),
        "Other choices": (~rows.index.isin([EVERYONE, KEPT]), LOOKS["Mixture"]),
    }
    traces = [
        _intervals(name, rows.loc[chosen, ["estimate", "low", "high"]], places[chosen], look)
        for name, (chosen, look) in parts.items()
    ]
    everyone = rows.loc[EVERYONE]
    shade = {"type": "rect", "x0": everyone["low"], "x1": everyone["high"], "yref": "paper", "y0": 0, "y1": 1}
    shapes = [shade | {"fillcolor": SHADE, "line": {"width": 0}, "layer": "below"}, rule("x", everyone["estimate"])]
    if analysis.terms[term].role == "effect":
        shapes.append(rule("x", 0) | {"line": {"color": GRAY, "width": 1.5}})
    x = {"title": _title(analysis, term), "range": _range(analysis, term, rows)}
    labels = [f"{analysis.titles[key]} ({n:,})" for key, n in rows["n"].items()]
    y = labelled_axis(labels, 48, downward=True)
    return figure(traces, x, y, rows_high(len(rows), 30), shapes=shapes, showlegend=False)


def across_cutoffs(analysis: Analysis, term: str, rows: pd.DataFrame, cutoff: float | None) -> go.Figure:
    """The estimate in a band of its interval. `rows` are indexed by cut-off."""
    x = logit(rows.index.to_numpy(float))
    edge = {"type": "scatter", "mode": "lines", "x": x, "line": {"width": 0}, "hoverinfo": "skip"}
    everyone = analysis.of(term).loc[EVERYONE, "estimate"]
    traces = [
        edge | {"name": "Lower end", "y": rows["low"], "showlegend": False},
        edge | {"name": "95% interval", "y": rows["high"], "fill": "tonexty", "fillcolor": BAND},
        line("Those kept", x, rows["estimate"], LOOKS["Mixture"], mode="lines+markers", hovertemplate="%{y:.4~g}"),
        line("Everyone", x[[0, -1]], [everyone] * 2, REFERENCE),
    ]
    yours = " (dotted: your cut-off)" if cutoff else ""
    return figure(
        traces,
        probability_axis(f"Removing everybody above this probability of careless answering{yours}"),
        {"title": "Estimate", "range": _range(analysis, term, rows)},
        280,
        shapes=[rule("x", logit(cutoff))] if cutoff else [],
    )


def shifts(table: pd.DataFrame, titles: Mapping[str, str]) -> go.Figure:
    """How far each scale's mean moves from everyone's, with the interval of that change. `table` is `Impact.scales`."""
    scales = pd.Index(table["scale"].unique())
    spreads = table["scale"].map(table[table["sample"] == EVERYONE].set_index("scale")["SD"])
    changes = table[["change", "change_low", "change_high"]].div(spreads.where(spreads > 0), axis=0)
    traces = []
    for at, key in enumerate(key for key in titles if key != EVERYONE):
        chosen = table["sample"] == key
        places = scales.get_indexer(table.loc[chosen, "scale"]) + 0.3 * at - 0.15
        traces.append(_intervals(titles[key], changes[chosen], places, PLAN if key == KEPT else SERIES[0]))
    reach = max(LEAST_REACH, 1.15 * np.nan_to_num(changes.abs().max(axis=None)))
    x = {"title": "Change in the mean, in standard deviations (with its 95% interval)", "range": (-reach, reach)}
    y = labelled_axis(list(scales), downward=True)
    return figure(traces, x, y, rows_high(len(scales), 32), shapes=[rule("x", 0)], showlegend=True)


def removal_rates(table: pd.DataFrame) -> go.Figure:
    """A table of `Fairness`: each rate with its interval, beside the one to expect."""
    places = np.arange(len(table))
    is_score = "scores" in table
    expected = "The most that careless answers explain" if is_score else "All groups together"
    traces = [
        _intervals("Removed", table[["rate", "low", "high"]], places, LOOKS["Mixture"], "%{x:.1%}"),
        points(
            expected, table["expected"], places, REFERENCE._replace(symbol="diamond-open"), hovertemplate="%{x:.1%}"
        ),
    ]
    labels = table["level"] + " (" + table["scores"] + ")" if is_score else table["level"]
    x = {"title": "Share removed (with its 95% interval)", "tickformat": ".0%", "rangemode": "tozero"}
    return figure(traces, x, labelled_axis(list(labels), downward=True), rows_high(len(table)), showlegend=True)


def _intervals(name: str, table: pd.DataFrame, y: Any, look: Look, hover: str = "%{x:.4~g}") -> dict[str, Any]:
    """The table's three columns are the value and the interval's ends."""
    value, low, high = table.to_numpy(float).T
    bars = {"array": high - value, "arrayminus": value - low, "color": look.colour, "width": 0}
    return points(name, value, np.asarray(y), look, 10, error_x=bars, hovertemplate=f"{hover}<extra></extra>")


def _title(analysis: Analysis, term: str) -> str:
    words = analysis.terms[term].words
    return safe(words[0].upper() + words[1:], 62)


def _range(analysis: Analysis, term: str, rows: pd.DataFrame) -> tuple[float, float]:
    """All the intervals, everyone's too, and at least `LEAST_REACH` about everyone's estimate."""
    everyone = analysis.of(term).loc[EVERYONE]
    reach = LEAST_REACH * (analysis.units[term] or 1)
    low = min(rows["low"].min(), everyone["low"], everyone["estimate"] - reach)
    high = max(rows["high"].max(), everyone["high"], everyone["estimate"] + reach)
    margin = (high - low) / 12
    return low - margin, high + margin
