"""The flow of exclusions, copies side by side, and sources in a funnel or by day."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from personfit.arrays import MISSING, Ints
from personfit.charts.theme import (
    GRAY,
    INK,
    LOOKS,
    RED,
    SEQUENTIAL,
    figure,
    labelled_axis,
    line,
    omitting,
    points,
    rule,
    safe,
)
from personfit.results.outcome import Step
from personfit.results.sources.days import Days
from personfit.results.sources.measures import MEASURES
from personfit.results.sources.scorecard import Scorecard
from personfit.survey.survey import Survey
from personfit.wording import number

TRUNK = 0.07  # across the flow diagram
BRANCH = 0.25
MOST_LABELLED = 8
MOST_NUMBERED_ITEMS = 100
USUAL = LOOKS["Mixture"]
NAMED = LOOKS["aberrant"]
LIMIT = LOOKS["aberrant"]


def flow_diagram(n_rows: int, steps: Sequence[Step]) -> go.Figure:
    """Boxes from the file's rows to the final sample, with a branch for each step."""
    counts = [n_rows, *(step.left for step in steps)]
    titles = ["Rows in the file", *(step.title for step in steps)]
    trunk = [f"<b>{n_rows:,}</b> rows in the file", *(f"{n:,} left" for n in counts[1:])]
    trunk[-1] = f"<b>{counts[-1]:,}</b> in the final sample"
    boxes = [_box(text, 0.01, place, GRAY) for place, text in enumerate(trunk)]
    shapes = [_stroke(TRUNK, TRUNK, 0, len(steps))]
    for place, step in enumerate(steps):
        text = f"<b>{number(step.change, 0, signed=True).replace('-', '−')}</b> {safe(step.title, 28)}"
        boxes.append(_box(text, BRANCH, place + 0.5, RED if step.change < 0 else GRAY))
        shapes.append(_stroke(TRUNK, BRANCH, place + 0.5, place + 0.5))
    numbers = points("rows left", counts, np.arange(len(counts)), USUAL, opacity=0, hoverinfo="skip", showlegend=False)
    return figure(
        [numbers],
        {"title": "rows left", "visible": False, "fixedrange": True},
        labelled_axis(titles, downward=True, title="step", visible=False, fixedrange=True),
        10 + 62 * len(counts),
        annotations=boxes,
        shapes=shapes,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )


def side_by_side(survey: Survey, rows: Ints, names: Sequence[str]) -> go.Figure:
    """These records' answers in questionnaire order, with a frame where one differs from the first record."""
    codes = survey.codes[rows][:, survey.order]
    answers = np.where(codes == MISSING, np.nan, codes + 1)
    places = np.arange(codes.shape[1]) + 1
    items = [safe(survey.items[item]) for item in survey.order]
    grid = {
        "type": "heatmap",
        "name": "answer",
        "x": places,
        "y": np.arange(len(rows)),
        "z": answers,
        "text": [items] * len(rows),
        "hovertemplate": "%{text}: answer %{z}<extra></extra>",
        "hoverongaps": False,
        "colorscale": SEQUENTIAL,
        "showscale": False,
        "xgap": 1,
        "ygap": 3,
    }
    if len(places) <= MOST_NUMBERED_ITEMS:
        grid |= {"texttemplate": "%{z}", "textfont": {"color": INK, "size": 11 if len(places) < 60 else 8}}
    frames = [
        {
            "type": "rect",
            "x0": item + 0.5,
            "x1": item + 1.5,
            "y0": record - 0.45,
            "y1": record + 0.45,
            "line": {"color": RED, "width": 2},
        }
        for record, item in np.argwhere(codes != codes[0]).tolist()
    ]
    x = {"title": "Questions in order (framed: differs from the first record)", "showgrid": False}
    return figure([grid], x, labelled_axis(names, 22, True, showgrid=False), 95 + 30 * len(rows), shapes=frames)


def scorecard(card: Scorecard, measure: str) -> go.Figure:
    """Days along a time axis, and other sources in a funnel."""
    return _by_day(card, measure) if isinstance(card, Days) else _funnel(card, measure)


def _funnel(card: Scorecard, measure: str) -> go.Figure:
    """Each source's mean against its size, with the limit beyond which a source is named."""
    limits = card.funnel(measure)
    traces = _sources(card, measure, card.comparisons[measure].sizes, labelled=True)
    traces.append(line("limit", limits.index, limits.to_numpy(), LIMIT, hoverinfo="skip"))
    chart = figure(traces, "Respondents", _axis(measure), 330, shapes=[rule("y", card.overall(measure))])
    n_unknown = int(np.isnan(card.comparisons[measure].means).sum())
    return omitting(chart, f"{n_unknown:,} without a value are not drawn.") if n_unknown else chart


def _by_day(days: Days, measure: str) -> go.Figure:
    """Each day's mean, with the level before and after a change."""
    traces = _sources(days, measure, days.names.to_numpy(), labelled=False)
    shapes = [rule("y", days.overall(measure))]
    for change in (change for change in days.changes if change.measure == measure):
        x = [days.names[0], change.day, days.names[-1]]
        level = line(f"level, changing on {change.day}", x, [change.before, change.after, change.after], LIMIT)
        level["line"]["shape"] = "hv"
        traces.append(level)
        shapes = []
    return figure(traces, {"title": "Day", "type": "date"}, _axis(measure), 330, shapes=shapes, showlegend=True)


def _sources(card: Scorecard, measure: str, x: np.ndarray, labelled: bool) -> list[dict[str, Any]]:
    means = card.observed()[measure].to_numpy()
    is_named = (card.suspicion[measure] > card.limit).to_numpy()
    names = np.array([safe(name, 24) for name in card.names], object)
    traces = []
    for title, which, style in (("as expected", ~is_named, USUAL), ("stands out", is_named, NAMED)):
        if which.any():
            hover = [f"{name}: {n:,} respondents" for name, n in zip(names[which], card.sizes[which])]
            traces.append(points(title, x[which], means[which], style, 10, hovertext=hover, hoverinfo="text+y"))
    if labelled and 0 < is_named.sum() <= MOST_LABELLED:
        traces[-1] |= {"mode": "markers+text", "text": names[is_named], "textposition": "middle right"}
    return traces


def _axis(measure: str) -> dict[str, Any]:
    is_share = MEASURES[measure].unit == "%"
    return {
        "title": MEASURES[measure].title,
        "tickformat": ".0%" if is_share else "",
        "hoverformat": ".1%" if is_share else ".2f",
    }


def _box(text: str, x: float, y: float, colour: str) -> dict[str, Any]:
    place = {"x": x, "xref": "paper", "xanchor": "left", "y": y, "showarrow": False}
    look = {"bgcolor": SEQUENTIAL[0], "bordercolor": colour, "borderpad": 4, "font": {"color": INK, "size": 13}}
    return {"text": text, **place, **look}


def _stroke(x0: float, x1: float, y0: float, y1: float) -> dict[str, Any]:
    return {"type": "line", "xref": "paper", "x0": x0, "x1": x1, "y0": y0, "y1": y1, "line": {"color": GRAY}}
