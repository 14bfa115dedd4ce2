"""Settings for a table: what was stated, and a proposal for the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from personfit.arrays import MOST_CATEGORIES, Bools, evenly
from personfit.errors import InputError, listed
from personfit.survey.proposals import roles
from personfit.survey.proposals.answers import answers_in
from personfit.survey.proposals.blocks import REVERSED_NAME, blocks_of, families_left, namesakes_left
from personfit.survey.proposals.checks import attention_checks
from personfit.survey.proposals.coding import Block, settle, shows_an_order
from personfit.survey.proposals.exclusions import exclusions
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.proposals.timers import timers
from personfit.survey.scale import Scale, check_fittable
from personfit.survey.settings import ScaleSettings, Settings
from personfit.survey.structure import correlations, factor_loadings, trait_clusters
from personfit.survey.survey import Survey, read_scale
from personfit.survey.table import Table
from personfit.survey.vocabulary import is_blank, order_of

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

    is_open = stated.leaves_open
    group = roles.group_column(table) if is_open("group") else stated.group
    cluster = roles.cluster_column(table) if is_open("cluster") else stated.cluster
    weight = roles.weight_column(table) if is_open("weight") else None
    checks, about_checks = attention_checks(table) if is_open("checks") else (stated.checks, None)
    taken = {settings.id, weight.name if weight else stated.weight, group, cluster, *stated.times, *checks}
    settings = replace(settings, group=group, cluster=cluster, checks=checks)
    scales, questions, notes = _scales(table, set(filter(None, taken)), settings)

    items = [item for scale in scales.values() for item in scale.items]
    answered = has_any_answer(table, replace(settings, scales=scales))
    times = timers(table, {*items, *checks}) if is_open("times") else stated.times
    exclude, about_consent = exclusions(table, answered) if is_open("exclude") else (stated.exclude, [])
    settings = replace(settings, scales=scales, times=times, exclude=exclude)
    if weight:
        assessed = answered & ~np.any([table.column(n, "a mark").holds(own) for n, own in exclude.items()], axis=0)
        questions.append(roles.weight_question(weight, assessed))
        settings = questions[-1].answered(settings, 0)
    return Proposal(settings, (*questions, *about_consent, *filter(None, [about_checks])), tuple(notes))


def completed_scale(table: Table, settings: Settings, name: str) -> Proposal:
    """The settings with whatever that scale leaves open proposed, and the questions that this raises."""
    scale, questions = _settle_stated(table, name, settings)
    if scale.reverse is None and not scale.key:
        scale = replace(scale, reverse=reversed_items(read_scale(table, name, scale, settings)))
    return Proposal(replace(settings, scales={**settings.scales, name: scale}), tuple(questions))


def has_any_answer(table: Table, settings: Settings) -> Bools:
    blanks = [
        table.columns[item].without([*settings.missing, *scale.missing]).holds([""])
        for scale in settings.scales.values()
        for item in scale.items
    ]
    return ~np.all(blanks, axis=0) if blanks else np.ones(len(table), bool)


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
                Option("Use the answers as they stand", {"scales": {name: {"reverse": ()}}}),
                Option(
                    "Turn them back to how they were given, which exposes straight lines",
                    {"scales": {name: {"reverse": (), "recoded": marked}}},
                ),
            )
            yield Question(
                f"In scale '{name}', {listed(marked)} seem to be reversed already. How should they be read?",
                options,
            )


def _settle_stated(table: Table, name: str, stated: Settings) -> tuple[ScaleSettings, list[Question]]:
    scale = stated.scales[name]
    columns = [table.column(item, f"an item of scale '{name}'") for item in scale.items if item not in stated.checks]
    for column in () if scale.key else columns:
        beyond_a_slider = sum(isinstance(answer, str) or not 0 <= answer <= 100 for answer in column.counts)
        if beyond_a_slider > MOST_CATEGORIES:
            raise InputError(
                f"Column '{column.name}' has {len(column.counts):,} different answers, so it is no rating. "
                f"Take it out of scale '{name}'."
            )
    return settle(Block(name, columns, scale, stated.missing)) if len(columns) > 1 else (scale, [])


def _scales(
    table: Table, taken: set[str], settings: Settings
) -> tuple[dict[str, ScaleSettings], list[Question], list[str]]:
    """With notes on what was passed over, and on what was read as no answer."""
    blocks = blocks_of(table, taken, settings.missing)
    orders = [order_of(own.words) for own in map(answers_in, blocks.values()) if not own.is_numeric]
    siblings = [order for order in orders if order]
    scales, questions, notes = {}, [], []
    for name, columns in blocks.items():
        block = Block(name, columns, ScaleSettings(tuple(c.name for c in columns)), settings.missing, siblings)
        try:
            own, asked = settle(block)
            scale = read_scale(table, name, own, settings)
            check_fittable(scale, None)
        except InputError as error:
            notes.append(f"'{name}' was not proposed as a scale. {error}")
            continue
        if isinstance(own.categories, tuple) and not shows_an_order(replace(block, scale=own), own.categories):
            notes.append(f"'{name}' was not proposed as a scale, since its answers show no order.")
            continue
        # A block with an open question stays whole, so that one answer settles it.
        traits = [np.arange(len(columns))] if asked else trait_clusters(evenly(scale.codes, JUDGED_ROWS))
        for number, trait in enumerate(traits, 1):
            part = own.keeping([own.items[at] for at in trait])
            reverse = reversed_items(replace(scale, items=part.items, codes=scale.codes[:, trait]))
            scales[name if len(traits) == 1 else f"{name} ({number})"] = replace(part, reverse=reverse)
        questions += asked
    used = {*taken, *(column.name for own in blocks.values() for column in own)}
    if passed := namesakes_left(table, {item for scale in scales.values() for item in scale.items}, used):
        notes.append(f"The scales leave out {listed(passed, 8)}, whose answers look unlike the other items'.")
    if passed := families_left(table, used):
        notes.append(
            f"The columns of {listed(passed, 8)} hold fractions or many values. If "
            "they are ratings, add them as scales."
        )
    if absent := list(dict.fromkeys(code for scale in scales.values() for code in scale.missing if not is_blank(code))):
        notes.append(f"{listed(absent, 8)} {'was' if len(absent) == 1 else 'were'} read as no answer.")
    return scales, questions, notes


def reversed_items(scale: Scale) -> tuple[str, ...] | None:
    """Those that load against most of the others. A weak item takes its side too, or its key would bound it wrongly."""
    codes = evenly(scale.codes, JUDGED_ROWS)
    loadings = factor_loadings(correlations(codes), 1)[:, 0]
    loadings *= np.sign(np.sign(loadings).sum() or loadings[0])
    is_clear = loadings.min() < -max(0.2, 3 / np.sqrt(len(codes)))
    return tuple(item for item, loading in zip(scale.items, loadings) if loading < 0) if is_clear else None
