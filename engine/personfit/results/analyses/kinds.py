"""Each kind of analysis: which variables it takes, and the terms and statistic that it makes of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from personfit.arrays import Floats
from personfit.errors import InputError, listed
from personfit.results.analyses.descriptives import Correlations, GroupMeans, Means
from personfit.results.analyses.regression import Linear, Logistic, Regression
from personfit.results.analyses.variables import Variable
from personfit.results.analyses.variance import Statistic
from personfit.survey.analysis_settings import Kind

INTERCEPT = "(intercept)"
MOST_TERMS = 120  # of a regression


@dataclass(frozen=True)
class Term:
    name: str  # as in `analyses.csv`
    words: str  # what follows "the" in a sentence
    role: Literal["level", "effect", "intercept"] = "level"  # an effect is set against zero
    bounds: tuple[float, float] | None = None  # which its interval keeps within
    group: str = ""  # whose level it is, where groups can be ranked


class Fitted(NamedTuple):
    terms: list[Term]
    statistic: Statistic
    slopes: int = 0  # each costs a degree of freedom


@dataclass(frozen=True)
class Method:
    """`fit` gets the outcome and predictors with finite values, and weights that are 0 outside the sample."""

    title: str
    fit: Callable[[Variable, Sequence[Variable], Floats], Fitted]
    predictors: Literal["none", "one", "some"]
    outcome_as: Literal["numbers", "groups", "event"] = "numbers"
    predictors_as: Literal["numbers", "groups", "either"] = "either"


def as_numbers(variable: Variable, role: str) -> Variable:
    """Two groups count as 0 and 1. More have no numbers."""
    if not variable.groups:
        return variable
    if len(variable.groups) == 1:
        raise _constant(variable, variable.groups[0])
    if len(variable.groups) > 2:
        raise InputError(
            f"The {role} '{variable.name}' holds text or groups ({listed(variable.groups, 3)}), but this analysis "
            "needs numbers or exactly two values. Choose another column, or ask for its proportions."
        )
    note = f"In '{variable.name}', '{variable.groups[1]}' counts as 1 and '{variable.groups[0]}' as 0."
    return replace(variable, groups=(), notes=(*variable.notes, note))


def as_event(variable: Variable) -> Variable:
    """The later of two groups is the event."""
    if len(variable.groups) > 2:
        raise InputError(
            f"A logistic regression needs an outcome with exactly two values, but '{variable.name}' has "
            f"{listed(variable.groups, 3)}."
        )
    return as_numbers(variable, "outcome")


def _mean(outcome: Variable, predictors: Sequence[Variable], weights: Floats) -> Fitted:
    return Fitted([Term(outcome.name, f"mean of '{outcome.name}'")], Means(outcome.values[:, None], weights))


def _proportions(outcome: Variable, predictors: Sequence[Variable], weights: Floats) -> Fitted:
    terms = [
        Term(f"{outcome.name}: {group}", f"share with '{group}' under '{outcome.name}'", bounds=(0, 1), group=group)
        for group in outcome.groups
    ]
    return Fitted(terms, Means(np.equal.outer(outcome.values, range(len(terms))).astype(float), weights))


def _groups(outcome: Variable, predictors: Sequence[Variable], weights: Floats) -> Fitted:
    (grouping,) = predictors
    groups, members = _members(grouping, weights)
    means = [
        Term(f"{grouping.name}: {group}", f"mean of '{outcome.name}' for '{group}'", group=group) for group in groups
    ]
    contrasts = [
        Term(
            grouping.name if len(grouping.groups) == 2 else f"{grouping.name}: {group} minus {groups[0]}",
            f"difference in '{outcome.name}' of '{group}' from '{groups[0]}'",
            "effect",
        )
        for group in groups[1:]
    ]
    return Fitted([*means, *contrasts], GroupMeans(outcome.values, members, weights))


def _correlations(outcome: Variable, predictors: Sequence[Variable], weights: Floats) -> Fitted:
    for variable in (outcome, *predictors):
        _refuse_constant(variable, weights)
    terms = [
        Term(other.name, f"correlation of '{outcome.name}' with '{other.name}'", "effect", (-1, 1))
        for other in predictors
    ]
    values = np.column_stack([variable.values for variable in (outcome, *predictors)])
    return Fitted(terms, Correlations(values, weights))


def _regression(model: type[Regression], slope: str) -> Callable[[Variable, Sequence[Variable], Floats], Fitted]:
    def fit(outcome: Variable, predictors: Sequence[Variable], weights: Floats) -> Fitted:
        if sum(max(len(predictor.groups) - 1, 1) for predictor in predictors) > MOST_TERMS:
            raise InputError(f"A regression takes at most {MOST_TERMS} terms, counting one for each group.")
        _refuse_constant(outcome, weights)
        terms = []
        columns = []
        for predictor in predictors:
            if predictor.groups:
                groups, members = _members(predictor, weights)
                columns.append(members[:, 1:])
                for group in groups[1:]:
                    name = predictor.name if len(predictor.groups) == 2 else f"{predictor.name}: {group}"
                    words = f"{slope} of '{outcome.name}' on '{predictor.name}' ('{group}' against '{groups[0]}')"
                    terms.append(Term(name, words, "effect"))
            else:
                _refuse_constant(predictor, weights)
                columns.append(predictor.values)
                terms.append(Term(predictor.name, f"{slope} of '{outcome.name}' on '{predictor.name}'", "effect"))
        statistic = model(outcome.values, np.column_stack(columns).astype(float), [t.name for t in terms], weights)
        return Fitted([Term(INTERCEPT, "intercept", "intercept"), *terms], statistic, len(terms))

    return fit


def _members(grouping: Variable, weights: Floats) -> tuple[list[str], np.ndarray]:
    """The groups that the sample has, and the (rows, groups) who are in them."""
    _refuse_constant(grouping, weights)
    present = np.flatnonzero(np.bincount(grouping.values.astype(int), weights))
    if present[0] != 0:
        raise InputError(
            f"Nobody in the reference group '{grouping.groups[0]}' of '{grouping.name}' has all the values that the "
            "analysis needs. Choose another reference."
        )
    return [grouping.groups[at] for at in present], np.equal.outer(grouping.values, present)


def _refuse_constant(variable: Variable, weights: Floats) -> None:
    values = variable.values[weights > 0]
    if np.ptp(values) <= 1e-12 * np.abs(values).max():
        raise _constant(variable, variable.groups[int(values[0])] if variable.groups else f"{values[0]:g}")


def _constant(variable: Variable, value: str) -> InputError:
    return InputError(
        f"'{variable.name}' is constant: it is '{value}' for everybody in the analysis, so nothing can vary with it. "
        "Choose another column."
    )


METHODS: dict[Kind, Method] = {
    "mean": Method("Mean", _mean, "none"),
    "proportion": Method("Proportions", _proportions, "none", "groups"),
    "groups": Method("Group differences", _groups, "one", predictors_as="groups"),
    "correlation": Method("Correlation", _correlations, "some", predictors_as="numbers"),
    "linear": Method("Linear regression", _regression(Linear, "slope"), "some"),
    "logistic": Method("Logistic regression", _regression(Logistic, "logistic slope"), "some", "event"),
}
