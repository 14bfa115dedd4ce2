"""The Flagged persons page's views of the survey as a whole."""

import streamlit as st

from personfit.charts import models, persons
from personfit.dashboard import widgets
from personfit.dashboard.data import Data
from personfit.dashboard.naming import named
from personfit.dashboard.session import compute
from personfit.dashboard.workspace import Workspace
from personfit.reporting import sentences
from personfit.results.outcome import Outcome
from personfit.screening.power import survey_power
from personfit.verdict.prevalence import Prevalence


def prevalence(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    result = outcome.result
    widgets.statement(sentences.prevalence_sentence(result))
    if result.model == "survey" and result.is_own_fit:
        paper = compute(workspace, "Fitting the paper's model", lambda: sentences.paper_sentence(result))
        st.text(f"{paper} {sentences.WHY_PREVALENCES_DIFFER}")
    if result.prevalence_by_group is not None:
        widgets.chart(
            models.prevalences(result.prevalence_by_group, "estimate", "Prevalence, with 95% interval"),
            "Prevalence by group",
        )
        widgets.table(result.prevalence_by_group, "Prevalence by group", Prevalence._fields)
    widgets.table(outcome.patterns(), "The aberrant and the undecided by pattern", width="content")


def checks(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    agreement = outcome.result.check_agreement(outcome.zone)
    if agreement is None:
        st.write("No attention checks are declared. Name any on the Data page, under Columns.")
        return
    widgets.statement(sentences.checks_sentence(agreement))
    st.caption("The model never sees the checks, so they are an independent test of it.")
    widgets.table(agreement, "Verdicts against attention checks", width="content")


def lapses(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    result = outcome.result
    found = compute(workspace, "Looking for lapses", lambda: result.lapses)
    if found is None:
        st.write(
            "Lapses need the whole-survey model, scales that follow one another in the file, and "
            "at least ten items after the first scale."
        )
        return
    lapsed = found.table()
    widgets.statement(
        f"{len(lapsed):,} more respondents seem to have started well and given up part way.",
        "not validated; changes no verdict",
    )
    widgets.chart(
        persons.attention(found, result.settled_log_odds), "The share still attending along the questionnaire"
    )
    widgets.table(named(workspace, lapsed), "Respondents who lapsed", ["probability"], height=220)
    st.caption(
        "A lapse needs ten items to show, so the chart stops before the last ones. A late scale that the model "
        "fits badly looks the same as fatigue. To act on a lapse, "
        "blank the later scales on the person's card."
    )


def power(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    result = outcome.result
    if not result.whole:
        st.write("For the paper's model, see 'Can this scale tell?' on the Model fit page.")
        return
    judged = result.whole.main
    rates = compute(workspace, "Simulating respondents", lambda: survey_power(judged))
    widgets.statement(sentences.power_sentence(judged, rates))
    widgets.table(
        rates.rename(columns=lambda name: name.replace("_", " ")),
        "Hit rates and false alarms by pattern",
        ["hit rate", "false alarms"],
        width="content",
    )
    widgets.caveat(
        "Simulated from the fitted model, from answers alone at posterior 0.5, if a tenth were "
        "careless. Real careless people are harder to find."
    )
