"""The user's own exclusion rules, copies, and where the doubtful answers come from."""

import streamlit as st

from personfit.dashboard import plan_views, source_views, widgets
from personfit.dashboard.session import begin, current_outcome, need_survey
from personfit.screening.rules import applicable

VIEWS = {
    "Plan": plan_views.rules,
    "Copies": source_views.copies,
    "Sources": source_views.sources,
    "Over time": source_views.days,
    "Preregistration": plan_views.preregistration,
}

workspace = begin("Plan and sources")
if not workspace.data:
    plan_views.draft(workspace)
    st.divider()
data, survey = need_survey(workspace)
top = st.container()
view = widgets.view("plan", VIEWS)
outcome = current_outcome(workspace)
# A rule that has lost its column stops every other page, and must be mended here.
if (working := applicable(outcome.plan, survey)) != outcome.plan:
    st.warning("A rule of the plan cannot be applied, and is left out of these counts. Mend it under Plan.")
    outcome = outcome.under(working)
finding = VIEWS[view](workspace, data, outcome)
with top:
    widgets.finding(finding)

widgets.method(
    "**Rules** apply in their order, each to those whom the earlier ones left, and your decisions override them all. "
    "The badges are the model's verdicts on those whom no other rule would remove. **Copies** agree on at least three "
    "quarters of their answers, and on so many unlikely ones that fewer than 1 honest respondent in 500 would have "
    "such a match under the fitted items. Straight lines, floors and one id's own rows do not count. A **source** or "
    "day stands out when it lies beyond both chance and the spread among the others, after allowing for the number "
    "of sources and measures. *Careless* is the mean probability. *Variety* is the spread of scale scores between a "
    "source's respondents, where 1 is usual. *Fit* is lz: high values are too regular, like Bell's plodders."
)
