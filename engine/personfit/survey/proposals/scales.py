"""Blocks become scales: their formats are settled, then their traits and reversed items are found."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from personfit.arrays import MOST_CATEGORIES, Ints
from personfit.errors import InputError, listed
from personfit.survey.column import Answer, Column, answer_of, plain
from personfit.survey.platforms import platforms_of
from personfit.survey.proposals.answers import answers_in
from personfit.survey.proposals.coding import Choice, Coding, Doubt, coding_of, key_of
from personfit.survey.proposals.formats import Format, formats_of
from personfit.survey.proposals.names import REVERSED_NAME
from personfit.survey.proposals.questions import UNSCREENED, Option, Question, Role
from personfit.survey.proposals.traits import judged_rows, reversed_items, trait_clusters
from personfit.survey.scale import check_fittable
from personfit.survey.settings import ScaleSettings, Settings
from personfit.survey.survey import Survey, read_scale
from personfit.survey.table import Table
from personfit.survey.vocabulary import means_no_answer


@dataclass
class Scales:
    """The scales of one table, as they are settled."""

    table: Table
    settings: Settings
    rows: Ints  # that evidence is taken from
    found: dict[str, ScaleSettings] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    passed_over: dict[str, Role] = field(default_factory=dict)

    def settle(self, stated: Mapping[str, ScaleSettings], is_proposed: bool) -> None:
        """Proposed blocks may be split or passed over. Stated scales stay whole, and their faults are errors."""
        ratings = []
        for name, scale in stated.items():
            columns = _columns_of(self.table, name, scale, self.settings)
            single = Format({name: columns}, self.rows, (*self.settings.missing, *scale.missing))
            if len(columns) < 2 or not single.answers.given:
                self.found[name] = scale
            elif scale.categories is not None or scale.key or scale.bins:
                self.found[name] = replace(scale, missing=(*scale.missing, *_worded_non_answers(single, scale)))
            elif doubt := key_of(single):
                self._take(single, Coding(tuple(single.answers.absent), [doubt]), stated, is_proposed)
            else:
                ratings.append(single)
        platforms = platforms_of(self.table.columns)
        skipped = next((platform.skipped for platform in platforms if platform.skipped is not None), None)
        for format in formats_of(ratings):
            declared = [code for platform in platforms for code in platform.missing if code in format.answers.given]
            if declared and min(format.answers.numbers) > -max(format.answers.numbers):
                format = replace(format, missing=(*format.missing, *declared))
            try:
                coding = coding_of(format, skipped)
            except InputError as error:
                self._refuse(format.blocks, error, is_proposed)
                continue
            absent = (*coding.absent, *(code for code in declared if code in format.missing))
            self._take(format, replace(coding, absent=absent), stated, is_proposed)

    def _refuse(self, blocks: Mapping[str, Sequence[Column]], error: InputError, is_proposed: bool) -> None:
        if not is_proposed:
            raise InputError(f"State the `categories` of scale {listed(blocks)}. {error}") from error
        for columns in blocks.values():
            fellows = tuple(column.name for column in columns)
            reason = str(error)[0].lower() + str(error)[1:].rstrip(".")
            self.passed_over |= dict.fromkeys(fellows, Role(UNSCREENED, reason, fellows))

    def _take(self, format: Format, coding: Coding, stated: Mapping[str, ScaleSettings], is_proposed: bool) -> None:
        def changes(block: str, doubt: Doubt, choice: Choice) -> dict[str, Any]:
            others = (other.choices[0] for other in coding.doubts if other is not doubt)
            dropped = [code for taken in (choice, *others) for code in taken.dropped]
            categories = choice.changes.get("categories", ())
            missing = [code for code in (*stated[block].missing, *coding.absent, *dropped) if code not in categories]
            offered = format.offered_in(block, categories) if categories and isinstance(categories, tuple) else None
            return choice.changes | {"missing": tuple(missing)} | ({"categories": offered} if offered else {})

        blocks_of_scales = {}
        for block, columns in format.blocks.items():
            scale = stated[block]
            for doubt in coding.doubts:
                scale = replace(scale, **changes(block, doubt, doubt.choices[0]))
            scale = scale.keeping(scale.items)
            try:
                parts = self._parts(block, scale) if is_proposed else {block: scale}
            except InputError as error:
                self._refuse({block: columns}, error, is_proposed)
                continue
            self.found |= parts
            blocks_of_scales |= dict.fromkeys(parts, block)
        for doubt in coding.doubts if blocks_of_scales else ():
            options = tuple(
                Option(choice.label, {"scales": {n: changes(b, doubt, choice) for n, b in blocks_of_scales.items()}})
                for choice in doubt.choices
            )
            best, subject = doubt.choices[0], f"Scale '{next(iter(blocks_of_scales))}'"
            subject += f", like {listed(list(blocks_of_scales)[1:], 3)}," if len(blocks_of_scales) > 1 else ""
            if doubt.text:
                self.questions.append(
                    Question(f"{subject} {doubt.text}", options, bool(best.dropped or best.changes.get("key")))
                )

    def _parts(self, name: str, scale: ScaleSettings) -> dict[str, ScaleSettings]:
        read = read_scale(self.table, name, scale, self.settings)
        check_fittable(read, None)
        if scale.key:
            return {name: scale}
        traits = trait_clusters(read.codes[self.rows])
        parts = {}
        for number, trait in enumerate(traits, 1):
            part = scale.keeping({scale.items[at] for at in trait})
            turned = reversed_items(read.codes[self.rows][:, trait])
            reverse = tuple(item for item, is_turned in zip(part.items, turned) if is_turned)
            parts[name if len(traits) == 1 else f"{name} ({number})"] = replace(part, reverse=reverse or None)
        return parts


def scales_of(table: Table, settings: Settings, stated: Mapping[str, ScaleSettings], is_proposed: bool) -> Scales:
    """These scales with whatever they leave open, in their order; proposed ones in the order of the file."""
    is_open = any(scale.categories is None and not scale.key and not scale.bins for scale in stated.values())
    scales = Scales(table, settings, _judged_rows(table, stated) if is_open else np.arange(0))
    scales.settle(stated, is_proposed)
    order = (
        sorted(scales.found, key=lambda name: table.position[scales.found[name].items[0]]) if is_proposed else stated
    )
    scales.found = {name: scales.found[name] for name in order}
    return scales


def reverse_of(table: Table, settings: Settings, name: str) -> tuple[str, ...]:
    """The items of that scale that are answered against the others."""
    scale = read_scale(table, name, settings.scales[name], settings)
    turned = reversed_items(scale.codes[_judged_rows(table, settings.scales)])
    return tuple(item for item, is_turned in zip(scale.items, turned) if is_turned)


def recoding_questions(survey: Survey) -> Iterator[Question]:
    """About items that are marked as reversed, by the settings or by their names, but agree with the rest."""
    for name, scale in survey.scales.items():
        stated = survey.settings.scales[name].reverse
        by_name = () if stated is not None else [item for item in scale.items if re.search(REVERSED_NAME, item, re.I)]
        marked = tuple(stated or () if name in survey.recoded else by_name)
        if 0 < len(marked) < len(scale.items) and (stated or not reverse_of(survey.table, survey.settings, name)):
            recoded = survey.settings.scales[name].recoded
            options = (
                Option("Use the answers as they stand", {"scales": {name: {"reverse": (), "recoded": recoded}}}),
                Option(
                    "Turn them back to how they were given, which exposes straight lines",
                    {"scales": {name: {"reverse": (), "recoded": (*recoded, *marked)}}},
                ),
            )
            text = f"In scale '{name}', {listed(marked)} seem to be reversed already. How should they be read?"
            yield Question(text, options)


def _judged_rows(table: Table, scales: Mapping[str, ScaleSettings]) -> Ints:
    items = [item for scale in scales.values() for item in scale.items if item in table.columns]
    return judged_rows([table.columns[item] for item in items], len(table))


def _columns_of(table: Table, name: str, scale: ScaleSettings, settings: Settings) -> list[Column]:
    columns = [table.column(item, f"an item of scale '{name}'") for item in scale.items if item not in settings.checks]
    for column in () if scale.key else columns:
        if sum(isinstance(answer, str) or not 0 <= answer <= 100 for answer in column.counts) > MOST_CATEGORIES:
            raise InputError(
                f"Column '{column.name}' has {len(column.counts):,} different answers, so it is no rating. "
                f"Take it out of scale '{name}'."
            )
    return columns


def _worded_non_answers(format: Format, scale: ScaleSettings) -> list[Answer]:
    """Stated categories leave no room for guessing about codes, but "N/A" still means no answer."""
    stated = scale.categories or scale.key
    lists = stated.values() if isinstance(stated, Mapping) else [stated]
    offered = {plain(answer_of(category)) for categories in lists for category in categories}
    return [
        answer
        for answer in answers_in(format.columns, format.missing).absent
        if plain(answer) not in offered
        if scale.bins
        or scale.key
        or any(means_no_answer(column.labels.get(answer, answer)) for column in format.columns)
    ]
