"""Whether a finding depends on whom one keeps, in words."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from personfit.errors import listed
from personfit.results.analyses.estimation import Analysis
from personfit.results.analyses.kinds import Term
from personfit.results.analyses.pooling import LEVEL
from personfit.results.analyses.samples import EVERYONE, KEPT
from personfit.wording import counted, number

MATERIAL_SHIFT = 1.0  # standard errors; a bias of that size makes a 95% interval miss one time in six
FEW_REMOVED = 30  # below this the interval of a change can be too narrow
SHIFTS = {0.5: "well within", MATERIAL_SHIFT: "within", 2.0: "more than", np.inf: "far more than"}
SIDES = {1: "positive", -1: "negative", 0: "not clearly different from zero"}


class Grade(IntEnum):
    STANDS = 0
    SHIFTS = 1  # by more than its sampling error, to the same conclusion
    TURNS = 2  # a sign, a conclusion or a ranking


OPENINGS = {
    Grade.STANDS: "The finding does not depend on the choice",
    Grade.SHIFTS: "The size of the finding depends on the choice",
    Grade.TURNS: "The finding depends on the choice",
}


class Dependence(NamedTuple):
    grade: Grade
    shift: float  # the largest, in standard errors
    claim: str  # a clause without statistics
    figures: str = ""  # may follow the claim
    term: str = ""

    @property
    def sentence(self) -> str:
        return f"{OPENINGS[self.grade]}: {self.claim}{self.figures}."


def dependence(analysis: Analysis) -> Dependence:
    """That of the analysis's most affected term or ranking. Where groups are compared, their contrasts come first."""
    terms = [term for term in analysis.terms.values() if term.role != "intercept"]
    ranked = [(dependence_of(analysis, term.name), term.role == "effect") for term in terms]
    worst, _ = max(ranked, key=lambda pair: (pair[0].grade, pair[1], pair[0].shift))
    swap = max(_swaps(analysis), key=lambda found: found.grade, default=None)
    if swap and swap.grade > worst.grade:
        return swap
    return worst._replace(figures=f"{worst.figures}; {swap.claim}") if swap else worst


def dependence_of(analysis: Analysis, name: str) -> Dependence:
    """How one term fares across the samples."""
    term = analysis.terms[name]
    rows = analysis.of(name)
    if KEPT not in rows.index:
        return Dependence(Grade.TURNS, 0, f"those kept give no estimate of the {term.words}", "", name)
    farthest = rows.loc[rows["shift_se"].abs().idxmax()]
    shift = abs(farthest["shift_se"])
    grade = Grade.SHIFTS if shift >= MATERIAL_SHIFT else Grade.STANDS
    figures = f" ({'up to' if grade else 'at most'} {shift_in_words(farthest)})" if shift else ""
    moves = f"moves by {'more' if grade else 'less'} than its sampling error" if shift else "does not move"
    if term.role != "effect":
        return Dependence(grade, shift, f"the {term.words} {moves}", figures, name)
    sides = (rows["low"] > 0).astype(int) - (rows["high"] < 0)
    if sides.nunique() > 1:
        return Dependence(
            Grade.TURNS,
            shift,
            _turning(analysis, term, sides),
            f" (it moves by up to {shift_in_words(farthest)})",
            name,
        )
    claim = f"the {term.words} is {SIDES[sides.iloc[0]]} under every choice, {'but' if grade else 'and'} {moves}"
    changes_sign = rows["estimate"].min() < 0 < rows["estimate"].max()
    return Dependence(grade, shift, claim, figures + "; its sign changes" * int(changes_sign), name)


def overall(attempts: Mapping[str, Analysis | str]) -> str:
    """One sentence on several analyses, of which some may have no estimate."""
    grades = {name: dependence(found).grade for name, found in attempts.items() if isinstance(found, Analysis)}
    failed = [name for name in attempts if name not in grades]
    if not grades:
        return f"There is no estimate for {listed(failed, 3)}."
    worst = max(grades.values())
    names = listed((name for name in grades if grades[name] == worst), 3)
    sentence = {
        Grade.STANDS: f"What you find in {names} stands, whoever is set aside.",
        Grade.SHIFTS: f"Who is set aside changes the size of what you find in {names}.",
        Grade.TURNS: f"What you find in {names} depends on who is set aside.",
    }[worst]
    return f"{sentence} There is no estimate for {listed(failed, 3)}." if failed else sentence


