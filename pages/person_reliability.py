"""Bell (1982): Rasch person fit and the slope of a person's response curve are nearly the same thing."""

import streamlit as st

from personfit.charts import grids, indices, persons
from personfit.dashboard import card, widgets
from personfit.dashboard.session import begin, compute, current_outcome, need_survey

workspace = begin("Person reliability")
data, survey = need_survey(workspace)
outcome = current_outcome(workspace)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    scale = widgets.pick_scale(survey.scales)
    view = widgets.view("bell", ["Figures", "Table I", "Table II", "Table III", "Persons", "Items"])
    exclude = st.toggle(
        "Bell's exclusion rule",
        True,
        help="Drops people whose curve's location is beyond ±5, or whose fit is beyond ±3.",
    )
analysis = outcome.result.reliability(scale.name)
table = compute(workspace, "Fitting the Rasch model", lambda: analysis.persons, scale.name)
analysed, correlations = analysis.analysed(exclude), analysis.fit_correlations(exclude)
ours, bells = correlations.loc["Curve slope"]
with top:
    found = (
        f"correlates {ours:.2f} with the slope of a person's response curve"
        if abs(ours) <= 1
        else "cannot be set against the curves' slopes in these data"
    )
    widgets.finding(
        f"Rasch misfit {found}; Bell found {bells:.2f}.",
        "Rasch model" if analysis.is_test else "Rasch model over item steps",
    )

if view == "Figures":
    row = data.person if data.person is not None else int(table["rasch_fit"].fillna(0).argmax())
    left, right = st.columns(2)
    with left:
        st.caption("Figure 2. Slope against fit. Click a point to see that person.")
        verdicts = outcome.result.verdict_table(outcome.zone)["verdict"][analysed.index]
        widgets.chart(
            persons.scatter(
                analysed["rasch_fit"].rename("Rasch fit t"), analysed["slope"].rename("Curve slope"), verdicts
            ),
            "Slope against fit",
            card.opener(workspace),
        )
    with right:
        st.caption(
            widgets.md(
                f"Figure 1. {card.name_of(workspace, outcome, row)}: "
                f"{table['syndrome'][row] or table['blank_reason'][row] or 'no syndrome'}."
            )
        )
        if scale.answered[row]:
            widgets.chart(indices.response_curve(analysis, row, 380), "A person's response curve")
    widgets.table(correlations.rename_axis("Rasch fit correlated with"), "Correlations with Rasch fit", width="content")
    card.open_card(workspace, outcome, "")
elif view == "Table I":
    st.caption(f"Means and standard deviations of {len(analysed):,} persons, beside those of Bell's 319.")
    widgets.table(analysis.means(exclude), "Means and standard deviations", height="content")
elif view == "Table II":
    st.caption("Correlations: yours above the diagonal, Bell's below.")
    widgets.chart(grids.matrix(analysis.correlations(exclude), "correlation"), "Correlations among the measures")
elif view == "Table III":
    components = analysis.components(exclude)
    st.caption(
        f"Varimax-rotated components, which explain {components['communality'].mean():.0%} of "
        "the variance. Bell's three explained 90%."
    )
    widgets.table(components, "Rotated components", height="content")
elif view == "Persons":
    named = table if workspace.presenting else table.assign(id=survey.ids)[["id", *table]]
    widgets.table(named.set_axis(named.index + 1).rename_axis("row").head(2000), "Each person's measures")
    widgets.download("All as CSV", lambda: named, "person_reliability.csv")
else:
    widgets.table(analysis.items, "Item difficulties")

widgets.method(
    "Abilities and difficulties are joint maximum-likelihood estimates. Fit is Andrich "
    "and Sheridan's t. The curve's slope and "
    "location come from the correlation of a person's answers with item easiness; Bell's "
    "two equations for them are reconstructed "
    "from the sources that he cites. A misfitting person is *sleeping or fumbling* if the "
    "residuals fall on easy items, *guessing* "
    "if on hard ones, and *plodding* if the answers are too regular. A rating item's steps depend on "
    "each other, so there the fit is descriptive only."
)
