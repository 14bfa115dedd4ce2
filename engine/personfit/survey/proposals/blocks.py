"""Which columns belong together, by their names, question stems and answer sets."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from personfit.survey.column import Answer, Column, plain, shared_start
from personfit.survey.proposals.answers import MOST_ANSWERS, Answers, answers_in
from personfit.survey.proposals.roles import is_consent, is_demographic, is_paradata, is_timer
from personfit.survey.table import Table

FEWEST_ITEMS, FEWEST_BINARY_ITEMS, STEADY_RUN = 3, 5, 4
GENERIC = r"|[a-z]|q|qn|qid|var|col|item|question|frage|vraag|pregunta|pergunta"
TICK_BOXES = (
    r"all that apply|(select|check|tick|choose|mark) all|please select your|mehrfachnennung|"
    r"not (marked|selected|mentioned|quoted)|unchecked"
)
BACKGROUND = r"^(gender|sex|age) of|relationship to|level of education|education level|marital|year of birth"
REVERSED_NAME = r"(?<=\d)[ _.]?(r|rev|reversed|recoded|rc)$|[_.](r|rev|reversed|recoded)$"


@dataclass(frozen=True)
class Candidate:
    column: Column
    answers: Answers
    stem: str

    @property
    def is_slider(self) -> bool:
        return is_slider(self.answers)

    @property
    def format(self) -> frozenset[Answer] | float:
        """The wordings if there are any; otherwise the width of the range of codes."""
        column, answers = self.column, self.answers
        wordings = [
            label for code, label in column.labels.items() if code not in column.missing and not isinstance(code, str)
        ]
        if column.levels or wordings or not answers.is_numeric:
            return frozenset(map(plain, column.levels or wordings or answers.given))
        return self.width

    @property
    def width(self) -> float:
        answers = self.answers
        codes = [code for code in answers.numbers if answers.given[code] > 1] or answers.numbers
        return 100 if self.is_slider else codes[-1] - codes[0]


def is_slider(answers: Answers) -> bool:
    numbers = answers.numbers
    return answers.is_numeric and len(numbers) > MOST_ANSWERS and 0 <= numbers[0] <= 40 and 90 <= numbers[-1] <= 100


def blocks_of(table: Table, taken: Collection[str], missing: Collection[Answer]) -> dict[str, list[Column]]:
    """Named blocks in the file's order. `taken` columns are passed over without breaking a block."""
    names = [name for name in table.columns if name not in taken]
    line = [_candidate(table.columns[name], missing) for name in names]
    stems = Counter(own.stem for own in line if own and len(own.answers.given) > 2)
    line = [None if own and is_demographic(own.column) and stems[own.stem] < STEADY_RUN else own for own in line]
    by_stem: dict[str, list[Candidate]] = {}
    for candidate in filter(None, line):
        by_stem.setdefault(candidate.stem, []).append(candidate)
    # A1..A5, C1..C5 are scales; Q1..Q90, with one letter for everything, are not.
    letters = [stem for stem, own in by_stem.items() if len(stem) == 1 and len(own) >= FEWEST_ITEMS]
    # One name over clock times, counts and ratings is a form, not a scale.
    others = Counter(stem_of(table.columns[name]) for name, own in zip(names, line) if own is None)
    for stem in [
        stem for stem, own in by_stem.items() if others[stem] > len(own) / 2 and not re.fullmatch(GENERIC, stem, re.I)
    ]:
        line = [None if own and own.stem == stem else own for own in line]
        del by_stem[stem]
    telling = {
        s
        for s, own in by_stem.items()
        if len(own) >= FEWEST_ITEMS and (not re.fullmatch(GENERIC, s, re.I) or (s in letters and len(letters) > 1))
    }

    blocks = [(stem, run) for stem in telling for run in _by_format(by_stem[stem], tolerant=True)]
    for is_loose, adjacent in groupby(line, lambda candidate: candidate is not None and candidate.stem not in telling):
        if is_loose:
            for _, own in groupby(
                filter(None, adjacent), lambda c: c.stem if len(by_stem[c.stem]) >= FEWEST_ITEMS else ""
            ):
                run = list(own)
                blocks += [("", part) for part in _by_format(run, tolerant=len({c.stem for c in run}) == 1)]
    named: dict[str, list[Column]] = {}
    for stem, run in sorted(blocks, key=lambda block: table.position[block[1][0].column.name]):
        ratings = _without_odd_ones(run)
        if _is_rating_block(ratings, alone=len(blocks) == 1):
            columns = [candidate.column for candidate in ratings]
            name = _short(stem) or _span(columns)
            named[name if name not in named else _span(columns)] = columns
    return named


def stem_of(column: Column) -> str:
    """The name without its item number, or the question without its row."""
    name = re.sub(REVERSED_NAME, "", column.name, flags=re.I)
    if grid := re.match(r"(\w+)\[\w+\]|(.+) \[.*\]$", name, re.S):
        return grid[1] or grid[2]
    if " - " in column.text and column.text.endswith(f" - {' '.join(column.name.split())}"):
        return column.text.removesuffix(f" - {' '.join(column.name.split())}")
    if numbered := re.fullmatch(r"(.*\d)[a-z]|(.*?)[ _.]?\d+(?:\.\d)??", name, re.I):
        stem = numbered[1] or numbered[2]
        return re.sub(r"(?:(?<=\d)|(?<=\w)[ _.])(?:q|item)$", "", stem, flags=re.I)
    return re.sub(r"\d+", "#", name) if re.search(r"\d", name) else re.sub(r"(?<=\w\w)_[a-z]$", "", name, flags=re.I)


