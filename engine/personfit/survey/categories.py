"""Which categories were offered, where nobody said."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from personfit.arrays import MOST_CATEGORIES
from personfit.errors import InputError
from personfit.survey.column import Answer, Column, plain

BUSY_EDGE = 20  # so many answers in an item's end category make it unlikely that an unchosen one lies beyond
SURELY_SEEN = 12  # a category that should have so many answers does not stay empty by chance
SMALL_SAMPLE = 100
WIDEST_GAP = 3  # steps between neighbouring codes
Counts = dict[float, int]
Ends = tuple[float, float]


def inferred_categories(columns: Sequence[Column], absent: set[Answer]) -> list[tuple[Answer, ...]]:
    """Equally spaced codes. An item takes the scale's whole range unless its tally answers stop abruptly."""
    counts = [_numeric_counts(column, absent) for column in columns]
    ranges = [_ends(tally) if tally else None for tally in counts]
    if shifted := _shifted(ranges):
        return shifted
    ladder = _ladder(columns, counts)
    by_ends: dict[Ends, list[Counts]] = {}
    for tally in filter(None, counts):
        by_ends.setdefault(_ends(tally), []).append(tally)
    offered = []
    for column, tally in zip(columns, counts):
        if column.levels:
            offered.append(tuple(level for level in column.levels if plain(level) not in absent))
        elif tally:
            low, high = _range_of(tally, by_ends, (ladder[0], ladder[-1]))
            offered.append(tuple(code for code in ladder if low <= code <= high))
        else:
            offered.append(tuple(ladder))
    return offered


def stops_short(narrow: Sequence[Counts], wide: Sequence[Counts]) -> bool:
    """Whether the narrow items would show many answers beyond their ends, if they ran on as the wide ones do."""
    tally, others = (sum(map(Counter, counts), Counter[float]()) for counts in (narrow, wide))
    low, high = _ends(tally)
    beyond = {low: sum(n for c, n in others.items() if c < low), high: sum(n for c, n in others.items() if c > high)}
    return any(tally[end] * min(n / (others[end] + 1), 1) >= SURELY_SEEN for end, n in beyond.items())


def _range_of(tally: Counts, by_ends: dict[Ends, list[Counts]], ladder: Ends) -> Ends:
    ends = _ends(tally)
    is_small = sum(tally.values()) < SMALL_SAMPLE
    shared = Counter({other: len(items) for other, items in by_ends.items()})
    wider = [other for other in shared if other != ends and other[0] <= ends[0] and ends[1] <= other[1]]
    whole = max(wider, key=lambda other: (shared[other], other[1] - other[0])) if wider and not is_small else ladder
    if len(tally) == 1 or (len(tally) > 2 and shared[whole] >= 0.75 * shared.total()):
        return whole
    if is_small and shared[ends] > 2 and stops_short(by_ends[ends], [c for other in wider for c in by_ends[other]]):
        return ends
    if shared[whole] == 1 and not is_small and stops_short([tally], by_ends[whole]):
        return ends
    low, high = (far if tally[end] < BUSY_EDGE else end for end, far in zip(ends, whole))
    return low, high


def _ends(counts: Counts) -> Ends:
    return min(counts), max(counts)


def _shifted(ranges: list[Ends | None]) -> list[tuple[Answer, ...]] | None:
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


def _numeric_counts(column: Column, absent: set[Answer]) -> Counts:
    counts: Counts = {}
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


def _ladder(columns: Sequence[Column], counts: list[Counts]) -> list[float]:
    codes = sorted({code for tally in counts for code in tally})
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
    if (rungs < 1.05).all():  # also 0, 33, 67, 100
        return codes[: MOST_CATEGORIES + 1]
    totals = [sum(tally.get(code, 0) for tally in counts) for code in codes]
    for at, (low, high) in enumerate(pairwise(codes)):
        if rungs[at] > WIDEST_GAP or abs(rungs[at] - round(rungs[at])) > 1e-6:
            odd = low if sum(totals[: at + 1]) < sum(totals[at + 1 :]) else high
            column = next(column for column, tally in zip(columns, counts) if odd in tally)
            raise InputError(
                f"Column '{column.name}' has {odd} in row {column.first_row(odd)}, which does not line up with the "
                "other codes. List it under `missing` if it means no answer, or state the `categories`."
            )
    length = min(round(rungs.sum()), MOST_CATEGORIES) + 1
    observed = {round(code, 9): code for code in codes}
    return [observed.get(round(rung, 9), rung) for rung in (codes[0] + step * at for at in range(length))]
