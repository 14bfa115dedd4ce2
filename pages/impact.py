"""Whether the results survive the cleaning, and who bears it."""

import streamlit as st

from personfit.charts import grids
from personfit.charts import impact as charts
from personfit.dashboard import impact_views, tasks, widgets
from personfit.dashboard.session import begin, compute, current_outcome
from personfit.reporting.analysis_tables import scales_table
from personfit.results.analyses.conclusions import overall
from personfit.results.analyses.samples import EVERYONE
from personfit.screening.screen import MODEL_NAMES

workspace = begin("Impact")
outcome = current_outcome(workspace)
impact, fairness = compute(workspace, *tasks.impact(outcome))
heading = st.container()

views = ["Your analyses", "Scale means", "Correlations", "Fairness"]
if workspace.presenting:
    view = widgets.view("presented impact", ["One page", *views])
else:
    view = widgets.view("impact", [*views, "One page"])
if view == "One page":
    brief = impact_views.brief_for(workspace, outcome)
    findings = [brief.headline]
elif view == "Fairness":
    findings = [fairness.headline()]
else:
    attempts = impact_views.attempts_of(workspace, outcome) if view == "Your analyses" else {}
    findings = [overall(attempts) if attempts else impact.headline()]
    findings += [] if fairness.standing_out.empty else [fairness.headline()]
with heading:
    widgets.finding(" ".join(findings), MODEL_NAMES[outcome.result.model])

if view == "Your analyses":
    impact_views.analyses(workspace, outcome, impact)
elif view == "Scale means":
    widgets.chart(charts.shifts(impact.scales, impact.titles), "Change in each scale's mean")
    widgets.table(scales_table(impact), "Means, SDs and reliabilities")
    st.write(widgets.md(f"{impact.turned_sentence()} {impact.design_sentence()}"))
elif view == "Correlations":
    sample = st.radio("Respondents", list(impact.titles), 1, format_func=impact.titles.__getitem__, horizontal=True)
    matrix = impact.correlations[sample]
    if sample != EVERYONE and st.toggle("Show the change from everyone"):
        widgets.chart(grids.matrix(matrix - impact.correlations[EVERYONE], "change", 0.2), "Change in the correlations")
    else:
        widgets.chart(grids.matrix(matrix, "correlation"), "Correlations between the scales")
elif view == "Fairness":
    impact_views.fairness(fairness)
else:
    impact_views.brief_body(brief)

widgets.method(
    "A score is the mean of a person's answers, with reversed items turned round; reliability is Cronbach's alpha. "
    "*Your plan* is the cleaned data, with your decisions and without blanked answers. *Weighted by attention* keeps "
    "everyone, weighted by the probability of not being careless. An analysis uses the rows that have all its "
    "variables. Standard errors follow the sampling design, of which each choice is a domain, and the interval of a "
    "change allows for the overlap of the two samples. A finding *depends* on the choice if its interval comes to "
    "include or exclude zero, or groups that lie apart swap places; its *size* does if it moves by a standard error "
    "or more. Removal rates are unweighted. A group stands out at twice the odds of the rest. A fifth of a score's "
    "range does at twice the rate that careless answers, which make their own scores, would explain. That is a reason "
    "to look, not proof of bias."
)
