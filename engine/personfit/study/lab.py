"""The Lab's experiments: a simulated survey, its fits, and the truth to hold them against."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from personfit.arrays import MISSING, Bools, Floats, Ints
from personfit.caching import computed
from personfit.diagnostics.comparison import Models, models_of
from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.fitted_model import ScaleItems
from personfit.diagnostics.likelihood_ratio import log_ratios, ratio_cutoffs
from personfit.diagnostics.reliability import PersonReliability
from personfit.model.parameters import Parameters
from personfit.screening.screen import Model, Screening, screen
from personfit.simulation import Simulated, simulate
from personfit.verdict.verdicts import ABERRANT, TYPICAL, UNDECIDED, GrayZone
from personfit.wording import percent

STUDENT_ITEMS = (
    "I enjoy meeting new people",
    "I like to start conversations",
    "I feel at ease in a group",
    "I look forward to parties",
    "I like to have people around me",
    "I make friends quickly",
    "I get energy from company",
    "I speak up in meetings",
)
FAST_ATTENTIVE = {"none": None, "the careless are fast": 0.0, "some attentive are too": 0.25}  # by kind of times
LEAST_STUDENT_PREVALENCE = 0.05  # under a prevalence of 0 no answers could move the odds


@dataclass(frozen=True)
class Scenario:
    prevalence: float = 0.2
    loading: float = 0.7
    shape: str = "modal"
    items: int = 8
    categories: int = 4
    n: int = 4000
    kind: str = "random"
    reverse: int = 0
    style_sd: float = 0.0
    scales: int = 1
    difficulty_sd: float = 0.0
    times: str = "none"
    checks: int = 0
    model: Model = "paper"
    seed: int = 0

    def for_a_student(self) -> "Scenario":
        """The nearest scenario that has the student's items, and some random responders."""
        prevalence = max(self.prevalence, LEAST_STUDENT_PREVALENCE)
        return replace(
            self, prevalence=prevalence, items=len(STUDENT_ITEMS), scales=1, reverse=0, kind="random", model="paper"
        )


class RatioRule(NamedTuple):
    """A way to flag: by a log likelihood ratio of random to typical answering, above a cut-off."""

    log_ratios: Floats
    cutoff: float

    @property
    def flagged(self) -> Bools:
        return self.log_ratios > self.cutoff


class Worked(NamedTuple):
    """One respondent's posterior, step by step."""

    prevalence: float
    n_answers: int
    if_random: float  # the answers' probability
    bayes_factor: float

    @property
    def if_typical(self) -> float:
        return self.if_random / self.bayes_factor

    @property
    def prior_odds(self) -> float:
        return self.prevalence / (1 - self.prevalence)

    @property
    def posterior_odds(self) -> float:
        return self.prior_odds * self.bayes_factor

    @property
    def posterior(self) -> float:
        return self.posterior_odds / (1 + self.posterior_odds)


