"""Which columns belong together by their names and answers, and why each of the others does not."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from statistics import median

import numpy as np

from personfit.caching import computed
from personfit.survey.categories import BUSY_EDGE, stops_short
from personfit.survey.column import Answer, Column, plain, unaccented
from personfit.survey.platforms import is_named, platforms_of
from personfit.survey.proposals import names
from personfit.survey.proposals.answers import LONGEST_ANSWER, MOST_ANSWERS, Answers, answers_in
from personfit.survey.proposals.exclusions import is_consent
from personfit.survey.proposals.names import FEWEST_ITEMS
from personfit.survey.proposals.questions import OTHER, UNSCREENED, Role
from personfit.survey.structure import covariances
from personfit.survey.table import Table
from personfit.survey.vocabulary import order_of

FEWEST_BINARY_ITEMS, STEADY_RUN, RECENT_ITEMS = 5, 4, 40
MOST_CELLS, JUDGED_ROWS = 1200, 2000
TICK_BOXES = (
    r"all that apply|(select|check|tick|choose|mark) all|please select your|mehrfachnennung|"
    r"not (marked|selected|mentioned|quoted)|unchecked"
)
BACKGROUND = r"^(gender|sex|age) of|relationship to|level of education|education level|marital|year of birth"


@dataclass(frozen=True)
class Candidate:
    """A column with few enough answers to be a rating."""

    column: Column
    answers: Answers
    stem: str
    place: int  # among the columns that have answers and no other role

    @computed
    def wordings(self) -> frozenset[Answer]:
        """Empty for bare codes."""
        column = self.column
        labels = [
            label for code, label in column.labels.items() if not (isinstance(code, str) or code in column.missing)
        ]
        words = () if self.answers.is_numeric else self.answers.usual
        return frozenset(map(plain, column.levels or labels or words))

    @property
    def counts(self) -> dict[float, int]:
        return {code: self.answers.given[code] for code in self.answers.numbers}

    @computed
    def width(self) -> float:
        """Of the range of codes; 0 where everybody gave the same answer."""
        codes = [code for code, times in self.counts.items() if times > 1] or self.answers.numbers or [0]
        return 100 if self.answers.could_be_a_slider else codes[-1] - codes[0]

    @computed
    def named_as(self) -> str:
        """What its name suggests, if not a rating."""
        if names.is_demographic(self.column):
            return "a background question"
        return "bookkeeping" if names.is_paradata(self.column) or names.is_called(self.column, names.DESIGN) else ""


@dataclass
class Sorting:
    blocks: dict[str, list[Column]] = field(default_factory=dict)  # in the file's order
    passed_over: dict[str, Role] = field(default_factory=dict)  # every other column that was looked at

    def pass_over(self, run: Iterable[Candidate], role: str, reason: str) -> None:
        fellows = tuple(candidate.column.name for candidate in run)
        self.passed_over |= dict.fromkeys(fellows, Role(role, reason, fellows))


def sorted_columns(table: Table, taken: Collection[str], missing: Collection[Answer]) -> Sorting:
    """Each column that is not `taken` ends up in a named block, or is passed over with a reason."""
    sorting = Sorting()
    runs = sorted(_runs(_candidates(table, taken, missing, sorting)), key=lambda run: run[1][0].place)
    is_alone = len(runs) == 1
    for stem, run in runs:
        items = _without_odd_ones(_without_namesakes_of_others(run, sorting), sorting)
        if objection := items and _objection_to(items, is_alone):
            sorting.pass_over(items, objection.role, objection.reason)
        elif items:
            columns = [candidate.column for candidate in items]
            choices = names.scale_names(stem, columns)
            numbered = (f"{choices[-1]} [{number}]" for number in count(2))
            name = next(name for some in (choices, numbered) for name in some if name not in sorting.blocks)
            sorting.blocks[name] = columns
    return sorting


def _candidates(table: Table, taken: Collection[str], missing: Collection[Answer], sorting: Sorting) -> list[Candidate]:
    free = [column for name, column in table.columns.items() if name not in taken]
    sorting.passed_over |= {column.name: Role(OTHER, "it is empty") for column in free if not column.has_answers}
    columns = [column for column in free if column.name not in sorting.passed_over]
    stems, platforms = names.stems_of(columns), platforms_of(table.columns)
    sizes, candidates = Counter(stems), []
    for place, (column, stem) in enumerate(zip(columns, stems)):
        writer = next((entry.name for entry in platforms if is_named(column.name, entry.bookkeeping)), "")
        found = _ratings_in(column, missing, is_numbered=sizes[stem] >= FEWEST_ITEMS and not names.is_generic(stem))
        if writer and (isinstance(found, Role) or len(found.words) < 3 or not order_of(found.usual)):
            found = Role(OTHER, f"the bookkeeping of {writer}")
        if isinstance(found, Role):
            sorting.passed_over[column.name] = found
        else:
            candidates.append(Candidate(column, found, stem, place))
    # One name over clock times, counts and ratings is a form's, and does not make its ratings one scale.
    ratings = Counter(candidate.stem for candidate in candidates)
    forms = {stem for stem in ratings if sizes[stem] > 1.5 * ratings[stem] and not names.is_generic(stem)}
    return [replace(item, stem=item.column.name) if item.stem in forms else item for item in candidates]


def _ratings_in(column: Column, missing: Collection[Answer], is_numbered: bool) -> Role | Answers:
    """Its answers if they could be ratings, and otherwise what it is."""
    if "___" in column.name:
        return Role(OTHER, "a tick box")
    if is_consent(column):
        return Role(OTHER, "a question of consent")
    if len(column.cells) > MOST_CELLS or sum(isinstance(answer, str) for answer in column.counts) > 8 * MOST_ANSWERS:
        return Role(OTHER, f"{len(column.cells):,} different values")
    answers = answers_in([column], missing)
    answers = answers.without(answers.oddities)
    if not answers.given:
        return Role(OTHER, "it holds only non-answers")
    if answers.could_be_a_slider:
        return answers
    if max(map(len, answers.words), default=0) > LONGEST_ANSWER:
        return Role(OTHER, "open text")
    if len(answers.given) > MOST_ANSWERS or (answers.is_numeric and answers.fractions):
        role = UNSCREENED if is_numbered and answers.is_numeric else OTHER
        return Role(role, f"{len(answers.given):,} different values" + ", with fractions" * bool(answers.fractions))
    return answers


def _runs(candidates: list[Candidate]) -> Iterator[tuple[str, list[Candidate]]]:
    """Items of one telling stem wherever they stand, and other items as they stand together."""
    by_stem: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        by_stem.setdefault(candidate.stem, []).append(candidate)
    common = {stem for stem, members in by_stem.items() if len(members) >= FEWEST_ITEMS}
    # A1..A5, C1..C5 are scales; Q1..Q90, with one letter for everything, are not.
    letters = {stem for stem in common if len(stem) == 1}
    telling = {stem for stem in common if not names.is_generic(stem)} | (letters if len(letters) > 1 else set())
    for stem in telling:
        yield from ((stem, part) for part in _by_format(by_stem[stem], one_stem=True, anywhere=True))
    loose = (candidate for candidate in candidates if candidate.stem not in telling)
    for shared, alike in groupby(loose, lambda candidate: candidate.stem if candidate.stem in common else None):
        for part in _by_format(list(alike), one_stem=shared is not None, anywhere=False):
            topics = [list(same) for _, same in groupby(part, lambda item: item.column.name.rpartition("_")[0])]
            yield from (("", run) for run in (topics if min(map(len, topics)) >= FEWEST_ITEMS else [part]))


def _by_format(run: list[Candidate], one_stem: bool, anywhere: bool) -> list[list[Candidate]]:
    """Cut where the answer set changes. The same words may go on after a column or two, such as a comment."""
    is_partly_labelled = one_stem and not all(candidate.column.labels for candidate in run)

    def wordings(candidate: Candidate) -> frozenset[Answer]:
        return frozenset() if is_partly_labelled and candidate.answers.is_numeric else candidate.wordings

    def continues(part: list[Candidate], at: int) -> bool:
        recent, words = part[-RECENT_ITEMS:], wordings(run[at])
        seen = frozenset().union(*map(wordings, recent))
        distance = 1 if anywhere else run[at].place - part[-1].place
        if words and seen:
            is_exact = bool(run[at].column.labels) and not one_stem
            fits = words == seen if is_exact else len(words & seen) > 0.6 * min(len(words), len(seen))
            return fits and distance <= (FEWEST_ITEMS if len(seen) > 2 else 1)
        if distance > 1 or part[-1] is not run[at - 1]:
            return False
        if words or seen:
            # Where only the ends have words, an item on which nobody chose them shows bare codes.
            return all(set(bare.answers.given) <= words | seen for bare in (recent if words else [run[at]]))
        return _has_the_same_codes(recent, run[at : at + STEADY_RUN], one_stem)

    parts: list[list[Candidate]] = []
    for at, candidate in enumerate(run):
        home = next((part for part in parts[: -FEWEST_ITEMS - 1 : -1] if continues(part, at)), None)
        if home is None:
            parts.append(home := [])
        home.append(candidate)
    return parts


def _has_the_same_codes(before: list[Candidate], following: list[Candidate], one_stem: bool) -> bool:
    """Numbered items of one stem may mix formats, unless a new one persists."""
    widths, width = Counter(candidate.width for candidate in before), following[0].width
    usual, times = widths.most_common(1)[0]
    if following[0].answers.could_be_a_slider != before[0].answers.could_be_a_slider:
        return False
    runs = [before, following] if usual < width else [following, before]
    if not one_stem:
        shared = following[0].counts.keys() & set[float]().union(*(candidate.counts for candidate in before))
        is_alike = width == usual or (min(width, usual) > 1 and abs(width - usual) <= 1)
        pair = [before, following[:1]] if usual < width else [following[:1], before]
        if 2 * len(shared) < min(len(following[0].counts), MOST_ANSWERS) or not (is_alike or _lacks_only_ends(*pair)):
            return False
    persists = times >= FEWEST_ITEMS and [candidate.width for candidate in following] == [width] * STEADY_RUN
    return not (persists and width and usual) or width in widths or _lacks_only_ends(*runs)


def _lacks_only_ends(narrow: list[Candidate], wide: list[Candidate]) -> bool:
    """A narrower range may only mean that nobody chose an end."""
    few, many = ([candidate.counts for candidate in run if candidate.counts] for run in (narrow, wide))
    codes, all_codes = set[float]().union(*few), set[float]().union(*many)
    is_within = len(codes) > 2 and min(all_codes, default=np.inf) <= min(codes) and max(codes) <= max(all_codes)
    return is_within and not stops_short(few, many)


def _without_namesakes_of_others(run: list[Candidate], sorting: Sorting) -> list[Candidate]:
    """A column named "Country" or "age_1" stays if it holds what the ratings around it hold."""
    ratings = [candidate for candidate in run if not candidate.named_as]
    graded = Counter(candidate.stem for candidate in run if len(candidate.answers.given) > 2)

    def is_rating(candidate: Candidate) -> bool:
        if not candidate.named_as or graded[candidate.stem] >= STEADY_RUN:
            return True
        if len(ratings) < 2 or candidate.width not in {rating.width for rating in ratings}:
            return False
        if candidate.wordings or ratings[0].place < candidate.place < ratings[-1].place:
            return len(candidate.answers.given) > 2
        return np.abs(covariances(_first_rows([candidate, *ratings[:RECENT_ITEMS]]))[1][0, 1:]).mean() > 0.25

    kept = list(filter(is_rating, run))
    for candidate in run if len(kept) < len(run) else ():
        if not is_rating(candidate):
            sorting.pass_over([candidate], OTHER, f"{candidate.named_as}, by its name and answers")
    return kept


def _without_odd_ones(run: list[Candidate], sorting: Sorting) -> list[Candidate]:
    """Among many items of one format, a column that is answered quite differently is no item."""
    widths = Counter(None if candidate.wordings else candidate.width for candidate in run)
    usual = max(widths, key=widths.__getitem__, default=None)
    is_one_format = usual is not None and widths[usual] >= 0.8 * len(run)
    n_codes = max((usual or 0) + 1, median([len(candidate.answers.numbers) for candidate in run] or [0]))
    pooled = sum((candidate.answers.given for candidate in run), Counter[Answer]())

    def oddity(answers: Answers) -> str:
        (commonest, times), *others = answers.given.most_common()
        share_elsewhere = (pooled[commonest] - times) / max(pooled.total() - answers.given.total(), 1)
        has_neighbour = isinstance(commonest, str) or any(abs(commonest - other) == 1 for other in answers.numbers)
        stands_apart = times > 0.7 * answers.given.total() and share_elsewhere < 0.02 and not has_neighbour
        if stands_apart and others and len(run) > STEADY_RUN and len(pooled) > 2:
            return f"most gave {commonest}, which hardly anybody gave to its neighbours: perhaps an attention check"
        is_binary = set(answers.given) <= {0, 1, 2} and len(others) == 1 and others[0][1] > BUSY_EDGE
        if is_one_format and (usual or 0) > 2 and is_binary:
            return "it has two answers, and its neighbours have more"
        is_wider = is_one_format and not answers.could_be_a_slider and len(answers.numbers) > n_codes + 1
        return "it has more answers than its neighbours" if is_wider else ""

    reasons = [oddity(candidate.answers) for candidate in run]
    for candidate, reason in zip(run, reasons):
        if reason:
            sorting.pass_over([candidate], UNSCREENED, reason)
    return [candidate for candidate, reason in zip(run, reasons) if not reason]


def _objection_to(run: list[Candidate], is_alone: bool) -> Role | None:
    """Why these columns are no scale."""
    varied = [candidate.answers for candidate in run if len(candidate.answers.given) > 1]
    if len(varied) <= len(run) / 4:
        return Role(OTHER, "a single answer, as in a tick box")
    first, most = run[0], max(len(answers.given) for answers in varied)
    if first.answers.could_be_a_slider and not _are_sliders(run):
        return Role(UNSCREENED if len(run) >= FEWEST_ITEMS else OTHER, "many different numbers, yet no slider to 100")
    if len(varied) < (2 if is_alone else FEWEST_ITEMS):
        if most > 2 and (first.answers.is_numeric or order_of(first.answers.usual)):
            return Role(UNSCREENED, "fewer than three columns here share its answers")
        return Role(
            OTHER, "two answers, and in no block" if most == 2 else "answers in no known order, and in no block"
        )
    if sum(bool(re.search(BACKGROUND, unaccented(candidate.column.text))) for candidate in run) > len(run) / 2:
        return Role(OTHER, "a background question, by its wording")
    patterns = np.column_stack([candidate.column.index[:JUDGED_ROWS] for candidate in run])
    if len(run) > 2 and len({row.tobytes() for row in patterns}) <= most < len(patterns) / 10:
        return Role(OTHER, "the columns of its block only repeat each other, as a design's do")
    if most > 2:
        return Role(OTHER, "a ranking, or points shared out") if _is_ranking_or_allocation(run) else None
    wording = [first.column.name, first.column.text, *first.column.labels.values(), *first.answers.words]
    if re.search(TICK_BOXES, unaccented(" ".join(wording))):
        return Role(OTHER, "a tick box")
    if first.answers.numbers == [0, 1] and len(run) > 2 and np.nansum(_first_rows(run), axis=1).max() == 1:
        return Role(OTHER, "one of a set of dummies, of which nobody has two")
    is_rare = np.mean([min(answers.given.values()) / answers.given.total() for answers in varied]) < 0.08
    if not is_alone and (is_rare or len(varied) < FEWEST_BINARY_ITEMS):
        return Role(
            UNSCREENED, "two answers, one of them rare" if is_rare else "fewer than five columns of two answers"
        )
    return None


def _are_sliders(run: list[Candidate]) -> bool:
    """Columns of one stem that reach the top together. Under other names, each must span most of 0 to 100."""
    numbers = [candidate.answers.numbers for candidate in run]
    if len({candidate.stem for candidate in run}) > 1:
        return all(given[0] <= 40 and given[-1] >= 90 for given in numbers) and max(map(max, numbers)) == 100
    return max(map(max, numbers)) == 100 or median(map(max, numbers)) >= 90


def _is_ranking_or_allocation(run: list[Candidate]) -> bool:
    """Nobody gives a rank twice, and points shared out always make the same sum."""
    rows = _first_rows(run)
    full = rows[np.isfinite(rows).sum(axis=1) >= min(len(run), 3)]
    if not len(full):
        return False
    sums = np.nansum(full, axis=1)
    has_one_sum = np.mean(sums == np.median(sums)) > 0.9 and np.median(sums) > 0
    repeats = np.mean((np.diff(np.sort(full)) == 0).any(axis=1))
    n_answers = len({answer for candidate in run for answer in candidate.answers.given})
    return bool(has_one_sum or (n_answers <= min(2 * len(run), MOST_ANSWERS) + len(run) and repeats < 0.05))


def _first_rows(run: list[Candidate]) -> np.ndarray:
    """Rows x columns of the numbers given, with a number of its own for each word; NaN for no answer."""
    words: dict[str, int] = {}

    def values(candidate: Candidate) -> np.ndarray:
        cells = [answer if answer in candidate.answers.given else np.nan for answer in candidate.column.answers]
        numbers = [words.setdefault(cell, len(words)) if isinstance(cell, str) else cell for cell in cells]
        return np.array([*numbers, np.nan])[candidate.column.index[:JUDGED_ROWS]]

    return np.column_stack(list(map(values, run)))
