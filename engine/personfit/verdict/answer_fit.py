"""What the answers say of each person, before their odds are tempered."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from personfit.arrays import Bools, Floats
from personfit.caching import computed
from personfit.model.posterior import Posterior, posterior_of
from personfit.model.responses import Responses
from personfit.model.sample import Sample, sample_from
from personfit.verdict.survey_model import SurveyModel


@dataclass(frozen=True)
class AnswerFit:
    """The mixture of the classes, with an entry for each person instead of each case."""

    responses: Responses
    sample: Sample
    posterior: Posterior

    @classmethod
    def of(cls, model: SurveyModel, responses: Responses) -> "AnswerFit":
        sample = sample_from(responses)
        return cls(responses, sample, posterior_of(model.parameters, sample))

    @computed
    def log_odds(self) -> Floats:
        """Of being careless throughout."""
        return self.posterior.log_odds[self.sample.case_of]

    @computed
    def careless_classes(self) -> dict[str, Floats]:
        """The probability of each, if the person is careless."""
        return {name: chances[self.sample.case_of] for name, chances in self.posterior.by_class(careless=True).items()}

    @computed
    def honest_classes(self) -> dict[str, Floats]:
        """The probability of each beside the typical one, if the person is attentive."""
        return {name: chances[self.sample.case_of] for name, chances in self.posterior.by_class(careless=False).items()}

    @property
    def log_chance_of_typical(self) -> Floats:
        """The log probability of that class."""
        posterior = self.posterior
        if_attentive = -np.logaddexp(0, posterior.log_odds)
        if posterior.attentive:
            of_typical = posterior.typical.log_likelihood / posterior.parameters.repetition
            if_attentive += np.log(posterior.attentive.shares[0]) + of_typical - posterior.if_typical
        return if_attentive[self.sample.case_of]

    @property
    def is_mechanical(self) -> Bools:
        classes = self.posterior.parameters.classes
        chances = [chances for name, chances in self.careless_classes.items() if classes[name].is_mechanical]
        return sum(chances, np.zeros(len(self.responses))) > 0.5

    def raw_log_odds(self, in_other_group: Bools) -> Floats:
        """The log odds that are weighed. For the members of another group, the answers settle nothing.

        Tempering gives weight even to low odds, as a sign of partial carelessness. A class without degrees has no such
        signs, so its odds are multiplied by their own probability.
        """
        counted = np.zeros(len(self.responses))
        for name, chances in self.careless_classes.items():
            chances = np.maximum(chances, 1e-300)
            has_degrees = self.posterior.parameters.classes[name].has_degrees
            counted += chances if has_degrees else chances * expit(self.log_odds + np.log(chances))
        log_odds = self.log_odds + np.log(counted)
        return np.where(in_other_group, np.minimum(log_odds, 0), log_odds)

    def in_other_group(self, model: SurveyModel) -> Bools:
        if model.other_group is None:
            return np.zeros(len(self.responses), bool)
        return model.other_group.members(self.responses) & ~self.is_mechanical
