"""Charts of the verdicts, and of one person."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import logit

from personfit.arrays import MISSING, Codes, Floats, Ints, consecutive
from personfit.charts.theme import (
    GRAY,
    LOG_ODDS_STEP,
    LOG_ODDS_STEPS,
    LOOKS,
    PROBABILITY_TICKS,
    WIDE_PROBABILITY_TICKS,
    Look,
    bars,
    figure,
    fixed_margins,
    labelled_axis,
    line,
    look,
    pixels_across,
    points,
    probability_axis,
    rows_high,
    rule,
    safe,
    shared_labels,
)
from personfit.screening.person import Person
from personfit.screening.sequential import WaldBounds
from personfit.verdict.verdicts import VERDICTS, GrayZone
from personfit.wording import counted, number

LETTERS_ACROSS = 135
FARTHEST_LOG_ODDS = 15  # beyond it the gray zone would shrink to a sliver
BELOW = {"orientation": "h", "x": 0, "y": -0.4, "yanchor": "top"}
SHOWN = LOOKS["aberrant"]._replace(dash="solid", symbol="circle")
COMPARED = LOOKS["typical"]._replace(dash="dot", symbol="circle-open")


def histogram(
    groups: Mapping[str, Floats],
    edges: Floats,
    x: str | dict,
    height: int = 250,
    top: float | None = None,
    **layout: object,
) -> go.Figure:
    """Stacked counts, the last group lowest, where a cut bar still shows it. The end bars hold all beyond them."""
    centres = (edges[1:] + edges[:-1]) / 2
    counts = {
        name: np.histogram(np.clip(values[~np.isnan(values)], centres[0], centres[-1]), edges)[0]
        for name, values in groups.items()
    }
    traces = [
        bars(name, centres, heights, look(name, at), width=np.diff(edges) * 0.92, hovertemplate="%{y:,}", legendrank=at)
        for at, (name, heights) in reversed(list(enumerate(counts.items())))
    ]
    totals = np.sum(list(counts.values()), axis=0)
    # The end bars can dwarf the rest, so they may run off the top, with their counts written on them.
    tallest_inner = totals[1:-1].max()
    top = max(top, 1.05 * tallest_inner) if top else 1.15 * max(1.5 * tallest_inner, 0.01 * totals.max(), 1)
    notes = [
        {
            "x": centres[at],
            "y": top,
            "text": _count_of({name: heights[at] for name, heights in counts.items() if heights[at]}),
            "showarrow": False,
            "yanchor": "top",
            "xanchor": side,
            "xshift": shift,
        }
        for at, side, shift in ((0, "left", 12), (-1, "right", -12))
        if totals[at] > top
    ]
    return figure(
        traces,
        x,
        {"title": "Respondents", "range": (0, top)},
        height,
        barmode="stack",
        annotations=notes,
        showlegend=True,
        **layout,
    )


def in_the_end_bars(values: Floats, edges: Floats) -> str:
    """Sentences on the values that lie beyond a histogram's edges; empty if none do."""
    sides = {"first": (values[values < edges[0]], "down", np.min), "last": (values[values > edges[-1]], "up", np.max)}
    return " ".join(
        f"The {bar} bar also holds {counted(len(beyond), 'value')} beyond it, {direction} to {number(extreme(beyond))}."
        for bar, (beyond, direction, extreme) in sides.items()
        if len(beyond)
    )


def _count_of(parts: Mapping[str, int]) -> str:
    return "▲ " + ", ".join(f"{n:,} {name}" if len(parts) > 1 else f"{n:,}" for name, n in parts.items())


def edges_for(log_odds: Floats) -> Floats:
    """Edges of bars that span the slider's stops, and all but the outermost hundredth of these values."""
    known = log_odds[~np.isnan(log_odds)].clip(-FARTHEST_LOG_ODDS, FARTHEST_LOG_ODDS)
    lowest, highest = np.quantile(known, [0.005, 0.995]) if len(known) else (0, 0)
    first = round(min(lowest - LOG_ODDS_STEP, LOG_ODDS_STEPS[0]) / LOG_ODDS_STEP)
    last = round(max(highest + LOG_ODDS_STEP, LOG_ODDS_STEPS[-1]) / LOG_ODDS_STEP)
    return np.arange(first, last + 1) * LOG_ODDS_STEP


def posteriors(
    log_odds: Mapping[str, Floats],
    zone: GrayZone,
    height: int = 250,
    top: float | None = None,
    edges: Floats = LOG_ODDS_STEPS,
) -> go.Figure:
    """A histogram of each group's probabilities, with the gray zone shaded."""
    band = {
        "type": "rect",
        "x0": logit(zone.low),
        "x1": logit(zone.high),
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": GRAY,
        "opacity": 0.15,
        "line": {"width": 0},
        "layer": "below",
    }
    ticks = WIDE_PROBABILITY_TICKS if len(edges) > 1.2 * len(LOG_ODDS_STEPS) else PROBABILITY_TICKS
    axis = probability_axis("Probability of careless answering (shaded: the gray zone)", ticks)
    axis["range"] = edges[0], edges[-1]
    shapes = [band, rule("x", logit(zone.low)), rule("x", logit(zone.high))]
    return histogram(log_odds, edges, axis, height, top, shapes=shapes, margin=fixed_margins(64, 56))


