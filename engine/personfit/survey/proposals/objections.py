"""Why columns that stand together are no scale, or one of them is no item."""

import re
from collections import Counter
from itertools import filterfalse
from statistics import median

import numpy as np

from personfit.survey.categories import BUSY_EDGE
from personfit.survey.column import Answer, unaccented
from personfit.survey.proposals.answers import MOST_ANSWERS, Answers
from personfit.survey.proposals.candidates import RECENT_ITEMS, STEADY_RUN, Candidate, Sorting
from personfit.survey.proposals.names import FEWEST_ITEMS
from personfit.survey.proposals.questions import OTHER, UNSCREENED, Role
from personfit.survey.structure import covariances
from personfit.survey.vocabulary import order_of

FEWEST_BINARY_ITEMS = 5
JUDGED_ROWS = 2000
TICK_BOXES = (
    r"all that apply|(select|check|tick|choose|mark) all|please select your|mehrfachnennung|"
    r"not (marked|selected|mentioned|quoted)|unchecked"
)
BACKGROUND = r"^(gender|sex|age) of|relationship to|level of education|education level|marital|year of birth"


def without_namesakes_of_others(run: list[Candidate], sorting: Sorting) -> list[Candidate]:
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

    for candidate in filterfalse(is_rating, run):
        role = UNSCREENED if graded[candidate.stem] >= FEWEST_ITEMS else OTHER
        sorting.pass_over([candidate], role, f"{candidate.named_as}, by its name and answers")
    return list(filter(is_rating, run))


def without_odd_ones(run: list[Candidate], sorting: Sorting) -> list[Candidate]:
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


def objection_to(run: list[Candidate], is_alone: bool) -> Role | None:
    """Why these columns are no scale."""
    varied = [candidate.answers for candidate in run if len(candidate.answers.given) > 1]
    if len(varied) <= len(run) / 4:
        return Role(OTHER, "a single answer: a constant, or a tick box")
    first = run[0]
    most = max(len(answers.given) for answers in varied)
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
