"""Write it up, export the data, and save the work."""

from pathlib import Path

import numpy as np
import streamlit as st

from personfit import exports
from personfit.charts.fieldwork import flow_diagram
from personfit.dashboard import impact_views, kept, reproducing, tasks, widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.downloads import download_now, download_outcome
from personfit.dashboard.session import begin, compute, current_outcome, need_survey
from personfit.reporting.cleaning import calibration_with_plan
from personfit.reporting.render import render_report
from personfit.reporting.write_up import references_in
from personfit.results.decisions import REMOVE
from personfit.screening.person import CAUTION
from personfit.screening.screen import MODEL_NAMES
from personfit.storage.project import SUFFIX, project_bytes

workspace = begin("Report")
data, survey = need_survey(workspace)
outcome = current_outcome(workspace)
stem = Path(survey.table.name).stem
result = outcome.result
n_kept = int((~outcome.removed).sum())
paragraph = compute(workspace, *tasks.methods(outcome))
widgets.finding(f"The cleaned data keep {n_kept:,} of the file's {len(survey):,} rows.", MODEL_NAMES[result.model])

if workspace.presenting:
    impact_views.one_page(workspace, outcome)

report, files, work = st.columns(3, border=True)
with report:
    st.subheader("Report", anchor=False)
    detail = st.checkbox("List respondents by id", help="Otherwise it names nobody, and shows only two answer sheets.")
    download_now(
        workspace,
        "Report",
        lambda now: render_report(
            workspace.outcome(), detail, list(map(str, now.document.open_questions)), now.document.cutoffs
        ),
        f"{stem}_report.html",
        type="primary",
    )
    st.caption("One HTML file that opens offline and prints well.")
with files:
    st.subheader("Data", anchor=False)
    names = {key: form.name for key, form in exports.FORMATS.items() if not form.obstacle(survey.table)}
    kind = st.selectbox("Format", names, format_func=names.__getitem__)
    write = exports.FORMATS[kind]
    download_outcome(workspace, "Cleaned data", lambda now: write(exports.cleaned(now)), f"{stem}_cleaned.{kind}")
    download_outcome(
        workspace, "All rows, with verdicts", lambda now: write(exports.annotated(now)), f"{stem}_annotated.{kind}"
    )
    if unassessed := outcome.log.undecided(np.flatnonzero(~result.assessed & ~outcome.removed).tolist()):
        st.button(
            f"Remove the {len(unassessed):,} not assessed too",
            help="Rows with too few answers stay in the cleaned data until you remove them. Your decisions stay.",
            on_click=held_by(data)(lambda: data.decide(outcome, data.document.log.undecided(unassessed), REMOVE)),
        )
with work:
    st.subheader("Your work", anchor=False)
    download_now(
        workspace,
        "Project",
        lambda now: project_bytes(now.content, now.document, workspace.outcome().result),
        stem + SUFFIX,
    )
    st.caption("Data, settings, fit and decisions. Open it on the Data page.")
    if result.model == "survey" and result.is_own_fit:
        download_outcome(workspace, "Calibration", calibration_with_plan, f"{stem}_calibration.json")
        st.caption("For judging the next wave. It holds no answers.")

text, flow = st.columns([2, 1])
with text:
    st.subheader("For your methods section", anchor=False)
    st.code(paragraph, language=None, wrap_lines=True)
    for reference in references_in(paragraph):
        st.caption(widgets.md(reference))
    widgets.caveat(CAUTION)
with flow:
    st.subheader("Exclusions", anchor=False)
    widgets.chart(flow_diagram(len(survey), outcome.steps), "The flow of exclusions")
reproducing.recipe(workspace, data, outcome)

kept.on_this_computer(workspace, data)
