"""Changes to the settings that touch more than one key."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from personfit.errors import InputError
from personfit.survey.column import plain
from personfit.survey.proposals.answers import MOST_ANSWERS, answers_in
from personfit.survey.proposals.names import scale_names, stems_of
from personfit.survey.proposals.propose import Proposal, completed_scale
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.proposals.scales import reverse_of
from personfit.survey.proposals.timers import unit_of
from personfit.survey.settings import ROLES, ScaleSettings, Settings
from personfit.survey.table import Table

CHOSEN_ROLES = ("item", "time", "check", *ROLES, "other")  # that a user can give a column


def with_scale(settings: Settings, name: str, scale: ScaleSettings, replacing: str | None) -> Settings:
    """An item belongs to one scale, so it leaves any other. A scale that is left with one item goes."""
    if not name or (name != replacing and name in settings.scales):
        raise InputError("Give the scale a name that no other scale has.")
    rest = _scales_without(settings, scale.items)
    scales = {name if other == replacing else other: rest.get(other) for other in settings.scales} | {name: scale}
    return replace(settings, scales={other: kept for other, kept in scales.items() if kept})


def with_role(table: Table, settings: Settings, name: str, role: str, fellows: Sequence[str] = ()) -> Proposal:
    """The settings in which that column has one of `CHOSEN_ROLES` and no other, with the questions that this raises.

    A new item brings its `fellows` that have no role yet. Alone, it joins the nearest scale that has its answers.
    """
    settings = _without_column(settings, name)
    if role == "item":
        used = set(settings.named_columns)
        items = tuple(other for other in fellows if other not in used)
        return _with_new_scale(table, settings, items) if len(items) > 1 else _with_item(table, settings, name)
    if role == "time":
        unit = unit_of(table, name, sum(len(scale.items) for scale in settings.scales.values()))
        units = {**settings.units, name: unit} if unit != "s" else settings.units
        return Proposal(replace(settings, times=(*settings.times, name), units=units))
    if role == "check":
        answers = answers_in([table.columns[name]], settings.missing).given.most_common(MOST_ANSWERS)
        if not answers:
            raise InputError(f"'{name}' holds no answers, so it cannot be an attention check.")
        options = tuple(Option(str(answer), {"checks": {**settings.checks, name: (answer,)}}) for answer, _ in answers)
        question = Question(f"Which answer passes the attention check '{name}'?", options)
        return Proposal(question.answered(settings, 0), (question,))
    named: dict[str, Any] = {role: name} if role in ROLES else {}
    return Proposal(replace(settings, **named))


def _scales_without(settings: Settings, items: Collection[str]) -> dict[str, ScaleSettings]:
    rest = {name: scale.keeping(set(scale.items) - set(items)) for name, scale in settings.scales.items()}
    return {name: scale for name, scale in rest.items() if len(scale.items) > 1}


def _without_column(settings: Settings, name: str) -> Settings:
    scales = _scales_without(settings, [name])
    if settings.scales and not scales:
        raise InputError(f"Without '{name}' no scale would be left to screen.")
    gone = {name, *(end for end, start in settings.since.items() if start == name)}
    changes: dict[str, Any] = {role: "" for role in ROLES if getattr(settings, role) == name}
    for key in ("checks", "exclude", "pages", "units", "since"):
        changes[key] = {column: value for column, value in getattr(settings, key).items() if column not in gone}
    return replace(
        settings,
        scales=scales,
        times=tuple(timer for timer in settings.times if timer not in gone),
        positions={item: column for item, column in settings.positions.items() if column != name},
        **changes,
    )


def _with_new_scale(table: Table, settings: Settings, items: tuple[str, ...]) -> Proposal:
    columns = [table.columns[item] for item in items]
    stems = set(stems_of(columns))
    choices = scale_names(stems.pop() if len(stems) == 1 else "", columns)
    name = next((choice for choice in choices if choice not in settings.scales), f"{choices[-1]} (added)")
    return completed_scale(table, with_scale(settings, name, ScaleSettings(items), None), name)


def _with_item(table: Table, settings: Settings, item: str) -> Proposal:
    answers = answers_in([table.columns[item]], settings.missing)

    def has_room(scale: ScaleSettings) -> bool:
        offered = {*map(plain, scale.categories or ()), *map(plain, scale.missing)}
        return answers.is_slider if scale.bins else not scale.key and set(map(plain, answers.given)) <= offered

    def distance(name: str) -> int:
        return min(abs(table.position[other] - table.position[item]) for other in settings.scales[name].items)

    name = min((name for name, scale in settings.scales.items() if has_room(scale)), key=distance, default=None)
    if name is None or not answers.given:
        raise InputError(f"No scale has the answers of '{item}'. Add it to one, or make a new one, under Scales.")
    old = settings.scales[name]
    items = tuple(sorted((*old.items, item), key=table.position.__getitem__))
    scale = replace(old, items=items, missing=tuple(dict.fromkeys((*old.missing, *answers.absent))))
    against = reverse_of(table, with_scale(settings, name, scale, name), name)
    # The scale keeps the direction that it has, whichever the correlations would give it.
    is_flipped = (old.items[0] in against) != (old.items[0] in (old.reverse or ()))
    if (item in against) != is_flipped and against:
        scale = replace(scale, reverse=(*(old.reverse or ()), item))
    return Proposal(with_scale(settings, name, scale, name))
