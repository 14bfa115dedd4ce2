"""The plan's rules as rows of widgets. Without a survey, as for a preregistration, columns and values are typed."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.text import md
from personfit.diagnostics.indices import INDICES
from personfit.errors import InputError
from personfit.reporting.fieldwork import waste_warning
from personfit.results.rule_effects import Effect
from personfit.screening.rules import KINDS, LAPSE, problem_with, title_of, words_for
from personfit.survey.column import Answer, answer_of
from personfit.survey.plan import CUTS, REVIEW, ROW_KINDS, STANDARD_KEYS, WHOLE_SETS, Plan, Rule, rule_of
from personfit.survey.settings import Settings
from personfit.survey.survey import Survey

Change = Callable[[Plan], Plan]
MOST_OFFERED = 300  # of a column's answers; any other can be typed
FIRST_VALUES = {
    "checks_failed": 1,
    "seconds_per_item": 2.0,
    "unfinished": 0.5,
    "copies": True,
    "repeated_id": True,
    "repeated_address": True,
    LAPSE: 0.8,
    "verdict": "aberrant",
}
NUMBERS: dict[str, dict[str, Any]] = {
    "checks_failed": {"label": "Checks failed, at least", "min_value": 1, "step": 1},
    "seconds_per_item": {"label": "Seconds per item, at most", "min_value": 0.0, "step": 0.25},
    "unfinished": {"label": "Share unanswered, at least", "min_value": 0.0, "max_value": 1.0, "step": 0.05},
    LAPSE: {"label": "Probability of a lapse, above", "min_value": 0.5, "max_value": 1.0, "step": 0.05},
}
SETS = {True: "all but the first", WHOLE_SETS: "the whole set"}
VERDICTS = {"aberrant": "aberrant", "undecided": "also undecided"}
TESTS = {
    **{cut: f"is {cut.replace('_', ' ')}" for cut in CUTS},
    "one_of": "is one of",
    "none_of": "is none of",
    "repeated": "is repeated",
}
BADGES = {"aberrant": "orange", "undecided": "gray", "typical": "green", "not assessed": "gray"}
WIDTH = 150


@dataclass(frozen=True)
class RuleEditor:
    settings: Settings
    edit: Callable[[Change], None]  # applies a change to the plan as it is at the click
    survey: Survey | None = None
    effects: Mapping[str, Effect] = field(default_factory=dict)
    presenting: bool = False

    @property
    def plan(self) -> Plan:
        return self.settings.plan_in_force

    def draw(self) -> None:
        for place, rule in enumerate(self.plan):
            with st.container(border=True, gap="xsmall"):
                self._controls(rule, place)
                self._counts(rule)
        self._adding()

    def _controls(self, rule: Rule, place: int) -> None:
        edit = self.edit
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            words = md(words_for(rule, self.settings))
            verb = "Blank what follows for those who" if rule.key == LAPSE else "Remove those who"
            st.markdown(f"**{place + 1}\\. {md(title_of(rule))}**  \n:small[{verb} {words}]", width="stretch")
            self._value(rule)
            buttons = {
                "Earlier": ("arrow_upward", partial(Plan.moved, key=rule.key, steps=-1), place == 0),
                "Later": ("arrow_downward", partial(Plan.moved, key=rule.key, steps=1), rule is self.plan.rules[-1]),
                "Drop": ("close", partial(_without, key=rule.key), False),
            }
            for name, (icon, change, is_off) in buttons.items():
                more: dict[str, Any] = {"on_click": edit, "args": (change,), "disabled": is_off, "type": "tertiary"}
                st.button(
                    f":material/{icon}:",
                    key=f"once-{name.lower()}-{rule.key}",
                    help=f"{name}: rule {place + 1}",
                    **more,
                )

    def _value(self, rule: Rule) -> None:
        def bound(value: Any) -> dict[str, Any]:
            arguments = widgets.bound(f"rule-{rule.key}-{rule.test}", value, partial(_set_value, self.edit, rule))
            return arguments | {"label_visibility": "collapsed", "width": WIDTH}

        if rule.key in NUMBERS:
            st.number_input(**NUMBERS[rule.key], **bound(rule.value))
        elif rule.test in CUTS:
            st.number_input(f"Cut-off for {md(rule.key)}", step=0.1, format="%g", **bound(rule.value))
        elif not rule.listed:
            options: dict[Any, str] = VERDICTS if rule.key == "verdict" else SETS
            st.selectbox(f"{md(title_of(rule))}: whom", options, format_func=options.__getitem__, **bound(rule.value))
        elif not (self.presenting and self.settings.names_people(rule.subject, rule.listed)):
            chosen = list(map(str, rule.listed))
            self._answers(f"Values for {md(rule.key)}", rule.subject, chosen, **bound(chosen))

    def _counts(self, rule: Rule) -> None:
        if self.survey and (problem := problem_with(rule, self.survey)):
            st.error(md(problem))
        elif effect := self.effects.get(rule.key):
            judged = " ".join(f":{BADGES[name]}-badge[{n:,} {name}]" for name, n in effect.only_verdicts.items() if n)
            if rule.key == LAPSE:
                st.markdown(f"Blanks answers of **{effect.only.sum():,}** who stay &nbsp; {judged}")
            else:
                st.markdown(
                    f"**{effect.meeting.sum():,}** meet it · it removes **{effect.in_turn.sum():,}** in its turn · "
                    f"**{effect.only.sum():,}** that no other rule would &nbsp; {judged}"
                )
            if warning := waste_warning(effect):
                st.markdown(f":material/warning: {md(warning)}")

    def _adding(self) -> None:
        kinds = [kind for kind in KINDS if not self.plan.get(kind) or kind not in FIRST_VALUES]
        offered = [
            kind for kind in kinds if kind not in FIRST_VALUES or not self._problem(Rule(kind, FIRST_VALUES[kind]))
        ]
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown("**Add a rule:**", width="content")
            for kind in offered:
                st.button(KINDS[kind].title, key=f"once-add-{kind}", on_click=_begin_adding, args=(self.edit, kind))
        if lacking := [KINDS[kind].title.lower() for kind in kinds if kind not in offered]:
            st.caption(f"This file has nothing to go by for: {', '.join(lacking)}. Name such columns on the Data page.")
        if kind := st.session_state.get("adding", ""):
            with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
                self._new_condition(kind)

    def _new_condition(self, kind: str) -> None:
        if kind == "index":
            subject = st.selectbox("Index", list(INDICES), format_func=lambda key: INDICES[key].label, width=220)
            test = "above" if INDICES[subject].suspicious == "high" else "below"
            n_items = len(self.survey.items) if self.survey else 0
            usual = float(INDICES[subject].rule_cutoff(n_items)) if n_items else math.nan
            value = st.number_input(TESTS[test], value=None if math.isnan(usual) else usual, format="%g", width=WIDTH)
        else:
            subject = self._column()
            tests = self._tests_for(subject)
            test = st.selectbox("Condition", tests, format_func=TESTS.__getitem__, width=WIDTH)
            value = self._new_value(subject, test)
        is_complete = bool(subject) and value not in (None, [])
        rule = rule_of(self._free_key(subject), {kind: subject, test: value}) if is_complete else None
        problem = rule and self._problem(rule)
        st.button("Add", type="primary", disabled=not rule or bool(problem), on_click=_add, args=(self.edit, rule))
        st.button("Cancel", on_click=st.session_state.pop, args=("adding", None))
        if problem:
            st.error(md(problem))

    def _column(self) -> str:
        if not self.survey:
            return st.text_input("Column", placeholder="its name in the export", width=220).strip()
        items = set(self.survey.items)
        return st.selectbox("Column", sorted(self.survey.table.columns, key=items.__contains__), None, width=220) or ""

    def _tests_for(self, name: str) -> list[str]:
        if not (self.survey and name):
            return list(TESTS)
        if name in self.survey.addresses or (self.presenting and name == self.settings.id):
            return ["repeated"]
        has_numbers = any(not isinstance(answer, str) for answer in self.survey.table.columns[name].counts)
        return [test for test in TESTS if has_numbers or test not in CUTS]

    def _new_value(self, subject: str, test: str) -> Any:
        if test in CUTS:
            return st.number_input("Cut-off", value=None, format="%g", width=WIDTH)
        return True if test == "repeated" else _as_answers(self._answers("Values", subject, [], width=220))

    def _answers(self, label: str, name: str, chosen: list[str], **more: Any) -> list[str]:
        """In presentation mode a column's cells are not listed, since they may be about single people."""
        column = self.survey.table.columns.get(name) if self.survey and not self.presenting else None
        counts = column.counts if column else {}
        labels = {str(answer): text for answer, text in column.labels.items()} if column else {}
        common = sorted(counts, key=counts.__getitem__, reverse=True)[:MOST_OFFERED]
        options = list(dict.fromkeys([*chosen, *map(str, common), ""]))
        shown = {option: f"{option} {labels.get(option, '')}".strip() or "(blank)" for option in options}
        return st.multiselect(
            label, options, format_func=lambda option: shown.get(option, option), accept_new_options=True, **more
        )

    def _free_key(self, subject: str) -> str:
        taken = {*STANDARD_KEYS, *ROW_KINDS, REVIEW, *(rule.key for rule in self.plan)}
        names = (subject if number == 1 else f"{subject}_{number}" for number in range(1, len(taken) + 2))
        return next(name for name in names if name not in taken)

    def _problem(self, rule: Rule) -> str | None:
        return problem_with(rule, self.survey) if self.survey else None


def _as_answers(texts: list[str]) -> list[Answer]:
    """A text that a number would not spell again, such as a long id, stays text."""
    return [answer_of(text) if str(answer_of(text)) == text else text for text in texts]


def _without(plan: Plan, key: str) -> Plan:
    return plan.without(key)


def _set_value(edit: Callable[[Change], None], rule: Rule, value: Any) -> None:
    changed = replace(rule, value=tuple(_as_answers(value)) if isinstance(value, list) else value)
    try:
        checked = rule_of(rule.key, changed.stated())
    except InputError:
        st.toast("That value would make no rule, so it stays as it was. To drop a rule, use its cross.")
    else:
        edit(lambda plan: plan.with_rule(checked) if plan.get(rule.key) else plan)


def _begin_adding(edit: Callable[[Change], None], kind: str) -> None:
    """A standard rule is added at once; a condition opens its form."""
    if kind in FIRST_VALUES:
        _add(edit, Rule(kind, FIRST_VALUES[kind]))
    else:
        st.session_state["adding"] = kind


def _add(edit: Callable[[Change], None], rule: Rule) -> None:
    st.session_state.pop("adding", None)
    edit(lambda plan: plan if plan.get(rule.key) else plan.with_rule(rule))
