"""The controls of the verdict: the model, the gray zone, and the costs that can set it."""

from typing import Any

import streamlit as st
from scipy.special import expit

from personfit.charts.theme import LOG_ODDS_STEPS
from personfit.dashboard.session import choice
from personfit.dashboard.widgets import bound
from personfit.dashboard.workspace import Workspace
from personfit.survey.survey import Survey
from personfit.verdict.verdicts import PRESETS, GrayZone

STOPS = [round(float(p), 2 if 0.02 < p < 0.98 else 4) for p in expit(LOG_ODDS_STEPS)]
MODELS = {"survey": "Whole survey", "paper": "Paper's model"}


def model_controls(workspace: Workspace, survey: Survey) -> None:
    st.caption("Verdicts and exports from", width="content")
    st.segmented_control(
        "Verdicts from",
        list(MODELS),
        format_func=MODELS.__getitem__,
        required=True,
        label_visibility="collapsed",
        size="small",
        **choice(workspace, "model"),
    )
    if workspace.choices.model == "survey" and not (workspace.data and workspace.data.calibration):
        if survey.settings.times:
            st.toggle("Use times", **choice(workspace, "times"))
        if survey.groups is not None:
            st.toggle("Groups apart", help="Calibrate each group separately.", **choice(workspace, "by_group"))


def slider(ends: tuple[float, float], **more: Any) -> GrayZone:
    """In steps of log odds, and indented to stand over the histogram's bars."""
    label = "Gray zone: typical below, undecided within, aberrant above"
    place = st.columns([0.085, 0.9, 0.015], gap=None)[1]
    return GrayZone(*sorted(place.select_slider(label, sorted({*STOPS, *ends}), ends, "{:.4g}".format, **more)))


def zone_slider(workspace: Workspace) -> None:
    ends = workspace.zone.low, workspace.zone.high
    slider(ends, **bound("zone", ends, lambda moved: setattr(workspace, "zone", GrayZone(*sorted(moved)))))


def zone_presets(workspace: Workspace) -> None:
    current = next((name for name, zone in PRESETS.items() if zone == workspace.zone), None)
    row = st.container(horizontal=True)
    row.selectbox(
        "Preset",
        list(PRESETS),
        placeholder="Your own zone",
        label_visibility="collapsed",
        **bound("preset", current, lambda name: setattr(workspace, "zone", PRESETS.get(name, workspace.zone))),
    )
    with row.popover("Set by cost"):
        st.write("Say that keeping a careless respondent costs 1.")
        wrong = st.number_input("Removing an attentive one costs", 0.1, 100.0, 1.0, 0.5)
        review = st.number_input("Reviewing one by hand costs", 0.01, 10.0, 0.2, 0.05)
        zone = GrayZone.from_costs(wrong, review)
        st.write(
            f"The cheapest gray zone is {zone.low:.3g} to {zone.high:.3g}."
            if zone.low < zone.high
            else f"Review does not pay: cut at {zone.high:.3g}."
        )
        st.button("Use it", on_click=setattr, args=(workspace, "zone", zone))
