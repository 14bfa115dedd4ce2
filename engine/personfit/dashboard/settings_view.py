"""The Data page's Settings: files that settle how the data are read, the file's layout, and every key as text."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from personfit.dashboard import editing, widgets
from personfit.dashboard.data import Data
from personfit.dashboard.downloads import download_now
from personfit.dashboard.fields import AS_TEXT, label_of
from personfit.dashboard.uploads import upload
from personfit.dashboard.workspace import Workspace
from personfit.screening.calibration import Calibration
from personfit.survey.codebook import with_codebook
from personfit.survey.settings import Settings, settings_of

FOUND = "found from the file"


def draw(workspace: Workspace, data: Data) -> None:
    download_now(workspace, "Download settings.toml", lambda now: now.settings.to_toml(), "settings.toml")
    _files(data)
    table = data.table
    columns = list(dict.fromkeys([*data.settings.long, *table.columns]))
    layout_form(f"layout-{data.revision}", data.settings, partial(editing.read_again, data), table.sheets, columns)
    if not workspace.presenting:  # they can list ids
        _as_text(data)


def layout_form(
    key: str, now: Settings, read: Callable[[Settings], object], sheets: Sequence[str] = (), columns: Sequence[str] = ()
) -> None:
    """How the file becomes a table. Of a file that could not be opened, no sheets or columns are known."""
    with st.form(key), st.container(horizontal=True, vertical_alignment="bottom"):
        shown = sheets.index(now.sheet) if now.sheet in sheets else None
        typed = {
            "sheet": st.selectbox(label_of("sheet"), sheets, shown, placeholder=FOUND) if len(sheets) > 1 else None,
            "header_rows": st.number_input(label_of("header_rows"), 0, 100, now.header_rows, placeholder=FOUND),
            "encoding": st.text_input(label_of("encoding"), now.encoding or "", placeholder=FOUND).strip() or None,
            "long": st.multiselect(label_of("long"), columns, now.long, max_selections=3, accept_new_options=True),
        }
        if st.form_submit_button("Read the file again"):
            stated = {name: value for name, value in typed.items() if value not in (None, [])}
            widgets.attempt(lambda: read(settings_of(stated)))


def _files(data: Data) -> None:
    def load_codebook(content: bytes, name: str) -> None:
        data.change_settings(with_codebook(data.settings, content, name), "loading a codebook")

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


def _as_text(data: Data) -> None:
    with st.expander(AS_TEXT.label, key="as-text", on_change="rerun") as expander:
        if expander.open:
            with st.form(f"text-{data.revision}", border=False):
                typed = st.text_area("The contents of settings.toml", data.settings.to_toml(), height=360)
                if st.form_submit_button("Apply", type="primary"):
                    widgets.attempt(lambda: editing.load_settings(data, typed.encode()))
