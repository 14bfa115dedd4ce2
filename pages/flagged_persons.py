"""Who answered carelessly, and the review of those verdicts."""

import streamlit as st

from personfit.analysis.screen import MODEL_NAMES
from personfit.charts import persons
from personfit.dashboard import opening, overviews, reviewing, widgets, zone
from personfit.dashboard.session import begin, current_outcome, need_survey
from personfit.review import findings

VIEWS = {
    "People": reviewing.people,
    "Review queue": reviewing.queue,
    "Decision log": reviewing.log,
    "Prevalence": overviews.prevalence,
    "Checks": overviews.checks,
    "Lapses": overviews.lapses,
    "Can this survey tell?": overviews.power,
}

workspace = begin("Flagged persons")
data, survey = need_survey(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    zone.model_controls(workspace, survey)
    zone.zone_presets(workspace)
outcome = current_outcome(workspace)
result = outcome.result
with top:
    widgets.finding(findings.headline(outcome), MODEL_NAMES[result.model])
    opening.offer_kept_decisions(workspace, data)
    for warning in result.drift or ():
        st.warning(widgets.md(warning))

picture, numbers = st.columns([2.2, 1])
with picture:
    widgets.chart(persons.posteriors(persons.by_verdict(result.log_odds, outcome.verdicts), outcome.zone, 220), "Probabilities of careless answering")
    zone.zone_slider(workspace)
with numbers:
    widgets.metrics({verdict.capitalize(): f"{outcome.counts[verdict]:,}" for verdict in ("typical", "undecided", "aberrant")})
    st.caption(" ".join(findings.error_sentences(outcome)))
    if outcome.log.by_row:
        st.caption(f"With your decisions, {outcome.removed.sum():,} are removed.")

with st.container(horizontal=True):
    view = widgets.view("flagged", VIEWS)
    reviewing.undo_button(workspace, outcome)
VIEWS[view](workspace, data, outcome)

widgets.notes(result.notes)
widgets.method(
    "The **whole-survey model** gives each person one class over all scales: typical (a graded response model for each "
    "scale, with a response style and a general factor), random, or content-blind (straight line, midpoint, one-sided). "
    "Times count only as far as they go with aberrant answers. It is personfit's own extension of the mixture of "
    "Braeken and van Laar (2025), and is not peer reviewed. The **paper's model** fits their mixture to each scale, and "
    "takes a person's largest posterior."
)
