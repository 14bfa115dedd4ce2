"""The Simulation study page's controls: the factors, and the list of studies."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from personfit.dashboard.session import scale_fits
from personfit.dashboard.studies import Studies, Study
from personfit.dashboard.text import md
from personfit.dashboard.widgets import attempt, bound
from personfit.dashboard.workspace import Workspace
from personfit.errors import InputError
from personfit.model.items import Items
from personfit.simulation import SHAPES, design_items
from personfit.study.design import Design, coefficients_of
from personfit.wording import counted

LEVELS: dict[str, tuple[str, tuple[Any, ...]]] = {
    "prevalence": ("Prevalence", (0.0, 0.05, 0.1, 0.2, 0.3, 0.4)),
    "n": ("Respondents", (200, 500, 1000, 4000, 10000)),
    "loading": ("Loading", (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)),
    "shape": ("Threshold shape", SHAPES),
}
REPLICATIONS = (10, 25, 100, 500)
IN_THE_ADDRESS: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}
SECONDS_BETWEEN_LOOKS = 0.5


def items_to_plan_with(workspace: Workspace) -> Items:
    """A fitted scale's items, or four that the controls describe."""
    if items := _fitted_items(workspace):
        return items
    with st.container(horizontal=True):
        loading = st.select_slider("Loading", [0.4, 0.5, 0.6, 0.7, 0.8], 0.7, key="loading", **IN_THE_ADDRESS)
        shape = st.selectbox("Threshold shape", SHAPES, key="shape", **IN_THE_ADDRESS)
        categories = st.selectbox("Categories", range(2, 8), 3, key="categories", **IN_THE_ADDRESS)
        spreads = [0.0, 0.25, 0.5, 0.75, 1.0]
        spread = st.select_slider("Spread of item difficulty", spreads, 0.5, key="spread", **IN_THE_ADDRESS)
    locations = spread * np.array([1.3, -0.5, -1.3, 0.5])
    return design_items(np.full(4, loading), categories, shape, locations, np.zeros(4, bool))


def new_study(workspace: Workspace) -> Design | None:
    """The form that starts a study. Returns the design that it shows, or None if a factor has no level."""
    studies = workspace.studies
    with st.expander("Factors", icon=":material/tune:"):
        fitted = _fitted_items(workspace)
        _factors(studies, are_items_given=fitted is not None)
    levels: dict[str, Any] = {name: tuple(sorted(studies.factors[name])) for name in LEVELS}
    try:
        design = Design(**studies.factors | levels)
    except InputError:
        st.warning("Choose at least one level of each factor.")
        return None
    if fitted:
        design = Design(design.prevalence, design.n, truth=coefficients_of(fitted))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        kept = bound("replications", studies.replications, partial(setattr, studies, "replications"))
        replications = st.selectbox("Replications of each condition", REPLICATIONS, width=220, **kept)
        earlier = studies.find(design)
        is_done = earlier is not None and len(earlier.rows) >= replications * len(design.conditions)
        label = f"Add to study {earlier.number}" if earlier and not is_done else "Run the study"
        if st.button(label, type="primary", disabled=is_done or studies.running is not None):
            attempt(partial(studies.run, design, replications))
        about = f"Study {earlier.number} has run these factors" if earlier and is_done else f"To run: {design}"
        st.caption(md(f"{about}."), width="content")
    return design


def pick_study(studies: Studies) -> Study | None:
    """The list of studies, with what can be done to the one that is shown. Returns that one."""
    if studies.shown is None:
        return None
    study = studies.by_number[studies.shown]
    names = {number: f"Study {number}: {listed.design}" for number, listed in studies.by_number.items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        kept = bound("study", study.number, partial(setattr, studies, "shown"))
        st.selectbox("Study", names, format_func=names.__getitem__, label_visibility="collapsed", width=400, **kept)
        if not (study.is_complete or studies.running) and st.button("Resume"):
            attempt(partial(studies.run, study.design, study.replications))
        with st.popover("Delete", key=f"delete-{study.number}"):
            st.write(f"Study {study.number} and its {counted(len(study.rows), 'replication')} will be gone.")
            st.button("Delete it", type="primary", on_click=studies.delete, args=(study.number,))
    if running := studies.running:
        _watch(running)
    if not study.is_running:
        st.caption(md(f"{study.status} {study.design.levels_in_words}"))
    if problem := study.problem:
        st.error(md(problem))
    return study


@st.fragment(run_every=SECONDS_BETWEEN_LOOKS)
def _watch(study: Study) -> None:
    if not study.is_running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(len(study.rows) / study.total, 1.0), f"Study {study.number} {study.activity}. {study.status}")
        st.button("Cancel", on_click=study.cancel)


def _factors(studies: Studies, are_items_given: bool) -> None:
    def kept(name: str) -> dict[str, Any]:
        is_of_items = name not in ("prevalence", "n")
        store = partial(studies.factors.__setitem__, name)
        return {"disabled": are_items_given and is_of_items, **bound(f"factor-{name}", studies.factors[name], store)}

    left, right = st.columns(2)
    for place, (name, (label, offered)) in zip([left, right] * 2, LEVELS.items()):
        place.multiselect(label, offered, **kept(name))
    left.number_input("Items", 3, 40, **kept("items"))
    right.number_input("Categories", 2, 7, **kept("categories"))


def _fitted_items(workspace: Workspace) -> Items | None:
    if not (workspace.data and workspace.data.survey):
        return None
    studies = workspace.studies
    names = list(workspace.data.survey.scales)
    chosen = studies.scale if studies.scale in names else None
    kept = bound("study-scale", chosen, partial(setattr, studies, "scale"))
    st.selectbox("Take the items from your scale", names, None, placeholder="None: as set below", width=420, **kept)
    if chosen is None:
        return None
    fit = scale_fits(workspace)[chosen]
    if not fit.identified:
        st.warning(md(f"The items of '{chosen}' are not used. {fit.notes[0]}"))
        return None
    return fit.mixture.items
