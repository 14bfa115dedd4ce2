"""Which columns belong together, by their names, question stems and answer sets."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from statistics import median

import numpy as np

from personfit.arrays import Floats
from personfit.caching import computed
from personfit.survey.categories import BUSY_EDGE, stops_short
from personfit.survey.column import Answer, Column, plain, shared_start
from personfit.survey.proposals.answers import LONGEST_ANSWER, MOST_ANSWERS, Answers, answers_in
from personfit.survey.proposals.exclusions import is_consent
from personfit.survey.proposals.names import is_demographic, is_paradata
from personfit.survey.proposals.timers import is_timer
from personfit.survey.table import Table

FEWEST_ITEMS, FEWEST_BINARY_ITEMS, STEADY_RUN = 3, 5, 4
YES_OR_NO = {0, 1, 2}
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

    @computed
    def wordings(self) -> frozenset[Answer]:
        """Empty for bare codes."""
        column, answers = self.column, self.answers
        labels = [
            own for code, own in column.labels.items() if code not in column.missing and not isinstance(code, str)
        ]
        return frozenset(map(plain, column.levels or labels or (() if answers.is_numeric else answers.given)))

    @property
    def counts(self) -> dict[float, int]:
        return {code: self.answers.given[code] for code in self.answers.numbers}

    @computed
    def width(self) -> float:
        """Of the range of codes; 0 where everybody gave the same answer."""
        codes = [code for code, count in self.counts.items() if count > 1] or self.answers.numbers or [0]
        return 100 if self.is_slider else codes[-1] - codes[0]


def is_slider(answers: Answers) -> bool:
    numbers = answers.numbers
    return answers.is_numeric and len(numbers) > MOST_ANSWERS and 0 <= numbers[0] <= 40 and 90 <= numbers[-1] <= 100


def blocks_of(table: Table, taken: Collection[str], missing: Collection[Answer]) -> dict[str, list[Column]]:
    """Named blocks in the file's order. Empty and `taken` columns are passed over without breaking a block."""
    line = _candidates([own for name, own in table.columns.items() if name not in taken and own.has_answers], missing)
    runs = sorted(_runs(line), key=lambda run: table.position[run[1][0].column.name])
    named: dict[str, list[Column]] = {}
    for stem, run in runs:
        ratings = _without_odd_ones(run)
        if _is_rating_block(ratings, alone=len(runs) == 1):
            columns = [candidate.column for candidate in ratings]
            names = (_short(stem), _shared_name(columns), _span(columns), f"{_span(columns)} ({len(named) + 1})")
            named[next(name for name in names if name and name not in named)] = columns
    return named


def families_left(table: Table, used: Collection[str]) -> list[str]:
    """The stems of numbered columns of numbers that were all passed over, though they could be ratings."""
    columns = [c for c in table.columns.values() if c.name not in used and len(c.cells) <= 200 and not is_paradata(c)]
    stems = Counter(
        stem_of(column)
        for column in columns
        if (own := answers_in([column])).is_numeric and not is_timer(column)
        if len(own.given) > MOST_ANSWERS or own.fractions
    )
    return _telling(stems)


def namesakes_left(table: Table, items: Collection[str], taken: Collection[str]) -> list[str]:
    """Columns that are numbered like the items, but were passed over."""
    telling = set(_telling(Counter(stem_of(table.columns[item]) for item in items)))
    others = (column for name, column in table.columns.items() if name not in items and name not in taken)
    return [own.name for own in others if stem_of(own) in telling and own.has_answers and not is_timer(own)]


def _telling(sizes: Counter[str]) -> list[str]:
    """The stems that enough columns share, and that say more than "Q" does."""
    return [stem for stem, size in sizes.items() if size >= FEWEST_ITEMS and not re.fullmatch(GENERIC, stem, re.I)]


def _candidates(columns: list[Column], missing: Collection[Answer]) -> list[Candidate | None]:
    """For each column in turn; None where it is no rating."""
    stems = _stems_of(columns)
    line = [_candidate(column, stem, missing) for column, stem in zip(columns, stems)]
    graded = Counter(own.stem for own in line if own and len(own.answers.given) > 2)
    line = [None if own and is_demographic(own.column) and graded[own.stem] < STEADY_RUN else own for own in line]
    # One name over clock times, counts and ratings is a form, not a scale.
    ratings = Counter(own.stem for own in line if own)
    others = Counter(stem for stem, own in zip(stems, line) if own is None)
    forms = {stem for stem in ratings if others[stem] > ratings[stem] / 2 and not re.fullmatch(GENERIC, stem, re.I)}
    return [None if own and own.stem in forms else own for own in line]


def _runs(line: list[Candidate | None]) -> Iterator[tuple[str, list[Candidate]]]:
    """Items of one telling stem wherever they stand, and other items as they stand together."""
    sizes = Counter(own.stem for own in line if own)
    common = {stem for stem, size in sizes.items() if size >= FEWEST_ITEMS}
    # A1..A5, C1..C5 are scales; Q1..Q90, with one letter for everything, are not.
    letters = {stem for stem in common if len(stem) == 1}
    telling = set(_telling(sizes)) | (letters if len(letters) > 1 else set())
    for stem in telling:
        for run in _by_format([own for own in line if own and own.stem == stem], one_stem=True):
            yield stem, run
    for is_loose, adjacent in groupby(line, lambda own: own is not None and own.stem not in telling):
        for _, alike in groupby(
            filter(None, adjacent if is_loose else ()), lambda own: own.stem in common and own.stem
        ):
            run = list(alike)
            yield from (("", part) for part in _by_format(run, one_stem=len({own.stem for own in run}) == 1))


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


