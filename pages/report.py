"""Write it up, export the data, and save the work."""

from pathlib import Path

import numpy as np
import streamlit as st

from personfit import exports
from personfit.dashboard import tasks, widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.session import begin, compute, current_outcome, need_survey
from personfit.dashboard.text import md
from personfit.reporting.render import render_report
from personfit.results.decisions import REMOVE
from personfit.screening.calibration import calibration_of
from personfit.screening.person import CAUTION
from personfit.screening.screen import MODEL_NAMES
from personfit.storage.project import SUFFIX, Project

FORMATS = {"csv": "CSV", "xlsx": "Excel", "sav": "SPSS", "parquet": "Parquet"}

workspace = begin("Report")
data, survey = need_survey(workspace)
outcome, stem = current_outcome(workspace), Path(survey.table.name).stem
result, kept = outcome.result, int((~outcome.removed).sum())
paragraph = compute(workspace, *tasks.methods(outcome))
widgets.finding(f"The cleaned data keep {kept:,} of the file's {len(survey):,} rows.", MODEL_NAMES[result.model])

report, files, work = st.columns(3, border=True)
with report:
    st.subheader("Report", anchor=False)
    detail = st.checkbox("List respondents by id", help="Otherwise the report holds nothing about any one person.")
    widgets.download(
        "Report", lambda: render_report(outcome, detail, data.guesses), f"{stem}_report.html", type="primary"
    )
    st.caption("One HTML file that opens offline and prints well.")
with files:
    st.subheader("Data", anchor=False)
    kind = st.selectbox(
        "Format",
        [key for key in FORMATS if key != "xlsx" or exports.fits_excel(survey.table)],
        format_func=FORMATS.__getitem__,
    )
    widgets.download("Cleaned data", lambda: exports.FORMATS[kind](exports.cleaned(outcome)), f"{stem}_cleaned.{kind}")
    widgets.download(
        "All rows, with verdicts", lambda: exports.FORMATS[kind](exports.annotated(outcome)), f"{stem}_annotated.{kind}"
    )
    if unassessed := np.flatnonzero(~result.assessed & ~outcome.removed).tolist():
        st.button(
            f"Remove the {len(unassessed):,} not assessed too",
            help=(
                "Rows with too few answers, previews, spam and refusals stay in the cleaned data until you remove them."
            ),
            on_click=held_by(data)(lambda: workspace.keep(data.log.decide(result, outcome.zone, unassessed, REMOVE))),
        )
with work:
    st.subheader("Your work", anchor=False)
    widgets.download(
        "Project", Project(data.content, workspace.choices, outcome, data.calibration).to_bytes, stem + SUFFIX
    )
    st.caption("Data, settings, fit and decisions. Open it on the Data page.")
    if result.model == "survey" and result.is_own_fit:
        widgets.download("Calibration", lambda: calibration_of(result).to_json(), f"{stem}_calibration.json")
        st.caption("For judging the next wave. It holds no answers.")

text, flow = st.columns([2, 1])
with text:
    st.subheader("For your methods section", anchor=False)
    st.code(paragraph, language=None, wrap_lines=True)
    st.caption(CAUTION)
with flow:
    st.subheader("Exclusions", anchor=False)
    widgets.table(outcome.flow().rename_axis("step").to_frame(), "The flow of exclusions")

if journal := workspace.journal:
    with st.expander("What is kept on this computer", icon=":material/hard_drive:"):
        st.markdown(
            "Decisions, with their ids, notes and settings, are kept as you make them, "
            f"in {md(journal.path)}. Answers are not."
        )
        st.button("Erase all that is kept", on_click=journal.erase)
        widgets.table(journal.contents(), "Reviews kept on disk", hide_index=True)
