"""The Person reliability page's view of the persons: Bell's two figures, and everybody's measures."""

import numpy as np
import streamlit as st

from personfit.charts import indices
from personfit.charts.persons import by_verdict
from personfit.dashboard import card, widgets
from personfit.dashboard.naming import name_of, named
from personfit.dashboard.reviewing import ROWS_PER_PAGE, table_of_people
from personfit.dashboard.session import need_survey
from personfit.dashboard.workspace import Workspace
from personfit.diagnostics.reliability import MEASURES, ORDERS, PersonReliability
from personfit.results.outcome import Outcome

FIRST_COLUMNS = ["verdict", "syndrome", "rasch_fit", "infit_t", "slope"]


def curves(workspace: Workspace, outcome: Outcome, analysis: PersonReliability) -> None:
    """Everybody's slope against their fit, beside the curve of the open person, or else of the worst fit."""
    data, _ = need_survey(workspace)
    row = int(analysis.in_order(next(iter(ORDERS)))[0]) if data.person is None else data.person
    left, right = st.columns(2)
    with left:
        st.caption("Flat curves go with misfit (Bell's Figure 2). Click a point, or a row below, to see that person.")
        groups = by_verdict(np.arange(len(analysis.persons)), outcome.verdicts)
        widgets.chart(indices.slope_against_fit(analysis.persons, groups), "Slope against fit", card.opener(workspace))
    with right:
        st.caption(widgets.md(f"{name_of(workspace, row)} (Bell's Figure 1). {analysis.describe(row)}"))
        if analysis.scale.answered[row]:
            widgets.chart(indices.response_curve(analysis, row, 380), "A person's response curve")


def persons(workspace: Workspace, outcome: Outcome, analysis: PersonReliability) -> None:
    """Everybody's measures, sorted and then paged. A click on a row opens that person."""
    measures = analysis.persons.reset_index(drop=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        order = analysis.in_order(st.selectbox("Order", ORDERS, width=220))
        rows = order[widgets.pick_page(len(order), ROWS_PER_PAGE, "People", "bell-page")]
        widgets.download("All as CSV", named(workspace, measures).reset_index, "person_reliability.csv")
    listed = measures.iloc[rows].assign(verdict=outcome.result.verdict_table(outcome.zone, rows)["verdict"])
    listed = listed[list(dict.fromkeys([*FIRST_COLUMNS, *measures]))]
    listed = listed.rename(columns=lambda key: MEASURES.get(key, key.replace("_", " ")))
    table_of_people(workspace, listed, "Each person's measures", "single-cell")
    card.open_card(workspace, outcome, "Click a row to open that person's curve and card.")
