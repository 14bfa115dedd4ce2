"""A screening's fitted parameters as a project stores them, so that opening it refits nothing."""

from dataclasses import dataclass

import numpy as np

from personfit.model.estimation import Convergence
from personfit.model.parameters import Parameters
from personfit.screening.responses import questionnaire_of
from personfit.screening.scale_fits import ScaleFits, StoredPair
from personfit.screening.screen import Screening
from personfit.screening.survey_judge import stored_judge
from personfit.survey.survey import Survey
from personfit.verdict.survey_model import SurveyModel
from personfit.verdict.verdicts import GrayZone
from personfit.verdict.version_1 import ParametersV1, SurveyModelV1


@dataclass(frozen=True)
class StoredFit:
    models: dict[str, SurveyModel]  # empty under the paper's model
    scales: dict[str, StoredPair]

    @classmethod
    def of(cls, result: Screening) -> "StoredFit":
        # Respondents judged by a calibration may be too few for fits of their own.
        fits = result.scales if result.is_own_fit else {}
        scales = {
            name: StoredPair(fit.grm.parameters, fit.mixture.parameters, fit.convergence) for name, fit in fits.items()
        }
        return cls(dict(result.judge.models), scales)

    def suits(self, survey: Survey) -> bool:
        """Whether the stored values describe this survey's scales."""

        def describes(parameters: Parameters, scale: str) -> bool:
            return (
                scale in survey.scales
                and parameters.is_consistent()
                and np.array_equal(parameters.items.n_categories, survey.scales[scale].n_categories)
                and not (parameters.classes or parameters.style is not None or parameters.loadings is not None)
            )

        pairs = [describes(pair.grm, scale) and describes(pair.mixture, scale) for scale, pair in self.scales.items()]
        return all(pairs) and all(model.is_consistent() for model in self.models.values())

    def screening(self, survey: Survey, starts: int, zone: GrayZone) -> Screening:
        fits = ScaleFits(survey, starts, stored=self.scales)
        return Screening(
            survey, fits, stored_judge(survey, self.models, is_own_fit=True) if self.models else fits, zone
        )


@dataclass(frozen=True)
class PairV1:
    grm: ParametersV1
    mixture: ParametersV1
    convergence: Convergence


@dataclass(frozen=True)
class StoredFitV1:
    models: dict[str, SurveyModelV1]
    scales: dict[str, PairV1]

    def migrated(self, survey: Survey) -> StoredFit | None:
        """None if the stored values do not fit the survey."""
        migrated = {group: old.migrated(questionnaire_of(survey), survey.items) for group, old in self.models.items()}
        models = {group: model for group, model in migrated.items() if model}
        scales = {
            name: StoredPair(old.grm.typical(), old.mixture.typical(), old.convergence)
            for name, old in self.scales.items()
        }
        return StoredFit(models, scales) if len(models) == len(self.models) else None
