"""What a source of evidence beside the answers must own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from personfit.arrays import Bools, Floats
from personfit.model.responses import Questionnaire, Responses


class Normal(NamedTuple):
    """The prior of some coefficients."""

    mean: Floats
    sd: Floats


class Terms(NamedTuple):
    """For each person: what was observed, as a log-likelihood on either side."""

    if_attentive: Floats
    if_careless: Floats

    @property
    def evidence(self) -> Floats:
        return self.if_careless - self.if_attentive


@dataclass(frozen=True)
class Source(ABC):
    """The fields are the parameters, and their annotations the stored form."""

    name: ClassVar[str]
    column: ClassVar[str]  # of its evidence, in the person table
    title: ClassVar[str]  # on the card
    remark: ClassVar[str]  # for the card's sentence, where it speaks for carelessness
    # A symptom has a likelihood on both sides, and so tells the fit how far to trust the rest. Otherwise the source
    # only shifts the odds.
    is_symptom: ClassVar[bool]

    @classmethod
    @abstractmethod
    def start(cls, responses: Responses) -> Self | None:
        """The source at its prior's mean, or None if these responses lack it."""

    @property
    @abstractmethod
    def prior(self) -> Normal:
        """Of the coefficients that the fit moves."""

    @abstractmethod
    def moved(self, coefficients: Floats) -> Self: ...

    @abstractmethod
    def observed(self, responses: Responses) -> Floats:
        """Whatever `terms` needs of the responses, with a row for each person."""

    @abstractmethod
    def terms(self, observed: Floats) -> Terms: ...

    @abstractmethod
    def gradient(self, observed: Floats, attentive: Floats, careless: Floats) -> Floats:
        """Of the sum of the terms with these weights, in the coefficients."""

    @abstractmethod
    def draw(self, responses: Responses, is_careless: Bools, rng: np.random.Generator) -> Responses:
        """The responses with this source's part drawn anew."""

    @abstractmethod
    def suits(self, questionnaire: Questionnaire) -> bool:
        """Whether the stored arrays have the shapes that this questionnaire needs."""
