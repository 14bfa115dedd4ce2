"""Charts of the classical indices and of Bell's person response curves."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from personfit.arrays import Floats, Ints, evenly
from personfit.charts.persons import by_verdict, histogram, in_the_end_bars
from personfit.charts.theme import (
    GRAY,
    LOOKS,
    SERIES,
    Look,
    bars,
    figure,
    labelled_axis,
    line,
    look,
    omitting,
    points,
    rows_high,
    rule,
    safe,
)
from personfit.diagnostics.indices import INDICES
from personfit.diagnostics.reliability import PersonReliability
from personfit.verdict.verdicts import VERDICTS
from personfit.wording import counted

MOST_POINTS = 1200  # of each group
MOST_COUNT_BARS = 120
FAR_TAIL = 0.002
STEEPEST_SHOWN = 4.0  # a slope grows without bound as the biserial nears 1
NARROWEST_PAGE = 720  # pixels, in a window of 1,024
MOST_ROC_POINTS = 200


def overlap(table: pd.DataFrame) -> go.Figure:
    """For each index, a bar of those flagged by it, by the verdict, or by both; the best agreement first."""
    table = table.sort_values("agreement", ascending=False)
    styles = {"both": LOOKS["aberrant"], "verdict only": LOOKS["undecided"], "index only": LOOKS["Mixture"]}
    traces = [
        bars(f"Flagged by {name}", table[name], np.arange(len(table)), style, orientation="h", hovertemplate="%{x:,}")
        for name, style in styles.items()
    ]
    labels = labelled_axis([INDICES[key].label for key in table.index], downward=True)
    return figure(traces, "Respondents", labels, rows_high(len(table), 17), barmode="stack")


def distribution(values: Floats, verdicts: Ints, key: str, cutoff: float) -> go.Figure:
    """A histogram of one index by verdict. A count has a bar for each value, if there is room."""
    known = np.r_[values[np.isfinite(values)], cutoff]
    if np.all(known[:-1] % 1 == 0) and np.ptp(known) <= MOST_COUNT_BARS:
        edges = np.arange(np.floor(known.min()) - 1.5, known.max() + 2)
    else:
        low, high = np.quantile(known, [FAR_TAIL, 1 - FAR_TAIL])
        edges = np.linspace(min(low, cutoff) - 1e-6, max(high, cutoff) + 1e-6, 51)
    title = f"{INDICES[key].label} (dotted: the cut-off)"
    chart = histogram(by_verdict(values, verdicts), edges, title, 280, shapes=[rule("x", cutoff)])
    return omitting(chart, in_the_end_bars(values, edges))


def linked_scatter(values: pd.DataFrame, verdicts: Ints, keys: list[str]) -> alt.HConcatChart:
    """The first index against each of the others. A brush in one panel lights up the same people in all."""
    drawn, thinned = _thinned(by_verdict(np.arange(len(verdicts)), verdicts))
    names = list(drawn)
    rows = np.concatenate(list(drawn.values()))
    data = values.iloc[rows][list(dict.fromkeys(keys))].assign(row=rows, verdict=np.array(VERDICTS)[verdicts[rows]])
    brush = alt.selection_interval(name="brush")
    click = alt.selection_point(name="person", fields=["row"])
    colours = alt.Scale(domain=names, range=[LOOKS[name].colour for name in names])
    base = alt.Chart(width=NARROWEST_PAGE // (len(keys) - 1) - 75, height=280).mark_point(filled=True, size=36)
    base = base.encode(
        alt.X(f"{keys[0]}:Q", title=INDICES[keys[0]].label, scale=alt.Scale(zero=False)),
        color=alt.Color("verdict:N", scale=colours, legend=alt.Legend(orient="top", title=None)),
        shape=alt.Shape("verdict:N", scale=alt.Scale(domain=names, range=[LOOKS[name].symbol for name in names])),
        tooltip=["verdict", *(alt.Tooltip(key, title=INDICES[key].label, format=".2f") for key in keys)],
        opacity=alt.condition(brush, alt.value(0.7), alt.value(0.05)),
    )
    panels = [
        base.encode(y=alt.Y(f"{key}:Q", title=INDICES[key].label, scale=alt.Scale(zero=False))).add_params(brush, click)
        for key in keys[1:]
    ]
    n_blank = int(data[keys].isna().any(axis=1).sum())
    blank = f"A panel lacks whoever has no value on it: {counted(n_blank, 'person')} in all." * (n_blank > 0)
    return omitting(alt.hconcat(*panels, data=data), thinned, blank)


def roc(curves: dict[str, tuple[Floats, Floats, float]]) -> go.Figure:
    """ROC curves. The verdict and the four best indices stand out; a click in the legend shows any other."""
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
    """Bell's Figure 1: one person's answers along the items' difficulty, with their curves."""
    answers = analysis.curve(row)
    named: dict[str, Any] = {"hovertext": [safe(item) for item in answers["item"]], "hoverinfo": "text"}
    traces = [
        points("Answers", answers["difficulty"], answers["right"], Look(GRAY, "solid", "circle-open", ""), **named),
        line(
            "Isotonic steps", answers["difficulty"], answers["isotonic"], Look(GRAY, "dot", "x", ""), line_shape="hvh"
        ),
    ]
    for style, (name, curve) in zip(SERIES, analysis.fitted_curves(row).items()):
        traces.append(line(str(name), curve.index, curve, style))
    across, up = ("Item difficulty", "Right") if analysis.is_test else ("Step difficulty", "Step passed")
    return figure(traces, across, {"title": up, "range": (-0.08, 1.08)}, height)


