"""The controls of the verdict: the model, the gray zone, and the costs that can set it."""

from typing import Any

import numpy as np
import streamlit as st
from scipy.special import expit

from personfit.arrays import Floats
from personfit.charts.theme import LOG_ODDS_STEPS
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.data import Data
from personfit.dashboard.session import choice
from personfit.dashboard.widgets import bound
from personfit.dashboard.workspace import Workspace
from personfit.survey.survey import Survey
from personfit.verdict.verdicts import PRESETS, GrayZone

STOPS = [round(float(p), 2 if 0.02 < p < 0.98 else 4) for p in expit(LOG_ODDS_STEPS)]
MODELS = {"survey": "The whole-survey model", "paper": "The paper's model"}


def model_controls(workspace: Workspace, data: Data, survey: Survey) -> None:
    """Folded away, since a first meeting needs none of them."""
    document = data.document
    with st.popover("Model", icon=":material/tune:", type="tertiary"):
        st.radio(
            "Verdicts and exports come from",
            list(MODELS),
            format_func=MODELS.__getitem__,
            captions=["Judges each person on all scales together.", "Braeken and van Laar's, a scale at a time."],
            **choice(workspace, "model"),
        )
        if document.choices.model == "survey" and not document.calibration_json:
            if survey.settings.timers:
                st.toggle("Use the response times", **choice(workspace, "times"))
            if survey.settings.checks:
                st.toggle("Use the attention checks", **choice(workspace, "checks"))
            if survey.groups is not None:
                hint = "For groups that may understand the items differently, such as languages."
                st.toggle("Fit a model to each group", help=hint, **choice(workspace, "by_group"))


def slider(ends: tuple[float, float], edges: Floats = LOG_ODDS_STEPS, **more: Any) -> GrayZone:
    """In steps of log odds, and indented to stand over the bars of a histogram with these edges."""
    label = "Gray zone: typical below, undecided within, aberrant above"
    widths = np.diff([edges[0], LOG_ODDS_STEPS[0], LOG_ODDS_STEPS[-1], edges[-1]]).clip(0.001)  # none may be 0
    with st.container(key="gray-zone", gap=None):
        st.markdown(f":small[{label}]")
        place = st.columns(widths.tolist(), gap=None)[1]
    stops = sorted({*STOPS, *ends})
    return GrayZone(
        *sorted(place.select_slider(label, stops, ends, "{:.4g}".format, label_visibility="collapsed", **more))
    )


def zone_slider(data: Data, edges: Floats) -> None:
    ends = data.document.zone.low, data.document.zone.high
    slider(ends, edges, **bound("zone", ends, held_by(data)(lambda moved: _set_zone(data, GrayZone(*sorted(moved))))))


def _set_zone(data: Data, zone: GrayZone) -> None:
    data.change("the gray zone", zone=zone)


def zone_presets(data: Data) -> None:
    now = data.document.zone
    current = next((name for name, zone in PRESETS.items() if zone == now), None)
    row = st.container(horizontal=True)
    row.selectbox(
        "Preset",
        list(PRESETS),
        placeholder="Your own zone",
        label_visibility="collapsed",
        **bound("preset", current, held_by(data)(lambda name: _set_zone(data, PRESETS.get(name, now)))),
    )
    with row.popover("Set by cost", key="costs", on_change="rerun") as popover:
        if not popover.open:
            return
        st.write("Say that keeping a careless respondent costs 1.")
        wrong = st.number_input(
            "Removing an attentive one costs", 0.1, 100.0, 1.0, 0.5, key="wrong", persist_state="session"
        )
        review = st.number_input(
            "Reviewing one by hand costs", 0.01, 10.0, 0.2, 0.05, key="review", persist_state="session"
        )
        zone = GrayZone.from_costs(wrong, review)
        st.write(
            f"The cheapest gray zone is {zone.low:.3g} to {zone.high:.3g}."
            if zone.low < zone.high
            else f"Review does not pay: cut at {zone.high:.3g}."
        )
        st.button("Use it", on_click=held_by(data)(lambda: _set_zone(data, zone)))
