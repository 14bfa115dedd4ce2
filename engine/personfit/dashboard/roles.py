"""The Data page's table of columns: each one's role, the reason, and a way to change it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.answer_lists import answer_list, answers_in
from personfit.dashboard.data import Data
from personfit.dashboard.fields import label_of
from personfit.dashboard.text import md
from personfit.survey.column import Answer
from personfit.survey.editing import CHOSEN_ROLES, with_role
from personfit.survey.proposals.columns import roles_of, roles_sentence
from personfit.survey.proposals.questions import OTHER, UNSCREENED, Role
from personfit.survey.settings import ROLES
from personfit.survey.table import Table

MARKS = {"checks": "Passing answers to", "exclude": "Values to pass over in"}


def edit_columns(data: Data, presenting: bool) -> None:
    """Draws the table, with the chosen column's role above it."""
    table = data.survey.table if data.survey else data.table
    roles = _roles(data, table)
    widgets.statement(roles_sentence(roles))
    _edit_role(data, table, roles)
    counts = Counter(role.role for role in roles.values())
    shown = st.pills("Show only", list(counts), format_func=lambda role: f"{role} ({counts[role]:,})", key="role-shown")
    rows = [(name, role.role, role.reason, table.columns[name].text) for name, role in roles.items()]
    frame = pd.DataFrame(
        [row for row in rows if shown in (None, row[1])], columns=["column", "role", "reason", "question"]
    )
    key = f"columns-{data.revision}-{shown}"

    def choose_clicked() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            st.session_state["column"] = frame["column"][row]

    visible = frame if frame["question"].any() else frame.drop(columns="question")
    widgets.table(
        visible,
        "Each column's role",
        hide_index=True,
        key=key,
        on_select=choose_clicked,
        selection_mode="single-cell",
        height="auto",
    )
    if presenting:
        st.caption("Passing answers and excluded values are hidden in presentation mode, since they list cells.")
        return
    for place, setting in zip(st.columns(len(MARKS)), MARKS):
        with place:
            _edit_marks(data, setting)


def _roles(data: Data, table: Table) -> dict[str, Role]:
    """Found once for each state of the settings, since that may take as long as reading the file."""
    if st.session_state.get("roles-of") != (table.digest, data.settings):
        st.session_state["roles"] = roles_of(table, data.settings)
        st.session_state["roles-of"] = (table.digest, data.settings)
    return st.session_state["roles"]


def _edit_role(data: Data, table: Table, roles: Mapping[str, Role]) -> None:
    if st.session_state.get("column") not in roles:
        st.session_state["column"] = next((name for name in roles if roles[name].role == UNSCREENED), next(iter(roles)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Column", list(roles), key="column", width=260, help="Or click its row in the table.")
        now = next((role for role in ROLES if getattr(data.settings, role) == name), roles[name].role)
        now = OTHER if now == UNSCREENED else now
        chosen = st.segmented_control(
            "Role", CHOSEN_ROLES, default=now if now in CHOSEN_ROLES else None, key=f"role-{name}-{data.revision}"
        )

    def change(role: str) -> None:
        proposal = with_role(table, data.settings, name, role, roles[name].fellows)
        data.change_settings(proposal.settings, f"the role of '{name}'", proposal.questions)

    if chosen and chosen != now:
        widgets.attempt(lambda: change(chosen))


def _edit_marks(data: Data, setting: str) -> None:
    """Columns, each with some of its answers. Nothing changes until every column has one."""
    now: Mapping[str, tuple[Answer, ...]] = getattr(data.settings, setting)
    key = f"{setting}-{data.revision}"
    marks = {
        name: answer_list(
            f"{MARKS[setting]} {md(name)}", answers_in(data, [name]), now.get(name, ()), key=f"{key}-{name}"
        )
        for name in st.multiselect(label_of(setting), list(data.table.columns), list(now), key=key)
    }
    if all(marks.values()) and marks != now:
        changed = replace(data.settings, **{setting: marks})  # type: ignore[arg-type]
        widgets.attempt(lambda: data.change_settings(changed, "a column's role"))
