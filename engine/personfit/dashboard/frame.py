"""What every page has around it: its title, Undo, the next step, and whatever must be said about the document."""

from functools import partial

import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.data import Data, Step
from personfit.dashboard.naming import act_in_words, named
from personfit.dashboard.navigation import NEXT_STOP, ROAD, page
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Workspace
from personfit.wording import counted

MOST_OFFERS = 3


def draw(workspace: Workspace, title: str) -> None:
    data = workspace.data
    with st.container(horizontal=True, vertical_alignment="center", key="title-row"):
        st.header(title, anchor=False, width="stretch")
        if data:
            _undo_buttons(workspace, data)
        if data and data.survey and title in NEXT_STOP:
            label = ROAD[NEXT_STOP[title]].invitation
            if st.button(label, type="primary", icon=":material/arrow_forward:", icon_position="right"):
                st.switch_page(page(NEXT_STOP[title]))
    with st.sidebar:
        st.toggle(
            "Presentation mode",
            help="Hides ids, row numbers, notes, and each person's group and times. Totals stay.",
            **widgets.bound("presenting", workspace.presenting, partial(setattr, workspace, "presenting")),
        )
        if data:
            st.caption(md(f"{data.table.name} · {counted(len(data.table), 'row')}"))
    # One container, filled or not, so that the page below keeps its place and is not drawn anew.
    with st.container(key="news"):
        if data:
            _news(workspace, data)


def _undo_buttons(workspace: Workspace, data: Data) -> None:
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        if data.undone:
            hint = md(f"Brings back {data.undone.what}.")
            st.button("Redo", help=hint, icon=":material/redo:", type="tertiary", on_click=held_by(data)(data.redo))
        if last := data.last_act:
            what = f"Last change: {last.what}" if isinstance(last, Step) else act_in_words(workspace, last)
            st.caption(md(what), width="content")
            st.button("Undo", icon=":material/undo:", key="undo", on_click=held_by(data)(partial(data.undo, last)))


def _news(workspace: Workspace, data: Data) -> None:
    for kept in data.offers[:MOST_OFFERS]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            brings = ", ".join(data.brings(kept)) or "your answers to the questions"
            st.markdown(
                f"**You worked on this file before**, last on {kept.changed:%Y-%m-%d at %H:%M} UTC. "
                f"Restoring brings back {md(brings)}. What you have done since stays.",
                width="stretch",
            )
            label = "Restore decisions" if kept.document.log.by_row else "Restore settings"
            if st.button(label, key=f"restore-{kept.key}", type="primary"):
                widgets.attempt(partial(data.restore, kept))
            st.button("Not now", key=f"later-{kept.key}", on_click=held_by(data)(partial(data.decline, kept)))
    if workspace.reviews.problem:
        st.warning(md(workspace.reviews.problem))
    changed = data.changed_verdicts
    if changed is not None and len(changed) and data.survey:
        label = f"{counted(len(changed), 'verdict')} differed from the saved project's when this release opened it"
        with st.expander(label, icon=":material/warning:"):
            st.write("Your decisions are as you left them, and still override the model.")
            widgets.table(named(workspace, changed), "Verdicts that changed")
    while data.news:
        st.toast(md(data.news.pop(0)), duration="long")
