"""Bell (1982): Rasch person fit and the slope of a person's response curve are nearly the same thing."""

import numpy as np
import streamlit as st

from personfit.charts import grids, indices
from personfit.charts.persons import by_verdict
from personfit.dashboard import card, tasks, widgets
from personfit.dashboard.naming import name_of, named
from personfit.dashboard.reviewing import ROWS_PER_PAGE, table_of_people
from personfit.dashboard.session import begin, compute, current_outcome, need_survey
from personfit.reporting.sentences import bell_sentence
from personfit.wording import counted

FIRST_COLUMNS = ["verdict", "syndrome", "rasch_fit", "infit_t", "slope"]

workspace = begin("Person reliability")
data, survey = need_survey(workspace)
outcome = current_outcome(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    scale = widgets.pick_scale(survey.scales)
    view = widgets.view("bell", ["Curves", "Means", "Correlations", "Components", "Items"])
    rule = "Leaves out of the statistics those whose curve's location is beyond ±5, or whose fit is beyond ±3."
    exclude = st.toggle("Bell's exclusion rule", True, help=rule)
analysis = outcome.result.reliability(scale.name)
table = compute(workspace, *tasks.rasch(analysis))
correlations = analysis.fit_correlations(exclude)
with top:
    widgets.finding(bell_sentence(correlations), "Rasch model" if analysis.is_test else "Rasch model over item steps")

if view == "Curves":
    order = analysis.worst_first()
    row = int(order[0]) if data.person is None else data.person
    left, right = st.columns(2)
    with left:
        st.caption("Flat curves go with misfit (Bell's Figure 2). Click a point, or a row below, to see that person.")
        groups = by_verdict(np.arange(len(table)), outcome.verdicts)
        widgets.chart(indices.slope_against_fit(table, groups), "Slope against fit", card.opener(workspace))
    with right:
        st.caption(widgets.md(f"{name_of(workspace, row)} (Bell's Figure 1). {analysis.describe(row)}"))
        if scale.answered[row]:
            widgets.chart(indices.response_curve(analysis, row, 380), "A person's response curve")
    rows = order[widgets.pick_page(len(order), ROWS_PER_PAGE, "People", "bell-page")]
    verdicts = outcome.result.verdict_table(outcome.zone, rows)["verdict"]
    people = table.iloc[rows].set_axis(rows).assign(verdict=verdicts)[list(dict.fromkeys([*FIRST_COLUMNS, *table]))]
    table_of_people(workspace, people, "Each person's measures, the worst fit first", "single-cell")
    widgets.download(
        "Everybody as CSV", named(workspace, table.reset_index(drop=True)).reset_index, "person_reliability.csv"
    )
    card.open_card(workspace, outcome, "The worst fit comes first.")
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
