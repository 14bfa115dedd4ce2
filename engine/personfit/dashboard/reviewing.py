"""The Flagged persons page's table, review queue and log."""

import pandas as pd
import streamlit as st

from personfit.dashboard import deciding, keys, queueing, widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.card import open_card, person_card
from personfit.dashboard.data import Data
from personfit.dashboard.downloads import download_outcome
from personfit.dashboard.naming import named
from personfit.dashboard.session import need_survey
from personfit.dashboard.workspace import Workspace
from personfit.results.listing import ORDERS, listed_rows, people_table, queue_of
from personfit.results.outcome import Outcome
from personfit.verdict.verdicts import VERDICTS

ROWS_PER_PAGE = 300
ROWS_IN_VIEW = 6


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
        rows = listed_rows(outcome, shown, search, order, _checks_filter(outcome))
        on_page = rows[widgets.pick_page(len(rows), ROWS_PER_PAGE, "People", "people-page")]
    table = people_table(outcome, on_page)
    selected = table_of_people(workspace, table, "Respondents and their verdicts", "multi-row", "single-cell")
    with st.container(horizontal=True, vertical_alignment="center"):
        download_outcome(workspace, "All as CSV", Outcome.persons, "persons.csv")
        everyone = len(rows) > 1 and st.checkbox(f"Decide on all {len(rows):,} listed")
    if everyone or selected:
        deciding.on_selection(workspace, outcome, rows.tolist() if everyone else selected)
    else:
        open_card(workspace, outcome, "Click a row to open that person's card. Tick several to decide on them at once.")


def _checks_filter(outcome: Outcome) -> int:
    """How many checks the people listed must have failed."""
    counts = range(len(outcome.result.survey.settings.checks) + 1)
    if len(counts) == 1:
        return 0
    labels = ["Any number", *(f"{count} or more" for count in counts[1:])]
    return st.selectbox("Checks failed", counts, format_func=labels.__getitem__, width=140)


def table_of_people(workspace: Workspace, table: pd.DataFrame, name: str, *selectable: str) -> list[int]:
    """Draw a table indexed by position, in which a click opens the card. Returns the rows that are ticked."""
    data = need_survey(workspace)[0]
    rows = table.index.tolist()
    key = f"{name}-{hash(tuple(rows))}"  # a selection is a position in this list, so the key changes with the list

    @held_by(data)
    def open_clicked() -> None:
        for position, _ in st.session_state[key]["selection"]["cells"]:
            data.person = rows[position]

    height = "content" if len(rows) <= ROWS_IN_VIEW else 250
    more = {"key": key, "on_select": open_clicked, "selection_mode": selectable, "height": height}
    widgets.table(named(workspace, table), name, ["probability", "chance of a lapse"], decimals=2, **more)
    return [rows[position] for position in st.session_state[key]["selection"]["rows"]]


def queue(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    with data.lock:  # or a run that has been overtaken could put the queue back
        line = queue_of(workspace.outcome())
        if data.queued not in line.rows:
            data.queued = next(iter(line.waiting), None)
        row = data.queued
    if not line.rows:
        st.write("Nobody is undecided or aberrant, so there is nothing to review.")
        return
    removed = f"{outcome.removed.sum():,} to be removed"
    if row is None:
        done = f"**All {len(line.rows):,} in the queue have a decision** · {removed}"
        st.markdown(done + keys.mark(None), unsafe_allow_html=True)
        st.button("Look through them again", on_click=held_by(data)(lambda: setattr(data, "queued", line.rows[0])))
        return
    place = line.rows.index(row) + 1
    move = held_by(data)(lambda step: queueing.move(data, workspace.outcome(), step))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Previous", key="previous", on_click=move, args=(-1,), disabled=place == 1)
        st.button("Next", key="next", on_click=move, args=(1,), disabled=place == len(line.rows))
        waiting = f"{len(line.waiting):,} without a decision"
        st.markdown(f"{place:,} of {len(line.rows):,}, the undecided first · {waiting} · {removed}")
    person_card(workspace, outcome, row, in_queue=True)


def log(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    table = outcome.log.table().iloc[::-1]
    if table.empty:
        st.write("No decisions yet. Make them on a person's card, in the table or the review queue.")
        return
    shown = table.iloc[widgets.pick_page(len(table), ROWS_PER_PAGE, "Lines", "log-page")]
    by_position = shown.set_axis(shown["row"] - 1).drop(columns="row")
    widgets.table(named(workspace, by_position), "The decision log", ["probability then"])
    download_outcome(workspace, "Log as CSV", lambda now: now.log.table(), "decisions.csv")