@dataclass(frozen=True)
class Experiment:
    scenario: Scenario

    @computed
    def simulated(self) -> Simulated:
        scenario = self.scenario
        return simulate(
            scenario.n,
            scales=scenario.scales,
            items=scenario.items,
            categories=scenario.categories,
            loading=scenario.loading,
            shape=scenario.shape,
            difficulty_sd=scenario.difficulty_sd,
            reverse=min(scenario.reverse, scenario.items // 2),
            careless={scenario.kind: scenario.prevalence},
            style_sd=scenario.style_sd,
            fast=FAST_ATTENTIVE[scenario.times],
            checks=scenario.checks,
            seed=scenario.seed,
        )

    @computed
    def result(self) -> Screening:
        return screen(self.simulated.survey, self.scenario.model, starts=1)

    @property
    def fit(self) -> ScaleFit:
        """The GRM and the mixture of the first scale."""
        return next(iter(self.result.scales.values()))

    @property
    def truth(self) -> ScaleItems:
        """The first scale's true items."""
        return ScaleItems(next(iter(self.simulated.items.values())), self.fit.scale.items)

    @property
    def careless(self) -> Bools:
        return self.simulated.truth["careless"].to_numpy()

    @property
    def bell(self) -> PersonReliability:
        """Bell's analysis of the first scale."""
        return self.result.reliability(self.fit.scale.name)

    def fitted(self) -> "Experiment":
        """The experiment itself, with the fits that every view needs done."""
        self.fit, self.result.verdicts(GrayZone())
        return self

    def headline(self, revealed: bool) -> str:
        flagged = percent(float(np.mean(self.result.log_odds > 0)), 1)
        truth = f", and {percent(self.careless.mean(), 1)} truly are careless" if revealed else ""
        return f"The model puts {flagged} above a probability of one half{truth}."

    def csv(self) -> bytes:
        """The simulated file, with a column that says who is careless."""
        return self.simulated.table.assign(careless=self.careless.astype(int)).to_csv(index=False).encode()

    def groups(self, values: np.ndarray, revealed: bool) -> dict[str, np.ndarray]:
        """The values of the attentive and of the careless; of everybody together while the truth is hidden."""
        return (
            {"attentive": values[~self.careless], "careless": values[self.careless]}
            if revealed
            else {"everybody": values}
        )

    def models(self, revealed: bool) -> Models:
        """The first scale's items under the GRM and the mixture, and in truth once that is revealed."""
        return {**models_of(self.fit), **({"Truth": self.truth} if revealed else {})}

    def tally(self, zone: GrayZone) -> dict[str, int]:
        """How many the verdicts get right, get wrong and leave open."""
        return self._tally(self.result.verdicts(zone))

    @computed
    def mounting_evidence(self) -> dict[str, Floats]:
        """The log odds from the answers alone, and then with each further source that the model uses."""
        sources = [source for source in self.result.judge.further_evidence if source.remark]
        log_odds = self.result.log_odds - sum(source.values for source in sources)
        steps = {"The answers": log_odds}
        for source in sources:
            log_odds = log_odds + source.values
            steps[f"and {source.title}"] = log_odds
        return steps

    def evidence_table(self, zone: GrayZone, revealed: bool) -> pd.DataFrame:
        """A row for each step of `mounting_evidence`: its tally or, while the truth is hidden, its verdicts."""
        rows = {step: self._tally(zone.verdicts(log_odds)) for step, log_odds in self.mounting_evidence.items()}
        table = pd.DataFrame.from_dict(rows, "index").rename_axis("Evidence")
        return (
            table
            if revealed
            else table.assign(Flagged=table["Caught"] + table["Wrongly flagged"])[["Flagged", "Undecided"]]
        )

    def _tally(self, verdicts: Ints) -> dict[str, int]:
        careless = self.careless
        outcomes = {
            "Caught": careless & (verdicts == ABERRANT),
            "Missed": careless & (verdicts == TYPICAL),
            "Undecided": verdicts == UNDECIDED,
            "Wrongly flagged": ~careless & (verdicts == ABERRANT),
        }
        return {name: int(persons.sum()) for name, persons in outcomes.items()}

    @computed
    def rules(self) -> dict[str, RatioRule]:
        """The first scale's traditional ratio under the fitted GRM and under the true items, and the mixture's rule."""
        codes = self.fit.scale.codes

        def traditional(grm: Parameters) -> RatioRule:
            return RatioRule(log_ratios(grm, codes), float(ratio_cutoffs(grm, codes)[0]))

        return {
            "Traditional": traditional(self.fit.grm.parameters),
            "With the true items": traditional(Parameters(self.truth.items)),
            "Mixture": RatioRule(self.fit.log_ratios, float(-logit(self.fit.mixture.prevalence))),
        }

    def rule_table(self, revealed: bool) -> pd.DataFrame:
        """A row for each rule: how many it flags and, once the truth is revealed, how many of them rightly."""
        rows = {
            name: {
                "flagged": rule.flagged.sum(),
                "caught": (rule.flagged & self.careless).sum(),
                "missed": (~rule.flagged & self.careless).sum(),
                "wrongly flagged": (rule.flagged & ~self.careless).sum(),
            }
            for name, rule in self.rules.items()
        }
        table = pd.DataFrame.from_dict(rows, "index").rename_axis("rule")
        return table if revealed else table.loc[["Traditional", "Mixture"], ["flagged"]]

    def worked(self, answers: list[int | None]) -> Worked:
        """These answers to the first scale, counted from 1, under the fitted mixture."""
        codes = np.array([[MISSING if answer is None else answer - 1 for answer in answers]], np.int8)
        n_answers = int(np.count_nonzero(codes != MISSING))
        bayes_factor = float(np.exp(log_ratios(self.fit.mixture.parameters, codes)[0]))
        return Worked(self.fit.mixture.prevalence, n_answers, self.scenario.categories**-n_answers, bayes_factor)

    def telling_rows(self) -> dict[str, int]:
        """The rows of somebody who fits the Rasch model well, and of the worst fit."""
        persons = self.bell.persons
        ranked: Ints = persons["rasch_fit"].dropna().sort_values().index.to_numpy()
        return {"A good fit": int(ranked[len(ranked) // 10]), "The worst fit": int(ranked[-1])} if len(ranked) else {}
