"""The Data page's forms: everything that was proposed can be changed here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Data, Workspace
from personfit.errors import listed
from personfit.survey.column import Answer, answer_of
from personfit.survey.settings import ROLES, ScaleSettings

NEW = "(a new scale)"
MOST_OPTIONS = 150
ROLE_LABELS = {"weight": "Survey weight", "cluster": "Cluster, such as school"}
MARKS = {
    "checks": ("Attention checks", "Passing answers to"),
    "exclude": ("Do not assess rows by these columns", "Values to pass over in"),
}


def choose_scales(workspace: Workspace, data: Data) -> None:
    chosen = st.multiselect(
        "Scales to screen", list(data.known_scales), list(data.settings.scales), key=f"scales-{workspace.revision}"
    )
    if not chosen:
        st.caption("Choose at least one scale.")
    elif set(chosen) != set(data.settings.scales):
        scales = {name: scale for name, scale in data.known_scales.items() if name in chosen}
        widgets.attempt(lambda: workspace.read_as(replace(data.settings, scales=scales)))


def edit_scale(workspace: Workspace, data: Data) -> None:
    names, last = [*data.settings.scales, NEW], st.session_state.get("edited")
    chosen = st.selectbox("Scale to edit", names, names.index(last) if last in names else 0, width=320)
    old_name = None if chosen == NEW else chosen
    with st.form(f"scale-{chosen}-{workspace.revision}"):
        name = st.text_input("Name", old_name or "").strip()
        scale = _scale_fields(data, data.settings.scales.get(chosen, ScaleSettings()))
        is_submitted = st.form_submit_button("Apply", type="primary")

    def save() -> None:
        gone = workspace.save_scale(name, scale, old_name)
        st.session_state["edited"] = name
        lost = f" That left too few items in {listed(gone)}, which is gone." if gone else ""
        st.toast(md(f"Saved '{name}'.{lost}"), duration="long")

    if is_submitted:
        widgets.attempt(save)


def _scale_fields(data: Data, old: ScaleSettings) -> ScaleSettings:
    items, seen = _pick_items(list(data.table.columns), old.items), _answers(data, old.items)
    offered = old.categories if isinstance(old.categories, Sequence) else ()
    hint = "Pick them in order. Leave empty to have them found from the file."
    categories = _answer_list("Answers, from low to high", seen, offered, hint)
    missing = _answer_list("Codes or words that mean no answer", seen, old.missing)
    reverse = st.multiselect("Reverse-worded items", old.items, old.keeping(old.items).reverse)
    left, middle, right = st.columns(3)
    bins = left.number_input("Bins, for 0-100 sliders", 2, 20, old.bins)
    key = middle.text_input("Right answers, for a test", ", ".join(map(str, old.key)), placeholder="B, A, D, …")
    options = right.number_input("Options a question, for a scored test", 2, 20, old.options)
    by_item = old.categories if isinstance(old.categories, Mapping) and items == old.items else None
    scale = ScaleSettings(items, categories or by_item, tuple(reverse), old.recoded, missing, bins, (), options)
    return replace(scale.keeping(items), key=tuple(answer_of(right) for right in key.split(",") if right.strip()))


def _pick_items(columns: list[str], chosen: Sequence[str]) -> tuple[str, ...]:
    """One by one, and as a range."""
    items = st.multiselect("Items", columns, [item for item in chosen if item in columns], help="Type to search.")
    labels = "Also all columns from", "Up to and including"
    ends = [
        place.selectbox(label, columns, None, placeholder="no column") for place, label in zip(st.columns(2), labels)
    ]
    span = sorted(columns.index(end) for end in ends if end)
    return tuple(dict.fromkeys([*items, *(columns[span[0] : span[-1] + 1] if span else ())]))


def edit_roles(workspace: Workspace, data: Data) -> None:
    settings, columns, problems = data.settings, list(data.table.columns), st.container()
    chosen: dict[str, Any] = {}
    for place, role in zip(st.columns(len(ROLES)), ROLES):
        now, label = getattr(settings, role), ROLE_LABELS.get(role, role.capitalize())
        at = columns.index(now) + 1 if now in columns else 0
        key = f"{role}-{workspace.revision}"
        chosen[role] = place.selectbox(label, ["", *columns], at, lambda name: name or "(none)", key=key)
    times = st.multiselect("Response times, in seconds", columns, settings.times, key=f"times-{workspace.revision}")
    chosen["times"] = tuple(times)
    for place, role in zip(st.columns(len(MARKS)), MARKS):
        with place:
            chosen[role] = _pick_marks(data, role, f"{role}-{workspace.revision}")
    if changes := {role: own for role, own in chosen.items() if (own or None) != (getattr(settings, role) or None)}:
        with problems:
            widgets.attempt(lambda: workspace.set_roles(changes))


def _pick_marks(data: Data, role: str, key: str) -> Mapping[str, tuple[Answer, ...]]:
    """Columns, each with some of its answers. Nothing changes until every column has one."""
    now, (label, of_answers) = getattr(data.settings, role), MARKS[role]
    names = st.multiselect(label, list(data.table.columns), list(now), key=key)
    marks = {
        name: _answer_list(f"{of_answers} {md(name)}", _answers(data, [name]), now.get(name, ()), key=f"{key}-{name}")
        for name in names
    }
    return marks if all(marks.values()) else now


def edit_wording(workspace: Workspace, data: Data) -> None:
    assert data.survey
    settings, items = data.settings, data.survey.items
    texts = [text for scale in data.survey.scales.values() for text in scale.texts]
    before = pd.DataFrame(
        {"question": texts, "answer labels": [settings.labels.get(item, "") for item in items]},
        pd.Index(items, name="item"),
    )
    with st.form(f"wording-{workspace.revision}"):
        st.caption("Type or paste the questions. Write answer labels as 1=never; 2=sometimes; 3=often.")
        after = st.data_editor(before, disabled=["item"], alt="Question texts and answer labels").fillna("")
        if st.form_submit_button("Apply", type="primary"):
            typed, labels = (after[column][after[column] != before[column]].to_dict() for column in before)
            worded = replace(settings, texts={**settings.texts, **typed}, labels={**settings.labels, **labels})
            widgets.attempt(lambda: workspace.read_as(worded))


def _answers(data: Data, names: Sequence[str]) -> list[Answer]:
    found = {answer for name in names if name in data.table.columns for answer in data.table.columns[name].counts}
    return sorted(found, key=lambda answer: (isinstance(answer, str), answer))[:MOST_OPTIONS]


def _answer_list(
    label: str, seen: Sequence[Answer], chosen: Sequence[Answer], hint: str | None = None, key: str | None = None
) -> tuple[Answer, ...]:
    options = list(dict.fromkeys(map(str, [*chosen, *seen])))
    picked = st.multiselect(
        label, options, list(dict.fromkeys(map(str, chosen))), help=hint, accept_new_options=True, key=key
    )
    return tuple({str(answer): answer for answer in chosen}.get(text, answer_of(text)) for text in picked)
