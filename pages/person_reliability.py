"""Bell (1982): Rasch person fit and the slope of a person's response curve are nearly the same thing."""

import streamlit as st

from personfit.charts import grids
from personfit.dashboard import reliability_views, tasks, widgets
from personfit.dashboard.session import begin, compute, current_outcome, need_survey
from personfit.reporting.sentences import bell_sentence
from personfit.wording import counted

workspace = begin("Person reliability")
_, survey = need_survey(workspace)
outcome = current_outcome(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    scale = widgets.pick_scale(survey.scales)
    view = widgets.view("bell", ["Curves", "Means", "Correlations", "Components", "Items"])
    rule = "Leaves out of the statistics those whose curve's location is beyond ±5, or whose fit is beyond ±3."
    exclude = st.toggle("Bell's exclusion rule", True, help=rule)
analysis = outcome.result.reliability(scale.name)
compute(workspace, *tasks.rasch(analysis))
correlations = analysis.fit_correlations(exclude)
with top:
    widgets.finding(bell_sentence(correlations), "Rasch model" if analysis.is_test else "Rasch model over item steps")

if view == "Curves":
    reliability_views.curves(workspace, outcome, analysis)
    reliability_views.persons(workspace, outcome, analysis)
elif view == "Means":
    analysed = counted(len(analysis.analysed(exclude)), "person")
    st.caption(f"Table I of Bell (1982): means and standard deviations of {analysed}, beside those of his 319.")
    widgets.table(analysis.means(exclude), "Means and standard deviations")
elif view == "Correlations":
    widgets.table(correlations.rename_axis("Rasch fit correlated with"), "Correlations with Rasch fit", width="content")
    st.caption("Table II of Bell (1982): your correlations above the diagonal, his below.")
    widgets.chart(grids.matrix(analysis.correlations(exclude), "correlation"), "Correlations among the measures")
elif view == "Components":
    components = analysis.components(exclude)
    st.caption(
        "Table III of Bell (1982): varimax-rotated components, which explain "
        f"{components['communality'].mean():.0%} of "
        "the variance. His three explained 90%."
    )
    widgets.table(components, "Rotated components")
else:
    widgets.table(analysis.items.reset_index(), "Item difficulties", hide_index=True)
    st.caption("A constant item is one that everybody passed, or nobody did.")

widgets.method(
    "A person's response curve shows how their chance of passing an item falls as items get harder. Abilities and "
    "difficulties are joint maximum-likelihood estimates. Fit is Andrich and Sheridan's t. The curve's slope and "
    "location come from the correlation of a person's answers with item easiness; Bell's two equations for them are "
    "reconstructed from the sources that he cites. A misfitting person is *sleeping or fumbling* if the residuals "
    "fall on easy items, *guessing* if on hard ones, *erratic* if on neither, and *plodding* if the answers are too "
    "regular. A rating item's "
    "steps depend on each other, so there the fit is descriptive only."
)
