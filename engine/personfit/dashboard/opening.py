"""The Data page's files: opening one, its open questions, and loading settings or a calibration for it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.samples import offer_samples
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Data, Workspace
from personfit.screening.calibration import Calibration
from personfit.survey.codebook import with_codebook
from personfit.survey.settings import parse_settings, settings_of
from personfit.wording import counted


def upload(workspace: Workspace, label: str, use: Callable[[bytes, str], object], **more: object) -> None:
    """The key changes once a file is taken, which empties the widget and frees its copy."""
    file = st.file_uploader(label, key=f"{label}-{workspace.revision}", **more)  # type: ignore[call-overload]
    if file:
        with st.spinner("Reading…"):
            widgets.attempt(lambda: use(file.getvalue(), file.name))


def offer_files(workspace: Workspace) -> None:
    kinds = "CSV, Excel, SPSS, Stata, Parquet or R data, just as it was exported; or a saved project"
    upload(workspace, f"Survey file: {kinds}", workspace.open)
    offer_samples(workspace)


def offer_kept_decisions(workspace: Workspace, data: Data) -> None:
    for kept in data.offers[:3]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            when = kept.changed[:16].replace("T", " ")
            st.markdown(
                f"You decided on {counted(len(kept.log.by_row), 'respondent')} in this file, last on {md(when)} UTC.",
                width="stretch",
            )
            if st.button("Restore decisions", key=f"restore-{kept.review}", type="primary"):
                widgets.attempt(partial(workspace.resume, kept))
            st.button("Not now", key=f"later-{kept.review}", on_click=data.offers.remove, args=(kept,))
    if data.journal_problem:
        st.warning(md(data.journal_problem))


def ask_questions(workspace: Workspace, data: Data) -> None:
    for question, chosen in data.open_questions:
        labels = [md(option.label) for option in question.options]
        with st.container(border=True):
            choice = st.radio(
                md(question.text), labels, chosen, key=f"{question.text}-{workspace.revision}", horizontal=True
            )
            if question.scale:
                st.caption("For any other answer, use Scales below.")
            if choice != labels[chosen]:
                widgets.attempt(partial(workspace.answer, question, labels.index(choice)))


def settings_files(workspace: Workspace, data: Data) -> None:
    def load_settings(content: bytes, name: str) -> None:
        # A codebook's path means nothing here, and must not reach into the server's files.
        workspace.read_as(replace(parse_settings(content), codebook=None))
        data.questions.clear()

    widgets.download("Download settings.toml", data.settings.to_toml, "settings.toml")
    settings, codebook, calibration = st.columns(3)
    with settings:
        upload(
            workspace,
            "Load settings",
            load_settings,
            type="toml",
            help="From an earlier wave, or from `personfit inspect`.",
        )
    with codebook:
        hint = "A table with the columns item, text and labels (as in 1=never; 2=often), or a REDCap data dictionary."
        upload(
            workspace,
            "Load a codebook",
            lambda *file: workspace.read_as(with_codebook(data.settings, *file)),
            help=hint,
        )
    with calibration:
        upload(
            workspace,
            "Judge by a saved calibration",
            lambda *file: workspace.judge_by(Calibration.from_json(*file)),
            type="json",
            help="Saved on the Report page. Nothing is refitted.",
        )

    with st.form(f"layout-{workspace.revision}"), st.container(horizontal=True, vertical_alignment="bottom"):
        sheet = st.selectbox("Sheet", data.table.sheets) if len(data.table.sheets) > 1 else None
        rows = st.number_input("Header rows", 0, 5, data.settings.header_rows, placeholder="found from the file")
        encoding = st.text_input("Encoding", data.settings.encoding or "", placeholder="found from the file")
        if st.form_submit_button("Read the file again"):
            typed = {"sheet": sheet, "header_rows": rows, "encoding": encoding or None}
            widgets.attempt(
                lambda: workspace.read_again(settings_of({k: v for k, v in typed.items() if v is not None}))
            )
