"""What a run of cells looks like, for telling answers from the rows around them."""

from collections.abc import Iterable, Sequence

import pandas as pd

from personfit.survey.column import Answer, answer_of
from personfit.survey.vocabulary import means_no_answer

HEAD = 120  # rows that a layout is judged from


def answers_among(cells: Iterable[object]) -> list[Answer]:
    """Those of the cells that are neither blank nor a non-answer."""
    cells = list(cells)
    answers = {cell: answer_of(cell) for cell in set(cells) if not pd.isna(cell)}
    given = {cell: answer for cell, answer in answers.items() if answer != "" and not means_no_answer(answer)}
    return [given[cell] for cell in cells if cell in given]


def is_closed(answers: Sequence[Answer]) -> bool:
    """A question with a few answers to choose from."""
    return 0 < len(set(answers)) <= len(answers) / 2


def has_text(answers: Iterable[Answer]) -> bool:
    """Whether any answer is text rather than a number."""
    return any(isinstance(answer, str) for answer in answers)


def filled(cells: pd.Series) -> pd.Series:
    """For each cell, whether it holds anything."""
    return cells.notna() & (cells != "")