def _candidate(column: Column, missing: Collection[Answer]) -> Candidate | None:
    if len(column.cells) > 1200 or is_paradata(column) or is_consent(column) or is_timer(column):
        return None
    answers = answers_in([column], missing)
    if not answers.given or max(map(len, answers.words), default=0) > 70:
        return None
    if not is_slider(answers):
        fractions = answers.is_numeric and any(number * 2 % 1 for number in answers.numbers)
        # A ticked box holds its own wording, and is otherwise empty.
        ticked = len(answers.given) == 1 and (
            column.counts.keys() != answers.given.keys() or sum(column.counts.values()) < len(column.index)
        )
        if (
            len(answers.given) > MOST_ANSWERS
            or fractions
            or (ticked and plain(next(iter(answers.given))) in (0, 1, plain(column.name)))
        ):
            return None
    return Candidate(column, answers, stem_of(column))


def _by_format(run: list[Candidate], tolerant: bool) -> Iterator[list[Candidate]]:
    """Cut where the answer set changes. Numbered items of one name may mix formats, unless a new one persists."""
    is_partly_labelled = tolerant and not all(candidate.column.labels for candidate in run)
    formats = [c.width if is_partly_labelled and c.answers.is_numeric else c.format for c in run]
    start = 0
    for at in range(1, len(run)):
        own, before = formats[at], formats[start:at]
        if isinstance(own, frozenset) or isinstance(before[-1], frozenset):
            seen = frozenset().union(*(earlier for earlier in before if isinstance(earlier, frozenset)))
            labelled = bool(run[at].column.labels) and not tolerant
            fits = isinstance(own, frozenset) and (
                own == seen if labelled else len(own & seen) > 0.6 * min(len(own), len(seen))
            )
        else:
            usual = Counter(before).most_common(1)[0][0]  # 0 where everybody gave the same answer
            persists = formats[at : at + STEADY_RUN] == [own] * STEADY_RUN and before.count(usual) >= FEWEST_ITEMS
            close = abs(own - usual) <= 1 and min(own, usual) > 1  # type: ignore[operator]
            fits = (
                own == usual or ((tolerant or close) and not (persists and own and usual and own not in before))
            ) and run[at].is_slider == run[start].is_slider
        if not fits:
            yield run[start:at]
            start = at
    yield run[start:]


def _without_odd_ones(run: list[Candidate]) -> list[Candidate]:
    """Among many items of one format, a binary or clearly wider column is a background question."""
    widths = [own if isinstance(own := candidate.format, int | float) else np.nan for candidate in run]
    usual, count = Counter(widths).most_common(1)[0]
    if np.isnan(usual) or count < 0.8 * len(run):
        return run
    return [
        c
        for c, width in zip(run, widths)
        if not (len(c.answers.given) == 2 < usual and min(c.answers.given.values()) > 20)
        and len(c.answers.numbers) <= usual + 2
    ]


def _is_rating_block(run: list[Candidate], alone: bool) -> bool:
    varied = [candidate for candidate in run if len(candidate.answers.given) > 1]
    if len(varied) < (2 if alone else FEWEST_ITEMS):
        return False
    wording = str(plain(" ".join(f"{c.column.name} {c.column.text}" for c in run[:2])))
    if sum(bool(re.search(BACKGROUND, str(plain(candidate.column.text)))) for candidate in run) > len(run) / 2:
        return False
    if max(len(candidate.answers.given) for candidate in run) == 2:
        wording += str(plain(" ".join([*run[0].column.labels.values(), *run[0].answers.words])))
        rare = np.mean([min(c.answers.given.values()) / c.answers.given.total() for c in varied]) < 0.08
        return not re.search(TICK_BOXES, wording) and (alone or (len(varied) >= FEWEST_BINARY_ITEMS and not rare))
    return not _is_ranking_or_allocation([candidate.column for candidate in run])


def _is_ranking_or_allocation(columns: list[Column]) -> bool:
    """Nobody gives a rank twice, and points shared out always make the same sum."""
    names: dict[Answer, int] = {}
    cells = [[names.setdefault(a, len(names)) if a != "" else np.nan for a in column.answers] for column in columns]
    rows = np.sort([np.array([*own, np.nan])[column.index[:2000]] for own, column in zip(cells, columns)], axis=0).T
    full = np.isfinite(rows).sum(axis=1) >= min(len(columns), 3)
    if not full.any():
        return False
    sums = np.nansum([np.array([*column.cell_numbers, np.nan])[column.index[:2000]] for column in columns], axis=0)[
        full
    ]
    same_sum = np.mean(sums == np.median(sums)) > 0.9 and np.median(sums) > 0
    return bool(
        same_sum
        or (len(names) <= 2 * MOST_ANSWERS + len(columns) and np.mean((np.diff(rows[full]) == 0).any(axis=1)) < 0.05)
    )


def _short(name: str) -> str:
    name = " ".join(name.replace("#", "").split()).strip("_ .")
    return name if len(name) <= 40 else name[:40].rsplit(" ", 1)[0] + "…"


def _span(columns: list[Column]) -> str:
    first, last = columns[0].name, columns[-1].name
    shared = shared_start(column.name for column in columns).rstrip("_ .0123456789")
    return _short(
        shared
        if len(shared) > 3 and not re.fullmatch(GENERIC, shared, re.I)
        else f"{first}-{last}"
        if len(first + last) < 40
        else first
    )
