"""Settings for a table: what was stated, and a proposal for the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from personfit.arrays import evenly
from personfit.errors import InputError, listed
from personfit.survey.column import Column
from personfit.survey.proposals import roles
from personfit.survey.proposals.answers import answers_in
from personfit.survey.proposals.blocks import REVERSED_NAME, blocks_of
from personfit.survey.proposals.coding import Block, settle, shows_an_order
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.scale import Scale, check_fittable
from personfit.survey.settings import ScaleSettings, Settings
from personfit.survey.structure import correlations, factor_loadings, trait_clusters
from personfit.survey.survey import Survey, read_scale
from personfit.survey.table import Table
from personfit.survey.vocabulary import is_blank, places_of

JUDGED_ROWS = 10_000


@dataclass(frozen=True)
class Proposal:
    settings: Settings
    questions: tuple[Question, ...]
    notes: tuple[str, ...] = ()  # on blocks that were not proposed, and on what was read as no answer


def propose(table: Table, stated: Settings) -> Proposal:
    """Settings that name their scales are taken as complete, but for the id and each scale's categories."""
    settings = stated if stated.id is not None else replace(stated, id=roles.id_column(table))
    if stated.scales:
        settled = {name: _settle_stated(table, name, stated) for name in stated.scales}
        scales = {name: scale for name, (scale, _) in settled.items()}
        return Proposal(replace(settings, scales=scales), tuple(q for _, asked in settled.values() for q in asked))

    finders = {"weight": roles.weight_column, "group": roles.group_column, "cluster": roles.cluster_column}
    found = {role: find(table) for role, find in finders.items() if getattr(stated, role) is None}
    checks, guessed = (stated.checks, []) if stated.checks else roles.attention_checks(table)
    settings = replace(settings, checks=checks, **found)  # type: ignore[arg-type]
    taken = {settings.id, settings.weight, settings.group, settings.cluster, *settings.times, *checks}
    scales, questions, passed_over = _scales(
        table, blocks_of(table, set(filter(None, taken)), stated.missing), settings
    )
    items = [item for scale in scales.values() for item in scale.items]
    answered = (
        np.any([_has_answer(table.columns[item]) for item in items], axis=0) if items else np.ones(len(table), bool)
    )
    settings = replace(
        settings,
        scales=scales,
        times=stated.times or roles.timers(table, {*items, *checks}),
        exclude=stated.exclude or roles.exclusions(table, answered),
    )
    if found.get("weight"):
        options = Option("Yes", {"weight": settings.weight}), Option("No, fit without weights", {"weight": ""})
        questions.append(Question(f"Is '{settings.weight}' the survey weight?", options))
    for name in () if stated.exclude else settings.exclude:
        if (
            roles.is_consent(table.columns[name])
            and (n := int((answered & roles.has(table.columns[name], settings.exclude[name])).sum())) > 5
        ):
            others = {other: marks for other, marks in settings.exclude.items() if other != name}
            options = (
                Option("Yes, do not assess them", {"exclude": settings.exclude}),
                Option("No", {"exclude": others}),
            )
            questions.append(
                Question(
                    (
                        f"{n:,} people with {listed(settings.exclude[name])} under '{name}' answered "
                        "the questions. Did they refuse consent?"
                    ),
                    options,
                )
            )
    if absent := list(dict.fromkeys(code for scale in scales.values() for code in scale.missing if not is_blank(code))):
        passed_over.append(f"{listed(absent, 8)} {'was' if len(absent) == 1 else 'were'} read as no answer.")
    if guessed:
        passing = ", ".join(f"{checks[name][0]} on '{name}'" for name in guessed)
        sure = {name: answers for name, answers in checks.items() if name not in guessed}
        options = Option("Yes", {"checks": checks}), Option("No, leave these checks out", {"checks": sure})
        questions.append(
            Question(
                f"The file does not say which answers pass its attention checks. Is it the commonest: {passing}?",
                options,
            )
        )
    return Proposal(settings, tuple(questions), tuple(passed_over))


