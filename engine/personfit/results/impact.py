"""What removing the careless does to the results."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import expit

from personfit.arrays import Floats
from personfit.caching import computed
from personfit.errors import listed
from personfit.numerics.runtime import in_waves
from personfit.results.outcome import Outcome
from personfit.survey.structure import covariances
from personfit.verdict.verdicts import GrayZone

EVERYONE, REMOVED, WEIGHTED = TREATMENTS = ("Everyone", "After removal", "Weighted by posterior")
CUTOFFS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99)
SIZES = {0.05: "negligible", 0.1: "small", 0.2: "noticeable", np.inf: "large"}


def moments(values: Floats, weights: Floats) -> tuple[float, float]:
    used = np.isfinite(values) & (weights > 0)
    if used.sum() < 2:
        return np.nan, np.nan
    values, weights = values[used], weights[used]
    return float(np.average(values, weights=weights)), float(np.sqrt(np.cov(values, aweights=weights)))


@dataclass(frozen=True)
class Comparison:
    """A scale's mean; with `other`, its correlation with that scale; with `groups`, a difference between two."""

    scale: str
    other: str | None = None
    groups: tuple[np.ndarray, str, str] | None = None  # each row's group, and the two to compare

    @property
    def name(self) -> str:
        if self.groups:
            return f"difference in {self.scale} between {self.groups[1]} and {self.groups[2]} (Cohen's d)"
        return f"correlation of {self.scale} with {self.other}" if self.other else f"mean of {self.scale}"


@dataclass(frozen=True)
class Impact:
    outcome: Outcome

    @property
    def scores(self) -> pd.DataFrame:
        return self.outcome.result.scale_scores

    def weights(self, treatment: str, scale: str, outcome: Outcome | None = None) -> Floats:
        """Survey weights apply under every treatment."""
        outcome = outcome or self.outcome
        result = outcome.result
        base = np.ones(len(result.survey)) if result.survey.weights is None else result.survey.weights
        if treatment == REMOVED:
            return base * ~(outcome.removed | outcome.blanked(scale))
        if treatment == WEIGHTED:
            return base * np.where(result.assessed, expit(-result.settled_log_odds), 1)
        return base

    @computed
    def scales(self) -> pd.DataFrame:
        """A row for each scale and treatment. `shift` is the change in the mean, in everyone's SDs."""
        rows = chain(*in_waves(self._rows_of, list(self.scores)))
        return pd.DataFrame(rows, columns=["scale", "treatment", "n", "mean", "SD", "alpha", "shift"])

    @computed
    def correlations(self) -> dict[str, pd.DataFrame]:
        """Between the scales, under each treatment."""
        return dict(zip(TREATMENTS, in_waves(self._correlations, TREATMENTS)))

    def value(self, comparison: Comparison, treatment: str, outcome: Outcome | None = None) -> float:
        scores, weights = self.scores[comparison.scale].to_numpy(), self.weights(treatment, comparison.scale, outcome)
        if comparison.groups:
            labels, *pair = comparison.groups
            (first, first_sd), (second, second_sd) = (moments(scores, weights * (labels == group)) for group in pair)
            pooled = np.sqrt((first_sd**2 + second_sd**2) / 2)
            return float((first - second) / pooled) if pooled else np.nan
        if comparison.other:
            both = self.scores[[comparison.scale, comparison.other]].to_numpy()
            return float(
                covariances(both, np.minimum(weights, self.weights(treatment, comparison.other, outcome)))[1][0, 1]
            )
        return moments(scores, weights)[0]

    def across_cutoffs(self, comparison: Comparison) -> pd.Series:
        """After removal above each cut-off, with the reviewer's decisions standing."""
        return pd.Series(
            {c: self.value(comparison, REMOVED, replace(self.outcome, zone=GrayZone(c, c))) for c in CUTOFFS}
        )

    def sentence(self, comparison: Comparison) -> str:
        before, after = self.value(comparison, EVERYONE), self.value(comparison, REMOVED)
        is_mean = not (comparison.other or comparison.groups)
        unit = (
            moments(self.scores[comparison.scale].to_numpy(), self.weights(EVERYONE, comparison.scale))[1]
            if is_mean
            else 1.0
        )
        if not (np.isfinite(after - before) and unit):
            return f"Too few respondents are left to compute the {comparison.name}."
        change = abs(after - before) / unit
        return (
            f"Removal moves the {comparison.name} from {before:.2f} to {after:.2f}: a {size_in_words(change)} "
            f"change of {change:.2f}{' SD' if is_mean else ''}."
        )

    def turned_sentence(self) -> str:
        result = self.outcome.result
        turned = np.array(result.survey.items)[result.keys]
        return f"The scores turn {listed(turned, 30)} round." if len(turned) else "The scores turn no item round."

    def headline(self) -> str:
        shifts = self.scales[self.scales["treatment"] == REMOVED].set_index("scale")["shift"].abs().dropna()
        if not self.outcome.removed.any() or shifts.empty:
            return (
                "Nobody is removed, so the results stand as they are."
                if shifts.size
                else "Nobody is left after removal."
            )
        moved = (self.correlations[REMOVED] - self.correlations[EVERYONE]).abs().max(axis=None)
        correlations = f", and no correlation between scales by more than {moved:.2f}" if len(shifts) > 1 else ""
        return (
            f"Removal changes no scale mean by more than {shifts.max():.2f} SD ('{shifts.idxmax()}', a "
            f"{size_in_words(shifts.max())} change){correlations}."
        )

    def _rows_of(self, scale: str) -> list[tuple[object, ...]]:
        scores, answers = self.scores[scale].to_numpy(), self.outcome.result.keyed_answers(scale)
        usual, unit = moments(scores, self.weights(EVERYONE, scale))
        rows: list[tuple[object, ...]] = []
        for treatment in TREATMENTS:
            weights = self.weights(treatment, scale)
            (mean, spread), n = moments(scores, weights), np.count_nonzero(np.isfinite(scores) & (weights > 0))
            shift = (mean - usual) / unit if unit else np.nan
            rows.append((scale, treatment, n, mean, spread, _alpha(answers, weights), shift))
        return rows

    def _correlations(self, treatment: str) -> pd.DataFrame:
        by_scale = np.column_stack([self.weights(treatment, name) for name in self.scores])
        matrix = covariances(np.where(by_scale > 0, self.scores, np.nan), by_scale.max(axis=1))[1]
        return pd.DataFrame(matrix, self.scores.columns, self.scores.columns)


def size_in_words(change: float) -> str:
    return next(word for limit, word in SIZES.items() if change < limit)


def _alpha(answers: Floats, weights: Floats) -> float:
    """Cronbach's, from pairwise covariances."""
    matrix = covariances(answers, weights)[0]
    k = np.count_nonzero(np.diag(matrix) > 1e-12)
    return float(k / (k - 1) * (1 - np.trace(matrix) / matrix.sum())) if k > 1 and matrix.sum() > 0 else np.nan
