"""The person card, and the buttons that decide on one respondent or many."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from personfit.charts import indices, persons
from personfit.dashboard import deciding, keys, tasks, widgets
from personfit.dashboard.naming import DONE, name_of
from personfit.dashboard.queueing import Card
from personfit.dashboard.session import compute, scale_fits
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Workspace
from personfit.errors import listed
from personfit.results.copy_sets import agreement
from personfit.results.outcome import Outcome
from personfit.screening.person import CAUTION, Person
from personfit.screening.sequential import WaldBounds
from personfit.wording import counted, percent, probability

BADGES = {"typical": "green", "undecided": "gray", "aberrant": "orange", "not assessed": "gray"}
SCROLL = 'setTimeout(() => document.querySelector(".st-key-card").scrollIntoView({block: "center"}), 150)'
BY_SCALE = {
    "posterior": "probability",
    "theta": "trait",
    "lz": "lz",
    "lz_star": "lz*",
    "log_lr": "log ratio",
    "log_lr_cutoff": "cut-off",
    "flip_min": "changes, at least",
    "flip_max": "changes, at most",
    "nearest": "changes to match",
}


def opener(workspace: Workspace) -> Callable[[Sequence[float]], None]:
    """For a chart whose points carry their rows."""
    return lambda point: setattr(workspace.data, "person", int(point[0]))


def open_card(workspace: Workspace, outcome: Outcome, hint: str) -> None:
    if workspace.data and workspace.data.person is not None:
        with st.container(key="card"):
            person_card(workspace, outcome, workspace.data.person)
        if st.session_state.get("scrolled to") != workspace.data.person:
            st.session_state["scrolled to"] = workspace.data.person
            st.html(f"<script>{SCROLL} // {workspace.data.person}</script>", unsafe_allow_javascript=True)
    else:
        st.caption(hint)


def person_card(workspace: Workspace, outcome: Outcome, row: int, in_queue: bool = False) -> None:
    person = Person(outcome.result, row)
    with st.container(border=True):
        _head(workspace, outcome, person, in_queue)
        deciding.on_card(workspace, outcome, Card(row, in_queue))
        if outcome.result.assessed[row]:
            views = {
                "Answers": _answers,
                "Evidence": _evidence,
                "Answer by answer": _trace,
                "Scale by scale": _by_scale,
                "Response curve": _curve,
            }
            views[widgets.view("card", views)](workspace, person)
        widgets.caveat(CAUTION)


def _head(workspace: Workspace, outcome: Outcome, person: Person, in_queue: bool) -> None:
    """The name and the mark that keys go by are one element, so a key acts on whoever is named on the screen."""
    row = person.row
    judged = outcome.result.verdict_table(outcome.zone, slice(row, row + 1)).iloc[0]
    decision = outcome.log.by_row.get(row)
    parts = [
        f"**{md(name_of(workspace, row))}**{keys.mark(Card(row, in_queue))} &nbsp;",
        f":{BADGES[judged['verdict']]}-badge[{judged['verdict']}]",
    ]
    if judged["pattern"]:
        parts.append(f":gray-badge[{judged['pattern']}]")
    if decision:
        parts.append(f":violet-badge[{DONE[decision.action]} on review]")
    elif outcome.removed[row] and outcome.removed_by[row] != "verdict":
        parts.append(f":violet-badge[removed by: {md(outcome.removed_by[row])}]")
    if outcome.result.copies.in_a_set[row]:
        parts.append(":blue-badge[in a set of copies]")
    if outcome.result.assessed[row]:
        parts.append(f"&nbsp; {md(probability(judged['posterior']))} probability of careless answering")
    lines = [" ".join(parts), md(person.reason(outcome.zone))]
    if outcome.result.copies.in_a_set[row]:
        lines.append(md(_copy_sentence(workspace, outcome, row)))
    if outcome.lapses_blanked[row]:
        lines.append("The plan blanks the answers after the lapse. *Keep* brings them back.")
    if decision and decision.scales:
        lines.append(f"Blank in the cleaned data: {md(decision.blanked)}. *Keep* brings these answers back.")
    st.markdown("\n\n".join(lines), unsafe_allow_html=True)


def _copy_sentence(workspace: Workspace, outcome: Outcome, row: int) -> str:
    first = outcome.result.copies.first
    others = [other for other in np.flatnonzero(first == first[row]) if other != row]
    alike = agreement(outcome.result.survey, np.array([others[0], row]))[1]
    return (
        f"{percent(alike)} of the answers are those of {name_of(workspace, others[0])}, more than chance explains. "
        f"Plan and sources shows this set of {len(others) + 1:,} side by side."
    )


def _answers(workspace: Workspace, person: Person) -> None:
    compare = st.session_state.get("compare", False)
    widgets.chart(
        persons.answers(person, person.comparison if compare else None), "Answers against what the model expected"
    )
    st.toggle("Show a typical respondent too", key="compare", persist_state="session")
    with st.expander("The most surprising answers, and all others", on_change="rerun", key="all-answers") as details:
        if details.open:
            widgets.table(person.surprises(), "The most surprising answers", ["probability"], hide_index=True)
            widgets.table(person.answers, "All answers in order", ["probability"], hide_index=True)


def _evidence(workspace: Workspace, person: Person) -> None:
    left, right = st.columns(2)
    with left:
        if len(person.contributions) > 1:
            st.markdown("**What each kind of evidence contributed**")
            widgets.chart(persons.evidence(person.contributions), "Evidence by source")
        st.markdown("**The answers, scale by scale**")
        widgets.chart(persons.evidence(person.scale_evidence), "Evidence by scale")
    with right:
        if person.hinges:
            st.write(f"Without {counted(len(person.hinges), 'answer')} the probability would cross one half:")
            widgets.table(
                person.answers.loc[person.hinges, ["answer", "question"]],
                "Answers that the verdict hangs on",
                hide_index=True,
            )
        else:
            st.write("Leaving out the few most telling answers would not take the probability across one half.")
        survey = person.result.survey
        if survey.settings.checks:
            widgets.table(person.checks().rename_axis("attention check").to_frame("result"), "Attention checks")
        if survey.settings.timers and not workspace.presenting:
            widgets.table(person.times().rename_axis("timer"), "Response times", decimals=0)


def _trace(workspace: Workspace, person: Person) -> None:
    bounds = WaldBounds()
    widgets.chart(persons.trace(person.trace, bounds), "Evidence after each answer")
    st.caption(
        "The line climbs with each answer that looks careless. A live survey could stop at the first bound crossed, "
        f"with {bounds.false_alarms:.0%} false alarms and {bounds.misses:.0%} misses. The verdict weighs all the "
        "answers, and how rare carelessness is, so it can differ."
    )


def _by_scale(workspace: Workspace, person: Person) -> None:
    row = person.row
    every_fit = scale_fits(workspace)
    fits = {name: fit for name, fit in every_fit.items() if fit.identified}
    if left_out := [name for name in every_fit if name not in fits]:
        st.text(f"The paper's model is not identified on {listed(left_out)}.")
    if not fits:
        return
    tables = compute(workspace, "Scoring each scale", lambda: {name: fit.persons for name, fit in fits.items()})
    by_scale = pd.DataFrame(
        {name: {**tables[name].loc[row], **fit.robustness([row]).iloc[0]} for name, fit in fits.items()}
    )
    table = by_scale.T[list(BY_SCALE)].astype(float).rename(columns=BY_SCALE).rename_axis("scale")
    counts = dict.fromkeys(table.columns[-3:], "Int64")
    widgets.table(table.replace(np.inf, np.nan).astype(counts), "The paper's model for each scale", ["probability"], 1)
    st.caption(
        "The paper's model on each scale alone. A fit (lz, lz\\*) below −1.6 is poor, and so is a likelihood ratio "
        "above its cut-off. *Changes* are the answers that would have to differ to turn the probability past one "
        "half, or to match somebody on the other side."
    )


def _curve(workspace: Workspace, person: Person) -> None:
    names = list(person.result.survey.scales)
    name = st.selectbox("Scale of the curve", names, width=320) if len(names) > 1 else names[0]
    analysis = person.result.reliability(name)
    compute(workspace, *tasks.rasch(analysis))
    if analysis.scale.answered[person.row]:
        widgets.chart(indices.response_curve(analysis, person.row, 260), "This person's response curve")
    st.caption(f"An attentive person's curve falls from left to right. {analysis.describe(person.row)}")
