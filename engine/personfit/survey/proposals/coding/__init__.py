"""A block's categories and missing codes, with a question wherever the file cannot settle them.

Each step looks at the block and returns changes to its settings, a question whose best answer is such
changes, or nothing. `settle` applies them in turn.
"""

from collections.abc import Callable
from dataclasses import replace

from personfit.survey.proposals.coding.block import Block, Step
from personfit.survey.proposals.coding.no_answers import (
    ask_about_dont_know,
    ask_about_skip_code,
    ask_about_strays,
    find_no_answers,
    find_worded_no_answers,
)
from personfit.survey.proposals.coding.offered import ask_about_unseen_end, find_categories
from personfit.survey.proposals.coding.order import check_order, shows_an_order
from personfit.survey.proposals.questions import Question
from personfit.survey.settings import ScaleSettings

__all__ = ["Block", "settle", "shows_an_order"]


def settle(block: Block) -> tuple[ScaleSettings, list[Question]]:
    if block.scale.categories is not None or block.scale.key or block.scale.bins:
        steps: list[Callable[[Block], Step]] = [find_worded_no_answers]
    else:
        steps = [
            find_no_answers,
            ask_about_strays,
            find_categories,
            ask_about_skip_code,
            check_order,
            ask_about_unseen_end,
            ask_about_dont_know,
        ]
    questions: list[Question] = []
    for step in steps:
        # One question about the categories is enough: its options replace each other's changes.
        found = None if any(not question.blocking for question in questions) else step(block)
        if isinstance(found, Question):
            questions.append(found)
            found = found.options[0].changes["scales"][block.name]
        block = replace(block, scale=replace(block.scale, **found)) if found else block
    return block.scale, questions
