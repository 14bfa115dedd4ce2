"""The views of the Impact page that hold more than a chart and a table."""

from functools import partial

import streamlit as st

from personfit.charts import impact as charts
from personfit.dashboard import analysis_editor, tasks, widgets
from personfit.dashboard.downloads import download_outcome
from personfit.dashboard.session import compute, need_survey
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Workspace
from personfit.reporting.analysis_tables import choices_table, terms_table
from personfit.reporting.brief import SHEETS_LEGEND, Brief, brief_of
from personfit.results import fairness as removals
from personfit.results.analyses.analyses import Analyses, table_of
from personfit.results.analyses.conclusions import change_sentence, dependence, dependence_of
from personfit.results.analyses.estimation import Analysis, kind_of
from personfit.results.fairness import Fairness
from personfit.results.impact import Impact
from personfit.results.outcome import Outcome
from personfit.screening.person import CAUTION
from personfit.survey.analysis_settings import AnalysisSettings


def attempts_of(workspace: Workspace, outcome: Outcome) -> dict[str, Analysis | str]:
    """Each stated analysis, or why it has no estimate."""
    stated = outcome.settings.analyses
    return {name: compute(workspace, *tasks.analysis(outcome, analysis)) for name, analysis in stated.items()}


def analyses(workspace: Workspace, outcome: Outcome, impact: Impact) -> None:
    """Pick and state an analysis, and see it under each choice."""
    data, survey = need_survey(workspace)
    name, stated = analysis_editor.pick_analysis(data, survey)
    analysis_editor.edit_analysis(data, outcome.result, name, stated, kind_of(outcome.result, stated))
    found = compute(workspace, *tasks.analysis(outcome, stated))
    with st.container():
        if isinstance(found, Analysis):
            _results(workspace, impact, stated, found)
        else:
            st.warning(md(found))
    with st.expander("Sampling design", expanded=bool(impact.design_problem), icon=":material/account_tree:"):
        st.write(md(impact.design_sentence()))
        analysis_editor.edit_design(data, outcome)
    if outcome.settings.analyses:
        download_outcome(workspace, "All analyses", lambda now: table_of(Analyses(now).attempts), "analyses.csv")


def fairness(found: Fairness) -> None:
    """Removal rates by any grouping or scale, starting with the one that stands out most."""
    survey = found.outcome.result.survey
    columns = removals.grouping_columns(survey)
    options = [*((removals.GROUP, name) for name in columns), *((removals.SCORE, name) for name in survey.scales)]
    standing_out = found.standing_out
    usual = 0 if survey.settings.group else len(columns)
    worst = options.index(tuple(standing_out.iloc[0][["by", "name"]])) if len(standing_out) else usual
    by, name = st.selectbox("Removal rates by", options, worst, format_func=" ".join, width=420)
    rates = found.by_group(name) if by == removals.GROUP else found.by_level[name]
    if by == removals.GROUP and name != survey.settings.group:
        uneven = removals.uneven({(by, name): rates})
        st.write(md(removals.uneven_sentence(uneven.iloc[0]) if len(uneven) else f"No group of '{name}' stands out."))
    widgets.chart(charts.removal_rates(rates), "Removal rates")
    percents = ["rate", "low", "high", "others", "expected"]
    widgets.table(rates.drop(columns=["others", "by_chance", "p"]), "Removal rates", percents, hide_index=True)
    if len(standing_out) > 1:
        st.write("All that stand out:")
        widgets.table(standing_out, "Groups that bear the removals", percents, hide_index=True)


def brief_for(workspace: Workspace, outcome: Outcome) -> Brief:
    """The report's opening page."""
    impact, found = compute(workspace, *tasks.impact(outcome))
    make = partial(brief_of, impact, found, attempts_of(workspace, outcome))
    return compute(workspace, "Writing the summary", make, tasks.version(outcome))


def one_page(workspace: Workspace, outcome: Outcome) -> None:
    """The report's opening page, below another page's finding."""
    brief = brief_for(workspace, outcome)
    widgets.statement(brief.headline)
    brief_body(brief)


def brief_body(brief: Brief) -> None:
    """All of the brief but its headline."""
    st.markdown("\n".join(f"- {md(reason)}" for reason in brief.reasons))
    results, steps = st.columns(2, border=True)
    results.markdown(f"**Do the results stand? {md(brief.answer)}**")
    results.markdown("\n".join(f"- {md(result)}" for result in brief.results))
    steps.markdown("**What to do next**")
    steps.markdown("\n".join(f"1. {md(step)}" for step in brief.next_steps))
    if brief.sheets:
        st.write(SHEETS_LEGEND)
    for sheet in brief.sheets:
        st.markdown(f"**{sheet.title}.** {md(sheet.caption)}")
        widgets.chart(sheet.chart, sheet.title)
    widgets.caveat(CAUTION)


def _results(workspace: Workspace, impact: Impact, stated: AnalysisSettings, analysis: Analysis) -> None:
    overall = dependence(analysis)
    widgets.statement(overall.sentence)
    terms = list(analysis.terms)
    term = overall.term
    if len(terms) > 1:
        term = st.selectbox("Term", terms, terms.index(term), width=420)
    if term != overall.term and analysis.terms[term].role != "intercept":
        st.write(md(dependence_of(analysis, term).sentence))
    widgets.chart(charts.forest(analysis, term), "The estimate under each choice")
    st.write(md(change_sentence(analysis, term)))
    widgets.table(choices_table(analysis, term), "The estimate under each choice")
    widgets.notes(analysis.notes)
    if len(terms) > 1:
        with st.expander("All terms"):
            widgets.table(terms_table(analysis), "All terms")
    with st.expander("Across cut-offs", on_change="rerun", key="across cut-offs") as details:
        if details.open:
            work = partial(impact.analyses.across_cutoffs, stated)
            curves = compute(workspace, "Trying each cut-off", work, (tasks.version(impact.outcome), repr(stated)))
            rule = impact.outcome.plan.get("verdict")
            zone = impact.outcome.zone
            cutoff = {"aberrant": zone.high, "undecided": zone.low}[rule.value] if rule else None
            if term in curves.index:
                chart = charts.across_cutoffs(analysis, term, curves.loc[term], cutoff)
                widgets.chart(chart, "The estimate across cut-offs")
            else:
                st.write("No cut-off leaves enough respondents for this estimate.")
