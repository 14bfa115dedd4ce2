"""The Simulation study page's controls."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from personfit.dashboard.session import scale_fits, wait_for
from personfit.dashboard.workspace import Workspace
from personfit.model.items import Items
from personfit.simulation import SHAPES, design_items
from personfit.study.design import Design
from personfit.study.runner import in_order


def own_items(workspace: Workspace) -> Items | None:
    if not (workspace.data and workspace.data.survey):
        return None
    name = st.selectbox(
        "Take the items from",
        [None, *workspace.data.survey.scales],
        format_func=lambda name: f"your scale {name}" if name else "the design below",
        width=420,
    )
    return scale_fits(workspace)[name].mixture.items if name else None


def items_to_plan_with(workspace: Workspace) -> Items:
    if items := own_items(workspace):
        return items
    with st.container(horizontal=True):
        loading = st.select_slider("Loading", [0.4, 0.5, 0.6, 0.7, 0.8], 0.7)
        shape, categories = st.selectbox("Threshold shape", SHAPES), st.selectbox("Categories", range(2, 8), 3)
        spread = st.select_slider("Spread of item difficulty", [0.0, 0.25, 0.5, 0.75, 1.0], 0.5)
    return design_items(
        np.full(4, loading), categories, shape, spread * np.array([1.3, -0.5, -1.3, 0.5]), np.zeros(4, bool)
    )


def run_controls(workspace: Workspace) -> tuple[Design, pd.DataFrame | None]:
    """The design, and its replications so far. Those that are done are kept when a run is cancelled."""
    paper = Design()
    with st.expander("Factors", icon=":material/tune:"):
        truth, (left, right) = own_items(workspace), st.columns(2)
        levels: dict[str, Any] = {
            "prevalence": left.multiselect("Prevalence", [0.0, 0.05, 0.1, 0.2, 0.3, 0.4], paper.prevalence),
            "n": right.multiselect("Respondents", [200, 500, 1000, 4000, 10000], paper.n),
            "loading": left.multiselect("Loading", [0.3, 0.4, 0.5, 0.6, 0.7, 0.8], paper.loading, disabled=bool(truth)),
            "shape": right.multiselect("Threshold shape", SHAPES, paper.shape, disabled=bool(truth)),
        }
        items = left.number_input("Items", 3, 40, paper.items, disabled=bool(truth))
        categories = right.number_input("Categories", 2, 7, paper.categories, disabled=bool(truth))
    levels = {name: tuple(own) for name, own in levels.items()}
    design = Design(
        **levels,
        items=items,
        categories=categories,
        truth=Design.truth_of(truth) if truth else (),
    )
    replications = st.selectbox("Replications of each condition", [10, 25, 100, 500], 2, width=220)
    if st.button("Run the study", type="primary"):
        workspace.studies.run(design, replications)
    study = workspace.studies.find(design)
    if study and study.job and wait_for(study.job, "Running the study", st.empty()):
        study.job.future.result()
    return design, in_order(study.rows) if study and study.rows else None
