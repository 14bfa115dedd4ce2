"""The review's keys. Streamlit's own shortcuts would reach the buttons of a card that is being replaced."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from personfit.dashboard import queueing
from personfit.dashboard.data import Data
from personfit.dashboard.queueing import Card
from personfit.dashboard.workspace import Workspace
from personfit.results.decisions import KEEP, REMOVE, Action
from personfit.schemas import validated

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
DECISIONS: dict[str, Action] = {"k": KEEP, "x": REMOVE}
STEPS = {"n": 1, "p": -1}
UNDO = "u"


@dataclass(frozen=True)
class Press:
    number: int  # rises with each press in a tab
    key: str
    row: int | None
    in_queue: bool


@dataclass
class Handled:
    """Changed in place, since any use of the session's state may end a run halfway."""

    number: int = 0


def mark(card: Card | None) -> str:
    """HTML that tells the keys whose card is on the screen. None stands for the end of the queue."""
    place = " data-queue" if card is None or card.in_queue else ""
    return f'<span data-card="{card.row if card else ""}"{place}></span>'


def listen(workspace: Workspace) -> None:
    """Act on each key that was pressed since the last run, once and in order."""
    component = st.components.v2.component("personfit_keys", js=SCRIPT)
    sent = component(key="keys", on_presses_change=lambda: None).get("presses") or []
    handled = st.session_state.setdefault("keys handled", Handled())
    data = workspace.data
    for press in (validated(Press, stated, "a key press") for stated in sent):
        if not (data and data.survey):
            handled.number = max(handled.number, press.number)
            continue
        with data.lock:
            if press.number > handled.number:
                handled.number = press.number
                _act(workspace, data, press)


def _act(workspace: Workspace, data: Data, press: Press) -> None:
    if press.key == UNDO:
        data.undo_decision()
    elif press.key in STEPS and press.in_queue:
        queueing.move(data, workspace.outcome(), STEPS[press.key])
    elif press.key in DECISIONS and press.row is not None and (press.in_queue or press.row == data.person):
        queueing.decide(data, workspace.outcome(), Card(press.row, press.in_queue), DECISIONS[press.key])