def slope_against_fit(persons: pd.DataFrame, groups: Mapping[str, Ints], height: int = 380) -> go.Figure:
    """Bell's Figure 2, for these groups of rows. Each point carries its row."""
    fits = persons["rasch_fit"].to_numpy()
    slopes = persons["slope"].to_numpy()
    has_point = np.isfinite(fits) & np.isfinite(slopes)
    drawn, thinned = _thinned({name: rows[has_point[rows]] for name, rows in groups.items()})
    hover = "%{x:.2f}, %{y:.2f}"
    traces = [
        points(name, fits[rows], slopes[rows], look(name), 7, 0.65, customdata=rows[:, None], hovertemplate=hover)
        for name, rows in drawn.items()
        if len(rows)
    ]
    lacking = {name: int(np.sum(~has_point[rows])) for name, rows in groups.items()}
    notes = [thinned, _counts_of("Without a finite slope or fit, and so without a point", lacking)]
    axis: dict[str, Any] = {"title": "Curve slope"}
    if np.any(slopes[has_point] > STEEPEST_SHOWN):
        axis["range"] = (slopes[has_point].min() - 0.2, STEEPEST_SHOWN)
        steeper = {name: int(np.sum(slopes[rows] > STEEPEST_SHOWN)) for name, rows in drawn.items()}
        notes.append(_counts_of("Above the chart until you zoom out", steeper))
    return omitting(figure(traces, "Rasch fit t", axis, height, clickmode="event+select", showlegend=True), *notes)


def _counts_of(what: str, counts: Mapping[str, int]) -> str:
    """A lone group needs no name."""
    parts = [f"{count:,} {name}" if len(counts) > 1 else f"{count:,}" for name, count in counts.items() if count]
    return f"{what}: {', '.join(parts)}." if parts else ""


def _thinned(groups: Mapping[str, Ints]) -> tuple[dict[str, Ints], str]:
    """Each group's rows, evenly thinned if there are many; and a sentence that says so."""
    drawn = {name: evenly(rows, MOST_POINTS) for name, rows in groups.items()}
    return drawn, _counts_of(
        "Left out evenly, for speed", {name: len(groups[name]) - len(drawn[name]) for name in groups}
    )
