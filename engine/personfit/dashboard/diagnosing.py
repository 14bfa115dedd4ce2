"""What the pages on one scale's models share."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from personfit.dashboard import tasks, widgets
from personfit.dashboard.session import compute
from personfit.dashboard.workspace import Workspace
from personfit.diagnostics import comparison, pairs
from personfit.diagnostics.fit import ScaleFit


def need_identified(fit: ScaleFit, top: DeltaGenerator) -> None:
    """End the page, with the reason as its finding, if the scale cannot determine the models."""
    if not fit.identified:
        with top:
            widgets.finding(fit.notes[0], "paper's model")
        st.write("Its estimates, intervals and tests would mean nothing, so none is shown.")
        st.stop()


def item_models(workspace: Workspace, fit: ScaleFit) -> comparison.Models:
    """The scale's items under each model, by its name."""
    return comparison.models_of(fit)


def pair_models(workspace: Workspace, fit: ScaleFit) -> dict[str, pairs.PairModel]:
    """What each model expects of the scale's pairs of items, by its name."""
    return pairs.paper_models(fit)


def pair_misfit(workspace: Workspace, fit: ScaleFit) -> pd.DataFrame:
    """G² of every pair of the scale's items, under each model."""
    return compute(workspace, *tasks.all_pairs(fit))
