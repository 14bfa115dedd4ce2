"""Answers in the forms that the classical indices need, and the sample's norms that they are judged by."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from personfit.arrays import MISSING, Bools, Codes, Floats, turned
from personfit.caching import computed
from personfit.diagnostics import model_free
from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.guttman import GuttmanSums, guttman_sums, step_popularity
from personfit.diagnostics.model_indices import ResidualSums, ratio, sums_at_best_trait
from personfit.model.items import Items
from personfit.model.sample import Sample, sample_of
from personfit.survey.pace import seconds_per_item
from personfit.survey.structure import correlations
from personfit.survey.survey import Survey

PAIR_CORRELATION = 0.6
MODELS = ("grm", "mixture")


class Screened(Protocol):
    """What the indices need of a survey that has been judged."""

    @property
    def survey(self) -> Survey: ...

    @property
    def scales(self) -> dict[str, ScaleFit]: ...

    @property
    def keys(self) -> Bools: ...

    @property
    def assessed(self) -> Bools: ...

    @property
    def log_odds(self) -> Floats: ...

    def draw_typical(self, n: int) -> Codes: ...


class Moments(NamedTuple):
    means: Floats
    spreads: Floats


@dataclass(frozen=True)
class Norms:
    """Of all the respondents. Items are in the scales' order unless `given`, which is the questionnaire's."""

    result: Screened

    @property
    def survey(self) -> Survey:
        return self.result.survey

    @computed
    def stretch(self) -> Floats:
        """For each item, the factor that brings its format to the commonest one's range."""
        n_categories = self.survey.n_categories
        return (np.bincount(n_categories).argmax() - 1) / (n_categories - 1)

    @computed
    def given_moments(self) -> Moments:
        by_item = [counts for scale in self.survey.scales.values() for counts in scale.counts]
        sums = [counts @ np.vander(np.arange(len(counts)), 3, increasing=True) for counts in by_item]
        n, total, squares = np.array(sums, float).T
        means = ratio(total, n)
        spreads = np.sqrt(ratio(np.maximum(squares - total * means, 0), n - 1))
        return Moments(*(np.array([means, spreads]) * self.stretch)[:, self.survey.order])

    @computed
    def keyed_means(self) -> Floats:
        means = self.given_moments.means[np.argsort(self.survey.order)]
        return np.where(self.result.keys, (self.survey.n_categories - 1) * self.stretch - means, means)

    @computed
    def given_correlations(self) -> Floats:
        return correlations(self.survey.codes)[np.ix_(self.survey.order, self.survey.order)]

    @computed
    def popularity(self) -> Floats:
        return step_popularity(self.keyed(self.survey.codes), self.survey.n_categories)

    @computed
    def pool(self) -> model_free.Pool:
        return model_free.pool_of(self.keyed(self.survey.codes))

    @computed
    def residual_sums(self) -> dict[str, Floats]:
        """Under each model, for everybody at once, so that each distinct pattern is worked out once."""
        fits = self.result.scales.values()
        return {
            model: np.asarray(sum(_residual_sums(getattr(fit, model).items, fit.data.sample) for fit in fits))
            for model in MODELS
        }

    @computed
    def seconds_per_item(self) -> Floats:
        return seconds_per_item(self.survey)

    def keyed(self, codes: Codes) -> Codes:
        return turned(codes, self.survey.n_categories, self.result.keys)


@dataclass(frozen=True)
class IndexInputs:
    """Of some rows of the survey or, without `rows`, of simulated persons."""

    norms: Norms
    codes: Codes
    rows: slice | None = None

    @property
    def survey(self) -> Survey:
        return self.norms.survey

    @computed
    def answered(self) -> Floats:
        return (self.codes != MISSING).sum(axis=1)

    @computed
    def keyed_codes(self) -> Codes:
        return self.norms.keyed(self.codes)

    @computed
    def given(self) -> Floats:
        """The answers as given, in questionnaire order."""
        return self._on_common_range(self.codes)[:, self.survey.order]

    @computed
    def keyed(self) -> Floats:
        return self._on_common_range(self.keyed_codes)

    @computed
    def runs(self) -> model_free.Runs:
        return model_free.runs(self.codes[:, self.survey.order], self.survey.n_categories[self.survey.order])

    @computed
    def guttman(self) -> GuttmanSums:
        by_scale = [
            guttman_sums(self.keyed_codes[:, items], self.survey.n_categories[items], self.norms.popularity[items])
            for items in self.survey.item_slices
        ]
        return GuttmanSums(*np.where(self.answered > 1, np.sum(by_scale, axis=0), np.nan))

    @computed
    def under_grm(self) -> ResidualSums:
        return self._under("grm")

    @computed
    def under_mixture(self) -> ResidualSums:
        return self._under("mixture")

    def mahalanobis(self) -> Floats:
        """The squared distance, prorated to all items, so that one cut-off serves people who skipped some."""
        means, spreads = self.norms.given_moments
        varied = spreads > 0
        if np.count_nonzero(self.survey.answered) <= varied.sum() + 1:
            return np.full(len(self.codes), np.nan)
        covariance = (self.norms.given_correlations * np.outer(spreads, spreads))[np.ix_(varied, varied)]
        answers = self.given[:, varied]
        distances = model_free.mahalanobis(answers, means[varied], covariance)
        return ratio(distances * varied.sum(), np.isfinite(answers).sum(axis=1))

    def pair_correlation(self, sign: int) -> Floats:
        pairs = np.tril(sign * self.norms.given_correlations > PAIR_CORRELATION, -1)
        return model_free.pair_correlation(self.given, pairs)

    def seconds_per_item(self) -> Floats:
        return self.norms.seconds_per_item[self.rows] if self.rows else np.full(len(self.codes), np.nan)

    def _on_common_range(self, codes: Codes) -> Floats:
        return np.where(codes == MISSING, np.nan, codes * self.norms.stretch)

    def _under(self, model: str) -> ResidualSums:
        if self.rows:
            return ResidualSums(*self.norms.residual_sums[model][:, self.rows])
        scales = zip(self.norms.result.scales.values(), self.survey.split(self.codes))
        by_scale = [_residual_sums(getattr(fit, model).items, sample_of([answers])) for fit, answers in scales]
        return ResidualSums(*np.sum(by_scale, axis=0))


def _residual_sums(items: Items, sample: Sample) -> Floats:
    _, sums = sums_at_best_trait(items, sample.scales[0].codes)
    return np.array(sums).take(sample.case_of, axis=1)
