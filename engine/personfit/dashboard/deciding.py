"""The buttons that decide on one respondent or on many. Their keys name the respondents whom they were drawn for."""

from collections.abc import Callable, Sequence

import streamlit as st

from personfit.dashboard import queueing
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.naming import act_in_words
from personfit.dashboard.queueing import Card
from personfit.dashboard.session import need_survey
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Workspace
from personfit.results.decisions import BLANK, KEEP, REMOVE, Action
from personfit.results.outcome import Outcome

Act = Callable[[Action, Sequence[str]], None]


def on_card(workspace: Workspace, outcome: Outcome, card: Card) -> None:
    data = need_survey(workspace)[0]
    earlier = outcome.log.by_row.get(card.row)
    blank = set(earlier.items if earlier else ())
    scales = [name for name, scale in outcome.result.survey.scales.items() if not blank.issuperset(scale.items)]

    def act(action: Action, chosen: Sequence[str]) -> None:
        queueing.decide(data, workspace.outcome(), card, action, chosen)

    _buttons(workspace, (card.row,), scales, act, f"card-{card.row}", earlier.note if earlier else "")


def on_selection(workspace: Workspace, outcome: Outcome, rows: Sequence[int]) -> None:
    """Decisions that were made already stay, unless the user says otherwise. Their notes stay too."""
    data = need_survey(workspace)[0]
    selection = tuple(rows)
    waiting = outcome.log.undecided(rows)
    key = f"selection-{hash(selection)}-{len(outcome.log.entries)}"
    n_decided = len(rows) - len(waiting)
    label = f"Also replace the decisions already made on {n_decided:,} of these"
    replaces = bool(n_decided) and st.checkbox(label, key=f"replace-{key}")
    chosen = rows if replaces else waiting

    def act(action: Action, scales: Sequence[str]) -> None:
        before = data.document.log  # another tab may have decided since this one was drawn
        note = data.notes.pop(selection, "") or None
        data.decide(workspace.outcome(), rows if replaces else before.undecided(rows), action, scales, note)
        for entry in data.document.log.entries[len(before.entries) :]:
            data.news.append(f"{act_in_words(workspace, entry)}.")

    if chosen:
        _buttons(workspace, selection, list(outcome.result.survey.scales), act, key, who=f" {len(chosen):,}")


def _buttons(
    workspace: Workspace, rows: tuple[int, ...], scales: list[str], act: Act, key: str, note: str = "", who: str = ""
) -> None:
    data = need_survey(workspace)[0]
    held_act = held_by(data)(act)
    version = f"{key}-{len(data.document.log.entries)}"

    @held_by(data)
    def keep_note() -> None:
        data.notes[rows] = st.session_state[f"note-{version}"]

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not workspace.presenting:
            st.text_input(
                "Note",
                data.notes.get(rows, note),
                key=f"note-{version}",
                placeholder="A note, logged with your decision",
                label_visibility="collapsed",
                on_change=keep_note,
            )
        st.button(f"Keep{who}", key=f"once-keep-{key}", on_click=held_act, args=(KEEP, ()))
        st.button(f"Remove{who}", key=f"once-remove-{key}", on_click=held_act, args=(REMOVE, ()))
        with st.popover("Blank scales", key=f"blanking-{version}", disabled=not scales):
            chosen = st.pills("Scales to blank", scales, selection_mode="multi", format_func=md, key=f"of-{version}")
            label = f"Keep{who}, with these blank"
            st.button(label, key=f"once-blank-{key}", on_click=held_act, args=(BLANK, chosen), disabled=not chosen)
