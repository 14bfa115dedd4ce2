"""The long work behind each page's first view. It is defined here so that it can be done ahead."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import pandas as pd

from personfit.dashboard.launch import LAUNCH
from personfit.diagnostics import comparison, landscape, pairs
from personfit.diagnostics.deciding_model import WHOLE_SURVEY, DecidingModel
from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.indices import ClassicalIndices
from personfit.diagnostics.reliability import PersonReliability
from personfit.reporting.sentences import scale_sentence
from personfit.reporting.write_up import methods_paragraph
from personfit.results.analyses.analyses import Analyses
from personfit.results.analyses.estimation import Analysis
from personfit.results.analyses.offers import first_analysis
from personfit.results.fairness import Fairness
from personfit.results.impact import Impact, without_analyses
from personfit.results.outcome import Outcome
from personfit.screening.scale_fits import ScaleFits
from personfit.survey.analysis_settings import AnalysisSettings
from personfit.workers import cluster

T = TypeVar("T")


class Task(NamedTuple, Generic[T]):
    """The arguments of `session.compute`."""

    label: str
    work: Callable[[], T]
    depends_on: Hashable = None

    def key(self, fit_key: Hashable) -> Hashable:
        """A result is known by the function that makes it, the fit and `depends_on`. The label is only words."""
        function: Any = self.work.func if isinstance(self.work, partial) else self.work
        return function.__code__, fit_key, self.depends_on


def version(outcome: Outcome) -> Hashable:
    """`depends_on` for whatever follows from who is removed: the gray zone, the decisions and the settings."""
    decisions = tuple(entry.key for entry in outcome.log.entries)
    return outcome.zone, decisions, repr(outcome.settings)


def first_views(outcome: Outcome) -> Iterator[Task[Any]]:
    """In the order of the pages. Each is asked for only when the one before is done."""
    result = outcome.result
    yield scale_fits(result.fits)
    name, fit = next(iter(result.scales.items()))
    yield from (interval(fit), standard_errors(fit), impact(outcome))
    for stated in outcome.settings.analyses.values() or [first_analysis(result.survey)]:
        yield analysis(outcome, stated)
    yield methods(outcome)
    if not LAUNCH.scheduler:  # a shared cluster gets only the work that was asked for
        yield replicates(fit, landscape.replication_counts(fit)[0])
    yield pair_models(fit, result.deciding_model)
    yield from (all_pairs(fit, result.deciding_model), indices(result.indices), rasch(result.reliability(name)))


def scale_fits(fits: ScaleFits) -> Task[dict[str, ScaleFit]]:
    """The task that gives each scale's GRM and mixture."""
    return Task("Fitting each scale", lambda: fits.by_name)


def interval(fit: ScaleFit) -> Task[str]:
    """The task that gives the sentence on a scale's prevalence, with its interval."""
    return Task("Finding the interval", lambda: scale_sentence(fit), fit.scale.name)


def standard_errors(fit: ScaleFit) -> Task[pd.DataFrame]:
    """The task that gives a scale's table of parameters, with standard errors."""
    return Task(
        "Computing standard errors", lambda: comparison.parameter_table(comparison.models_of(fit)), fit.scale.name
    )


def impact(outcome: Outcome) -> Task[tuple[Impact, Fairness]]:
    """With what their headlines need. They do not depend on the stated analyses."""
    outcome = without_analyses(outcome)

    def work() -> tuple[Impact, Fairness]:
        found = Impact(outcome), Fairness(outcome)
        for part in found:
            part.headline()
        return found

    return Task("Comparing the results", work, version(outcome))


def analysis(outcome: Outcome, stated: AnalysisSettings) -> Task[Analysis | str]:
    """Or why it has no estimate. It is not repeated when another analysis changes."""
    outcome = without_analyses(outcome)
    return Task("Estimating", partial(Analyses(outcome).attempt, stated), (version(outcome), repr(stated)))


def methods(outcome: Outcome) -> Task[str]:
    """The task that gives the methods paragraph."""
    return Task("Writing the methods", lambda: methods_paragraph(outcome), version(outcome))


def replicates(fit: ScaleFit, replications: int) -> Task[landscape.Bootstrap]:
    """The task that gives a scale's bootstrap."""

    def work() -> landscape.Bootstrap:
        with cluster(LAUNCH.scheduler):
            return landscape.bootstrap(fit, replications)

    return Task("Simulating and refitting", work, (fit.scale.name, replications))


def pair_models(fit: ScaleFit, deciding: DecidingModel | None) -> Task[dict[str, pairs.PairModel]]:
    """The task that gives each model's expected answers to pairs of items."""

    def work() -> dict[str, pairs.PairModel]:
        return pairs.paper_models(fit) | ({WHOLE_SURVEY: deciding.pairs(fit.scale.name)} if deciding else {})

    return Task("Simulating from the models", work, fit.scale.name)


def all_pairs(fit: ScaleFit, deciding: DecidingModel | None) -> Task[pd.DataFrame]:
    """The task that gives each model's fit to every pair of items."""
    return Task("Comparing all pairs", lambda: pairs.all_pairs(fit, pair_models(fit, deciding).work()), fit.scale.name)


def indices(classical: ClassicalIndices) -> Task[tuple[pd.DataFrame, pd.DataFrame]]:
    """The task that gives the classical indices' values, and their table of cut-offs."""
    return Task("Computing the indices", lambda: (classical.values, classical.table))


def rasch(analysis: PersonReliability) -> Task[pd.DataFrame]:
    """The task that gives Bell's measures of each person."""

    def work() -> pd.DataFrame:
        analysis.fit_correlations()
        return analysis.persons

    return Task("Fitting the Rasch model", work, analysis.scale.name)
