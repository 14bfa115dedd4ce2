"""The cut-off of a classical index, and the people whom it flags."""

import numpy as np
import pandas as pd
import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.card import open_card
from personfit.dashboard.data import Data
from personfit.dashboard.downloads import download_now
from personfit.dashboard.reviewing import ROWS_PER_PAGE, table_of_people
from personfit.dashboard.workspace import Workspace
from personfit.diagnostics.indices import INDICES
from personfit.results.listing import flagged_by, index_flags
from personfit.results.outcome import Outcome

SLIDER_STEPS = 400


def controls(data: Data, key: str, values: pd.Series, default: float) -> None:
    """Move it, type it, or go back to the default."""
    cutoff = data.document.cutoffs.get(key, default)

    @held_by(data)
    def store(value: float | None) -> None:
        others = {other: moved for other, moved in data.document.cutoffs.items() if other != key}
        data.change(f"the cut-off of {INDICES[key].label}", cutoffs=others if value is None else {**others, key: value})

    ends = np.r_[values[np.isfinite(values)], default, cutoff]
    low = float(ends.min())
    high = max(float(ends.max()), low + 1e-6)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        slid = widgets.bound(f"cutoff-{key}", cutoff, store)
        st.slider("Cut-off", low, high, step=(high - low) / SLIDER_STEPS, format="%.2f", **slid)
        st.number_input("Or type it", format="%.4g", width=150, **widgets.bound(f"typed-{key}", cutoff, store))
        st.button("Reset", on_click=store, args=(None,), disabled=key not in data.document.cutoffs)


def flagged(workspace: Workspace, outcome: Outcome, key: str, cutoffs: pd.Series) -> None:
    """The most suspicious first."""
    table = flagged_by(outcome, key, cutoffs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        page = widgets.pick_page(len(table), ROWS_PER_PAGE, "People", "flagged-page")
        download_flags(workspace, "Flags as CSV")
    table_of_people(workspace, table.iloc[page], "Whom the index flags", "single-cell")
    open_card(workspace, outcome, "Click a row to open that person's card.")


def download_flags(workspace: Workspace, label: str) -> None:
    download_now(workspace, label, lambda now: index_flags(workspace.outcome(), now.document.cutoffs), "flags.csv")
