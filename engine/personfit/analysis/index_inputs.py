"""A survey's answers in the forms that the classical indices need, with the sample's own norms."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, turned
from personfit.models.parameters import Parameters
from personfit.models.posterior import posterior_of
from personfit.models.sample import sample_of
from personfit.persons import model_free
from personfit.persons.guttman import guttman_sums, step_popularity
from personfit.persons.model_indices import FitSums, fit_at_own_trait, ratio
from personfit.survey.structure import correlations

if TYPE_CHECKING:
    from personfit.analysis.screen import Screening

PAIR_CORRELATION = 0.6


@dataclass(frozen=True)
class IndexInputs:
    """Of the respondents, or of simulated persons who are judged by the respondents' norms."""

    result: "Screening"
    codes: Codes
    respondents: "IndexInputs | None" = None

    @property
    def norms(self) -> "IndexInputs":
        return self.respondents or self

    @cached_property
    def answered(self) -> Floats:
        return (self.codes != MISSING).sum(axis=1)

    @cached_property
    def keyed_codes(self) -> Codes:
        return turned(self.codes, self.result.survey.n_categories, self.result.keys)

    @cached_property
    def given(self) -> Floats:
        """As answered, in questionnaire order."""
        return self._on_common_range(self.codes)[:, self.result.survey.order]

    @cached_property
    def keyed(self) -> Floats:
        return self._on_common_range(self.keyed_codes)

    @cached_property
    def runs(self) -> tuple[Floats, Floats]:
        order = self.result.survey.order
        return model_free.runs(self.codes[:, order], self.result.survey.n_categories[order])

    @cached_property
    def correlations(self) -> Floats:
        return correlations(self.codes[:, self.result.survey.order])

    @cached_property
    def popularity(self) -> Floats:
        return step_popularity(self.keyed_codes, self.result.survey.n_categories)

    @cached_property
    def guttman(self) -> Floats:
        survey = self.result.survey
        sums = sum(
            guttman_sums(self.keyed_codes[:, items], survey.n_categories[items], self.norms.popularity[items])
            for items in survey.item_slices
        )
        return np.where(self.answered > 1, sums, np.nan)

    @cached_property
    def under_grm(self) -> FitSums:
        return self._fit_sums("grm")

    @cached_property
    def under_mixture(self) -> FitSums:
        return self._fit_sums("mixture")

    def mahalanobis(self) -> Floats:
        """Prorated to all items, so that one cut-off serves people who skipped some."""
        sample = self.norms.given
        means, spreads = model_free.row_means(sample.T), model_free.variability(sample.T)
        varied = spreads > 0
        if np.count_nonzero(self.norms.answered) <= varied.sum() + 1:
            return np.full(len(self.codes), np.nan)
        covariance = (self.norms.correlations * np.outer(spreads, spreads))[np.ix_(varied, varied)]
        answers = self.given[:, varied]
        return ratio(
            model_free.mahalanobis(answers, means[varied], covariance) * varied.sum(), np.isfinite(answers).sum(axis=1)
        )

    def pair_correlation(self, sign: int) -> Floats:
        return model_free.pair_correlation(self.given, np.tril(sign * self.norms.correlations > PAIR_CORRELATION, -1))

    def seconds_per_item(self) -> Floats:
        seconds = self.result.survey.seconds
        if self.respondents or seconds.empty:
            return np.full(len(self.codes), np.nan)
        medians = seconds.median()
        if len(medians) > 2 and medians.max() >= medians.sum() / 2:
            seconds = seconds.drop(columns=medians.idxmax())  # a total beside the pages
        return ratio(seconds.sum(axis=1, min_count=1).to_numpy(), self.answered)

    def _on_common_range(self, codes: Codes) -> Floats:
        """Every format stretched to the commonest one's range."""
        n_categories = self.result.survey.n_categories
        return np.where(
            codes == MISSING, np.nan, codes * ((np.bincount(n_categories).argmax() - 1) / (n_categories - 1))
        )

    def _fit_sums(self, model: str) -> FitSums:
        total = np.zeros((len(FitSums._fields), len(self.codes)))
        for fit, items in zip(self.result.scales.values(), self.result.survey.item_slices):
            fitted = getattr(fit, model).items
            sample = sample_of([(self.codes[:, items], fitted.n_categories)]) if self.respondents else fit.data.sample
            start = posterior_of(Parameters(fitted), sample).typical.trait(0)[0]
            total += np.array(fit_at_own_trait(fitted, sample.scales[0].codes, start)[1])[:, sample.case_of]
        return FitSums(*total)
