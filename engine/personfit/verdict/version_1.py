"""The migration of models that were stored in version 1."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from personfit.arrays import Floats
from personfit.model.estimation import Convergence
from personfit.model.evidence.times import LEAST_SPREAD, Times
from personfit.model.grid import Quadrature
from personfit.model.items import Items
from personfit.model.lapses import Lapses
from personfit.model.parameters import Parameters
from personfit.model.responses import Questionnaire
from personfit.model.stored import Array, Chances, Loadings, Moderate, Moderates, Positive
from personfit.verdict.imagined import imagined_model
from personfit.verdict.other_group import OtherGroup
from personfit.verdict.survey_model import SurveyModel

# The composition held the random class, then bells by centre, width and concentration, then by centre and width.
STEADY_SHAPE = (5, 3, 2)
SHIFTING_SHAPE = (3, 3)
N_SHARES = 40
EQUAL_PART = 0.3
QUADRATURE = Quadrature(reach=5.0, coarseness=1.6, general_nodes=12, styles_each_way=3, style_step=0.35)


@dataclass(frozen=True)
class ParametersV1:
    items: Items
    prevalence: Annotated[float, Field(ge=0, lt=1)]
    composition: Chances | None
    style: Annotated[float, Field(ge=0, le=1)] | None
    loadings: Loadings | None
    speed: Moderates | None  # its third value is the log of the spread of log times
    guessing: Annotated[Floats, Array(1, 0, 0.5)] | None

    def typical(self) -> Parameters:
        """Without the classes, which is all of the paper's model."""
        return Parameters(self.items, self.prevalence, self.guessing, style=self.style, loadings=self.loadings)


@dataclass(frozen=True)
class PreparationV1:
    left_out: dict[str, str]
    time_centres: dict[str, Moderate]
    usual_answered: Positive


@dataclass(frozen=True)
class SurveyModelV1:
    preparation: PreparationV1
    parameters: ParametersV1
    convergence: Convergence
    other_profile: Moderates | None

    def migrated(self, questionnaire: Questionnaire, items: list[str]) -> SurveyModel | None:
        """With the same items and shares; None if the stored values do not fit this questionnaire.

        Classes that version 1 lacked get their least share. It could not tell people of one opinion from the careless,
        so there are taken to be as many of the one as of the other.
        """
        old = self.parameters
        typical = replace(old.typical(), quadrature=QUADRATURE)
        left_out = self.preparation.left_out
        if not (
            questionnaire.is_consistent()
            and typical.suits(questionnaire)
            and old.prevalence > 0
            and old.composition is not None
            and len(old.composition) == N_SHARES
            and (old.speed is None or len(old.speed) == 5)
            and {*left_out, *left_out.values()} <= set(items)
        ):
            return None
        questionnaire = replace(questionnaire, timers=dict.fromkeys(self.preparation.time_centres, ()), checks=())
        model = imagined_model(questionnaire, typical, old.prevalence)
        return replace(
            model,
            parameters=_with_composition(model.parameters, old.composition),
            weighing=replace(model.weighing, sources=self._sources()),
            convergence=self.convergence,
            lapses=Lapses.for_length(len(questionnaire)),
            other_group=None if self.other_profile is None else OtherGroup(self.other_profile),
            left_out={items.index(item): items.index(kept) for item, kept in left_out.items()},
        )

    def _sources(self) -> dict:
        centres = np.array(list(self.preparation.time_centres.values())) - np.log(self.preparation.usual_answered)
        if self.parameters.speed is None or not len(centres):
            return {}
        # The stored spread is that of a t distribution, for the median page. The fastest of several pages is faster.
        spread = np.clip(1.3 * np.exp(self.parameters.speed[2]), LEAST_SPREAD, 100)
        usual_haste = min(0.5 * np.log(len(centres)), 1.0)
        return {Times.name: Times(centres, np.full(len(centres), spread), float(usual_haste))}


def _with_composition(parameters: Parameters, composition: Floats) -> Parameters:
    blind = (1 - EQUAL_PART) * composition[1:] + EQUAL_PART * composition[1:].mean()
    steady, shifting = np.split(blind, [np.prod(STEADY_SHAPE)])
    stored = {
        "random": composition[:1],
        "steady": np.moveaxis(steady.reshape(STEADY_SHAPE), 0, -1).ravel(),
        "shifting": shifting.reshape(SHIFTING_SHAPE).T.ravel(),
    }
    classes = {}
    for name, latent in parameters.classes.items():
        share = latent.least_share if latent.is_careless else np.clip(parameters.prevalence, latent.least_share, 0.5)
        classes[name] = latent.with_shares(stored.get(name, latent.shares * share / latent.shares.sum()))
    parameters = replace(parameters, classes=classes)
    shares = parameters.shares(careless=True)
    return parameters.with_shares(True, shares / shares.sum())
