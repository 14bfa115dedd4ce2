"""The whole-survey model: every value that bears on a verdict, and nothing about any respondent."""

from dataclasses import dataclass, field, replace
from typing import Annotated, cast

from pydantic import Field

from personfit.arrays import MISSING
from personfit.model.estimation import Convergence
from personfit.model.evidence.times import Times
from personfit.model.lapses import Lapses
from personfit.model.parameters import Parameters
from personfit.model.responses import Questionnaire, Responses
from personfit.model.weighing import Weighing
from personfit.verdict.other_group import OtherGroup

ENOUGH_ANSWERS = 5


@dataclass(frozen=True)
class SurveyModel:
    questionnaire: Questionnaire
    parameters: Parameters
    weighing: Weighing
    fewest_answers: Annotated[int, Field(ge=1)]  # for a verdict
    convergence: Convergence = field(default_factory=lambda: Convergence(True, (0.0,)))
    lapses: Lapses | None = None
    other_group: OtherGroup | None = None
    left_out: dict[int, int] = field(default_factory=dict)  # item -> the item that it nearly repeats

    @classmethod
    def of_answers(cls, questionnaire: Questionnaire, parameters: Parameters) -> "SurveyModel":
        """With these parameters, and the priors for all else."""
        return cls(
            questionnaire, parameters, Weighing.before_any_data(questionnaire), fewest_answers(len(questionnaire))
        )

    @property
    def times(self) -> Times | None:
        return cast(Times | None, self.weighing.sources.get(Times.name))

    def without_source(self, name: str) -> "SurveyModel":
        """As a fit without this source of evidence would have left it."""
        sources = {other: source for other, source in self.weighing.sources.items() if other != name}
        if len(sources) == len(self.weighing.sources) or any(source.is_symptom for source in sources.values()):
            return replace(self, weighing=replace(self.weighing, sources=sources))
        unmoved = {other: source.moved(source.prior.mean) for other, source in sources.items()}
        return replace(self, weighing=replace(Weighing.before_any_data(self.questionnaire), sources=unmoved))

    def is_consistent(self) -> bool:
        """Whether the stored parts describe one questionnaire."""
        questionnaire = self.questionnaire
        parameters = self.parameters
        return bool(
            questionnaire.is_consistent()
            and parameters.suits(questionnaire)
            and parameters.prevalence > 0
            and parameters.side(careless=True)
            and all(source.suits(questionnaire) for source in self.weighing.sources.values())
            and (self.other_group is None or len(self.other_group.profile) == len(questionnaire))
            and all(0 <= item < len(questionnaire) for pair in self.left_out.items() for item in pair)
            and not (self.lapses and self.lapses.pacing and not any(questionnaire.timers.values()))
        )


def fewest_answers(n_items: int) -> int:
    """Those that a verdict needs on a survey of this length."""
    return min(ENOUGH_ANSWERS, max(2, -(-n_items // 2)))


def without_items(responses: Responses, items: dict[int, int]) -> Responses:
    """With these items unanswered."""
    if not items:
        return responses
    codes = responses.codes.copy()
    codes[:, list(items)] = MISSING
    return replace(responses, codes=codes)
