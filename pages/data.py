"""Open a file, and say how it is to be read."""

from functools import partial

import streamlit as st

from personfit.charts.grids import answer_distributions
from personfit.dashboard import editors, opening, roles, scale_editor, settings_view, welcome, widgets
from personfit.dashboard.ahead import prepare_pages
from personfit.dashboard.fields import pointed
from personfit.dashboard.session import begin
from personfit.dashboard.text import md
from personfit.reporting.sentences import reading_sentence

workspace = begin("Data")
data = workspace.data
if data is None:
    welcome.draw(workspace)
    st.stop()

survey = data.survey
if survey:
    n_guesses = sum(not asked.is_answered for asked in data.document.open_questions)
    to_check = f" Check the {'guess' if n_guesses == 1 else f'{n_guesses} guesses'} below." if n_guesses else ""
    badge = "judged by a saved calibration" if data.document.calibration_json else ""
    widgets.finding(reading_sentence(survey) + to_check, badge)
else:
    st.error(md(pointed(data.state.problem)), title="This file needs your help")
with st.container(horizontal=True):
    with st.popover("Open another file", key=f"another-{data.revision}"):
        opening.offer_files(workspace)
    st.button("Close the file", on_click=workspace.close)

if survey:
    opening.ask_questions(data)
    editors.choose_scales(data)
    widgets.notes(survey.public_notes if workspace.presenting else survey.notes)

view = widgets.view(
    "data", ["Answers", "Columns", "Scales", "Wording", "Settings"] if survey else ["Columns", "Scales", "Settings"]
)
if view == "Answers" and survey:
    scale = widgets.pick_scale(survey.scales)
    widgets.item_chart(partial(answer_distributions, scale), len(scale.items), "Each item's answers and missing share")
elif view == "Scales":
    scale_editor.edit_scale(data)
elif view == "Columns":
    roles.edit_columns(data, workspace.presenting)
elif view == "Wording":
    editors.edit_wording(data)
else:
    settings_view.draw(workspace, data)

if survey:
    prepare_pages(workspace)  # the fit gets under way while the user looks at the data
