"""What a screening asks of the model that gives its verdicts."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

import numpy as np

from personfit.arrays import Codes, Floats, Ints
from personfit.diagnostics.fitted_model import ScaleItems
from personfit.verdict.prevalence import Prevalence
from personfit.verdict.survey_model import SurveyModel

Model = Literal["survey", "paper"]


class Wording(NamedTuple):
    """Text for each row."""

    pattern: np.ndarray
    description: np.ndarray  # the pattern as a sentence
    reason: np.ndarray  # why answers like these cannot settle the case, or ""


class Evidence(NamedTuple):
    """What a source adds to each row's log odds."""

    column: str  # in the person table
    title: str
    remark: str  # for a sentence, where it speaks for carelessness
    values: Floats


class Judge(Protocol):
    """The whole-survey model, or the paper's on each scale. Arrays have an entry for each row of the file."""

    @property
    def name(self) -> Model: ...

    @property
    def models(self) -> Mapping[str, SurveyModel]:
        """The whole-survey model under "", or one for each group. Empty for the paper's model."""

    @property
    def members(self) -> Mapping[str, Ints]:
        """The rows that each calibration judges: all under "", or each group's."""

    @property
    def log_odds(self) -> Floats:
        """NaN for whoever gave too few answers."""

    @property
    def log_odds_without_checks(self) -> Floats: ...

    @property
    def wording(self) -> Wording: ...

    @property
    def scale_evidence(self) -> Floats:
        """(rows, scales)."""

    @property
    def further_evidence(self) -> list[Evidence]: ...

    @property
    def columns(self) -> dict[str, Floats]:
        """Whatever else it knows of each person."""

    @property
    def slopes(self) -> Floats:
        """Of all items; the largest group's, where groups are calibrated apart."""

    @property
    def notes(self) -> list[str]: ...

    def items(self, group: str) -> dict[str, ScaleItems]: ...

    def trait(self, scale: int) -> tuple[Floats, Floats]:
        """The posterior mean and SD."""

    def prevalence_among(self, rows: Ints) -> Prevalence | None:
        """None where each scale has its own."""

    def scale_evidence_of(self, row: int) -> Floats: ...

    def log_odds_with(self, row: int, codes: Codes) -> Floats:
        """Had this person given each of these rows of answers."""

    def typical_log_likelihoods(self, row: int, codes: Codes) -> Floats:
        """Of each of these rows of answers, under the typical class that judges this person."""

    def sequential_evidence(self, row: int, codes: Codes) -> Floats:
        """The log likelihood ratio, careless to attentive, of each of these rows of answers."""

    def draw(self, n: int, rng: np.random.Generator, typical_only: bool) -> Codes:
        """The answers of persons from the fitted classes."""
