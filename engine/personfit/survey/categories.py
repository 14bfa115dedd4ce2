"""Which categories were offered, where nobody said."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from personfit.arrays import MOST_CATEGORIES
from personfit.errors import InputError
from personfit.survey.column import Answer, Column, plain

BUSY_EDGE = 20  # so many answers in an item's end category make it unlikely that an unchosen one lies beyond
RARE_EDGE = 5  # so few make it likely, though only one other item shows it
SMALL_SAMPLE = 100
WIDEST_GAP = 3  # steps between neighbouring codes


def inferred_categories(columns: Sequence[Column], absent: set[Answer]) -> list[tuple[Answer, ...]]:
    """Equally spaced codes. An item takes the scale's whole range unless its own answers stop abruptly."""
    counts = [_numeric_counts(column, absent) for column in columns]
    ranges = [(min(own), max(own)) if own else None for own in counts]
    if shifted := _shifted(ranges):
        return shifted
    ladder = _ladder(columns, counts)
    shared = Counter(ends for ends in ranges if ends)
    offered = []
    for column, own, ends in zip(columns, counts, ranges):
        if column.levels:
            offered.append(tuple(level for level in column.levels if plain(level) not in absent))
        elif ends is None:
            offered.append(tuple(ladder))
        else:
            wider = [other for other in shared if other != ends and other[0] <= ends[0] and ends[1] <= other[1]]
            whole = max(wider, key=lambda other: (shared[other], other[1] - other[0]), default=ends)
            if not wider or sum(own.values()) < SMALL_SAMPLE:
                whole = ladder[0], ladder[-1]
            follows_the_rest = len(own) == 1 or (len(own) > 2 and shared[whole] >= 0.75 * len(columns))
            rare = RARE_EDGE if shared[whole] < 2 and sum(own.values()) >= SMALL_SAMPLE else BUSY_EDGE
            low, high = (far if follows_the_rest or own[end] < rare else end for end, far in zip(ends, whole))
            offered.append(tuple(code for code in ladder if low <= code <= high))
    return offered


def _shifted(ranges: list[tuple[float, float] | None]) -> list[tuple[Answer, ...]] | None:
    """Qualtrics numbers copied questions 1-5, 6-10, 11-15: the same answers under codes that do not overlap."""
    known = [ends for ends in ranges if ends and not ends[0] % 1 and not ends[1] % 1]
    if len(known) < len(ranges):
        return None
    spans = Counter(high - low for low, high in known)
    span = spans.most_common(1)[0][0]
    starts = Counter(low for low, high in known if high - low == span)
    if not 2 <= span <= 10 or max(spans) > span or max(starts) - min(starts) <= span:
        return None
    firsts = [
        next((start for start, _ in starts.most_common() if start <= low and high <= start + span), low)
        for low, high in known
    ]
    return [tuple(range(int(first), int(first + span) + 1)) for first in firsts]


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
