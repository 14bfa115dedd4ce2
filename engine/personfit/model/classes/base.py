"""What a latent class must own. The typical class, whose items are estimated, is in `model.typical`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from personfit.arrays import Bools, Codes, Floats
from personfit.model.responses import Questionnaire, Responses
from personfit.model.stored import Chances


class Outline(NamedTuple):
    """What is known of a sample before its classes are fitted."""

    responses: Responses
    weights: Floats  # of the persons, as far as they seem attentive
    is_reversed: Bools  # the items that run against their scale's trait
    loadings: Floats  # of the traits on the general factor


class Description(NamedTuple):
    pattern: str  # for the person table
    sentence: str  # for the card


@dataclass(frozen=True)
class LatentClass(ABC):
    """A way of answering, as a mixture of variants whose likelihoods have a closed form.

    The fields are the parameters, and their annotations the stored form. The fit moves only `shares`, by a
    gradient that `model.sides` takes from `log_ratios`. Whatever else bears on the likelihood is a field too.
    """

    shares: Chances  # of each variant: among the careless or, for an honest class, among the attentive

    name: ClassVar[str]
    is_careless: ClassVar[bool] = True
    is_mechanical: ClassVar[bool] = False  # so plain that it shows before any item is fitted
    has_degrees: ClassVar[bool] = True  # answers that are somewhat like it are somewhat suspect
    descriptions: ClassVar[tuple[Description, ...]]
    first_share: ClassVar[float]  # where the fit starts
    least_share: ClassVar[float]  # the prior: a class that this sample lacks stays possible

    @classmethod
    @abstractmethod
    def start(cls, outline: Outline) -> Self | None:
        """The class as this sample suggests it, or None if the questionnaire has no room for it."""

    @abstractmethod
    def log_ratios(self, responses: Responses) -> Floats:
        """(persons, variants): the log-likelihood of the answers, less that of answering at random."""

    @abstractmethod
    def draw(self, questionnaire: Questionnaire, variant: int, n: int, rng: np.random.Generator) -> Codes:
        """The answers of n persons of one variant."""

    def describe(self, responses: Responses) -> np.ndarray:
        """For each person, the position in `descriptions` of the one that fits best."""
        return np.zeros(len(responses), int)

    def suits(self, questionnaire: Questionnaire) -> bool:
        """Whether the stored arrays have the shapes that this questionnaire needs."""
        return len(self.shares) == 1

    def of_scale(self, questionnaire: Questionnaire, scale: int) -> Self:
        """The class for this scale alone."""
        return self

    def with_shares(self, shares: Floats) -> Self:
        return replace(self, shares=shares)

    @classmethod
    def even_shares(cls, n_variants: int = 1) -> Floats:
        return np.full(n_variants, cls.first_share / n_variants)
