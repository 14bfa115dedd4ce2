"""The parameters of every model of the answers. A part that is None, or empty, is a part that the model lacks."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from personfit.arrays import Floats
from personfit.model.classes import CLASSES
from personfit.model.classes.base import LatentClass
from personfit.model.grid import Quadrature
from personfit.model.items import Items
from personfit.model.responses import Questionnaire
from personfit.model.stored import Array, Loadings, by_name

Classes = Annotated[dict[str, LatentClass], *by_name(CLASSES)]


@dataclass(frozen=True)
class Parameters:
    """The GRM has items alone, the paper's mixture adds prevalence, the whole-survey model the rest."""

    items: Items  # of all scales, one after another
    prevalence: Annotated[float, Field(ge=0, lt=1)] = 0.0
    guessing: Annotated[Floats, Array(1, 0, 0.5)] | None = None  # a scored item's chance of a right guess, else 0
    classes: Classes = field(default_factory=dict)  # without any, the careless answer at random
    style: Annotated[float, Field(ge=0, le=1)] | None = None  # from nobody having one to all being equally common
    loadings: Loadings | None = None  # of each scale's trait on the general factor
    repetition: Annotated[float, Field(ge=1, le=1000)] = 1.0  # how many times the survey asks each thing
    quadrature: Quadrature = field(default_factory=Quadrature)

    def changed(self, **fields: Any) -> "Parameters":
        """As `dataclasses.replace`, in a third of the time, which counts in a small fit."""
        return Parameters(**vars(self) | fields)

    def is_consistent(self) -> bool:
        """Whether the stored arrays describe the same items."""
        return self.items.are_consistent() and (self.guessing is None or len(self.guessing) == len(self.items))

    def suits(self, questionnaire: Questionnaire) -> bool:
        """Whether they describe this questionnaire's items and scales."""
        return bool(
            self.is_consistent()
            and np.array_equal(self.items.n_categories, questionnaire.n_categories)
            and (1 if self.loadings is None else len(self.loadings)) == len(questionnaire.scale_sizes)
            and all(latent.suits(questionnaire) for latent in self.classes.values())
        )

    def side(self, careless: bool) -> list[LatentClass]:
        """The careless classes, or the honest ones beside the typical."""
        return [latent for latent in self.classes.values() if latent.is_careless == careless]

    def shares(self, careless: bool) -> Floats:
        """Of one side's variants, class after class. The attentive side starts with the typical class."""
        shares = np.concatenate([[], *(latent.shares for latent in self.side(careless))])
        return shares if careless else np.concatenate([[max(1 - shares.sum(), 1e-12)], shares])

    def with_shares(self, careless: bool, shares: Floats) -> "Parameters":
        """The reverse of `shares`."""
        classes = dict(self.classes)
        start = 0 if careless else 1
        for latent in self.side(careless):
            classes[latent.name] = latent.with_shares(shares[start : start + len(latent.shares)])
            start += len(latent.shares)
        return replace(self, classes=classes)

    @property
    def class_shares(self) -> dict[str, float]:
        """Each class's share of the whole sample, by name."""
        shares = {
            name: float(latent.shares.sum()) * (self.prevalence if latent.is_careless else 1 - self.prevalence)
            for name, latent in self.classes.items()
        }
        return {"typical": 1 - sum(shares.values()), **shares}
