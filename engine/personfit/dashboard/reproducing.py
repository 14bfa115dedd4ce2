"""The Report page's lines that give the result again, and the files that they need."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from personfit.dashboard.data import Data
from personfit.dashboard.downloads import Content, download_now
from personfit.dashboard.workspace import Workspace
from personfit.reporting.reproducing import CALIBRATION, DECISIONS, SETTINGS, Recipe
from personfit.results.outcome import Outcome
from personfit.survey.files.batches import batches_in

FILES: dict[str, Callable[[Data], Content]] = {
    SETTINGS: lambda now: replace(now.settings, plan=now.settings.plan_in_force, codebook=None).to_toml(),
    CALIBRATION: lambda now: now.document.calibration_json,
    DECISIONS: lambda now: now.document.log.table(),
}


def recipe(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    lines = Recipe(outcome, data.document.choices, [batch.name for batch in batches_in(data.content, data.table.name)])
    st.subheader("To reproduce this", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Save these beside your data:", width="content")
        for name in lines.other_files:
            download_now(workspace, name, FILES[name], name)
    st.code(lines.command(), language="bash", wrap_lines=True)
    st.code(lines.python(), language="python", wrap_lines=True)
