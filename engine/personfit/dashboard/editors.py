"""The Data page's forms: everything that was proposed can be changed here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Data, Workspace
from personfit.errors import InputError, listed
from personfit.survey.column import Answer, answer_of
from personfit.survey.proposals.propose import reversed_items
from personfit.survey.settings import ScaleSettings

NEW = "(a new scale)"
MOST_OPTIONS = 150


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
    old_name = st.selectbox("Scale to edit", names, names.index(last) if last in names else 0, width=320)
    old, columns = data.settings.scales.get(old_name, ScaleSettings()), list(data.table.columns)
    seen = _answers(data, old.items)
    with st.form(f"scale-{old_name}-{workspace.revision}"):
        name = st.text_input("Name", "" if old_name == NEW else old_name).strip()
        items = st.multiselect(
            "Items", columns, [item for item in old.items if item in columns], help="Type to search."
        )
        first, final = (
            place.selectbox(label, columns, None, placeholder="no column")
            for place, label in zip(st.columns(2), ("Also all columns from", "Up to and including"))
        )
        offered = list(old.categories) if isinstance(old.categories, Sequence) else []
        categories = _answer_list(
            "Answers, from low to high",
            seen,
            offered,
            "Pick them in order. Leave empty to have them found from the file.",
        )
        missing = _answer_list("Codes or words that mean no answer", seen, old.missing)
        reverse = st.multiselect(
            "Reverse-worded items", old.items, [item for item in old.reverse or () if item in old.items]
        )
        left, middle, right = st.columns(3)
        bins = left.number_input("Bins, for 0-100 sliders", 2, 20, old.bins)
        key = middle.text_input("Right answers, for a test", ", ".join(map(str, old.key)), placeholder="B, A, D, …")
        options = right.number_input("Options a question, for a scored test", 2, 20, old.options)
        if not st.form_submit_button("Apply", type="primary"):
            return

    def apply() -> None:
        span = sorted(columns.index(end) for end in (first, final) if end)
        chosen = tuple(dict.fromkeys([*items, *(columns[span[0] : span[-1] + 1] if span else ())]))
        if not name or (name != old_name and name in data.settings.scales):
            raise InputError("Give the scale a name that no other scale has.")
        kept = old.categories if isinstance(old.categories, Mapping) and chosen == old.items else None
        scale = ScaleSettings(
            chosen,
            categories or kept,
            _among(reverse, chosen),
            _among(old.recoded, chosen),
            missing,
            bins,
            tuple(answer_of(a) for a in key.split(",") if a.strip()),
            options,
        )
        # An item belongs to one scale, so it leaves any other.
        scales = {(name if n == old_name else n): _without(own, chosen) for n, own in data.settings.scales.items()} | {
            name: scale
        }
        workspace.read_as(
            replace(data.settings, scales={n: own for n, own in scales.items() if len(own.items) > 1 or n == name})
        )
        if old_name == NEW and data.survey and not scale.key:
            found = replace(data.settings.scales[name], reverse=reversed_items(data.survey.scales[name]))
            workspace.read_as(replace(data.settings, scales={**data.settings.scales, name: found}))
        dropped = [other for other in scales if other not in data.settings.scales]
        st.session_state["edited"] = name
        st.toast(
            md(f"Saved '{name}'." + f" That left too few items in {listed(dropped)}, which is gone." * bool(dropped)),
            duration="long",
        )
        data.known_scales = {
            n: own
            for n, own in data.known_scales.items()
            if n == name or (n != old_name and not set(own.items) & set(chosen))
        }
        data.questions = {text: own for text, own in data.questions.items() if own[0].scale != old_name}

    widgets.attempt(apply)


def edit_roles(workspace: Workspace, data: Data) -> None:
    settings, columns = data.settings, list(data.table.columns)
    problems, places = st.container(), st.columns(4)
    labels = {"id": "Id", "weight": "Survey weight", "group": "Group", "cluster": "Cluster, such as school"}
    changes: dict[str, Any] = {}
    for place, (role, label) in zip(places, labels.items()):
        now = getattr(settings, role)
        chosen = place.selectbox(
            label,
            ["", *columns],
            columns.index(now) + 1 if now in columns else 0,
            lambda name: name or "(none)",
            key=f"{role}-{workspace.revision}",
        )
        changes |= {role: chosen} if chosen != (now or "") else {}
    times = tuple(
        st.multiselect(
            "Response times, in seconds",
            columns,
            [t for t in settings.times if t in columns],
            key=f"times-{workspace.revision}",
        )
    )
    changes |= {"times": times} if times != settings.times else {}
    marked = {
        "checks": ("Attention checks", "Passing answers to"),
        "exclude": ("Do not assess rows by these columns", "Values to pass over in"),
    }
    for place, (role, (label, answers)) in zip(st.columns(2), marked.items()):
        with place:
            now = getattr(settings, role)
            names = st.multiselect(
                label, columns, [name for name in now if name in columns], key=f"{role}-{workspace.revision}"
            )
            marks = {
                name: _answer_list(
                    f"{answers} {md(name)}",
                    _answers(data, [name]),
                    now.get(name, ()),
                    key=f"{role}-{name}-{workspace.revision}",
                )
                for name in names
            }
            if all(marks.values()) and marks != dict(now):
                changes[role] = marks

    def apply() -> None:
        workspace.read_as(replace(settings, **changes))
        data.questions = {
            text: own for text, own in data.questions.items() if not own[0].options[0].changes.keys() & changes
        }

    if changes:
        with problems:
            widgets.attempt(apply)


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
            widgets.attempt(
                lambda: workspace.read_as(
                    replace(settings, texts={**settings.texts, **typed}, labels={**settings.labels, **labels})
                )
            )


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


def _among(names: Sequence[str], items: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in names if name in items)


def _without(scale: ScaleSettings, taken: Sequence[str]) -> ScaleSettings:
    items = tuple(item for item in scale.items if item not in taken)
    categories = (
        {item: scale.categories[item] for item in items if item in scale.categories}
        if isinstance(scale.categories, Mapping)
        else scale.categories
    )
    key = tuple(right for item, right in zip(scale.items, scale.key) if item in items)
    return replace(
        scale,
        items=items,
        categories=categories,
        reverse=scale.reverse and _among(scale.reverse, items),
        recoded=_among(scale.recoded, items),
        key=key,
    )