def change_sentence(analysis: Analysis, name: str) -> str:
    """What the plan does to one term: the change with its own interval, against the standard error and the SD."""
    words = analysis.terms[name].words
    rows = analysis.of(name)
    if KEPT not in rows.index:
        return f"Those kept give no estimate of the {words}."
    before = rows.loc[EVERYONE]
    after = rows.loc[KEPT]
    decimals = decimals_for(before["se"])
    if after["change"] == 0:
        return f"Your plan leaves the {words} at {number(before['estimate'], decimals)}."
    n_removed = int(before["n"] - after["n"])
    rough = f" With only {n_removed} removed, the interval is rough." if 0 < n_removed < FEW_REMOVED else ""
    change, low, high = (number(after[key], decimals, signed=True) for key in ("change", "change_low", "change_high"))
    return (
        f"Your plan moves the {words} from {number(before['estimate'], decimals)} to "
        f"{number(after['estimate'], decimals)}, a change of {change} ({LEVEL:.0%} interval {low} to {high}). That is "
        f"{shift_in_words(after)}: {size_in_words(after['shift_se'])} its sampling error.{rough}"
    )


def shift_in_words(row: pd.Series) -> str:
    """Such as "2.4 standard errors, or 0.07 SD"."""
    return f"{number(abs(row['shift_se']), 1)} standard errors, or {number(abs(row['shift_sd']))} SD"


def size_in_words(shift: float) -> str:
    """What goes before "its sampling error", for a shift in standard errors."""
    return next(words for limit, words in SHIFTS.items() if abs(shift) < limit)


def decimals_for(error: float) -> int:
    """As many as show two digits of a standard error."""
    return int(np.clip(1 - np.floor(np.log10(error)), 0, 12)) if error > 0 else 2


def _turning(analysis: Analysis, term: Term, sides: pd.Series) -> str:
    """The plan is named where it differs from everyone; otherwise the first choice that does."""
    differing = sides[sides != sides[EVERYONE]]
    key = KEPT if KEPT in differing.index else differing.index[0]
    n_others = (differing == sides[key]).sum() - 1
    others = f" and {counted(n_others, 'other choice')}" if n_others else ""
    estimates = analysis.of(term.name)["estimate"]
    sign = ", and its sign changes" if estimates[EVERYONE] * estimates[key] < 0 else ""
    return (
        f"the {term.words} is {SIDES[sides[EVERYONE]]} among everyone, but {SIDES[sides[key]]} under "
        f"“{analysis.titles[key]}”{others}{sign}"
    )


def _swaps(analysis: Analysis) -> Iterator[Dependence]:
    """Each pair of groups whose order differs from that among everyone. It turns a finding only if they lie apart."""
    groups = [term for term in analysis.terms.values() if term.group]
    names = [term.name for term in groups]
    keys = list(analysis.titles)
    estimates, errors = (analysis.table[c].unstack().loc[names, keys].to_numpy() for c in ("estimate", "se"))
    for first, second in combinations(range(len(groups)), 2):
        gaps = estimates[first] - estimates[second]
        is_swapped = gaps * gaps[0] < 0
        if is_swapped.any():
            claim = (
                f"'{groups[first].group}' and '{groups[second].group}' swap places in the ranking under "
                f"“{analysis.titles[keys[is_swapped.argmax()]]}”"
            )
            if (np.abs(gaps) > ndtri((1 + LEVEL) / 2) * np.hypot(errors[first], errors[second])).any():
                yield Dependence(Grade.TURNS, 0, claim, "", names[first])
            else:
                yield Dependence(Grade.STANDS, 0, f"{claim}, but are never clearly apart", "", names[first])
