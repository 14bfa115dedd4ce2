"""What removing and blanking do to the scales' means, reliabilities and correlations."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from personfit.arrays import Floats
from personfit.caching import computed
from personfit.errors import InputError, listed
from personfit.numerics.runtime import in_waves
from personfit.results.analyses import samples
from personfit.results.analyses.analyses import Analyses
from personfit.results.analyses.conclusions import shift_in_words, size_in_words
from personfit.results.analyses.design import design_in_words, design_of, without_design
from personfit.results.analyses.estimation import Analysis, estimate_analysis
from personfit.results.analyses.samples import EVERYONE, KEPT, Sample
from personfit.results.analyses.variance import Design
from personfit.results.outcome import Outcome
from personfit.survey.analysis_settings import AnalysisSettings
from personfit.survey.structure import covariances

THE_TWO_MOST_MOVED = "These are the mean and the correlation that move most."
OF_A_MEAN = ["n", "estimate", "se", "change", "change_low", "change_high", "shift_se", "shift_sd"]


class Moved(NamedTuple):
    """A mean or correlation, and its row of `Analysis.table` among those kept."""

    words: str
    row: pd.Series

    def shift(self) -> float:
        return abs(self.row["shift_se"])


@dataclass(frozen=True)
class Impact:
    outcome: Outcome

    @computed
    def analyses(self) -> Analyses:
        return Analyses(self.outcome)

    @computed
    def samples(self) -> dict[str, Sample]:
        """Everyone, those kept, and everyone weighted by the probability of attention, by key."""
        chosen = [draw(self.outcome) for draw in (samples.everyone, samples.kept, samples.weighted)]
        return {sample.key: sample for sample in chosen}

    @property
    def titles(self) -> dict[str, str]:
        return {key: sample.title for key, sample in self.samples.items()}

    @property
    def changes_nothing(self) -> bool:
        return self.samples[KEPT].is_same_as(self.samples[EVERYONE])

    @computed
    def scales(self) -> pd.DataFrame:
        """A row for each scale and sample with a mean: `SD`, `alpha`, and the columns `OF_A_MEAN` of an analysis."""
        rows = chain(*in_waves(self._rows_of, list(self._means)))
        return pd.DataFrame(rows, columns=["scale", "sample", *OF_A_MEAN, "SD", "alpha"]).astype({"n": int})

    @computed
    def correlations(self) -> dict[str, pd.DataFrame]:
        """Between the scales, in each sample, over the respondents who have both scores."""
        return dict(zip(self.samples, in_waves(self._correlations, list(self.samples.values()))))

    @computed
    def most_moved(self) -> list[Moved]:
        """The mean and the correlation that the plan moves most, the one that moves by more standard errors first."""
        means = [moved for analysis in self._means.values() for moved in _among_kept(analysis)]
        if len(means) < 2:
            return means
        changes = (self.correlations[KEPT] - self.correlations[EVERYONE]).abs().stack()
        first, second = changes[[one != other for one, other in changes.index]].idxmax()
        correlation = self._attempt(AnalysisSettings((first,), ((second,),), "correlation"))
        return sorted([max(means, key=Moved.shift), *_among_kept(correlation)], key=Moved.shift, reverse=True)

    def headline(self) -> str:
        """What the plan and the reviewer's decisions do to the scales, blanking included."""
        if self.changes_nothing:
            return "Nobody is removed and no answer is blanked, so the results stand as they are."
        if not self.most_moved:
            return "Too few respondents are left to compare the results."
        removes = self.outcome.removed[self.outcome.respondents].any()
        act = "Cleaning" if removes and self.samples[KEPT].blanking else "Removal" if removes else "Blanking"
        words, row = self.most_moved[0]
        sentences = [
            f"{act} moves the {words} by {shift_in_words(row)}: {size_in_words(row['shift_se'])} its sampling error."
        ]
        for words, row in self.most_moved[1:]:
            sentences += [f"It moves the {words} by {shift_in_words(row)}.", THE_TWO_MOST_MOVED]
        return " ".join(sentences)

    def turned_sentence(self) -> str:
        result = self.outcome.result
        turned = np.array(result.survey.items)[result.keys]
        return f"The scores turn {listed(turned, 30)} round." if len(turned) else "The scores turn no item round."

    def design_sentence(self) -> str:
        """Where the scales' standard errors come from."""
        if self.design_problem:
            return (
                f"{self.design_problem} Until then, the scales' standard errors ignore all of the design but weights."
            )
        return design_in_words(self.outcome.result.survey, self.outcome.settings)

    @computed
    def design_problem(self) -> str:
        """Why the stated design gives no standard errors; "" if it does."""
        try:
            self.analyses.design  # noqa: B018
        except InputError as error:
            return str(error)
        return ""

    @computed
    def _design(self) -> Design:
        if self.design_problem:
            return design_of(self.outcome.result.survey, without_design(self.outcome.settings))
        return self.analyses.design

    @computed
    def _means(self) -> dict[str, Analysis]:
        scales = list(self.outcome.result.survey.scales)
        found = in_waves(lambda scale: self._attempt(AnalysisSettings((scale,), kind="mean")), scales)
        return {scale: analysis for scale, analysis in zip(scales, found) if analysis}

    def _attempt(self, stated: AnalysisSettings) -> Analysis | None:
        try:
            return estimate_analysis(self.outcome.result, stated, self._design, list(self.samples.values()))
        except InputError:
            return None

    def _rows_of(self, scale: str) -> list[tuple[object, ...]]:
        result = self.outcome.result
        answers = result.keyed_answers(scale)
        rows = []
        for key, of_the_mean in self._means[scale].of(scale)[OF_A_MEAN].iterrows():
            sample = self.samples[str(key)]
            weights = sample.shares * self._design.weights
            spread = _spread(sample.scores(result, scale), weights)
            alpha = _alpha(sample.answers(answers, result.survey.scales[scale].items), weights)
            rows.append((scale, key, *of_the_mean, spread, alpha))
        return rows

    def _correlations(self, sample: Sample) -> pd.DataFrame:
        scales = list(self.outcome.result.survey.scales)
        scores = np.column_stack([sample.scores(self.outcome.result, scale) for scale in scales])
        return pd.DataFrame(covariances(scores, sample.shares * self._design.weights)[1], scales, scales)


def without_analyses(outcome: Outcome) -> Outcome:
    """The same outcome for all but the stated analyses, so that changing one of them repeats no other work."""
    return replace(outcome, stated=replace(outcome.settings, analyses={}))


def _among_kept(analysis: Analysis | None) -> list[Moved]:
    if not analysis or KEPT not in analysis.titles:
        return []
    return [Moved(term.words, analysis.of(name).loc[KEPT]) for name, term in analysis.terms.items()]


def _spread(scores: Floats, weights: Floats) -> float:
    used = np.isfinite(scores) & (weights > 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(np.sqrt(np.cov(scores[used], aweights=weights[used] / weights[used].max())))


def _alpha(answers: Floats, weights: Floats) -> float:
    """Cronbach's, from pairwise covariances."""
    matrix = covariances(answers, weights)[0]
    k = np.count_nonzero(np.diag(matrix) > 1e-12)
    return float(k / (k - 1) * (1 - np.trace(matrix) / matrix.sum())) if k > 1 and matrix.sum() > 0 else np.nan
