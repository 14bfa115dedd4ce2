"""The Data page's files: opening one, and answering what it leaves open."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from personfit.dashboard import editing, widgets
from personfit.dashboard.data import Data
from personfit.dashboard.fields import pointed
from personfit.dashboard.samples import offer_samples
from personfit.dashboard.settings_view import layout_form
from personfit.dashboard.text import md
from personfit.dashboard.uploads import upload
from personfit.dashboard.workspace import Workspace
from personfit.survey.files.formats import readable_kinds
from personfit.survey.settings import Settings


def offer_files(workspace: Workspace) -> None:
    upload(f"Survey file: {readable_kinds()}; or a saved project", workspace.open, _ask_for_layout)
    offer_samples(workspace)


def _ask_for_layout(open_with: Callable[[Settings], None], named: set[str]) -> None:
    """A file that does not open has no Settings view, so its fields are shown here."""
    if named & Settings().layout.keys():
        layout_form("layout-of-upload", Settings(), open_with)


def ask_questions(data: Data) -> None:
    """Those whose guess changes what an answer means come first."""
    for asked in sorted(data.document.open_questions, key=lambda asked: not asked.question.blocking):
        question = asked.question
        labels = [md(option.label) for option in question.options]
        key = f"{question.text}-{data.revision}"
        with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
            hint = "For any other answer, edit the scale under Scales." if question.scales else None
            picked = st.radio(
                md(pointed(question.text)), labels, asked.chosen, key=key, help=hint, horizontal=True, width="stretch"
            )
            choice = labels.index(picked)
            is_confirmed = not asked.is_answered and st.button("That is right", key=f"confirm-{key}")
            if is_confirmed or choice != asked.chosen:
                widgets.attempt(partial(editing.answer, data, question.text, choice))
