"""One look for every chart. Colours are safe for colour-blind readers, and each has a second cue."""

import html
from collections.abc import Collection, Sequence
from os.path import commonprefix
from typing import Any, NamedTuple, TypeVar
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import expit, logit

Chart = TypeVar("Chart")


class Look(NamedTuple):
    colour: str
    dash: str
    symbol: str
    pattern: str


GRAY = "#8A8F98"
BLUE = "#2A86C8"
PURPLE = "#C4679C"
GREEN = "#1A9E77"
RED = "#DB6114"
GOLD = "#B8960C"
LOOKS = {
    "GRM": Look(PURPLE, "dash", "diamond", "/"),
    "Mixture": Look(BLUE, "solid", "circle", ""),
    "Whole survey": Look(GOLD, "dashdot", "square", "x"),
    "Truth": Look(GRAY, "dot", "x", "."),
    "typical": Look(GREEN, "solid", "circle", ""),
    "undecided": Look(GRAY, "dot", "square", "."),
    "aberrant": Look(RED, "dash", "triangle-up", "/"),
    "not assessed": Look("#C3C7CE", "dot", "x", "x"),
}
LOOKS |= {
    "attentive": LOOKS["typical"],
    "careless": LOOKS["aberrant"],
    "mixture": LOOKS["Mixture"],
    "traditional": LOOKS["GRM"],
}
SERIES = [LOOKS[name] for name in ("Mixture", "aberrant", "Truth")] + [
    Look(GREEN, "dashdot", "square", "x"),
    Look(PURPLE, "longdash", "star", "+"),
    Look(GOLD, "longdashdot", "cross", "-"),
]
SEQUENTIAL = ["#F1F6FB", "#6FAEDD"]
DIVERGING = ["#F0A070", "#F7F7F7", "#6FAEDD"]
INK = "#1B1F24"  # for text on the light cells of a heatmap, in either theme
LOG_ODDS_STEP = np.log(2) / 2  # so .2 and .8 are whole steps
LOG_ODDS_STEPS = np.arange(-22, 23) * LOG_ODDS_STEP  # the slider's stops, and the least span of the bars' edges
PROBABILITY_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999)
WIDE_PROBABILITY_TICKS = (0.00001, 0.001, 0.2, 0.8, 0.999, 0.99999)
TALLEST = 2400  # pixels
# Nothing may leave the machine, and a chart for a paper should be vector graphics.
PLOTLY_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "toImageButtonOptions": {"format": "svg"},
    "modeBarButtonsToRemove": ["lasso2d", "select2d", "autoScale2d"],
}


def look(name: str, position: int = 0) -> Look:
    """The look that belongs to a name, or else the one at this position in `SERIES`."""
    return LOOKS.get(name) or SERIES[position % len(SERIES)]


def shortened(text: object, width: int) -> str:
    """On one line, with its middle left out if it is longer than `width`."""
    text = " ".join(str(text).split())
    head = 2 * width // 3
    return text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}"


def safe(text: object, width: int = 60) -> str:
    """Users' text, shortened and escaped. Plotly would render HTML in it."""
    return html.escape(shortened(text, width), quote=False)


def distinct_labels(labels: Sequence[object], width: int) -> list[str]:
    """Shortened so that different labels stay different: those that would merge lose what they have in common."""
    texts = [" ".join(str(label).split()) for label in labels]
    alike: dict[str, list[str]] = {}
    for text in dict.fromkeys(texts):
        alike.setdefault(shortened(text, width), []).append(text)
    short = {}
    for cut, group in alike.items():
        if len(group) == 1:
            short[group[0]] = cut
            continue
        shared = commonprefix(group)  # noqa: RUF071 - these are no paths
        last_word = shared.rpartition(" ")[2]
        start = len(shared) - (len(last_word) if len(last_word) < width // 3 else 0)
        endings = distinct_labels([text[start:] for text in group], width)
        short |= {text: "…" + ending.removeprefix("…") for text, ending in zip(group, endings)}
    return [short[text] for text in texts]


def omitting(chart: Chart, *sentences: str) -> Chart:
    """The chart, carrying these sentences about what it does not show. Empty ones are dropped."""
    omitted = {"omitted": " ".join(filter(None, [omission_of(chart), *sentences]))}
    if isinstance(chart, go.Figure):
        return chart.update_layout(meta=omitted)
    return chart.properties(usermeta=omitted)  # type: ignore[attr-defined]


def omission_of(chart: Any) -> str:
    """What a Plotly or Altair chart says that it does not show; empty if it shows everything."""
    notes = chart.layout.meta if isinstance(chart, go.Figure) else chart.usermeta
    return notes.get("omitted", "") if isinstance(notes, dict) else ""


def figure(
    traces: Sequence[dict[str, Any]], x: str | dict[str, Any], y: str | dict[str, Any], height: int = 340, **layout: Any
) -> go.Figure:
    """A Plotly figure in the shared layout. An axis is its title, or a dict of Plotly's axis properties."""
    axes = {
        key: {"automargin": True, "zeroline": False, **({"title": axis} if isinstance(axis, str) else axis)}
        for key, axis in (("xaxis", x), ("yaxis", y))
    }
    shared = {
        "template": {},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"namelength": -1},
    }
    return go.Figure(list(traces), shared | axes | layout)


