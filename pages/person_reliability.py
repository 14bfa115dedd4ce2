"""Bell (1982): Rasch person fit and the slope of a person's response curve are nearly the same thing."""

import streamlit as st

from personfit.charts import grids, indices, persons
from personfit.dashboard import card, tasks, widgets
from personfit.dashboard.naming import name_of, named
from personfit.dashboard.session import begin, compute, current_outcome, need_survey
from personfit.reporting.sentences import bell_sentence

workspace = begin("Person reliability")
data, survey = need_survey(workspace)
outcome = current_outcome(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    scale = widgets.pick_scale(survey.scales)
    view = widgets.view("bell", ["Curves", "Means", "Correlations", "Components", "Persons", "Items"])
    exclude = st.toggle(
        "Bell's exclusion rule",
        True,
        help="Drops people whose curve's location is beyond ±5, or whose fit is beyond ±3.",
    )
analysis = outcome.result.reliability(scale.name)
table = compute(workspace, *tasks.rasch(analysis))
analysed, correlations = analysis.analysed(exclude), analysis.fit_correlations(exclude)
with top:
    widgets.finding(bell_sentence(correlations), "Rasch model" if analysis.is_test else "Rasch model over item steps")

if view == "Curves":
    row = data.person if data.person is not None else int(table["rasch_fit"].fillna(0).argmax())
    left, right = st.columns(2)
    with left:
        st.caption("Flat curves go with misfit (Bell's Figure 2). Click a point to see that person.")
        fits, slopes = analysed["rasch_fit"].rename("Rasch fit t"), analysed["slope"].rename("Curve slope")
        widgets.chart(persons.scatter(fits, slopes, outcome.verdicts), "Slope against fit", card.opener(workspace))
    with right:
        st.caption(widgets.md(f"{name_of(workspace, row)} (Bell's Figure 1). {analysis.describe(row)}"))
        if scale.answered[row]:
            widgets.chart(indices.response_curve(analysis, row, 380), "A person's response curve")
    widgets.table(correlations.rename_axis("Rasch fit correlated with"), "Correlations with Rasch fit", width="content")
    card.open_card(workspace, outcome, "")
elif view == "Means":
    st.caption(
        f"Table I of Bell (1982): means and standard deviations of {len(analysed):,} persons, beside those of his 319."
    )
    widgets.table(analysis.means(exclude), "Means and standard deviations")
elif view == "Correlations":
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
elif view == "Persons":
    measures = named(workspace, table)
    widgets.table(measures.head(2000), "Each person's measures")
    widgets.download("All as CSV", measures.reset_index, "person_reliability.csv")
else:
    widgets.table(analysis.items.reset_index(), "Item difficulties", hide_index=True)
    st.caption("A constant item is one that everybody passed, or nobody did.")

widgets.method(
    "A person's response curve shows how their chance of passing an item falls as items get harder. Abilities and "
    "difficulties are joint maximum-likelihood estimates. Fit is Andrich and Sheridan's t. The curve's slope and "
    "location come from the correlation of a person's answers with item easiness; Bell's two equations for them are "
    "reconstructed from the sources that he cites. A misfitting person is *sleeping or fumbling* if the residuals "
    "fall on easy items, *guessing* if on hard ones, and *plodding* if the answers are too regular. A rating item's "
    "steps depend on each other, so there the fit is descriptive only."
)
