"""Open a file, and say how it is to be read."""

from functools import partial

import streamlit as st

from personfit.charts.grids import answer_distributions
from personfit.dashboard import editors, opening, widgets
from personfit.dashboard.ahead import prepare_pages
from personfit.dashboard.navigation import page
from personfit.dashboard.session import begin
from personfit.dashboard.text import md
from personfit.reporting.sentences import reading_sentence

workspace = begin("Data")
data = workspace.data
if data is None:
    widgets.finding("Find out who answered your survey carelessly, how sure that is, and what it does to your results.")
    opening.offer_files(workspace)
    st.caption(
        "Your data stay on this computer."
        if workspace.journal
        else "Your data stay in this server's memory, and nothing is kept on its disk."
    )
    st.stop()

survey = data.survey
if survey:
    guesses = "the guess" if len(data.open_questions) == 1 else f"the {len(data.open_questions)} guesses"
    asked = f" Check {guesses} below." if data.open_questions else ""
    widgets.finding(reading_sentence(survey) + asked, "judged by a saved calibration" if data.calibration else "")
else:
    st.error(md(data.problem), title="This file needs your help")
with st.container(horizontal=True):
    if survey and st.button("See the verdicts", type="primary", icon=":material/flag:"):
        st.switch_page(page("Flagged persons"))
    with st.popover("Open another file", key=f"another-{workspace.revision}"):
        opening.offer_files(workspace)
    st.button("Close the file", on_click=workspace.close)

opening.offer_kept_decisions(workspace, data)
if survey:
    opening.ask_questions(workspace, data)
    editors.choose_scales(workspace, data)
    widgets.notes(survey.public_notes if workspace.presenting else survey.notes)

view = widgets.view(
    "data", ["Answers", "Scales", "Other columns", "Wording", "Settings"] if survey else ["Scales", "Settings"]
)
if view == "Answers" and survey:
    scale = widgets.pick_scale(survey.scales)
    widgets.item_chart(partial(answer_distributions, scale), len(scale.items), "Each item's answers and missing share")
elif view == "Scales":
    editors.edit_scale(workspace, data)
elif view == "Other columns":
    editors.edit_roles(workspace, data)
elif view == "Wording":
    editors.edit_wording(workspace, data)
else:
    opening.settings_files(workspace, data)

if survey:
    prepare_pages(workspace)  # the fit gets under way while the user looks at the data
