"""The simulated sample surveys, one click each."""

import tomllib

import streamlit as st

from personfit.dashboard.launch import APP_FOLDER
from personfit.dashboard.workspace import Workspace
from personfit.survey.reader import stated_settings

FOLDER = APP_FOLDER / "sample_data"


def offer_samples(workspace: Workspace) -> None:
    samples = tomllib.loads((FOLDER / "samples.toml").read_text("utf-8"))
    st.caption("Or try a sample. All are simulated.")
    for column, (name, sample) in zip(st.columns(len(samples)), samples.items()):
        column.button(sample["title"], width="stretch", on_click=_open, args=(workspace, name))
        column.caption(sample["teaches"])


def _open(workspace: Workspace, name: str) -> None:
    settings = stated_settings(FOLDER / name / "settings.toml")
    workspace.open((FOLDER / name / "data.csv").read_bytes(), f"simulated_{name}.csv", settings)
