"""The Data page's files: opening one, its open questions, and loading settings or a calibration for it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from personfit.dashboard import editing, widgets
from personfit.dashboard.data import Data
from personfit.dashboard.downloads import download_now
from personfit.dashboard.samples import offer_samples
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Workspace
from personfit.screening.calibration import Calibration
from personfit.survey.codebook import with_codebook
from personfit.survey.files.formats import readable_kinds
from personfit.survey.settings import settings_of


def upload(label: str, use: Callable[[bytes, str], object], **more: object) -> None:
    """The key changes once a file is taken, which empties the widget and frees its copy."""
    taken = st.session_state.setdefault("uploads taken", 0)
    file = st.file_uploader(label, key=f"{label}-{taken}", **more)  # type: ignore[call-overload]

    def take() -> None:
        use(file.getvalue(), file.name)
        st.session_state["uploads taken"] = taken + 1

    if file:
        with st.spinner("Reading…"):
            widgets.attempt(take)


def offer_files(workspace: Workspace) -> None:
    kinds = f"{readable_kinds()}; or a saved project"
    upload(f"Survey file: {kinds}", workspace.open)
    offer_samples(workspace)


def ask_questions(data: Data) -> None:
    """Those whose guess changes what an answer means come first."""
    for asked in sorted(data.document.open_questions, key=lambda asked: not asked.question.blocking):
        question = asked.question
        labels = [md(option.label) for option in question.options]
        key = f"{question.text}-{data.revision}"
        with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
            hint = "For any other answer, edit the scale under Scales." if question.scales else None
            picked = st.radio(md(question.text), labels, asked.chosen, key=key, help=hint, width="stretch")
            choice = labels.index(picked)
            is_confirmed = not asked.is_answered and st.button("That is right", key=f"confirm-{key}")
            if is_confirmed or choice != asked.chosen:
                widgets.attempt(partial(editing.answer, data, question.text, choice))


def settings_files(workspace: Workspace, data: Data) -> None:
    def load_codebook(content: bytes, name: str) -> None:
        data.change_settings(with_codebook(data.settings, content, name), "loading a codebook")

    download_now(workspace, "Download settings.toml", lambda now: now.settings.to_toml(), "settings.toml")
    settings, codebook, calibration = st.columns(3)
    with settings:
        hint = "From an earlier wave, or from `personfit inspect`. They replace the present settings."
        upload("Load settings", lambda content, _: editing.load_settings(data, content), type="toml", help=hint)
    with codebook:
        hint = "A table with the columns item, text and labels (as in 1=never; 2=often), or a REDCap data dictionary."
        upload("Load a codebook", load_codebook, help=hint)
    with calibration:
        upload(
            "Judge by a saved calibration",
            lambda *file: editing.judge_by(data, Calibration.from_json(*file)),
            type="json",
            help="Saved on the Report page. Its scales replace the present ones, and nothing is refitted.",
        )
    _layout_form(data)


def _layout_form(data: Data) -> None:
    sheets = data.table.sheets
    with st.form(f"layout-{data.revision}"), st.container(horizontal=True, vertical_alignment="bottom"):
        shown = sheets.index(data.settings.sheet) if data.settings.sheet in sheets else None
        sheet = st.selectbox("Sheet", sheets, shown, placeholder="found from the file") if len(sheets) > 1 else None
        rows = st.number_input("Header rows", 0, 100, data.settings.header_rows, placeholder="found from the file")
        encoding = st.text_input("Encoding", data.settings.encoding or "", placeholder="found from the file")
        if st.form_submit_button("Read the file again"):
            typed = {"sheet": sheet, "header_rows": rows, "encoding": encoding or None, "long": data.settings.long}
            stated = {key: value for key, value in typed.items() if value is not None}
            widgets.attempt(lambda: editing.read_again(data, settings_of(stated)))