def _stems_of(columns: list[Column]) -> list[str]:
    """A slip in capitals does not part an item from its scale."""
    stems = list(map(stem_of, columns))
    sizes = Counter(stems)
    usual = {stem.casefold(): stem for stem, _ in reversed(sizes.most_common())}
    return [stem if sizes[stem] >= FEWEST_ITEMS else usual[stem.casefold()] for stem in stems]


def _candidate(column: Column, stem: str, missing: Collection[Answer]) -> Candidate | None:
    if len(column.cells) > 1200 or is_paradata(column) or is_consent(column) or is_timer(column):
        return None
    answers = answers_in([column], missing)
    answers = answers.without(answers.oddities)
    if not answers.given or max(map(len, answers.words), default=0) > LONGEST_ANSWER:
        return None
    has_fractions = answers.is_numeric and answers.fractions
    is_rating = len(answers.given) <= MOST_ANSWERS and not has_fractions and not _is_tick_box(column, answers)
    return Candidate(column, answers, stem) if is_rating or is_slider(answers) else None


def _is_tick_box(column: Column, answers: Answers) -> bool:
    """It holds its own wording or a 1 where it is ticked, and is otherwise empty."""
    only, *others = answers.given
    return not others and answers.given[only] < len(column.index) and plain(only) in (0, 1, plain(column.name))


def _by_format(run: list[Candidate], one_stem: bool) -> Iterator[list[Candidate]]:
    """Cut where the answer set changes. Numbered items of one stem may mix formats, unless a new one persists."""
    is_partly_labelled = one_stem and not all(candidate.column.labels for candidate in run)
    wordings = [frozenset() if is_partly_labelled and own.answers.is_numeric else own.wordings for own in run]
    start, seen = 0, wordings[0]
    for at, own in enumerate(wordings[1:], 1):
        if own and seen:
            is_exact = bool(run[at].column.labels) and not one_stem
            fits = own == seen if is_exact else len(own & seen) > 0.6 * min(len(own), len(seen))
        elif own or seen:
            # Where only the ends have words, an item on which nobody chose them shows bare codes.
            fits = all(set(bare.answers.given) <= own | seen for bare in (run[start:at] if own else [run[at]]))
        else:
            fits = _has_the_same_codes(run[start:at], run[at : at + STEADY_RUN], one_stem)
        if not fits:
            yield run[start:at]
            start, seen = at, frozenset()
        seen |= own
    yield run[start:]


def _has_the_same_codes(before: list[Candidate], following: list[Candidate], one_stem: bool) -> bool:
    widths, own = Counter(candidate.width for candidate in before), following[0].width
    usual, count = widths.most_common(1)[0]
    if following[0].is_slider != before[0].is_slider:
        return False
    if not (one_stem or own == usual or (abs(own - usual) <= 1 and min(own, usual) > 1)):
        return False
    persists = count >= FEWEST_ITEMS and [candidate.width for candidate in following] == [own] * STEADY_RUN
    if not (persists and own and usual) or own in widths:
        return True
    # A narrower range may only mean that nobody chose an end.
    narrow, wide = ([c.counts for c in run if c.counts] for run in [before, following][:: 1 if usual < own else -1])
    return set().union(*narrow) <= set().union(*wide) and not stops_short(narrow, wide)


def _without_odd_ones(run: list[Candidate]) -> list[Candidate]:
    """Among many items of one format, a binary or clearly wider column is a background question."""
    usual, count = Counter(None if own.wordings else own.width for own in run).most_common(1)[0]
    if usual is None or count < 0.8 * len(run):
        return run
    n_codes = max(usual + 1, median(len(own.answers.numbers) for own in run))

    def is_odd(answers: Answers) -> bool:
        is_binary = len(answers.given) == 2 < usual and min(answers.given.values()) > BUSY_EDGE
        is_binary &= set(answers.given) <= YES_OR_NO
        return is_binary or len(answers.numbers) > n_codes + 1

    return [candidate for candidate in run if not is_odd(candidate.answers)]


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

    def first_rows(by_cell: Callable[[Column], list[float]]) -> Floats:
        return np.column_stack([np.array([*by_cell(column), np.nan])[column.index[:2000]] for column in columns])

    rows = first_rows(lambda column: [names.setdefault(a, len(names)) if a != "" else np.nan for a in column.answers])
    full = np.isfinite(rows).sum(axis=1) >= min(len(columns), 3)
    if not full.any():
        return False
    sums = np.nansum(first_rows(lambda column: column.cell_numbers)[full], axis=1)
    same_sum = np.mean(sums == np.median(sums)) > 0.9 and np.median(sums) > 0
    repeats = np.mean((np.diff(np.sort(rows[full])) == 0).any(axis=1))
    return bool(same_sum or (len(names) <= 2 * MOST_ANSWERS + len(columns) and repeats < 0.05))


def _short(name: str) -> str:
    name = " ".join(name.replace("#", "").split()).strip("_ .")
    return name if len(name) <= 40 else name[:40].rsplit(" ", 1)[0] + "…"


def _shared_name(columns: list[Column]) -> str:
    shared = shared_start(column.name for column in columns).rstrip("_ .0123456789")
    return _short(shared) if len(shared) > 3 and not re.fullmatch(GENERIC, shared, re.I) else ""


def _span(columns: list[Column]) -> str:
    first, last = columns[0].name, columns[-1].name
    return _short(f"{first}-{last}" if len(first + last) < 40 else first)
