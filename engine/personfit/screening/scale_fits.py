"""The paper's model for each scale of a survey, and as a judge: the largest posterior counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import logit

from personfit.arrays import Codes, Floats, Ints
from personfit.caching import computed
from personfit.diagnostics.fit import STARTS, ScaleData, ScaleFit, fit_scale, scale_fit_of
from personfit.diagnostics.fitted_model import ScaleItems
from personfit.model.classes.random import AT_RANDOM
from personfit.model.estimation import Convergence
from personfit.model.mixture import Pair
from personfit.model.parameters import Parameters
from personfit.model.posterior import Rescored, posterior_of, rescore
from personfit.progress import tracked
from personfit.screening.judge import Evidence, Model, Wording
from personfit.simulation import draw_mixture
from personfit.survey.survey import Survey
from personfit.verdict.survey_model import SurveyModel, fewest_answers


@dataclass(frozen=True)
class StoredPair:
    grm: Parameters
    mixture: Parameters
    convergence: Convergence


@dataclass(frozen=True)
class ScaleFits:
    """Fitted on first use, unless a project file has stored the GRM, the mixture and their convergence."""

    survey: Survey = field(repr=False)
    starts: int = STARTS
    seed: int = 0
    stored: Mapping[str, StoredPair] = field(default_factory=dict)

    @computed
    def by_name(self) -> dict[str, ScaleFit]:
        return {name: self._fit(name) for name in tracked(list(self.survey.scales))}

    @computed
    def log_odds_by_scale(self) -> Floats:
        return np.column_stack([fit.log_odds for fit in self.by_name.values()])

    @property
    def name(self) -> Model:
        return "paper"

    @property
    def models(self) -> dict[str, SurveyModel]:
        return {}

    @property
    def members(self) -> dict[str, Ints]:
        return {"": np.arange(len(self.survey))}

    @computed
    def log_odds(self) -> Floats:
        enough = self.survey.answered >= fewest_answers(len(self.survey.items))
        return np.where(enough, np.fmax.reduce(self.log_odds_by_scale, axis=1), np.nan)

    @property
    def log_odds_without_checks(self) -> Floats:
        return self.log_odds

    @property
    def wording(self) -> Wording:
        return Wording(*(np.full(len(self.survey), text, object) for text in (*AT_RANDOM, "")))

    @property
    def scale_evidence(self) -> Floats:
        return np.column_stack([fit.log_ratios for fit in self.by_name.values()])

    @property
    def further_evidence(self) -> list[Evidence]:
        return []

    @property
    def columns(self) -> dict[str, Floats]:
        return {}

    @property
    def slopes(self) -> Floats:
        return np.concatenate([fit.mixture.items.slopes for fit in self.by_name.values()])

    @property
    def notes(self) -> list[str]:
        return [f"{name}: {note}" for name, fit in self.by_name.items() for note in fit.notes]

    def trait(self, scale: int) -> tuple[Floats, Floats]:
        fit = list(self.by_name.values())[scale]
        mean, error = fit.mixture.posterior.typical.trait(0)
        return mean[fit.data.sample.case_of], error[fit.data.sample.case_of]

    def items(self, group: str) -> dict[str, ScaleItems]:
        return {name: fit.mixture for name, fit in self.by_name.items()}

    def prevalence_among(self, rows: Ints) -> None:
        return None

    def scale_evidence_of(self, row: int) -> Floats:
        return self._rescored(self.survey.codes[[row]]).log_ratios[:, 0]

    def log_odds_with(self, row: int, codes: Codes) -> Floats:
        priors = logit([[fit.mixture.prevalence] for fit in self.by_name.values()])
        return (priors + self._rescored(codes).log_ratios).max(axis=0)

    def typical_log_likelihoods(self, row: int, codes: Codes) -> Floats:
        return self._rescored(codes).if_typical.sum(axis=0)

    def sequential_evidence(self, row: int, codes: Codes) -> Floats:
        return self._rescored(codes).log_ratios.sum(axis=0)

    def draw(self, n: int, rng: np.random.Generator, typical_only: bool) -> Codes:
        mixtures = [fit.mixture.parameters for fit in self.by_name.values()]
        return np.hstack(
            [draw_mixture(Parameters(model.items) if typical_only else model, n, rng) for model in mixtures]
        )

    def _rescored(self, codes: Codes) -> Rescored:
        """With a row for each scale."""
        scales = zip(self.by_name.values(), self.survey.split(codes))
        return Rescored(*np.stack([rescore(fit.mixture.parameters, [answers]) for fit, answers in scales], axis=1))

    def _fit(self, name: str) -> ScaleFit:
        survey = self.survey
        data = ScaleData(survey.scales[name], survey.table.index, survey.weights, survey.clusters)
        if name not in self.stored:
            return fit_scale(data, self.starts, self.seed)
        stored = self.stored[name]
        plain = posterior_of(stored.grm, data.sample)
        mixed = posterior_of(stored.mixture, data.sample)
        log_odds = mixed.log_odds[data.sample.case_of]
        pair = Pair(
            stored.grm, stored.mixture, plain.log_likelihood, mixed.log_likelihood, log_odds, stored.convergence
        )
        return scale_fit_of(data, pair, self.seed)
