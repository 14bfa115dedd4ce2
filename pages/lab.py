"""Move a slider, and see what careless answering does, against the known truth."""

import streamlit as st

from personfit.dashboard import address, lab, widgets
from personfit.dashboard.lab_views import VIEWS, Stage, experiment_of
from personfit.dashboard.session import begin
from personfit.screening.screen import MODEL_NAMES
from personfit.study.lab import Scenario
from personfit.study.lessons import LESSONS

workspace = begin("Lab")
with st.container(horizontal=True, vertical_alignment="center"):
    lesson = lab.pick_lesson()
    start = lesson.scenario if lesson else Scenario()
    scenario = lab.scenario_of(start)
    revealed = lab.truth_and_sample(scenario, is_revealed_at_first=lesson is None)
top = st.container()
side, stage = st.columns([1, 1.8 if lesson else 3.1], gap="medium")

if lesson:
    with top:
        widgets.finding(lesson.question)
    with side:
        for equation in lesson.equations:
            st.latex(rf"\small {equation}")
        st.markdown(lesson.explanation)
        lab.controls(lesson.controls, start)
        lab.further_controls(lesson)
    stage.info(f"**Try:** {lesson.try_this} " + (f"**Notice:** {lesson.notice}" if revealed else "Then reveal."))
    view = lesson.view
else:
    with side:
        lab.controls(lab.CONTROLS, start)
    kept = address.kept("lab_view", VIEWS, "Bias")
    view = (
        stage.pills("View", VIEWS, required=True, label_visibility="collapsed", size="small", wrap=True, **kept)
        or "Bias"
    )

with stage:
    experiment = experiment_of(workspace, scenario)
    VIEWS[view](Stage(workspace, experiment, revealed))

if lesson:
    with st.container(border=True):
        st.markdown(f"**Exercise.** {lesson.exercise}")
        st.expander("Answer", key=f"answer-{lesson.title}").markdown(lesson.answer)
    st.caption(f"Lesson {list(LESSONS).index(lesson.title) + 1} of {len(LESSONS)}, about {lesson.minutes} minutes.")
else:
    with top:
        widgets.finding(experiment.headline(revealed), MODEL_NAMES[scenario.model])
lab.hand_over(workspace, experiment)
st.caption("The page's address holds this setting, so you can share it. Sliders keep the same random draws.")
widgets.method(
    "Attentive people answer by a graded response model (GRM). The **GRM** is fitted as if everybody were attentive, "
    "and the **mixture** allows for random responders. With several scales, the item views are of the first. The tour "
    "follows Braeken and van Laar (2025), *Educational and Psychological Measurement*, doi:10.1177/00131644251364252, "
    "and Bell (1982), *Person fit and person reliability*."
)