def recoding_questions(survey: Survey) -> Iterator[Question]:
    """About items that are marked as reversed, by the settings or by their names, but agree with the rest."""
    for name, scale in survey.scales.items():
        stated = survey.settings.scales[name]
        by_name = (
            tuple(item for item in scale.items if re.search(REVERSED_NAME, item, re.I))
            if stated.reverse is None
            else ()
        )
        marked = stated.reverse if name in survey.recoded else by_name
        if marked and len(marked) < len(scale.items) and (name in survey.recoded or not reversed_items(scale)):
            options = (
                Option("Use the answers as they stand", {"reverse": ()}),
                Option(
                    "Turn them back to how they were given, which exposes straight lines",
                    {"reverse": (), "recoded": marked},
                ),
            )
            yield Question(
                f"In scale '{name}', {listed(marked)} seem to be reversed already. How should they be read?",
                options,
                name,
            )


def _settle_stated(table: Table, name: str, stated: Settings) -> tuple[ScaleSettings, list[Question]]:
    scale = stated.scales[name]
    columns = [table.column(item, f"an item of scale '{name}'") for item in scale.items if item not in stated.checks]
    return settle(Block(name, columns, scale, stated.missing)) if len(columns) > 1 else (scale, [])


def _scales(
    table: Table, blocks: dict[str, list[Column]], settings: Settings
) -> tuple[dict[str, ScaleSettings], list[Question], list[str]]:
    wordings = [
        places_of(answers.words) for answers in (answers_in(own) for own in blocks.values()) if not answers.is_numeric
    ]
    siblings = [tuple(sorted(places, key=places.__getitem__)) for places in wordings if places]
    scales, questions, passed_over = {}, [], []
    for name, columns in blocks.items():
        block = Block(
            name, columns, ScaleSettings(tuple(column.name for column in columns)), settings.missing, siblings
        )
        try:
            own, asked = settle(block)
            scale = read_scale(table, name, own, settings)
            check_fittable(scale, None)
        except InputError as error:
            passed_over.append(f"'{name}' was not proposed as a scale. {error}")
            continue
        if isinstance(own.categories, tuple) and not shows_an_order(replace(block, scale=own), own.categories):
            passed_over.append(f"'{name}' was not proposed as a scale, since its answers show no order.")
            continue
        codes = evenly(scale.codes, JUDGED_ROWS)
        # A block with an open question stays whole, so that one answer settles it.
        parts = [np.arange(len(columns))] if asked else trait_clusters(codes)
        for number, part in enumerate(parts, 1):
            items = tuple(own.items[at] for at in part)
            categories = (
                {item: own.categories[item] for item in items} if isinstance(own.categories, dict) else own.categories
            )
            if isinstance(categories, dict) and len(set(categories.values())) == 1:
                categories = categories[items[0]]
            scales[name if len(parts) == 1 else f"{name} ({number})"] = replace(
                own,
                items=items,
                categories=categories,
                reverse=reversed_items(replace(scale, items=items, codes=codes[:, part])),
            )
        questions += asked
    return scales, questions, passed_over


def reversed_items(scale: Scale) -> tuple[str, ...] | None:
    """Those that load against most of the others. A weak item takes its side too, or its key would bound it wrongly."""
    codes = evenly(scale.codes, JUDGED_ROWS)
    loadings = factor_loadings(correlations(codes), 1)[:, 0]
    loadings *= np.sign(np.sign(loadings).sum() or loadings[0])
    is_clear = loadings.min() < -max(0.2, 3 / np.sqrt(len(codes)))
    return tuple(item for item, loading in zip(scale.items, loadings) if loading < 0) if is_clear else None


def _has_answer(column: Column) -> np.ndarray:
    return column.spread([answer != "" for answer in column.answers], False, bool)
