"""The views of the plan: its rules with their counts, and its preregistration. Each returns its finding."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from personfit.charts.fieldwork import flow_diagram
from personfit.dashboard import tasks, widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.card import open_card
from personfit.dashboard.data import Data
from personfit.dashboard.opening import upload
from personfit.dashboard.reviewing import ROWS_PER_PAGE, table_of_people
from personfit.dashboard.rule_editor import Change, RuleEditor
from personfit.dashboard.session import compute
from personfit.dashboard.text import md
from personfit.dashboard.workspace import Workspace
from personfit.reporting.fieldwork import plan_notes, plan_sentence
from personfit.reporting.write_up import preregistration_text
from personfit.results.departures import departures, effect_of_departures, registration_of
from personfit.results.listing import people_table
from personfit.results.outcome import Outcome
from personfit.results.rule_effects import Effect, effects_of
from personfit.screening.rules import title_of
from personfit.survey.plan import Registration, parse_registration
from personfit.survey.settings import Settings
from personfit.verdict.verdicts import GrayZone
from personfit.wording import counted

ACT = "the exclusion plan"
WHOM = {"only": "no other rule would take", "in_turn": "it takes in its turn", "meeting": "meet it"}


def rules(workspace: Workspace, data: Data, outcome: Outcome) -> str:
    """Draw the plan's rules for editing, and return the finding on what they remove."""
    if any(rule.about == "index" for rule in outcome.plan):
        compute(workspace, *tasks.indices(outcome.result.indices))
    by_key = {effect.rule.key: effect for effect in effects_of(outcome)}

    @held_by(data)
    def edit(change: Change) -> None:
        with data.lock:
            data.change_settings(replace(data.settings, plan=change(data.settings.plan_in_force)), ACT)

    editing, picture = st.columns([2.1, 1])
    with editing:
        RuleEditor(data.settings, edit, outcome.result.survey, by_key, workspace.presenting).draw()
    with picture:
        widgets.chart(flow_diagram(len(outcome.verdicts), outcome.steps), "From the file to the final sample")
    widgets.notes(list(plan_notes(outcome)))
    if by_key:
        _whom(workspace, outcome, by_key)
    return plan_sentence(outcome)


def _whom(workspace: Workspace, outcome: Outcome, effects: dict[str, Effect]) -> None:
    titles = {key: title_of(effect.rule) for key, effect in effects.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = st.selectbox("Look at the rule", titles, format_func=titles.__getitem__, width=220)
        whom = st.selectbox("Those who", WHOM, format_func=WHOM.__getitem__, width=240)
        rows = np.flatnonzero(getattr(effects[key], whom))
        rows = rows[np.argsort(outcome.result.log_odds[rows], kind="stable")]
        rows = rows[widgets.pick_page(len(rows), ROWS_PER_PAGE, "Respondents", f"whom-{key}-{whom}")]
    if not len(rows):
        st.write("There is nobody of that kind.")
        return
    table = people_table(outcome, rows).assign(**{"removed by": outcome.removed_by[rows]})
    table_of_people(workspace, table, "Whom the rule takes", "single-cell")
    open_card(workspace, outcome, "The most attentive come first. Click a row for that person's card.")


def preregistration(workspace: Workspace, data: Data, outcome: Outcome) -> str:
    """Draw the registered plan and the departures from it, and return the finding on those."""
    registered = data.settings.registered
    found = departures(outcome)
    if found:
        st.markdown("\n".join(f"- {md(sentence)}" for sentence in found))
        st.markdown(md(compute(workspace, "Comparing", partial(effect_of_departures, outcome), tasks.version(outcome))))

    def register(registration: Registration | None, what: str) -> None:
        plan = data.settings.plan if registration else data.settings.plan_in_force
        data.change_settings(replace(data.settings, registered=registration, plan=plan), what)

    with st.container(horizontal=True):
        if registered is None:
            hint = "The methods text will call it preregistered, and the report will list every departure from it."
            now = partial(register, registration_of(outcome), "registering the plan")
            st.button("This is the plan that I registered", help=hint, on_click=held_by(data)(now))
            if workspace.draft != Registration():
                drafted = partial(register, workspace.draft, "registering the plan")
                st.button("Take the plan that I wrote before opening this file", on_click=held_by(data)(drafted))
        else:
            st.button("Return to the registered plan", on_click=held_by(data)(partial(_follow, data, registered)))
            forget = partial(register, None, "forgetting the registration")
            st.button("Forget the registration", on_click=held_by(data)(forget))
    _written_out(data.settings, registered or registration_of(outcome))
    upload(
        "Load a preregistration that personfit wrote",
        lambda content, _: register(parse_registration(content), "loading a preregistration"),
        type=["txt", "toml"],
    )
    if found is None:
        return "No plan is registered. Load the one that you wrote beforehand, or write this one out."
    if found:
        return f"The analysis has {counted(len(found), 'departure')} from the registered plan."
    return "The analysis follows the registered plan."


def draft(workspace: Workspace) -> None:
    """A plan before there are any data."""
    widgets.finding("Write your exclusion plan before you collect the data.")

    def edit(change: Change) -> None:
        workspace.draft = replace(workspace.draft, plan=change(workspace.draft.plan))

    def cut_at(high: float) -> None:
        low = min(Registration.undecided_above, high)
        workspace.draft = replace(workspace.draft, aberrant_above=high, undecided_above=low)

    editing, text = st.columns([1.4, 1])
    with editing:
        RuleEditor(Settings(plan=workspace.draft.plan), edit).draw()
        if workspace.draft.plan.get("verdict"):
            bound = widgets.bound("draft-cut", workspace.draft.aberrant_above, lambda high: cut_at(round(high, 6)))
            st.number_input("Aberrant above a probability of", 0.01, 0.99, step=0.05, width=240, **bound)
    with text:
        _written_out(Settings(), workspace.draft)
        st.write("Keep this file. When the data are in, load it here, and the report lists every departure from it.")


def _written_out(settings: Settings, registered: Registration) -> None:
    text = preregistration_text(settings, registered)
    st.code(text, language=None, wrap_lines=True, height=330)
    widgets.download("Preregistration text", partial(str, text), "preregistration.txt")


def _follow(data: Data, registered: Registration) -> None:
    document = data.document
    followed = replace(
        document,
        settings=replace(document.settings, plan=registered.plan),
        zone=GrayZone(registered.undecided_above, registered.aberrant_above),
        choices=replace(document.choices, model=registered.model),
    )
    data.adopt(followed, "returning to the registered plan")
