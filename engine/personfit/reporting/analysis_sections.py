"""The report's section on each analysis."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from personfit.charts.impact import forest
from personfit.reporting.analysis_tables import terms_table
from personfit.results.analyses.conclusions import change_sentence, dependence, dependence_of
from personfit.results.analyses.estimation import Analysis
from personfit.results.analyses.kinds import METHODS

MOST_PLOTTED = 8  # terms of one analysis


class Section(NamedTuple):
    name: str
    sentence: str
    title: str = ""
    table: pd.DataFrame | None = None
    plots: tuple[tuple[go.Figure, str], ...] = ()  # with their captions
    notes: tuple[str, ...] = ()


def sections_of(attempts: Mapping[str, Analysis | str]) -> list[Section]:
    """An analysis without an estimate has only the sentence that says why."""
    return [
        _section(name, found) if isinstance(found, Analysis) else Section(name, found)
        for name, found in attempts.items()
    ]


def _section(name: str, analysis: Analysis) -> Section:
    found = {key: dependence_of(analysis, key) for key, term in analysis.terms.items() if term.role != "intercept"}
    most_affected = sorted(found, key=lambda key: (found[key].grade, found[key].shift), reverse=True)[:MOST_PLOTTED]
    plots = tuple((forest(analysis, key), change_sentence(analysis, key)) for key in found if key in most_affected)
    notes = analysis.notes
    if len(plots) < len(found):
        notes += (f"Of the {len(found)} estimates, the {len(plots)} that depend most on the choice are drawn.",)
    return Section(
        name, dependence(analysis).sentence, METHODS[analysis.kind].title, terms_table(analysis), plots, notes
    )
