"""The Flagged persons page's table, review queue and log."""

import numpy as np
import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.card import decide, open_card, person_card
from personfit.dashboard.workspace import Data, Workspace
from personfit.results.decisions import Entry
from personfit.results.listing import ORDERS, listed_rows, queue_of
from personfit.results.outcome import Outcome
from personfit.verdict.verdicts import VERDICTS
from personfit.wording import counted

MOST_SHOWN = 300


def people(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = st.pills(
            "Show",
            VERDICTS,
            selection_mode="multi",
            default=["undecided", "aberrant"],
            key="shown",
            persist_state="session",
        )
        order = st.selectbox("Sort by", list(ORDERS), key="order", persist_state="session", width=190)
        search = (
            ""
            if workspace.presenting
            else st.text_input("Search by id or pattern", icon=":material/search:", width=200)
        )
        widgets.download("All as CSV", outcome.persons, "persons.csv")
    rows = listed_rows(outcome, shown, search, order)
    first, result = rows[:MOST_SHOWN], outcome.result
    table = result.verdict_table(outcome.zone, first).assign(
        decision=[entry.action if (entry := outcome.log.by_row.get(row)) else "" for row in first.tolist()]
    )
    if result.survey.groups is not None and not workspace.presenting:
        table.insert(1, "group", result.survey.groups[first])
    table = table.drop(columns=["id"] * workspace.presenting + ["reason"] * (not table["reason"].any())).rename(
        columns={"posterior": "probability", "log_odds": "log odds"}
    )
    table["probability"] = table["probability"].clip(0.001, 0.999)  # never rounded to a certainty
    # A selection is a position in this list, so the key changes with the list.
    key = f"people-{hash(first.tobytes())}"

    def selected() -> list[int]:
        return first[st.session_state[key]["selection"]["rows"]].tolist()

    @held_by(data)
    def open_clicked() -> None:
        for position, _ in st.session_state[key]["selection"]["cells"]:
            data.person = int(first[position])

    widgets.table(
        table.set_axis(first + 1).rename_axis("row"),
        "Respondents and their verdicts",
        ["probability"],
        1,
        key=key,
        on_select=open_clicked,
        selection_mode=["multi-row", "single-cell"],
        height=250,
    )
    everyone = len(rows) > 1 and st.checkbox(
        f"Decide on all {len(rows):,} listed"
        + (f" (the first {MOST_SHOWN} are shown)" if len(rows) > MOST_SHOWN else "")
    )
    if everyone or selected():
        decide(workspace, outcome, rows.tolist() if everyone else selected())
    else:
        open_card(workspace, outcome, "Click a row to open that person's card. Tick several to decide on them at once.")


def queue(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    rows = queue_of(outcome)
    if not len(rows):
        st.write("Nobody is undecided or aberrant, so there is nothing to review.")
        return
    is_open = ~np.isin(rows, list(outcome.log.by_row))
    place = int((rows == data.queued).argmax() if data.queued in rows else is_open.argmax())

    @held_by(data)
    def go(to: int) -> None:
        data.queued = int(rows[to % len(rows)])

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Previous", on_click=go, args=(place - 1,), icon=":material/arrow_back:", shortcut="P")
        st.button("Next", on_click=go, args=(place + 1,), icon=":material/arrow_forward:", shortcut="N")
        st.markdown(
            f"{place + 1:,} of {len(rows):,}, the undecided first · {is_open.sum():,} without a "
            f"decision · {outcome.removed.sum():,} to be removed"
        )
    person_card(workspace, outcome, int(rows[place]), lambda: go(place + 1))


def log(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    table = outcome.log.table().iloc[::-1]
    if table.empty:
        st.write("No decisions yet. Make them on a person's card, in the table or the review queue.")
    else:
        widgets.table(
            table.drop(columns=["id", "note"] if workspace.presenting else []),
            "The decision log",
            ["probability then"],
            hide_index=True,
        )
        widgets.download("Log as CSV", outcome.log.table, "decisions.csv")


def undo_button(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    @held_by(data)
    def undo(last: Entry) -> None:
        workspace.keep(data.log.undo(outcome.result, outcome.zone))
        data.queued = last.rows[0]

    for last in outcome.log.standing[-1:]:
        hint = f"Takes back '{last.action}' for {counted(len(last.rows), 'respondent')}."
        st.button("Undo", help=hint, icon=":material/undo:", on_click=undo, args=(last,), shortcut="U")
