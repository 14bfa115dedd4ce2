"""The views of copies, sources, days and later batches. Each returns its finding."""

from dataclasses import replace
from functools import partial

import streamlit as st

from personfit.charts import fieldwork as charts
from personfit.charts.theme import omitting
from personfit.dashboard import tasks, widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.card import open_card
from personfit.dashboard.data import Data
from personfit.dashboard.naming import name_of
from personfit.dashboard.opening import upload
from personfit.dashboard.reviewing import table_of_people
from personfit.dashboard.session import compute
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Workspace
from personfit.reporting import fieldwork as sentences
from personfit.results.copy_sets import member_table, set_table
from personfit.results.outcome import Outcome
from personfit.results.sources.days import Days
from personfit.results.sources.fieldwork import date_columns, source_columns, usual_columns
from personfit.results.sources.fieldwork import sources as scorecard_of
from personfit.results.sources.measures import MEASURES
from personfit.results.sources.scorecard import Scorecard
from personfit.survey.files.batches import batches_in
from personfit.survey.plan import Rule
from personfit.wording import percent

RECORDS_PER_PAGE = 15
MOST_SETS = 1000


def copies(workspace: Workspace, data: Data, outcome: Outcome) -> str:
    """Draw the sets of copied records, and return the finding on them."""
    result = outcome.result
    survey = result.survey
    st.markdown(md(sentences.repeats_sentence(survey)))
    if not result.copies.sets:
        st.write("On short or very predictable questionnaires, even equal records can be chance, and are not named.")
        return sentences.NO_COPIES
    sets = compute(workspace, "Listing the sets", partial(set_table, outcome), tasks.version(outcome))
    labels = {
        number: f"Set {number} of {len(sets):,}: {size} records, at least {percent(agreement)} alike"
        for number, size, agreement, _ in sets.head(MOST_SETS).itertuples()
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.selectbox("The largest first", labels, format_func=labels.__getitem__, width=360)
        members = result.copies.sets[number - 1]
        page = widgets.pick_page(len(members) - 1, RECORDS_PER_PAGE, "Later records", f"set-{number}")
        if not data.settings.plan_in_force.get("copies"):
            with_copies = replace(data.settings, plan=data.settings.plan_in_force.with_rule(Rule("copies", True)))
            add = held_by(data)(partial(data.change_settings, with_copies, "the exclusion plan"))
            st.button("Remove copies by the plan", on_click=add, help="The first record of each set stays.")
    rows = members[[0, *range(1, len(members))[page]]]
    chart = charts.side_by_side(survey, rows, [name_of(workspace, row) for row in rows])
    if len(sets) > MOST_SETS:
        chart = omitting(chart, f"The largest {MOST_SETS:,} sets can be shown here; `copy_of` in the exports has all.")
    widgets.chart(chart, "Copies side by side")
    columns = [] if workspace.presenting else usual_columns(survey, outcome.settings)
    table = member_table(outcome, rows, columns).drop(
        columns=["seconds per item"] * workspace.presenting, errors="ignore"
    )
    table_of_people(workspace, table, "The records of this set", "single-cell")
    open_card(workspace, outcome, "Click a row to open that record's card, and to decide on it.")
    return sentences.copies_sentence(result)


def sources(workspace: Workspace, data: Data, outcome: Outcome) -> str:
    """Draw the scorecard of a column of sources, and return the finding on it."""
    columns = source_columns(outcome.result.survey)
    if not columns:
        return "This file has no column that could name a source, such as an interviewer, panel or device."
    return _scorecard(workspace, data, outcome, columns, "Source")


def days(workspace: Workspace, data: Data, outcome: Outcome) -> str:
    """Draw the scorecard by day and the batches, and return the finding on the days."""
    finding = "This file has no column of dates, so nothing can be followed by day."
    if columns := date_columns(outcome.result.survey):
        finding = _scorecard(workspace, data, outcome, columns, "Date")
    _batches(workspace, data, outcome)
    return finding


def _scorecard(workspace: Workspace, data: Data, outcome: Outcome, columns: list[str], label: str) -> str:
    reported = usual_columns(outcome.result.survey, outcome.settings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        offered = sorted(columns, key=lambda name: name not in reported)
        column = st.selectbox(label, offered, key=f"source-{label}", persist_state="session", width=190)
        card = compute(workspace, "Comparing the sources", partial(_ready, outcome, column), column)
        measure = _pick_measure(card)
    if measure:
        widgets.chart(charts.scorecard(card, measure), f"{MEASURES[measure].title} by {label.lower()}")
    widgets.caveat(sentences.SOURCES_CAUTION)

    @held_by(data)
    def report(is_wanted: bool) -> None:
        names = (*(name for name in reported if name != column), *([column] if is_wanted else []))
        data.change_settings(replace(data.settings, sources=names), "the sources in the report")

    with st.container(horizontal=True):
        hint = "A few respondents say little, so their mean is drawn towards everybody's."
        shrink = st.toggle("Shrink small ones towards the average", True, help=hint)
        st.toggle("In the report", **widgets.bound(f"reported-{label}", column in reported, report))
    shares = [found.title for key, found in MEASURES.items() if found.unit == "%"]
    table = sentences.shown_scorecard(card, shrink)
    widgets.table(table.sort_index() if isinstance(card, Days) else table, "The scorecard", shares, height=320)
    return sentences.sources_sentence(card)


def _ready(outcome: Outcome, column: str) -> Scorecard:
    """With its comparisons made, so that the wait shows its progress."""
    card = scorecard_of(outcome.result, column)
    card.notable  # noqa: B018
    return card


def _pick_measure(card: Scorecard) -> str | None:
    if not card.comparisons:
        return None
    notable = card.notable
    return st.pills(
        "Measure",
        list(card.comparisons),
        default=next(iter([*notable, *card.comparisons])),
        required=True,
        wrap=True,
        format_func=lambda key: ":material/warning: " * (key in notable) + MEASURES[key].title,
        key=f"measure-{card.column}-{list(card.comparisons)}",
    )


def _batches(workspace: Workspace, data: Data, outcome: Outcome) -> None:
    st.subheader("A later batch", anchor=False)
    if outcome.result.model != "survey":
        st.write("A later batch is judged by the whole-survey model's calibration. Choose it on Flagged persons.")
        return
    st.write(
        "Its rows go below these and are judged by the present calibration, so the verdicts and your decisions so far "
        "stay. Rows that are here already are skipped."
    )
    upload("Add a later export of the same survey", workspace.add_batch)
    names = [batch.name for batch in batches_in(data.content, data.table.name)]
    if len(names) > 1:
        st.markdown(md(f"Batches so far: {', '.join(names)}. A saved project holds them all."))
    hint = "Back to where you were before it. If you add it again, your later work is offered back."
    if workspace.before_batch and st.button("Take the last batch out again", help=hint):
        widgets.attempt(workspace.drop_batch)
