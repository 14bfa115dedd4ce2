"""Each kind of rule in an exclusion plan: whom it finds, what it needs of the data, and how it is worded."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from personfit.arrays import Bools, Floats, Ints
from personfit.diagnostics.copies import Copies
from personfit.diagnostics.indices import INDICES, ClassicalIndices
from personfit.errors import InputError, did_you_mean
from personfit.survey.column import Answer, Column, answer_of
from personfit.survey.pace import seconds_per_item
from personfit.survey.plan import CUTS, WHOLE_SETS, Plan, Rule
from personfit.survey.repeats import id_sets, repeating, sets_of
from personfit.survey.settings import Settings
from personfit.survey.survey import Survey
from personfit.survey.times import LOWEST_MISSING_CODE
from personfit.verdict.verdicts import ABERRANT, UNDECIDED, GrayZone
from personfit.wording import counted, joined

LAPSE = "blank_after_lapse"
COMPARISONS = dict(zip(CUTS, (operator.lt, operator.le, operator.gt, operator.ge)))
ROUNDING = 1e-9  # 3 of 10 items is a share of 0.3, and 15 s for 10 items is 1.5 s each


class Screened(Protocol):
    """What the rules ask of a screening."""

    @property
    def survey(self) -> Survey: ...
    @property
    def scores(self) -> pd.DataFrame: ...
    @property
    def places(self) -> Floats: ...
    @property
    def indices(self) -> ClassicalIndices: ...
    @property
    def copies(self) -> Copies: ...
    def verdicts(self, zone: GrayZone) -> Ints: ...


@dataclass(frozen=True)
class Turn:
    """The state of things when a rule's turn comes."""

    result: Screened
    verdicts: Ints
    left: Bools  # after the earlier rules
    blanked: Bools  # whose answers after a lapse an earlier rule has blanked

    @property
    def survey(self) -> Survey:
        return self.result.survey


@dataclass(frozen=True)
class Kind:
    title: str
    finds: Callable[[Rule, Turn], Bools]
    words: Callable[[Rule], str]  # what follows "respondents who"
    lacks: Callable[[Rule, Survey], str | None] = lambda rule, survey: None  # why it cannot be applied


def check_plan(plan: Plan, survey: Survey) -> None:
    """Raises an InputError for the first rule that cannot be applied to this survey."""
    for rule in plan:
        if problem := problem_with(rule, survey):
            raise InputError(problem)


def problem_with(rule: Rule, survey: Survey) -> str | None:
    """Why the rule cannot be applied to this survey, if it cannot."""
    cause = KINDS[rule.kind].lacks(rule, survey)
    return cause and f"The plan's rule '{rule.key}' {cause} Change the rule, or drop it."


def applicable(plan: Plan, survey: Survey) -> Plan:
    """The plan without the rules that cannot be applied to this survey."""
    return plan.without(*(rule.key for rule in plan if problem_with(rule, survey)))


def words_for(rule: Rule, settings: Settings) -> str:
    """The rule as it would follow "respondents who". It quotes no id or address."""
    if settings.names_people(rule.subject, rule.listed):
        on = "on" if rule.test == "one_of" else "not on"
        return f"were {on} a list of {counted(len(rule.listed), 'value')} of '{rule.subject}'"
    return KINDS[rule.kind].words(rule)


def title_of(rule: Rule) -> str:
    """The rule's name for a table or a chart."""
    return rule.key if rule.about else KINDS[rule.kind].title


def failed_checks(survey: Survey) -> Ints:
    """How many attention checks each row failed. One that was not answered is not failed."""
    return (survey.checks == 0).sum(axis=1).to_numpy()


def _few_checks(rule: Rule, survey: Survey) -> str | None:
    n_checks = survey.checks.shape[1]
    needed = counted(rule.value, "attention check")
    return f"needs at least {needed}, but the settings name {n_checks or 'none'}." if n_checks < rule.value else None


def _unanswered(survey: Survey) -> Floats:
    return 1 - survey.answered / len(survey.items)


def _in_sets(rule: Rule, turn: Turn, sets: Ints) -> Bools:
    """The first of a set is the first who is left, so a finished second try outlasts an unfinished first."""
    if rule.value == WHOLE_SETS:
        return repeating(sets, turn.survey.excluded == "", spare_first=False)
    return repeating(sets, turn.left)


def _repeated_addresses(rule: Rule, turn: Turn) -> Bools:
    columns = [turn.survey.table.columns[name] for name in turn.survey.addresses]
    return np.any([_in_sets(rule, turn, sets_of(column)) for column in columns], axis=0)


def _sharing(rule: Rule, what: str) -> str:
    return f"shared {what} with {'another' if rule.value == WHOLE_SETS else 'an earlier'} record"


def _lapsed(rule: Rule, turn: Turn) -> Bools:
    scores = turn.result.scores
    if "lapse_onset" not in scores:
        return np.zeros(len(turn.left), bool)
    return ((scores["lapse_probability"] > rule.value) & scores["lapse_onset"].notna()).to_numpy(bool)


def _judged_careless(rule: Rule, turn: Turn) -> Bools:
    """Not those whose careless part has been blanked."""
    verdicts = [ABERRANT] if rule.value == "aberrant" else [ABERRANT, UNDECIDED]
    return np.isin(turn.verdicts, verdicts) & ~turn.blanked