def fixed_margins(left: int, bottom: int = 50) -> dict[str, Any]:
    """The `margin` of a chart that changes at a key press. To fit its margins, Plotly draws a chart several times."""
    return {"l": left, "r": 10, "t": 30, "b": bottom, "autoexpand": False}


def pixels_across(label: str) -> int:
    """A generous guess at a tick label's width. Capitals are wider, and Chinese and Japanese letters wider still."""
    return sum(13 if east_asian_width(letter) in "WF" else 9 if letter.isupper() else 7 for letter in label)


def line(name: str, x: Any, y: Any, style: Look, **more: Any) -> dict[str, Any]:
    """A Plotly trace of joined points."""
    styled = {
        "line": {"color": style.colour, "dash": style.dash, "width": 2.5},
        "marker": {"symbol": style.symbol, "size": 8},
    }
    return {"type": "scatter", "mode": "lines", "name": safe(name), "x": x, "y": y, **styled, **more}


def points(name: str, x: Any, y: Any, style: Look, size: int = 9, opacity: float = 1.0, **more: Any) -> dict[str, Any]:
    """A Plotly trace of marks."""
    marker = {"color": style.colour, "symbol": style.symbol, "size": size, "opacity": opacity}
    return {"type": "scatter", "mode": "markers", "name": safe(name), "x": x, "y": y, "marker": marker, **more}


def bars(name: str, x: Any, y: Any, style: Look, **more: Any) -> dict[str, Any]:
    """A Plotly trace of bars."""
    marker = {"color": style.colour, "pattern": {"shape": style.pattern, "fillmode": "overlay", "solidity": 0.2}}
    return {"type": "bar", "name": safe(name), "x": x, "y": y, "marker": marker, **more}


def rule(axis: str, at: float, colour: str = GRAY) -> dict[str, Any]:
    """A reference line, as a Plotly shape."""
    other = "y" if axis == "x" else "x"
    return {
        "type": "line",
        f"{axis}0": at,
        f"{axis}1": at,
        f"{other}ref": "paper",
        f"{other}0": 0,
        f"{other}1": 1,
        "line": {"color": colour, "width": 1.5, "dash": "dot"},
    }


def labelled_axis(labels: Sequence[object], width: int = 40, downward: bool = False, **more: Any) -> dict[str, Any]:
    """An axis with these labels at 0, 1, 2. Plotly would merge equal labels, and take some for dates."""
    ends = [-0.6, len(labels) - 0.4]
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [html.escape(label, quote=False) for label in distinct_labels(labels, width)],
        "range": ends[::-1] if downward else ends,
        **more,
    }


def shared_labels(labels: Collection[tuple[str, ...]]) -> Sequence[str]:
    """The answers' wording if all items have the same; otherwise their numbers."""
    return next(iter(labels)) if len(set(labels)) == 1 else [f"answer {k + 1}" for k in range(max(map(len, labels)))]


def probability_axis(title: str, ticks: Sequence[float] = PROBABILITY_TICKS) -> dict[str, Any]:
    """An axis spaced in log odds, and labelled in probabilities."""
    return {
        "title": title,
        "tickvals": logit(ticks),
        "ticktext": [f"{p:f}".strip("0") for p in ticks],
    }


def covering(span: tuple[float, float], values: Any) -> tuple[float, float]:
    """An axis range that stays at `span` while a slider moves, unless that would hide some of the values."""
    low, high = span
    margin = (high - low) / 30
    lowest = np.nanmin(values)
    highest = np.nanmax(values)
    return low if lowest >= low else lowest - margin, high if highest <= high else highest + margin


def rows_high(n_rows: int, each: int = 24) -> int:
    """The height in pixels of a chart with this many rows."""
    return min(110 + each * n_rows, TALLEST)


def data_of(chart: Any) -> pd.DataFrame:
    """The numbers behind a Plotly or Altair chart."""
    if not isinstance(chart, go.Figure):
        return chart.data
    parts = []
    for trace in chart.data:
        x, y = (_as_labelled(chart.layout[f"{axis}axis"], trace[axis]) for axis in "xy")
        if trace.type in ("heatmap", "contour"):
            part = pd.DataFrame(
                {"x": np.tile(x, len(y)), "y": np.repeat(y, len(x)), "value": np.asarray(trace.z, float).ravel()}
            )
        else:
            part = pd.DataFrame({"x": x, "y": y})
            for axis in (axis for axis in "xy" if trace[f"error_{axis}"].array is not None):
                bar = trace[f"error_{axis}"]
                part = part.assign(
                    low=part[axis] - (bar.array if bar.arrayminus is None else bar.arrayminus),
                    high=part[axis] + bar.array,
                )
        parts.append(part.assign(series=html.unescape(trace.name or "")))
    titles = {axis: html.unescape(chart.layout[f"{axis}axis"].title.text or axis).split(" (")[0] for axis in "xy"}
    return pd.concat(parts, ignore_index=True).rename(columns=titles) if parts else pd.DataFrame()


def _as_labelled(axis: Any, values: Any) -> np.ndarray:
    """Positions become what the axis shows for them."""
    values = np.asarray(values)
    if not (axis.ticktext and len(values)):
        return values
    if any(np.array_equal(axis.tickvals, logit(ticks)) for ticks in (PROBABILITY_TICKS, WIDE_PROBABILITY_TICKS)):
        return expit(values)
    return np.array([html.unescape(label) for label in axis.ticktext])[np.round(values.astype(float)).astype(int)]
