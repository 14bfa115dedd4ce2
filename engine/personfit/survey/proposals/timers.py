"""Which columns hold response times and items' positions. A name such as `sleep_time` does not make one."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from personfit.survey.column import Column, words_of
from personfit.survey.platforms import Platform, all_platforms, is_named, named, platforms_of
from personfit.survey.proposals.answers import MOST_ANSWERS
from personfit.survey.proposals.names import FEWEST_ITEMS
from personfit.survey.proposals.questions import OTHER, Role
from personfit.survey.settings import Settings
from personfit.survey.table import Table
from personfit.survey.times import seconds_between, seconds_in

NAMED_TIMER = r"time \w+|\w+( \w+)? time"  # only if it is named after some items
SHORTEST_RATING_PAGE = 8  # seconds
LONGEST_ITEM = 500  # seconds
LONGEST_SURVEY = 3 * 3600  # seconds
Pages = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Paradata:
    table: Table
    covers: Pages  # timers whose items are known from the start
    pages: list[str]
    totals: list[str]
    positions: dict[str, str]

    @property
    def passed_over(self) -> dict[str, Role]:
        """The role of each, should the settings not use it."""
        return {
            **dict.fromkeys(self.totals, Role(OTHER, "the total time, which is used only where pages have no timers")),
            **dict.fromkeys([*self.covers, *self.pages], Role(OTHER, "a time, but not of a page that is screened")),
            **dict.fromkeys(self.positions.values(), Role(OTHER, "the place at which an item was shown")),
        }

    def added_to(self, settings: Settings) -> Settings:
        """With the timers of the screened pages; failing those the total time, or else the start and the end."""
        items = {item for scale in settings.scales.values() for item in scale.items}
        if settings.leaves_open("positions"):
            settings = replace(
                settings, positions={item: name for item, name in self.positions.items() if item in items}
            )
        if not settings.leaves_open("times") or settings.pages:
            return settings
        covers = {timer: tuple(filter(items.__contains__, covered)) for timer, covered in self.covers.items()}
        pages = {timer: covered for timer, covered in covers.items() if covered} or self._rating_pages(items)
        times = list(pages) or self.totals[:1]
        since = {} if times else _stamps(self.table)
        units = {timer: unit_of(self.table, timer, len(pages.get(timer) or items)) for timer in times}
        return replace(
            settings,
            times=(*times, *since),
            pages={timer: covered for timer, covered in pages.items() if covered and settings.leaves_open("pages")},
            units={timer: unit for timer, unit in units.items() if unit != "s"} | dict(settings.units),
            since=since,
        )

    def _rating_pages(self, items: set[str]) -> Pages:
        """With no items where these are not known."""
        platforms = platforms_of(self.table.columns)
        in_order = [name for name in self.table.columns if name in items]
        beside = [
            name for name in self.pages if any(p.beside_page and is_named(name, p.pages) for p in all_platforms())
        ]
        if beside:
            return _pages_beside(self.table, beside, items, platforms)
        pages = {name: _named_after(name, in_order) for name in self.pages}
        pages = {name: covered for name, covered in pages.items() if covered or self._takes_a_while(name)}
        doubtful = [name for name in pages if not any(is_named(name, platform.pages) for platform in platforms)]
        are_timers = 2 * sum(bool(pages[name]) for name in doubtful) >= len(doubtful)
        return {name: covered for name, covered in pages.items() if are_timers or name not in doubtful}

    def _takes_a_while(self, timer: str) -> bool:
        return _median(self.table.columns[timer]) >= SHORTEST_RATING_PAGE


def paradata_of(table: Table) -> Paradata:
    """The columns that are named as timers or positions, and hold such."""
    platforms = platforms_of(table.columns)
    timers = _companions(table, lambda platform: platform.item_times)
    covers = {timer: (item,) for timer, item in timers.items() if _holds_times(table.columns[timer])} | dict(
        table.pages
    )
    totals = [
        name
        for platform in platforms
        for name in named(table.columns, platform.total)
        if _holds_times(table.columns[name]) or (platform.signature and _median(table.columns[name]) > 0)
    ]
    pattern = "|".join(filter(None, [NAMED_TIMER, *(platform.pages for platform in platforms)]))
    others = (name for name in table.columns if name not in covers and name not in totals)
    pages = [name for name in named(others, pattern) if _holds_times(table.columns[name])]
    pages = [name for name in pages if not any(is_named(name, platform.bookkeeping) for platform in platforms)]
    positions = _companions(table, lambda platform: platform.item_positions)
    are_places = len(positions) >= FEWEST_ITEMS and _hold_places([table.columns[name] for name in positions])
    return Paradata(table, covers, pages, totals, {item: name for name, item in positions.items() if are_places})


def unit_of(table: Table, timer: str, n_items: int) -> Any:
    """The unit that its name or its platform gives, or milliseconds where seconds would be absurd."""
    if worded := re.search(r"\b(?:(min)(?:s|utes)?|ms|milliseconds|(s)(?:ecs?|econds)?)$", words_of(timer)):
        return worded[1] or worded[2] or "ms"
    stated = (p.unit for p in platforms_of(table.columns) if p.unit and is_named(timer, p.total or p.pages))
    return next(stated, "ms" if _median(table.columns[timer]) > LONGEST_ITEM * max(n_items, 1) else "s")


def _companions(table: Table, rules: Callable[[Platform], Iterable[Sequence[str]]]) -> dict[str, str]:
    """The columns that these rules name after another column, with that one."""
    pairs = (
        (name, found.expand(item))
        for platform in all_platforms()
        for pattern, item in rules(platform)
        for name in table.columns
        if (found := re.fullmatch(pattern, name))
    )
    return {name: item for name, item in pairs if item in table.columns}


def _holds_times(column: Column) -> bool:
    # Under any other name, h:mm:ss is more likely the time of day.
    is_worded = any(isinstance(answer, str) and ":" in answer for answer in column.answers[:MOST_ANSWERS])
    if len(column.cells) <= MOST_ANSWERS or (
        is_worded and not re.search("duration|taken|spent", words_of(column.name))
    ):
        return False
    seconds = seconds_in(column)
    is_slider = np.nanmax(seconds, initial=0) == 100 and "time" not in words_of(column.name)
    return bool((seconds > 0).sum() > MOST_ANSWERS and np.nanmedian(seconds) < 1e7 and not is_slider)


def _hold_places(columns: list[Column]) -> bool:
    """Whole numbers that nobody has twice."""
    places = np.sort(np.column_stack([column.numbers()[:2000] for column in columns]))
    repeats = ((np.diff(places) == 0) & (places[:, 1:] > 0)).any(axis=1)
    return bool(np.isfinite(places).any() and np.nanmax(places % 1) == 0 and repeats.mean() < 0.05)


def _median(column: Column) -> float:
    seconds = seconds_in(column)
    return float(np.nanmedian(seconds)) if np.isfinite(seconds).any() else 0.0


def _named_after(timer: str, items: list[str]) -> tuple[str, ...]:
    topic = re.sub(r"^(time|rt) | ?(time|rt|seconds|secs)$", "", words_of(timer))
    return tuple(item for item in items if topic and re.match(rf"{re.escape(topic)}(\d| )", words_of(item)))


def _pages_beside(table: Table, timers: list[str], items: set[str], platforms: list[Platform]) -> Pages:
    """A timer usually follows its page's questions. It heads them if that reading fits the file better."""
    ignored = "|".join(filter(None, (part for p in platforms for part in (p.bookkeeping, p.total))))
    identifying = "|".join(platform.id for platform in platforms if platform.id)
    segments: list[list[str]] = [[]]
    for name, column in table.columns.items():
        if name in timers:
            segments.append([])
        elif name in items or (column.has_answers and not is_named(name, f"{ignored}|{identifying}|user ?language")):
            segments[-1].append(name)

    def adjacent(segment: list[str]) -> tuple[str, ...]:
        """The ratings nearest to the timer, which may have a check or a comment among them."""
        places = [at for at, name in enumerate(segment) if name in items]
        near = takewhile(lambda pair: pair[1] - pair[0] <= 2, zip([-1, *places], places))
        return tuple(segment[at] for _, at in near)

    def unevenness(pages: Mapping[str, Sequence[str]]) -> float:
        paces = [_median(table.columns[timer]) / len(covered) for timer, covered in pages.items() if covered]
        return float(np.std(np.log(paces))) if paces else np.inf

    following = {timer: adjacent(segment[::-1])[::-1] for timer, segment in zip(timers, segments)}
    heading = {timer: adjacent(segment) for timer, segment in zip(timers, segments[1:])}
    could_head = not segments[0] and bool(segments[-1]) and unevenness(heading) <= unevenness(following)
    return {timer: covered for timer, covered in (heading if could_head else following).items() if covered}


def _stamps(table: Table) -> dict[str, str]:
    """The end's column with the start's, if they lie a plausible time apart."""
    for platform in platforms_of(table.columns):
        start, end = (next(named(table.columns, pattern), None) for pattern in platform.stamps or ("", ""))
        seconds = seconds_between(table.columns[start], table.columns[end]) if start and end else np.array([])
        if start and end and np.isfinite(seconds).sum() > len(table) / 2 and np.nanmedian(seconds) < LONGEST_SURVEY:
            return {end: start}
    return {}
