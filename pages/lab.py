"""Move a slider, and see what careless answering does, against the known truth."""

import streamlit as st

from personfit.dashboard import lab, widgets
from personfit.dashboard.navigation import page
from personfit.dashboard.session import begin, compute
from personfit.screening.screen import MODEL_NAMES
from personfit.study.lab import LESSONS, Experiment

workspace = begin("Lab")
controls, stage = st.columns([1, 3.1], gap="medium")
with controls:
    lesson = LESSONS.get(lab.pick_lesson())
    setting = lab.sliders(lesson)

with stage:
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        view = lab.pick_view()
    experiment = compute(workspace, "Simulating and fitting", lambda: Experiment(setting).fitted(), setting)
    with top, st.container(horizontal=True, vertical_alignment="center"):
        headline = st.container(width="stretch")
        revealed = st.toggle(
            "Reveal", True, key="reveal", bind="query-params", help="Show the truth behind the simulation."
        )
        st.button("New sample", icon=":material/casino:", on_click=lab.next_seed)
    with headline:
        widgets.finding(lesson.question if lesson else experiment.sentence(revealed), MODEL_NAMES[setting.model])
    if lesson:
        top.info(f"**Try:** {lesson.try_this} " + (f"**Notice:** {lesson.notice}" if revealed else "Then reveal."))
    lab.VIEWS[view](workspace, experiment, revealed)

    with st.container(horizontal=True):
        if st.button("Send to the other pages" + " (closes your file)" * bool(workspace.data), icon=":material/send:"):
            workspace.open(experiment.csv(), "simulated_in_the_lab.csv", experiment.simulated.settings)
            st.switch_page(page("Flagged persons"))
        widgets.download("Download the data", experiment.csv, "simulated.csv")
    st.caption("The page's address holds this setting, so you can share it. Sliders keep the same random draws.")
    widgets.method(
        "Attentive people answer by a graded response model (GRM): an item's *slope* is how sharply it follows the "
        "trait, and its *thresholds* are where one answer gives way to the next. The **GRM** is fitted as if everybody "
        "were attentive, and the **mixture** allows for random responders. *Information* is the scale's precision. "
        "*lz* is a classical statistic of how likely a person's answers are."
    )
