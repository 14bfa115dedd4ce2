"""The defensible choices of whom to analyse. Each is a domain of one design, never a new sample."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from personfit.arrays import Floats
from personfit.diagnostics.model_free import row_means
from personfit.results.analyses.variables import Variable
from personfit.results.decisions import Log
from personfit.results.outcome import Outcome
from personfit.screening.rules import title_of
from personfit.screening.screen import Screening
from personfit.survey.plan import Plan, Rule
from personfit.verdict.verdicts import GrayZone

EVERYONE = "everyone"
KEPT = "kept"
WITHOUT_UNDECIDED = "kept without undecided"
WEIGHTED = "weighted"
CUTOFFS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Sample:
    key: str  # as in `analyses.csv`
    title: str
    shares: Floats = field(repr=False)  # how far each row counts, from 0 to 1
    blanking: Outcome | None = field(default=None, repr=False)  # the outcome whose blanked answers it lacks, if any are

    def is_same_as(self, other: "Sample") -> bool:
        return self.blanking is other.blanking and np.array_equal(self.shares, other.shares)

    def answers(self, answers: Floats, items: tuple[str, ...]) -> Floats:
        """The (rows, items) answers, without those that are blanked."""
        if not self.blanking:
            return answers
        return np.where(np.column_stack([self.blanking.blanked_item(item) for item in items]), np.nan, answers)

    def scores(self, result: Screening, scale: str) -> Floats:
        """As the cleaned data would give them: from the answers that are left."""
        if not (self.blanking and self.blanking.blanked(scale).any()):
            return result.scale_scores[scale].to_numpy(float)
        return row_means(self.answers(result.keyed_answers(scale), result.survey.scales[scale].items))

    def values(self, variable: Variable) -> Floats:
        """The variable, without the answers that are blanked."""
        if not self.blanking:
            return variable.values
        if variable.is_scale:
            return self.scores(self.blanking.result, variable.name)
        return np.where(self.blanking.blanked_item(variable.name), np.nan, variable.values)


def everyone(outcome: Outcome) -> Sample:
    """All respondents, with all their answers."""
    return Sample(EVERYONE, "Everyone", outcome.respondents.astype(float))


def kept(outcome: Outcome, key: str = KEPT, title: str = "Your plan") -> Sample:
    """The cleaned data."""
    has_blanks = outcome.lapses_blanked.any() or outcome.blanked_on_review.any()
    return Sample(key, title, (~outcome.removed).astype(float), outcome if has_blanks else None)


def weighted(outcome: Outcome) -> Sample:
    """Everyone, by their probability of attention. Whoever was not assessed counts in full."""
    attention = np.where(outcome.result.assessed, expit(-outcome.result.log_odds), 1)
    return Sample(WEIGHTED, "Weighted by attention", attention * outcome.respondents)


def choices(outcome: Outcome) -> list[Sample]:
    """Everyone, each rule alone, the plan, the plan with the undecided removed too, and everyone weighted.

    A rule stands alone without the reviewer's decisions, and is left out where it is the whole plan.
    """
    unreviewed = replace(outcome, log=Log())
    rules = list(outcome.plan) if len(outcome.plan.rules) > 1 or outcome.log.by_row else []
    alone = [kept(unreviewed.under(Plan((rule,))), f"only {rule.key}", f"{title_of(rule)} alone") for rule in rules]
    stricter = outcome.under(outcome.plan.with_rule(Rule("verdict", "undecided")))
    without_undecided = kept(stricter, WITHOUT_UNDECIDED, "Your plan, less the undecided")
    return [everyone(outcome), *alone, kept(outcome), without_undecided, weighted(outcome)]


def at_cutoffs(outcome: Outcome) -> dict[float, Sample]:
    """The plan, were its verdict to remove everybody above each probability."""
    by_verdict = outcome.under(outcome.plan.with_rule(Rule("verdict", "aberrant")))
    return {c: kept(replace(by_verdict, zone=GrayZone(c, c)), f"above {c}", f"A cut-off of {c}") for c in CUTOFFS}
