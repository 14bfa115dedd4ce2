"""The Data page's forms: everything that was proposed can be changed here."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.answer_lists import answer_list, answers_in
from personfit.dashboard.data import Data
from personfit.dashboard.text import md
from personfit.survey.column import Answer
from personfit.survey.settings import ROLES

ROLE_LABELS = {"weight": "Survey weight", "cluster": "Cluster, such as school"}
MARKS = {
    "checks": ("Attention checks", "Passing answers to"),
    "exclude": ("Do not assess rows by these columns", "Values to pass over in"),
}


def choose_scales(data: Data) -> None:
    chosen = st.multiselect(
        "Scales to screen", list(data.document.known_scales), list(data.settings.scales), key=f"scales-{data.revision}"
    )
    if not chosen:
        st.caption("Choose at least one scale.")
    elif set(chosen) != set(data.settings.scales):
        scales = {name: scale for name, scale in data.document.known_scales.items() if name in chosen}
        widgets.attempt(lambda: data.change_settings(replace(data.settings, scales=scales), "the choice of scales"))


def edit_roles(data: Data) -> None:
    settings, columns, problems = data.settings, list(data.table.columns), st.container()
    chosen: dict[str, Any] = {}
    for place, role in zip(st.columns(len(ROLES)), ROLES):
        now, label = getattr(settings, role), ROLE_LABELS.get(role, role.capitalize())
        at = columns.index(now) + 1 if now in columns else 0
        key = f"{role}-{data.revision}"
        chosen[role] = place.selectbox(label, ["", *columns], at, lambda name: name or "(none)", key=key)
    times = st.multiselect("Response times, in seconds", columns, settings.times, key=f"times-{data.revision}")
    chosen["times"] = tuple(times)
    for place, role in zip(st.columns(len(MARKS)), MARKS):
        with place:
            chosen[role] = _pick_marks(data, role, f"{role}-{data.revision}")
    if changes := {role: own for role, own in chosen.items() if (own or None) != (getattr(settings, role) or None)}:
        with problems:
            widgets.attempt(lambda: data.change_settings(replace(settings, **changes), "a column's role"))


def _pick_marks(data: Data, role: str, key: str) -> Mapping[str, tuple[Answer, ...]]:
    """Columns, each with some of its answers. Nothing changes until every column has one."""
    now, (label, of_answers) = getattr(data.settings, role), MARKS[role]
    names = st.multiselect(label, list(data.table.columns), list(now), key=key)
    marks = {
        name: answer_list(f"{of_answers} {md(name)}", answers_in(data, [name]), now.get(name, ()), key=f"{key}-{name}")
        for name in names
    }
    return marks if all(marks.values()) else now


def edit_wording(data: Data) -> None:
    assert data.survey
    settings, items = data.settings, data.survey.items
    texts = [text for scale in data.survey.scales.values() for text in scale.texts]
    before = pd.DataFrame(
        {"question": texts, "answer labels": [settings.labels.get(item, "") for item in items]},
        pd.Index(items, name="item"),
    )
    with st.form(f"wording-{data.revision}"):
        st.caption("Type or paste the questions. Write answer labels as 1=never; 2=sometimes; 3=often.")
        after = st.data_editor(before, disabled=["item"], alt="Question texts and answer labels").fillna("")
        if st.form_submit_button("Apply", type="primary"):
            typed, labels = (after[column][after[column] != before[column]].to_dict() for column in before)
            worded = replace(settings, texts={**settings.texts, **typed}, labels={**settings.labels, **labels})
            widgets.attempt(lambda: data.change_settings(worded, "the wording"))