def _meeting_condition(rule: Rule, turn: Turn) -> Bools:
    column = turn.survey.table.columns[rule.subject]
    if rule.test == "repeated":
        return _in_sets(rule, turn, sets_of(column))
    if rule.test in CUTS:
        return COMPARISONS[rule.test](_numbers(column, turn.survey), rule.value)
    return column.holds(rule.value) == (rule.test == "one_of")


def _numbers(column: Column, survey: Survey) -> Floats:
    """A missing code such as -99 is no number. One such as 9 or 99 is, outside the items."""
    if column.name in survey.seconds:
        return survey.seconds[column.name].to_numpy(float)
    is_item = column.name in survey.items
    codes = [code for code in survey.settings.missing if not isinstance(code, str)]
    return column.without([code for code in codes if is_item or not 0 <= code < LOWEST_MISSING_CODE]).numbers()


def _condition_words(rule: Rule) -> str:
    if rule.test == "repeated":
        return _sharing(rule, f"their '{rule.subject}'")
    if rule.test in CUTS:
        return f"had '{rule.subject}' {_cut_words(rule)}"
    values = joined([_value_words(value) for value in rule.value], "or")
    return f"{'had' if rule.test == 'one_of' else 'did not have'} {values} under '{rule.subject}'"


def _value_words(value: Answer) -> str:
    return f"'{value}'" if isinstance(value, str) and value else str(value) or "a blank"


def _cut_words(rule: Rule) -> str:
    return f"{rule.test.replace('_', ' ')} {rule.value:.10g}"


def _column_problem(rule: Rule, survey: Survey) -> str | None:
    columns = survey.table.columns
    if rule.subject not in columns:
        return f"names the column '{rule.subject}', which the file lacks.{did_you_mean(rule.subject, columns)}"
    column = columns[rule.subject]
    held = {isinstance(answer, str) for answer in [*column.counts, *column.labels.values()]}
    if rule.test in CUTS and column.counts and np.isnan(_numbers(column, survey)).all():
        return f"compares '{rule.subject}' with a number, but that column holds no numbers."
    if rule.test in ("one_of", "none_of") and held:
        wanted = {isinstance(answer_of(value), str) for value in rule.value if value != ""}
        if wanted and not wanted & held:
            asked, found = ("text", "numbers") if True in wanted else ("numbers", "text")
            return f"looks for {asked} under '{rule.subject}', but that column holds only {found}."
    return None


def unknown_index(rule: Rule) -> str | None:
    """What is wrong with a rule on a classical index, if that does not exist."""
    if rule.subject in INDICES:
        return None
    return f"names '{rule.subject}', which is no classical index.{did_you_mean(rule.subject, INDICES)}"


def _past_cutoff(rule: Rule, turn: Turn) -> Bools:
    return COMPARISONS[rule.test](turn.result.indices.values[rule.subject].to_numpy(), rule.value)


def _index_words(rule: Rule) -> str:
    index = INDICES.get(rule.subject)
    name = f"{index.label} ({index.source.replace(' (', ', ').replace(')', '')})" if index else rule.subject
    return f"scored {_cut_words(rule)} on {name}"


KINDS: dict[str, Kind] = {
    "checks_failed": Kind(
        "Failed checks",
        lambda rule, turn: failed_checks(turn.survey) >= rule.value,
        lambda rule: f"failed at least {counted(rule.value, 'attention check')}",
        _few_checks,
    ),
    "seconds_per_item": Kind(
        "Speed",
        lambda rule, turn: seconds_per_item(turn.survey) <= rule.value + ROUNDING,
        lambda rule: f"took {rule.value:g} second{'' if rule.value == 1 else 's'} or less per item",
        lambda rule, survey: None if survey.seconds.shape[1] else "needs response times, but there are none.",
    ),
    "unfinished": Kind(
        "Unfinished",
        lambda rule, turn: _unanswered(turn.survey) >= rule.value - ROUNDING,
        lambda rule: f"left {'all' if rule.value == 1 else f'{100 * rule.value:g}% or more'} of the items unanswered",
    ),
    "copies": Kind(
        "Copies",
        lambda rule, turn: _in_sets(rule, turn, turn.result.copies.first),
        lambda rule: _sharing(rule, "all or nearly all of their answers"),
    ),
    "repeated_id": Kind(
        "Repeated id",
        lambda rule, turn: _in_sets(rule, turn, id_sets(turn.survey)),
        lambda rule: _sharing(rule, "their id"),
        lambda rule, survey: None if survey.settings.id else "needs an id column, but the settings name none.",
    ),
    "repeated_address": Kind(
        "Repeated address",
        _repeated_addresses,
        lambda rule: _sharing(rule, "their IP or e-mail address"),
        lambda rule, survey: None if survey.addresses else "needs a column of IP or e-mail addresses, but found none.",
    ),
    "column": Kind("A condition on a column", _meeting_condition, _condition_words, _column_problem),
    "index": Kind("A classical index", _past_cutoff, _index_words, lambda rule, survey: unknown_index(rule)),
    LAPSE: Kind(
        "Blank after a lapse",
        _lapsed,
        lambda rule: f"stopped attending part way with a probability above {rule.value:g}",
    ),
    "verdict": Kind(
        "The verdict",
        _judged_careless,
        lambda rule: f"were classed as {'aberrant' if rule.value == 'aberrant' else 'aberrant or undecided'}",
    ),
}
