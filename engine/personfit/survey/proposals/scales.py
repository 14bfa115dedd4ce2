"""Blocks become scales: their formats are settled, then their traits and reversed items are found."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from personfit.arrays import MOST_CATEGORIES, Ints
from personfit.caching import computed
from personfit.errors import InputError, listed
from personfit.survey.column import Column
from personfit.survey.platforms import platforms_of
from personfit.survey.proposals.coding import coding_of, key_of, stated_coding
from personfit.survey.proposals.doubts import Choice, Coding
from personfit.survey.proposals.formats import Format, formats_of
from personfit.survey.proposals.names import REVERSED_NAME
from personfit.survey.proposals.questions import UNSCREENED, Option, Question, Role
from personfit.survey.proposals.traits import judged_rows, reversed_items, trait_clusters
from personfit.survey.scale import check_fittable
from personfit.survey.settings import ScaleSettings, Settings, shared_or_by_item
from personfit.survey.survey import Survey, read_scale
from personfit.survey.table import Table

MOST_PROPOSED_CATEGORIES = 21


@dataclass
class Scales:
    """The scales of one table, as they are settled."""

    table: Table
    settings: Settings
    stated: Mapping[str, ScaleSettings]
    is_proposed: bool  # blocks may then be split or passed over; stated scales stay whole, and their faults are errors
    found: dict[str, ScaleSettings] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    passed_over: dict[str, Role] = field(default_factory=dict)

    @computed
    def rows(self) -> Ints:
        """Those that evidence is taken from, if any is needed."""
        is_open = any(scale.categories is None and not scale.key and not scale.bins for scale in self.stated.values())
        return _judged_rows(self.table, self.stated) if is_open else np.arange(0)

    def settle(self) -> None:
        ratings = []
        for name, scale in self.stated.items():
            columns = _columns_of(self.table, name, scale, self.settings)
            missing = (*self.settings.missing, *scale.missing, *scale.spellings)
            single = Format({name: columns}, self.rows, missing, is_stated=not self.is_proposed)
            if len(columns) < 2 or not single.answers.given:
                self.found[name] = scale
            elif scale.categories is not None or scale.key or scale.bins:
                self._take(single, stated_coding(single, scale))
            elif doubt := key_of(single):
                self._take(single, Coding(tuple(single.answers.absent), [doubt]))
            else:
                ratings.append(single)
        self._settle_ratings(ratings)

    def _settle_ratings(self, ratings: list[Format]) -> None:
        platforms = platforms_of(self.table.columns)
        skipped = next((platform.skipped for platform in platforms if platform.skipped is not None), None)
        for format in formats_of(ratings):
            declared = [code for platform in platforms for code in platform.missing if code in format.answers.given]
            if declared and min(format.answers.numbers) > -max(format.answers.numbers):
                format = replace(format, missing=(*format.missing, *declared))
            try:
                coding = coding_of(format, skipped)
            except InputError as error:
                self._refuse(format.blocks, error)
                continue
            absent = (*coding.absent, *(code for code in declared if code in format.missing))
            self._take(format, replace(coding, absent=absent))

    def _refuse(self, blocks: Mapping[str, Sequence[Column]], error: InputError) -> None:
        if not self.is_proposed:
            raise InputError(f"State the `categories` of scale {listed(blocks)}. {error}") from error
        for columns in blocks.values():
            fellows = tuple(column.name for column in columns)
            reason = str(error)[0].lower() + str(error)[1:].rstrip(".")
            self.passed_over |= dict.fromkeys(fellows, Role(UNSCREENED, reason, fellows))

    def _take(self, format: Format, coding: Coding) -> None:
        blocks_of_scales: dict[str, str] = {}
        for block, columns in format.blocks.items():
            scale = replace(self.stated[block], **_changes(format, coding, block, self.stated[block], coding.best))
            try:
                parts = self._parts(block, scale) if self.is_proposed else {block: scale}
            except InputError as error:
                self._refuse({block: columns}, error)
                continue
            self.found |= parts
            blocks_of_scales |= dict.fromkeys(parts, block)
        self._ask(format, coding, blocks_of_scales)

    def _ask(self, format: Format, coding: Coding, blocks_of_scales: Mapping[str, str]) -> None:
        for at, doubt in enumerate(coding.doubts):
            if not (doubt.text and blocks_of_scales):
                continue
            options = []
            for choice in doubt.choices:
                choices = [*coding.best[:at], choice, *coding.best[at + 1 :]]
                changes = {
                    block: _changes(format, coding, block, self.stated[block], choices) for block in format.blocks
                }
                keys = [*choice.changes, "missing"]
                by_scale = {
                    name: {key: changes[block][key] for key in keys} for name, block in blocks_of_scales.items()
                }
                options.append(Option(choice.label, {"scales": by_scale}))
            first, *others = blocks_of_scales
            subject = f"Scale '{first}'" + (f", like {listed(others, 3)}," if others else "")
            self.questions.append(Question(f"{subject} {doubt.text}", tuple(options), doubt.needs_consent))

    def _parts(self, name: str, scale: ScaleSettings) -> dict[str, ScaleSettings]:
        read = read_scale(self.table, name, scale, self.settings)
        check_fittable(read, None)
        if read.n_categories.max() > MOST_PROPOSED_CATEGORIES:
            raise InputError(f"Its block has {read.n_categories.max()} different answers.")
        if scale.key:
            return {name: scale}
        codes = read.codes[self.rows]
        traits = trait_clusters(codes)
        parts = {}
        for number, trait in enumerate(traits, 1):
            part = scale.keeping({scale.items[at] for at in trait})
            turned = reversed_items(codes[:, trait])
            reverse = tuple(item for item, is_turned in zip(part.items, turned) if is_turned)
            parts[name if len(traits) == 1 else f"{name} ({number})"] = replace(part, reverse=reverse or None)
        return parts


def _changes(
    format: Format, coding: Coding, block: str, stated: ScaleSettings, choices: list[Choice]
) -> dict[str, Any]:
    """What these choices, one for each doubt, make of a block's settings."""
    changes = {key: value for choice in choices for key, value in choice.changes.items()}
    categories = changes.get("categories", ())
    if isinstance(categories, Mapping):
        changes["categories"] = shared_or_by_item(
            {column.name: categories[column.name] for column in format.blocks[block]}
        )
    elif categories:
        changes["categories"] = format.offered_in(block, categories)
    if "spellings" in changes:
        changes["spellings"] = {**stated.spellings, **changes["spellings"]}
    absent = (*coding.absent, *(code for choice in choices for code in choice.dropped))
    return changes | {"missing": (*stated.missing, *(code for code in absent if code not in categories))}


def scales_of(table: Table, settings: Settings, stated: Mapping[str, ScaleSettings], is_proposed: bool) -> Scales:
    """These scales with whatever they leave open, in their order; proposed ones in the order of the file."""
    scales = Scales(table, settings, stated, is_proposed)
    scales.settle()
    order = list(stated)
    if is_proposed:
        order = sorted(scales.found, key=lambda name: table.position[scales.found[name].items[0]])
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
