"""The person card, and the buttons that decide on one respondent or many."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from personfit.charts import indices, persons
from personfit.dashboard import tasks, widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.session import compute, need_survey, scale_fits
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Workspace
from personfit.results.decisions import BLANK, KEEP, REMOVE
from personfit.results.outcome import Outcome
from personfit.screening.person import CAUTION, Person
from personfit.screening.sequential import WaldBounds
from personfit.wording import counted, probability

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
DONE = {KEEP: "kept", REMOVE: "removed", BLANK: "scales blanked"}


def opener(workspace: Workspace) -> Callable[[Sequence[float]], None]:
    """For a chart whose points carry their rows."""
    return lambda point: setattr(workspace.data, "person", int(point[0]))


def name_of(workspace: Workspace, outcome: Outcome, row: int) -> str:
    own = outcome.result.survey.ids[row]
    return f"Row {row + 1}" if workspace.presenting or not own else f"Respondent {own}"


def open_card(workspace: Workspace, outcome: Outcome, hint: str) -> None:
    if workspace.data and workspace.data.person is not None:
        with st.container(key="card"):
            person_card(workspace, outcome, workspace.data.person)
        if st.session_state.get("scrolled to") != workspace.data.person:
            st.session_state["scrolled to"] = workspace.data.person
            st.html(f"<script>{SCROLL} // {workspace.data.person}</script>", unsafe_allow_javascript=True)
    else:
        st.caption(hint)


def person_card(
    workspace: Workspace, outcome: Outcome, row: int, after_deciding: Callable[[], None] = lambda: None
) -> None:
    result, person = outcome.result, Person(outcome.result, row)
    own, decision = result.verdict_table(outcome.zone, slice(row, row + 1)).iloc[0], outcome.log.by_row.get(row)
    with st.container(border=True):
        badges = [
            f":{BADGES[own['verdict']]}-badge[{own['verdict']}]",
            *(f":gray-badge[{text}]" for text in [own["pattern"]] if text),
        ]
        badges += [f":violet-badge[{DONE[decision.action]} on review]"] if decision else []
        chance = (
            f"{md(probability(own['posterior']))} probability of careless answering" if result.assessed[row] else ""
        )
        st.markdown(
            f"**{md(name_of(workspace, outcome, row))}** &nbsp; {' '.join(badges)} &nbsp; "
            f"{chance}\n\n{md(person.reason(outcome.zone))}"
        )
        if decision and decision.note and not workspace.presenting:
            st.caption(md(f"Note: {decision.note}"))
        decide(workspace, outcome, [row], after_deciding)
        if result.assessed[row]:
            views = {
                "Answers": _answers,
                "Evidence": _evidence,
                "Answer by answer": _trace,
                "Scale by scale": _by_scale,
                "Response curve": _curve,
            }
            views[widgets.view("card", views)](workspace, person)
        st.caption(CAUTION)


def decide(
    workspace: Workspace, outcome: Outcome, rows: Sequence[int], then: Callable[[], None] = lambda: None
) -> None:
    """The keys name the respondents, so a click can never land on somebody who has since taken their place."""
    data, key = need_survey(workspace)[0], f"{hash(tuple(rows))}-{len(outcome.log.entries)}"
    who, earlier = ("", outcome.log.by_row.get(rows[0])) if len(rows) == 1 else (f" {len(rows):,}", None)
    note = data.notes.get(tuple(rows), earlier.note if earlier else "")

    @held_by(data)
    def keep_note() -> None:
        data.notes[tuple(rows)] = st.session_state[f"note-{key}"]

    @held_by(data)
    def act(action: str) -> None:
        scales, typed = st.session_state.get(f"scales-{key}", ()), data.notes.pop(tuple(rows), note)
        workspace.keep(data.log.decide(outcome.result, outcome.zone, rows, action, scales, typed))
        name = name_of(workspace, outcome, rows[0]) if len(rows) == 1 else f"{len(rows):,} respondents"
        st.toast(md(f"{name}: {DONE[action]}."), duration="short")
        then()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Note",
            "" if workspace.presenting else note,
            key=f"note-{key}",
            placeholder="A note, logged with your decision",
            label_visibility="collapsed",
            on_change=keep_note,
        )
        # A key press decides on one person, never on a whole selection.
        keep, remove = ("K", "X") if len(rows) == 1 else (None, None)
        st.button(f"Keep{who}", key=f"keep-{key}", on_click=act, args=(KEEP,), shortcut=keep)
        st.button(f"Remove{who}", key=f"remove-{key}", on_click=act, args=(REMOVE,), shortcut=remove)
        with st.popover("Blank scales", key=f"blanking-{key}"):
            names = list(outcome.result.survey.scales)
            scales = st.pills("Scales to blank", names, selection_mode="multi", format_func=md, key=f"scales-{key}")
            label = f"Keep{who}, with these blank"
            st.button(label, key=f"blank-{key}", on_click=act, args=(BLANK,), disabled=not scales)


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
        widgets.chart(persons.evidence(person.evidence), "Evidence by scale")
    with right:
        if person.hinges:
            st.write(f"Without {counted(len(person.hinges), 'answer')} the probability would cross one half:")
            widgets.table(
                person.answers.loc[person.hinges, ["question", "answer"]],
                "Answers that the verdict hangs on",
                hide_index=True,
            )
        else:
            st.write("The verdict does not hang on a few answers: leaving out the five most telling would not turn it.")
        survey = person.result.survey
        if survey.settings.checks:
            widgets.table(person.checks().rename_axis("attention check").to_frame("result"), "Attention checks")
        if survey.settings.times and not workspace.presenting:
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
    fits, row = scale_fits(workspace), person.row
    tables = compute(workspace, "Scoring each scale", lambda: {name: fit.persons for name, fit in fits.items()})
    own = pd.DataFrame({name: {**tables[name].loc[row], **fit.robustness([row]).iloc[0]} for name, fit in fits.items()})
    table = own.T[list(BY_SCALE)].astype(float).rename(columns=BY_SCALE).rename_axis("scale")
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
