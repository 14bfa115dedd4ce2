"""The form for one scale. Picking its items proposes the rest, and all of that can be changed before it is applied."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from personfit.dashboard import editing, widgets
from personfit.dashboard.answer_lists import answer_list, answers_in
from personfit.dashboard.data import Data
from personfit.dashboard.fields import label_of, pointed
from personfit.dashboard.text import md
from personfit.errors import InputError, listed
from personfit.survey.column import Answer, answer_of
from personfit.survey.editing import with_scale
from personfit.survey.proposals.propose import Proposal
from personfit.survey.settings import ScaleSettings, StatedCategories, shared_or_by_item

NEW = "(a new scale)"
UNNAMED = "new scale"


def edit_scale(data: Data) -> None:
    names = [*data.settings.scales, NEW]
    last = st.session_state.get("edited")
    chosen = st.selectbox("Scale to edit", names, names.index(last) if last in names else 0, width=320)
    replacing = None if chosen == NEW else chosen
    key = f"scale-{chosen}-{data.revision}"
    with st.container(border=True):
        typed = st.text_input("Name", replacing or "", key=f"name-{key}", placeholder=UNNAMED, width=320)
        stated = data.settings.scales.get(chosen, ScaleSettings())
        items = _pick_items(list(data.table.columns), stated.items, key)
        stated = _with_scoring(_with_items(stated, items), key)
        if len(items) < 2:
            st.write("Pick two items or more. Their answers, missing codes and keys are then proposed.")
            return
        try:
            _edit_proposal(data, typed.strip() or UNNAMED, stated, replacing, f"{key}-{hash(repr(stated))}")
        except InputError as error:
            st.error(md(error))


def _with_items(scale: ScaleSettings, items: tuple[str, ...]) -> ScaleSettings:
    """An order of words holds for new items too. Codes may mean something else there, and are proposed anew."""
    kept = scale.keeping(items)
    if set(items) <= set(scale.items):
        return kept
    is_worded = isinstance(kept.categories, tuple) and all(isinstance(answer, str) for answer in kept.categories)
    return replace(
        kept, items=tuple(dict.fromkeys(kept.items + items)), categories=kept.categories if is_worded else None
    )


def _edit_proposal(data: Data, name: str, stated: ScaleSettings, replacing: str | None, key: str) -> None:
    proposal = Proposal(with_scale(data.settings, name, stated, replacing), ())
    problem = st.empty()
    try:
        proposal = editing.proposal_for(data, name, stated, replacing)
    except InputError as error:
        problem.warning(md(pointed(str(error))))  # the fields below can mend it
    scale = proposal.settings.scales[name]
    if not (scale.key or scale.bins):
        scale = replace(scale, categories=_pick_categories(data, scale, key))
    seen = answers_in(data, scale.items)
    missing = answer_list(label_of("missing"), seen, scale.missing, key=f"missing-{key}")
    reverse = st.multiselect(label_of("reverse"), scale.items, scale.reverse or (), key=f"reverse-{key}")
    is_as_proposed = set(reverse) == set(scale.reverse or ())
    scale = replace(scale, missing=missing, reverse=scale.reverse if is_as_proposed else tuple(reverse))
    for question in proposal.questions:
        st.info(md(f"{question.text} Proposed: {question.options[0].label}. You can answer this after Apply."))
    if gone := [other for other in data.settings.scales if other not in (replacing, *proposal.settings.scales)]:
        st.warning(md(f"This leaves too few items in {listed(gone)}, which will go."))

    def save() -> None:
        editing.save_scale(data, proposal, name, scale, replacing)
        st.session_state["edited"] = name
        data.news.append(f"Saved '{name}'.")

    if st.button("Apply", type="primary"):
        widgets.attempt(save)


def _pick_items(columns: list[str], chosen: Sequence[str], key: str) -> tuple[str, ...]:
    """One by one, and as a range."""
    present = [item for item in chosen if item in columns]
    items = st.multiselect(label_of("scales"), columns, present, help="Type to search.", key=f"items-{key}")
    ends = [
        place.selectbox(label, columns, None, placeholder="no column", key=f"{label}-{key}")
        for place, label in zip(st.columns(2), ("Also all columns from", "Up to and including"))
    ]
    span = sorted(columns.index(end) for end in ends if end)
    return tuple(dict.fromkeys([*items, *(columns[span[0] : span[-1] + 1] if span else ())]))


def _with_scoring(scale: ScaleSettings, key: str) -> ScaleSettings:
    with st.expander("For sliders and tests", expanded=bool(scale.bins or scale.key or scale.options)):
        left, middle, right = st.columns(3)
        bins = left.number_input(label_of("bins"), 2, 100, scale.bins, key=f"bins-{key}")
        known = ", ".join(map(str, scale.key))
        typed = middle.text_input(label_of("key"), known, placeholder="B, A, D, …", key=f"key-{key}{known}")
        options = right.number_input(label_of("options"), 2, 100, scale.options, key=f"of-{key}")
    right_answers = scale.key if typed == known else tuple(answer_of(text) for text in typed.split(",") if text.strip())
    is_scored_alike = bins == scale.bins and right_answers == scale.key
    categories = scale.categories if is_scored_alike else None
    return replace(scale, categories=categories, bins=bins, key=right_answers, options=options)


def _pick_categories(data: Data, scale: ScaleSettings, key: str) -> StatedCategories | None:
    """One list for all items, or one for each. Without any they are found from the file."""
    stated = scale.categories or ()
    by_item = stated if isinstance(stated, Mapping) else dict.fromkeys(scale.items, stated)
    hint = "Pick them in order, from low to high."
    if not st.toggle("The items offer different answers", isinstance(stated, Mapping), key=f"by-item-{key}"):
        longest: Sequence[Answer] = max(by_item.values(), key=len)
        seen = answers_in(data, scale.items)
        return answer_list(label_of("categories"), seen, longest, hint, f"answers-{key}") or None
    picked = {
        item: answer_list(f"Answers to {md(item)}", answers_in(data, [item]), by_item.get(item, ()), hint, key + item)
        for item in scale.items
    }
    return stated or None if picked == by_item else shared_or_by_item(picked)
