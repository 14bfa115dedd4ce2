"""Settings for a table: what was stated, and a proposal for the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

import numpy as np

from personfit.arrays import Bools
from personfit.errors import InputError, did_you_mean, listed
from personfit.survey.proposals import design
from personfit.survey.proposals.blocks import sorted_columns
from personfit.survey.proposals.checks import attention_checks
from personfit.survey.proposals.exclusions import exclusions
from personfit.survey.proposals.questions import UNSCREENED, Question, Role
from personfit.survey.proposals.scales import reverse_of, scales_of
from personfit.survey.proposals.timers import paradata_of
from personfit.survey.settings import ScaleSettings, Settings
from personfit.survey.table import Table
from personfit.survey.vocabulary import is_blank
from personfit.wording import counted


@dataclass(frozen=True)
class Proposal:
    settings: Settings
    questions: tuple[Question, ...] = ()
    notes: tuple[str, ...] = ()
    passed_over: Mapping[str, Role] = field(default_factory=dict)  # why columns were given no part


def propose(table: Table, stated: Settings) -> Proposal:
    """Settings that list their scales' items are taken as complete, but for the id and each scale's categories."""
    is_complete = any(scale.items for scale in stated.scales.values())
    settings = stated if stated.id == "" or (stated.id and is_complete) else design.with_id(table, stated)
    if is_complete:
        scales = scales_of(table, settings, stated.scales, is_proposed=False)
        return Proposal(replace(settings, scales=scales.found), tuple(scales.questions))
    return _amended(_proposal(table, replace(settings, scales={})), stated.scales)


def completed_scale(table: Table, settings: Settings, name: str) -> Proposal:
    """The settings with whatever that scale leaves open proposed, and the questions that this raises."""
    scales = scales_of(table, settings, {name: settings.scales[name]}, is_proposed=False)
    scale = scales.found[name]
    settings = replace(settings, scales={**settings.scales, name: scale})
    if scale.reverse is None and not scale.key:
        scale = replace(scale, reverse=reverse_of(table, settings, name) or None)
    return Proposal(replace(settings, scales={**settings.scales, name: scale}), tuple(scales.questions))


def has_any_answer(table: Table, settings: Settings) -> Bools:
    """The rows that answer some item."""
    answered = np.zeros(len(table), bool) if settings.scales else np.ones(len(table), bool)
    for scale in settings.scales.values():
        for item in scale.items:
            column = table.columns[item]
            rows = np.flatnonzero(~answered)
            unsure = replace(column, index=column.index[rows])
            answered[rows] = ~unsure.holds(["", *settings.missing, *scale.missing, *column.missing])
    return answered


def _proposal(table: Table, settings: Settings) -> Proposal:
    is_open = settings.leaves_open
    weight = design.weight_column(table) if is_open("weight") else None
    checks, about_checks = attention_checks(table) if is_open("checks") else (settings.checks, None)
    settings = replace(settings, checks=checks)
    paradata = paradata_of(table)
    taken = {*settings.named_columns, *settings.design_columns(table.columns), *paradata.passed_over}
    taken |= {weight.name} if weight else set()
    sorting = sorted_columns(table, taken, settings.missing)
    blocks = {name: ScaleSettings(tuple(column.name for column in block)) for name, block in sorting.blocks.items()}
    scales = scales_of(table, settings, blocks, is_proposed=True)
    settings = design.with_groups(table, paradata.added_to(replace(settings, scales=scales.found)))

    answered = has_any_answer(table, settings)
    questions = scales.questions
    if is_open("exclude"):
        marks, about_consent = exclusions(table, answered)
        settings = replace(settings, exclude=marks)
        questions = questions + about_consent
    if weight:
        for name, values in settings.exclude.items():
            answered &= ~table.column(name, "a mark of rows to exclude").holds(values)
        questions.append(design.weight_question(weight, answered))
        settings = questions[-1].answered(settings, 0)
    passed_over = {**paradata.passed_over, **sorting.passed_over, **scales.passed_over}
    notes = _notes(table, settings, passed_over)
    return Proposal(settings, (*questions, *filter(None, [about_checks])), notes, passed_over)


def _notes(table: Table, settings: Settings, passed_over: Mapping[str, Role]) -> tuple[str, ...]:
    notes = []
    used = set(settings.named_columns)
    left = [name for name in table.columns if name in passed_over and name not in used]
    if ratings := [name for name in left if passed_over[name].role == UNSCREENED]:
        ratings.sort(key=lambda name: -len(passed_over[name].fellows))
        named = listed((name if len(name) < 40 else f"{name[:39]}…" for name in ratings), 6)
        reasons = {passed_over[name].reason for name in ratings}
        why = reasons.pop() if len(reasons) == 1 else "the table of columns says why"
        notes.append(f"{counted(len(ratings), 'column')} may hold ratings but will not be screened: {named} ({why}).")
    codes = (code for scale in settings.scales.values() for code in scale.missing if code not in scale.spellings)
    if absent := [code for code in dict.fromkeys(codes) if not is_blank(code) and len(str(code)) < 40]:
        notes.append(f"{listed(absent, 8)} {'was' if len(absent) == 1 else 'were'} read as no answer.")
    return tuple(notes)


def _amended(proposal: Proposal, amendments: Mapping[str, ScaleSettings]) -> Proposal:
    """Scales that are stated without items change the proposed ones of their names, and settle their questions."""
    scales = dict(proposal.settings.scales)
    settled = {}
    for name, amendment in amendments.items():
        if name not in scales:
            raise InputError(
                f"Scale '{name}' has no items, and none of that name was found.{did_you_mean(name, scales)}"
            )
        values = {key.name: getattr(amendment, key.name) for key in fields(amendment)}
        settled[name] = {key: value for key, value in values.items() if value != getattr(ScaleSettings(), key)}
        instead = {"key": (), "bins": None} if amendment.categories else {}
        offered = amendment.categories or ()
        missing = tuple(code for code in scales[name].missing if code not in offered)
        scales[name] = replace(scales[name], **{**instead, "missing": missing, **settled[name]})

    def is_settled(question: Question) -> bool:
        by_scale = [option.changes.get("scales", {}) for option in question.options]
        keys = {name: {key for changes in by_scale for key in changes[name]} for name in question.scales}
        return bool(keys) and all(
            (keys[name] - {"missing"} or {"missing"}) & settled.get(name, {}).keys() for name in keys
        )

    questions = tuple(question for question in proposal.questions if not is_settled(question))
    return replace(proposal, settings=replace(proposal.settings, scales=scales), questions=questions)
