"""Which categories were offered, where nobody said."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from personfit.arrays import MOST_CATEGORIES
from personfit.errors import InputError
from personfit.survey.column import Answer, Column, plain

BUSY_EDGE = 20  # so many answers in an item's end category make it unlikely that an unchosen one lies beyond
WIDEST_GAP = 3  # steps between neighbouring codes


def inferred_categories(columns: Sequence[Column], absent: set[Answer]) -> list[tuple[Answer, ...]]:
    """Equally spaced codes. An item takes the scale's whole range unless its own answers stop abruptly."""
    counts = [_numeric_counts(column, absent) for column in columns]
    ladder = _ladder(columns, counts)
    ranges = [(min(own), max(own)) if own else None for own in counts]
    mostly_whole = bool(ladder) and ranges.count((ladder[0], ladder[-1])) >= 0.75 * len(columns)
    offered = []
    for column, own, ends in zip(columns, counts, ranges):
        if column.levels:
            offered.append(tuple(level for level in column.levels if plain(level) not in absent))
        elif ends is None or len(own) == 1 or (mostly_whole and len(own) > 2):
            offered.append(tuple(ladder))
        else:
            low = ends[0] if own[ends[0]] >= BUSY_EDGE else ladder[0]
            high = ends[1] if own[ends[1]] >= BUSY_EDGE else ladder[-1]
            offered.append(tuple(code for code in ladder if low <= code <= high))
    return offered


def _numeric_counts(column: Column, absent: set[Answer]) -> dict[float, int]:
    counts: dict[float, int] = {}
    for answer, count in ({} if column.levels else column.counts).items():
        if plain(answer) in absent or answer in column.missing:
            continue
        if isinstance(answer, str):
            raise InputError(
                f"Column '{column.name}' has the text '{answer}' in row {column.first_row(answer)}. List it under "
                "`missing` if it means no answer, or list the answers in order under `categories`."
            )
        counts[answer] = count
    return counts


def _ladder(columns: Sequence[Column], counts: list[dict[float, int]]) -> list[float]:
    codes = sorted({code for own in counts for code in own})
    if len(codes) == 1:
        raise InputError(
            f"Every answer in '{columns[0].name}' and the other items of its scale is {codes[0]}, so they do not "
            "vary. Choose items that people answered differently."
        )
    if not codes:
        return []
    gaps = np.diff(codes)
    step = 1 if (gaps == 1).any() else gaps.min().item()
    rungs = gaps / step
    totals = [sum(own.get(code, 0) for own in counts) for code in codes]
    for at, (low, high) in enumerate(pairwise(codes)):
        if rungs[at] > WIDEST_GAP or abs(rungs[at] - round(rungs[at])) > 1e-6:
            odd = low if sum(totals[: at + 1]) < sum(totals[at + 1 :]) else high
            column = next(column for column, own in zip(columns, counts) if odd in own)
            raise InputError(
                f"Column '{column.name}' has {odd} in row {column.first_row(odd)}, which does not line up with the "
                "other codes. List it under `missing` if it means no answer, or state the `categories`."
            )
    length = min(round(rungs.sum()), MOST_CATEGORIES) + 1
    observed = {round(code, 9): code for code in codes}
    return [observed.get(round(rung, 9), rung) for rung in (codes[0] + step * at for at in range(length))]
