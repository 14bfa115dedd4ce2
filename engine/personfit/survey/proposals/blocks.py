"""Which columns belong together, by their names, question stems and answer sets."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count, groupby

import numpy as np

from personfit.survey.categories import stops_short
from personfit.survey.column import Answer
from personfit.survey.proposals import names
from personfit.survey.proposals.answers import MOST_ANSWERS
from personfit.survey.proposals.candidates import RECENT_ITEMS, STEADY_RUN, Candidate, Sorting, candidates_in
from personfit.survey.proposals.names import FEWEST_ITEMS
from personfit.survey.proposals.objections import objection_to, without_namesakes_of_others, without_odd_ones
from personfit.survey.table import Table


def sorted_columns(table: Table, taken: Collection[str], missing: Collection[Answer]) -> Sorting:
    """Each column that is not `taken` ends up in a named block, or is passed over with a reason."""
    sorting = Sorting()
    runs = sorted(_runs(candidates_in(table, taken, missing, sorting)), key=lambda run: run[1][0].place)
    is_alone = len(runs) == 1
    for stem, run in runs:
        items = without_odd_ones(without_namesakes_of_others(run, sorting), sorting)
        if objection := items and objection_to(items, is_alone):
            sorting.pass_over(items, objection.role, objection.reason)
        elif items:
            columns = [candidate.column for candidate in items]
            choices = names.scale_names(stem, columns)
            numbered = (f"{choices[-1]} [{number}]" for number in count(2))
            name = next(name for some in (choices, numbered) for name in some if name not in sorting.blocks)
            sorting.blocks[name] = columns
    return sorting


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
        recent = part[-RECENT_ITEMS:]
        words = wordings(run[at])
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
    widths = Counter(candidate.width for candidate in before)
    width = following[0].width
    usual, times = widths.most_common(1)[0]
    if following[0].answers.could_be_a_slider != before[0].answers.could_be_a_slider:
        return False
    runs = [before, following] if usual < width else [following, before]
    if not one_stem:
        shared = following[0].answers.tally.keys() & set[float]().union(
            *(candidate.answers.tally for candidate in before)
        )
        is_alike = width == usual or (min(width, usual) > 1 and abs(width - usual) <= 1)
        pair = [before, following[:1]] if usual < width else [following[:1], before]
        if 2 * len(shared) < min(len(following[0].answers.tally), MOST_ANSWERS) or not (
            is_alike or _lacks_only_ends(*pair)
        ):
            return False
    persists = times >= FEWEST_ITEMS and [candidate.width for candidate in following] == [width] * STEADY_RUN
    return not (persists and width and usual) or width in widths or _lacks_only_ends(*runs)


def _lacks_only_ends(narrow: list[Candidate], wide: list[Candidate]) -> bool:
    """A narrower range may only mean that nobody chose an end."""
    few, many = ([candidate.answers.tally for candidate in run if candidate.answers.tally] for run in (narrow, wide))
    codes = set[float]().union(*few)
    all_codes = set[float]().union(*many)
    is_within = len(codes) > 2 and min(all_codes, default=np.inf) <= min(codes) and max(codes) <= max(all_codes)
    return is_within and not stops_short(few, many)
