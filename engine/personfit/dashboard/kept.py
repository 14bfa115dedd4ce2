"""What is kept on this computer, and erasing it, which cannot be undone and so is confirmed first."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.data import Data
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Workspace
from personfit.errors import InputError
from personfit.wording import counted


def on_this_computer(workspace: Workspace, data: Data) -> None:
    journal = workspace.reviews.journal
    if not journal:
        return
    with st.expander("What is kept on this computer", icon=":material/hard_drive:"):
        st.markdown(
            "Your settings, choices and decisions, with their ids and notes, are kept as you go in "
            f"{md(journal.path)}. Answers are not. If you erase them, what is open stays open, and is kept again "
            "at its next change."
        )
        buttons = st.container(horizontal=True)
        try:
            contents = journal.contents()
        except InputError as error:
            st.warning(md(error))
            everything = "everything in that store"
        else:
            widgets.table(contents, "Reviews kept on disk", hide_index=True)
            everything = f"{counted(len(contents), 'review')} of {counted(contents['file'].nunique(), 'file')}"
        with buttons:
            erase_file = partial(journal.erase, data.digest, data.table.digest)
            _confirmed("Erase this file's reviews", f"every review of {data.table.name}", erase_file)
            _confirmed("Erase all that is kept", everything, journal.erase_all)


def _confirmed(label: str, what: str, erase: Callable[[], None]) -> None:
    erased = st.session_state.setdefault("times erased", 0)  # a new key closes the popover
    with st.popover(label, key=f"{label}-{erased}"):
        st.markdown(f"This erases {md(what)}, and cannot be undone.")
        if st.button("Yes, erase", key=f"yes-{label}", type="primary"):
            st.session_state["times erased"] = erased + 1
            widgets.attempt(erase)
