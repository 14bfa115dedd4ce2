"""What the pages on one scale's models share. The whole-survey model joins them while it gives the verdicts."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from personfit.dashboard import tasks, widgets
from personfit.dashboard.session import compute, current_outcome
from personfit.dashboard.workspace import Workspace
from personfit.diagnostics import comparison, pairs
from personfit.diagnostics.deciding_model import WHOLE_SURVEY, DecidingModel
from personfit.diagnostics.fit import ScaleFit
from personfit.progress import tracked


def need_identified(fit: ScaleFit, top: DeltaGenerator) -> None:
    """End the page, with the reason as its finding, if the scale cannot determine the models."""
    if not fit.identified:
        with top:
            widgets.finding(fit.notes[0], "paper's model")
        st.write("Its estimates, intervals and tests would mean nothing, so none is shown.")
        st.stop()


def item_models(workspace: Workspace, fit: ScaleFit) -> comparison.Models:
    """The scale's items under each model, by its name."""
    deciding = _deciding_model(workspace)
    return {**comparison.models_of(fit), **({WHOLE_SURVEY: deciding.items[fit.scale.name]} if deciding else {})}


def pair_models(workspace: Workspace, fit: ScaleFit) -> dict[str, pairs.PairModel]:
    """What each model expects of the scale's pairs of items, by its name."""
    return compute(workspace, *tasks.pair_models(fit, _deciding_model(workspace)))


def pair_misfit(workspace: Workspace, fit: ScaleFit) -> pd.DataFrame:
    """G² of every pair of the scale's items, under each model."""
    return compute(workspace, *tasks.all_pairs(fit, _deciding_model(workspace)))


def scale_misfit(workspace: Workspace, fits: dict[str, ScaleFit]) -> pd.DataFrame:
    """A row for each of these scales, and a column for each model: the mean G² of its pairs."""
    deciding = _deciding_model(workspace)

    def work() -> pd.DataFrame:
        return pairs.scale_misfit([tasks.all_pairs(fit, deciding).work() for fit in tracked(list(fits.values()))])

    return compute(workspace, "Comparing the pairs of each scale", work)


def explain_items(workspace: Workspace) -> None:
    """A caption on what the whole-survey model's items are, if they are shown."""
    if deciding := _deciding_model(workspace):
        whose = f" in the largest group, {deciding.group}" if deciding.group else ""
        st.caption(
            widgets.md(
                f"The whole-survey model gives the verdicts. Its items are those of an attentive person of average "
                f"response style{whose}, and have no standard errors."
            )
        )


def _deciding_model(workspace: Workspace) -> DecidingModel | None:
    return current_outcome(workspace).result.deciding_model
