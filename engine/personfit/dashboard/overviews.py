"""The Flagged persons page's views of the survey as a whole."""

import streamlit as st

from personfit.charts import models, persons
from personfit.dashboard import widgets
from personfit.dashboard.card import open_card
from personfit.dashboard.data import Data
from personfit.dashboard.reviewing import table_of_people
from personfit.dashboard.session import compute
from personfit.dashboard.workspace import Workspace
from personfit.reporting import sentences
from personfit.results.listing import lapsed_table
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
            models.prevalences(result.prevalence_by_group, "estimate", "Detectably careless, with 95% interval"),
            "Prevalence by group",
        )
        widgets.table(result.prevalence_by_group, "Prevalence by group", Prevalence._fields)
    if not (patterns := outcome.patterns()).empty:
        widgets.table(patterns, "The aberrant and the undecided by pattern", width="content")


def checks(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    agreement = outcome.result.check_agreement(outcome.zone)
    if agreement is None:
        st.write("No attention checks are declared. Name any on the Data page, under Columns.")
        return
    widgets.statement(sentences.checks_sentence(agreement))
    st.caption("So the checks are an independent test of these verdicts, whose counts can differ from those above.")
    widgets.table(agreement, "Verdicts against attention checks", width="content")


def lapses(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    result = outcome.result
    lapsed = result.lapses
    attending = result.attending
    if lapsed is None or attending is None:
        st.write("Lapses need the whole-survey model, and a survey of more than 16 items.")
        return
    widgets.statement(sentences.lapses_sentence(len(lapsed)))
    widgets.chart(persons.attention(attending), "The share still attending along the questionnaire")
    widgets.caveat(f"{sentences.ABOUT_LAPSES} The exclusion plan can blank the answers after a lapse.")
    if len(lapsed):
        table_of_people(workspace, lapsed_table(outcome, lapsed), "Respondents who lapsed", "single-cell")
        open_card(workspace, outcome, "Click a row to open that person's card.")


def power(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    result = outcome.result
    if result.model == "paper":
        st.write("For the paper's model, see 'Can this scale tell?' on the Model fit page.")
        return
    rates = compute(workspace, "Simulating respondents", lambda: survey_power(result))
    widgets.statement(sentences.power_sentence(rates))
    widgets.table(
        rates.rename(columns=lambda name: name.replace("_", " ")),
        "Hit rates and false alarms by pattern",
        ["hit rate", "false alarms"],
        width="content",
    )
    widgets.caveat(
        "The table is simulated from the fitted items, for wholly careless people, a tenth of the sample. It counts "
        "the aberrant at the default gray zone, from answers alone."
    )
