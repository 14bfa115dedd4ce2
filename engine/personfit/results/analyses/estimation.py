"""One analysis under several samples: each estimate with its interval, and its change from everyone's with its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from personfit.arrays import Floats
from personfit.errors import InputError, listed
from personfit.results.analyses.kinds import METHODS, Method, Term, as_event, as_numbers
from personfit.results.analyses.pooling import Estimate, interval, pooled
from personfit.results.analyses.samples import Sample
from personfit.results.analyses.variables import Variable, check_names, read_variable
from personfit.results.analyses.variance import Design, effective_degrees_of_freedom
from personfit.screening.screen import Screening
from personfit.survey.analysis_settings import AnalysisSettings, Kind, Source, name_of

FEW_IN_A_GROUP = 10
MOST_CELLS = 50_000_000
NO_CHANGE = 1e-9  # in standard deviations: what is left of two equal estimates after rounding


@dataclass(frozen=True)
class Analysis:
    """`table` has a row for each term and sample, everyone's first.

    Its columns are `n`, `estimate`, `se`, `low` and `high`; then `change` from everyone's estimate, with `change_se`,
    `change_low` and `change_high`; and that change in everyone's standard errors and SDs, `shift_se` and `shift_sd`.
    """

    kind: Kind
    terms: dict[str, Term] = field(repr=False)
    titles: dict[str, str] = field(repr=False)  # of the samples that have estimates, by key
    table: pd.DataFrame
    units: dict[str, float] = field(repr=False)  # each term's change that amounts to a standard deviation
    notes: tuple[str, ...] = ()  # how columns were read, and why a sample has no estimate

    def of(self, term: str) -> pd.DataFrame:
        """The rows of one term, indexed by sample."""
        return self.table.xs(term, level="term")


class _Fit(NamedTuple):
    """In one sample, with one plausible value."""

    terms: list[Term]
    n: int
    estimate: Estimate
    deviations: Floats
    units: Floats


class _Compared(NamedTuple):
    terms: list[Term]
    n: int
    estimate: Estimate
    change: Estimate
    units: Floats


def estimate_analysis(
    result: Screening, stated: AnalysisSettings, design: Design, samples: Sequence[Sample]
) -> Analysis:
    """The first sample is everyone. If it gives no estimate that is an InputError; in another sample, a note."""
    check_names(result.survey, stated)
    kind = kind_of(result, stated)
    method = METHODS[kind]
    versions = _plausible_versions(result, stated, method)
    if len(result.survey) * sum(len(variable.groups) or 1 for variable in versions[0]) > MOST_CELLS:
        raise InputError(
            f"Its rows times its variables and groups exceed {MOST_CELLS:,}. Join or leave out some groups."
        )
    by_sample, problems = _in_each_sample(method, versions, samples, design)
    titles = {sample.key: sample.title for sample in samples}
    notes = [note for variable in versions[0] for note in (*variable.notes, *_notes_on_groups(variable, method))]
    notes += [f"{titles[key]}: no estimate. {problem}" for key, problem in problems.items()]
    first = by_sample[samples[0].key]
    terms = {term.name: term for term in first.terms}
    units = dict(zip(terms, first.units.tolist()))
    return Analysis(kind, terms, {key: titles[key] for key in by_sample}, _table(by_sample), units, tuple(notes))


def kind_of(result: Screening, stated: AnalysisSettings) -> Kind:
    """As stated. Otherwise a mean, or proportions of text; with predictors a regression, logistic for two values."""
    if stated.kind:
        return stated.kind
    try:
        outcome = read_variable(result, stated.outcome[0], stated)
    except InputError:
        return "linear" if stated.predictors else "mean"  # which will say what is wrong
    if stated.predictors:
        return "logistic" if outcome.has_two_values and not outcome.is_scale else "linear"
    return "proportion" if outcome.groups else "mean"


def _plausible_versions(result: Screening, stated: AnalysisSettings, method: Method) -> list[list[Variable]]:
    """The outcome and predictors, once for each plausible value. The k-th of one goes with the k-th of another."""
    wanted, suits = {
        "none": ("no predictor", not stated.predictors),
        "one": ("exactly one predictor, which forms the groups", len(stated.predictors) == 1),
        "some": ("at least one predictor", bool(stated.predictors)),
    }[method.predictors]
    if not suits:
        raise InputError(f"'{method.title}' takes {wanted}.")
    count = max(map(len, stated.sources))
    if any(len(source) not in (1, count) for source in stated.sources):
        raise InputError("Its lists of plausible values differ in length. Give each variable as many.")

    def versions_of(source: Source, role: str, form: str) -> list[Variable]:
        variables = [read_variable(result, name, stated, form in ("groups", "event")) for name in source]
        if len({variable.groups for variable in variables}) > 1 or (len(source) > 1 and variables[0].is_scale):
            raise InputError(f"The plausible values {listed(source)} are not columns that hold the same kind of value.")
        if form == "event":
            variables = [as_event(variable) for variable in variables]
        elif form == "numbers":
            variables = [as_numbers(variable, role) for variable in variables]
        return [replace(variable, name=name_of(source)) for variable in variables] * (count // len(source))

    outcomes = versions_of(stated.outcome, "outcome", method.outcome_as)
    predictors = [versions_of(source, "predictor", method.predictors_as) for source in stated.predictors]
    return [list(variables) for variables in zip(outcomes, *predictors)]


def _in_each_sample(
    method: Method, versions: Sequence[Sequence[Variable]], samples: Sequence[Sample], design: Design
) -> tuple[dict[str, _Compared], dict[str, str]]:
    """By key, the samples that give estimates, and why the others do not. Equal samples are fitted once."""
    compared: dict[str, list[_Compared]] = {sample.key: [] for sample in samples}
    problems: dict[str, str] = {}
    for variables in versions:
        baseline = _fit(method, variables, samples[0], design)
        for sample in samples:
            twin = next(other for other in samples if other.is_same_as(sample))
            if twin.key in problems:
                problems[sample.key] = problems[twin.key]
            elif twin is not sample:
                compared[sample.key] = compared[twin.key]
            else:
                try:
                    fit = baseline if sample is samples[0] else _fit(method, variables, sample, design)
                    compared[sample.key].append(_compared(fit, baseline))
                except InputError as error:
                    problems[sample.key] = str(error)
    return {key: _pooled(parts) for key, parts in compared.items() if key not in problems}, problems


def _fit(method: Method, variables: Sequence[Variable], sample: Sample, design: Design) -> _Fit:
    """On the rows that have every variable."""
    values = [sample.values(variable) for variable in variables]
    is_complete = ~np.isnan(values).any(axis=0)
    shares = sample.shares * is_complete
    weights = design.weights * shares
    n = int(np.count_nonzero(weights))
    if n < 2:
        raise InputError(f"Fewer than two respondents have a value for {listed(v.name for v in variables)}.")
    outcome, *predictors = (replace(v, values=np.where(is_complete, x, 0.0)) for v, x in zip(variables, values))
    terms, statistic, slopes = method.fit(outcome, predictors, weights)
    freedom = design.degrees_of_freedom(shares) - slopes
    if freedom < 1:
        raise InputError(f"There are too few respondents or clusters to give {len(terms)} terms a standard error.")
    value = statistic.estimate
    with np.errstate(all="ignore"):
        deviations = design.deviations(statistic, shares)
    variance = np.einsum("it,it->t", deviations, deviations)
    if not np.isfinite(variance).all():
        raise InputError(
            f"Some replicates cannot estimate {listed(t.name for t, v in zip(terms, variance) if not np.isfinite(v))}, "
            "as happens when a group or a rare outcome lies within one cluster. Leave that group out."
        )
    return _Fit(terms, n, Estimate(value, variance, np.full(len(terms), freedom)), deviations, statistic.units)


def _compared(fit: _Fit, baseline: _Fit) -> _Compared:
    """A sample may lack a group that everyone has."""
    at = [baseline.terms.index(term) for term in fit.terms]
    deviations = fit.deviations - baseline.deviations[:, at]
    freedom = np.minimum(fit.estimate.degrees_of_freedom, effective_degrees_of_freedom(deviations))
    change = fit.estimate.value - baseline.estimate.value[at]
    variance = np.einsum("it,it->t", deviations, deviations)
    has_moved = np.maximum(np.abs(change), np.sqrt(variance)) > NO_CHANGE * baseline.units[at]
    difference = Estimate(change * has_moved, variance * has_moved, freedom)
    return _Compared(fit.terms, fit.n, fit.estimate, difference, baseline.units[at])


def _pooled(parts: Sequence[_Compared]) -> _Compared:
    if any(part.terms != parts[0].terms for part in parts):
        raise InputError("A group has respondents under some of the plausible values, and none under others.")
    return parts[0]._replace(
        estimate=pooled([part.estimate for part in parts]),
        change=pooled([part.change for part in parts]),
        units=np.mean([part.units for part in parts], axis=0),
    )


def _table(by_sample: dict[str, _Compared]) -> pd.DataFrame:
    baseline = next(iter(by_sample.values()))
    parts = []
    for key, (terms, n, estimate, change, units) in by_sample.items():
        at = [baseline.terms.index(term) for term in terms]
        low, high = interval(estimate, [term.bounds for term in terms])
        change_low, change_high = interval(change)
        parts.append(
            {
                "term": [term.name for term in terms],
                "sample": [key] * len(terms),
                "order": at,
                "n": [n] * len(terms),
                "estimate": estimate.value,
                "se": estimate.error,
                "low": low,
                "high": high,
                "change": change.value,
                "change_se": change.error,
                "change_low": change_low,
                "change_high": change_high,
                "shift_se": _in_units(change.value, baseline.estimate.error[at]),
                "shift_sd": _in_units(change.value, units),
            }
        )
    table = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    return table.sort_values("order", kind="stable").drop(columns="order").set_index(["term", "sample"])


def _in_units(change: Floats, units: Floats) -> Floats:
    """What has no spread cannot change."""
    return np.divide(change, units, out=np.zeros(len(change)), where=units > 0)


def _notes_on_groups(variable: Variable, method: Method) -> list[str]:
    if not variable.groups or method.outcome_as == "groups":
        return []
    sizes = np.bincount(variable.values[~np.isnan(variable.values)].astype(int))
    few = [group for group, size in zip(variable.groups, sizes) if size < FEW_IN_A_GROUP]
    notes = []
    if len(variable.groups) == 2:
        notes.append(f"The term '{variable.name}' is '{variable.groups[1]}' against '{variable.groups[0]}'.")
    if few:
        notes.append(
            f"Under '{variable.name}', fewer than {FEW_IN_A_GROUP} respondents have {listed(few)}: too few to trust."
        )
    return notes