def by_verdict(values: np.ndarray, verdicts: Ints) -> dict[str, np.ndarray]:
    """The values of the typical, the undecided and the aberrant."""
    return {name: values[verdicts == at] for at, name in enumerate(VERDICTS[:3])}


def attention(attending: pd.Series) -> go.Figure:
    """The share still attending, along the questionnaire."""
    trace = line(
        "Still attending", attending.index, attending, LOOKS["typical"], hovertemplate="%{y:.1%}<extra></extra>"
    )
    y = {"title": "Still attending", "tickformat": ".0%", "range": (min(0.7, attending.min() - 0.05), 1)}
    return figure([trace], "Question, in the order shown", y, 300)


def answers(person: Person, other: Person | None = None) -> go.Figure:
    """The answers in questionnaire order, over the model's probabilities for them."""
    table = person.answers
    survey = person.result.survey
    expected = {
        "type": "heatmap",
        "name": "expected",
        "x": np.arange(len(table)) + 1,
        "y": np.arange(person.expected.shape[1]),
        "z": person.expected[person.order].T,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "rgba(42,134,200,0)"], [1, "rgba(42,134,200,0.85)"]],
        "showscale": False,
        "hoverinfo": "skip",
    }
    hover = [f"{safe(row.question, 110)}<br>Answer: {safe(row.answer)}" for row in table.itertuples()]
    compared = [_path("A typical respondent", other.codes[person.order], COMPARED, hoverinfo="skip")] if other else []
    traces = [
        expected,
        *compared,
        _path("This respondent", person.codes[person.order], SHOWN, hovertext=hover, hoverinfo="text"),
    ]

    runs = table["scale"].ne(table["scale"].shift()).cumsum().to_numpy()
    spans = consecutive(np.bincount(runs)[1:]) if runs[-1] <= len(table) / 3 else []
    borders = [rule("x", span.start + 0.5) for span in spans[1:]]
    names = [_name_over(span, table["scale"].iloc[span.start], len(table)) for span in spans if len(spans) > 1]
    framed = ""
    if (before := person.answers_before_lapse) is not None:
        colour = LOOKS["aberrant"].colour
        lapse = {"x0": before + 0.5, "x1": len(table) + 0.5, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
        borders.append({"type": "rect", **lapse, "line": {"color": colour, "dash": "dash"}})
        framed = "; framed: seems to have stopped attending"
    labels = shared_labels([words for scale in survey.scales.values() for words in scale.labels])
    title = f"Questions in order (blue: what the model expected{framed})"
    x = {"title": title, "showgrid": False, "range": (0.3, len(table) + 0.7)}
    y = labelled_axis(labels, 22, showgrid=False)
    return figure(
        traces,
        x,
        y,
        260,
        margin=fixed_margins(max(map(pixels_across, y["ticktext"])) + 20, 80 if other else 56),
        shapes=borders,
        annotations=names,
        showlegend=bool(other),
        legend=BELOW,
    )


def _name_over(span: slice, name: str, n_items: int) -> dict[str, Any]:
    text = safe(name, max(5, LETTERS_ACROSS * (span.stop - span.start) // n_items))
    place = {"x": (span.start + span.stop + 1) / 2, "y": 1, "yref": "paper", "yanchor": "bottom"}
    return {"text": text, "hovertext": safe(name), "showarrow": False, "font": {"size": 11}, **place}


def _path(name: str, codes: Codes, style: Look, **more: Any) -> dict[str, Any]:
    x = np.arange(len(codes)) + 1
    y = np.where(codes == MISSING, np.nan, codes)
    thin = {"color": style.colour, "dash": style.dash, "width": 1}
    return points(name, x, y, style, 8 if len(codes) < 60 else 6, mode="lines+markers", line=thin, **more)


def evidence(values: pd.Series) -> go.Figure:
    """A bar for what each source adds to one person's log odds."""
    at = np.arange(len(values))
    sides = (("for attentive", values <= 0, "typical"), ("for careless", values > 0, "aberrant"))
    traces = [
        bars(name, values[rows], at[rows], LOOKS[style], orientation="h", width=0.8, hovertemplate="%{x:.1f}")
        for name, rows, style in sides
    ]
    return figure(
        traces,
        "Evidence (log odds)",
        labelled_axis(list(values.index), 30, downward=True),
        rows_high(len(values), 22),
        shapes=[rule("x", 0)],
        barmode="overlay",
    )


def trace(values: pd.Series, bounds: WaldBounds) -> go.Figure:
    """One person's evidence after each answer, between Wald's bounds."""
    ends = [1, max(len(values), 2)]
    limits = [
        line(f"Bound for {name}", ends, [at, at], Look(LOOKS[name].colour, dash, "x", ""))
        for name, at, dash in (("aberrant", bounds.upper, "dash"), ("typical", bounds.lower, "dot"))
    ]
    return figure(
        [line("Evidence so far", values.index, values, LOOKS["Mixture"]), *limits],
        "Answers given",
        "Log likelihood ratio",
        280,
    )
