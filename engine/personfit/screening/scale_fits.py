"""The paper's model for each scale of a survey, and as a judge: the largest posterior counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import logit

from personfit.arrays import Codes, Floats
from personfit.caching import computed
from personfit.diagnostics.fit import STARTS, ScaleData, ScaleFit, fit_scale, scale_fit_of
from personfit.diagnostics.fitted_model import Calibrated
from personfit.model.estimation import Convergence
from personfit.model.mixture import Pair
from personfit.model.parameters import Parameters
from personfit.model.posterior import posterior_of, rescore
from personfit.progress import tracked
from personfit.simulation import draw_mixture
from personfit.survey.survey import Survey


@dataclass(frozen=True)
class ScaleFits:
    """Fitted on first use, unless a project file has stored the GRM, the mixture and their convergence."""

    survey: Survey = field(repr=False)
    starts: int = STARTS
    seed: int = 0
    stored: Mapping[str, tuple[Parameters, Parameters, Convergence]] = field(default_factory=dict)

    @computed
    def by_name(self) -> dict[str, ScaleFit]:
        return {name: self._fit(name) for name in tracked(list(self.survey.scales))}

    @computed
    def log_odds_by_scale(self) -> Floats:
        return np.column_stack([fit.log_odds for fit in self.by_name.values()])

    @property
    def log_odds(self) -> Floats:
        return np.fmax.reduce(self.log_odds_by_scale, axis=1)

    @property
    def settled(self) -> tuple[Floats, np.ndarray]:
        return self.log_odds, np.full(len(self.survey), "", object)

    @property
    def patterns(self) -> np.ndarray:
        return np.full(len(self.survey), "random", object)

    @property
    def evidence(self) -> Floats:
        return np.column_stack([fit.log_ratios for fit in self.by_name.values()])

    def evidence_of(self, row: int) -> Floats:
        return self._by_scale(self.survey.codes[[row]])[1, 0]

    @property
    def slopes(self) -> Floats:
        return np.concatenate([fit.mixture.items.slopes for fit in self.by_name.values()])

    @property
    def notes(self) -> list[str]:
        return [f"{name}: {note}" for name, fit in self.by_name.items() for note in fit.notes]

    def trait(self, scale: int) -> Floats:
        fit = list(self.by_name.values())[scale]
        return np.column_stack(fit.mixture.posterior.typical.trait(0))[fit.data.sample.case_of]

    def items(self, group: str) -> dict[str, Calibrated]:
        return {name: fit.mixture for name, fit in self.by_name.items()}

    def rescore(self, row: int, codes: Codes) -> Floats:
        typical, evidence = self._by_scale(codes)
        log_odds = evidence + logit([fit.mixture.prevalence for fit in self.by_name.values()])
        return np.array([typical.sum(axis=1), log_odds.max(axis=1)])

    def sequential_evidence(self, row: int, codes: Codes) -> Floats:
        return self._by_scale(codes)[1].sum(axis=1)

    def draw_typical(self, n: int, rng: np.random.Generator) -> Codes:
        return np.hstack([draw_mixture(Parameters(fit.mixture.items), n, rng) for fit in self.by_name.values()])

    def _by_scale(self, codes: Codes) -> Floats:
        fits = zip(self.by_name.values(), self.survey.split(codes))
        return np.stack([rescore(fit.mixture.parameters, [own]) for fit, own in fits], axis=2)

    def _fit(self, name: str) -> ScaleFit:
        survey = self.survey
        data = ScaleData(survey.scales[name], survey.table.index, survey.weights, survey.clusters)
        if name not in self.stored:
            return fit_scale(data, self.starts, self.seed)
        grm, mixture, convergence = self.stored[name]
        plain, mixed = posterior_of(grm, data.sample), posterior_of(mixture, data.sample)
        log_odds = mixed.log_odds[data.sample.case_of]
        return scale_fit_of(
            data, Pair(grm, mixture, plain.log_likelihood, mixed.log_likelihood, log_odds, convergence), self.seed
        )
