"""Which columns hold response times. A name such as `time_employed` or `sleep_time` does not make one."""

import re
from collections.abc import Collection

import numpy as np

from personfit.survey.column import Column
from personfit.survey.proposals.answers import MOST_ANSWERS
from personfit.survey.proposals.names import words_of
from personfit.survey.table import Table
from personfit.survey.times import seconds_in

UNIT = r"( in)?( (s|secs?|seconds|ms|mins?|minutes))?"
TOTAL_TIME = (
    rf"((survey|interview|total) ?)?duration{UNIT}|time (sum|total|taken|spent){UNIT}|interviewtime.*|seconds|time|rt|"
    rf"(total|survey|completion|response) ?time{UNIT}"
)
PAGE_TIMER = r".*page submit|(page|group) ?time.*|time ?(p|page)? ?\d+|\w+( \w+)? (seconds|secs|rt)|rt \w+"
NAMED_TIMER = r"time \w+|\w+( \w+)? time"  # only if it is named after some items
SHORTEST_RATING_PAGE = 8  # seconds


def is_timer(column: Column) -> bool:
    name = words_of(column.name)
    if len(column.cells) <= MOST_ANSWERS or not re.fullmatch(f"{PAGE_TIMER}|{NAMED_TIMER}|{TOTAL_TIME}", name):
        return False
    # Under any other name, h:mm:ss is more likely the time of day.
    seconds = seconds_in(column) if re.search("duration|taken|spent", name) else column.numbers()
    return bool(name != "deg time" and (seconds > 0).sum() > MOST_ANSWERS and np.nanmedian(seconds) < 1e7)


def timers(table: Table, items: Collection[str]) -> tuple[str, ...]:
    """Of the pages with ratings; failing those, the total time."""
    pages, totals, after_items = [], [], False
    for column in table.columns.values():
        name, holds_times = words_of(column.name), is_timer(column)
        if holds_times and re.fullmatch(TOTAL_TIME, name):
            totals.append(column.name)
        # Qualtrics puts a page's timer after its questions. Elsewhere a page of ratings is told by taking a while.
        elif holds_times and (after_items if name.endswith("page submit") else _takes_a_while(column)):
            pages.append(column.name)
        if not name.endswith(("first click", "last click")):
            after_items = column.name in items
    doubtful = [name for name in pages if not re.fullmatch(PAGE_TIMER, words_of(name))]
    if 2 * sum(_is_named_after(name, items) for name in doubtful) < len(doubtful):
        pages = [name for name in pages if name not in doubtful]
    return tuple(pages or totals[:1])


def _takes_a_while(column: Column) -> bool:
    return bool(np.nanmedian(seconds_in(column)) >= SHORTEST_RATING_PAGE)


def _is_named_after(timer: str, items: Collection[str]) -> bool:
    topic = re.sub(r"^time | time$", "", words_of(timer))
    return any(re.match(rf"{re.escape(topic)}(\d| )", words_of(item)) for item in items)
