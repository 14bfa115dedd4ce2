"""Slow, obvious twins of the kernels, written from the formulas."""

from itertools import combinations, product

import numpy as np
from scipy.special import expit, logit, logsumexp
from scipy.stats import norm

from personfit.model.items import Items

THETA = np.linspace(-9, 9, 1801)
WEIGHTS = norm.pdf(THETA) / norm.pdf(THETA).sum()


def random_items(rng, n_categories):
    thresholds = np.full((len(n_categories), max(n_categories) - 1), np.nan)
    for row, k in zip(thresholds, n_categories):
        row[: k - 1] = np.linspace(-2, 2, k + 1)[1:-1] * rng.uniform(1, 2) + rng.normal(0, 0.5)
    return Items.of(rng.uniform(0.6, 2.2, len(n_categories)) * rng.choice([-1, 1, 1], len(n_categories)), thresholds)


def random_codes(rng, n, n_categories, missing=0.15):
    codes = rng.integers(0, n_categories, (n, len(n_categories)))
    return np.where(rng.random(codes.shape) < missing, -1, codes).astype(np.int8)


def probabilities(items, item, theta, spread=1.0):
    thresholds = items.thresholds[item, : items.n_categories[item] - 1]
    thresholds = np.median(thresholds) + spread * (thresholds - np.median(thresholds))
    at_most = expit(thresholds[:, None] - items.slopes[item] * np.atleast_1d(theta))
    return np.diff(at_most, axis=0, prepend=0, append=1)


def by_node(items, answers, theta=THETA, spread=1.0):
    logs = [np.log(probabilities(items, i, theta, spread)[k] + 1e-300) for i, k in enumerate(answers) if k >= 0]
    return np.sum(logs, axis=0) if logs else np.zeros(len(theta))


def typical(items, answers):
    return logsumexp(by_node(items, answers), b=WEIGHTS)


def log_odds(items, prevalence, answers):
    return logit(prevalence) - np.log(items.n_categories[np.asarray(answers) >= 0]).sum() - typical(items, answers)


def whole_survey_typical(parameters, slices, answers, theta):
    total = 0.0
    general = parameters.quadrature.general
    styles = parameters.quadrature.styles
    style_weights = parameters.style ** (np.arange(len(styles)) - len(styles) // 2) ** 2
    for (style, style_weight), (g, g_weight) in product(
        zip(styles, style_weights / style_weights.sum()), zip(general.theta, general.weights)
    ):
        cell = style_weight * g_weight
        for items, loading in zip(slices, parameters.loadings):
            prior = norm.pdf(theta, loading * g, np.sqrt(1 - loading**2))
            cell *= np.exp(by_node(parameters.items[items], answers[items], theta, np.exp(style))) @ prior / prior.sum()
        total += cell
    return np.log(total)


def polya_urn(answers, n_categories, weights_of):
    """Each answer in turn, with a chance in proportion to the prior weight and the earlier answers like it."""
    total = 0.0
    urns = {}
    for answer, k in zip(answers, n_categories):
        if answer >= 0:
            urn = urns.setdefault(k, np.array(weights_of(k), float))
            total += np.log(urn[answer] / urn.sum())
            urn[answer] += 1
    return total


def lapse_ratio(items, answers, place, theta, weights, slips, odd):
    """One scale without styles: the likelihood of a lapse from this place on, over that of none."""
    n_categories = items.n_categories

    def flat_urn(part, formats):
        return np.exp(polya_urn(part, formats, np.ones))

    def attentive(n):
        chances = [
            (1 - slips) * probabilities(items, i, theta)[k] + slips / n_categories[i]
            for i, k in enumerate(answers[:n])
            if k >= 0
        ]
        return (1 - odd) * np.prod([np.ones(len(theta)), *chances], axis=0) @ weights + odd * flat_urn(
            answers[:n], n_categories
        )

    tail = [i for i in range(place, len(answers)) if answers[i] >= 0]
    by_habit = [flat_urn(answers[: i + 1], n_categories) / flat_urn(answers[:i], n_categories) for i in tail]
    if_attentive = [attentive(i + 1) / attentive(i) for i in tail]
    kinds = [
        1 / np.prod(n_categories[tail].astype(float)),
        flat_urn(answers[place:], n_categories[place:]),
        np.prod(np.add(by_habit, if_attentive) / 2),
    ]
    return np.mean(kinds) / np.prod(if_attentive)


def fewest_changes(items, prevalence, answers):
    answered = np.flatnonzero(answers >= 0)
    side = log_odds(items, prevalence, answers) > 0
    for count in range(1, len(answered) + 1):
        for changed in combinations(answered, count):
            for values in product(*(range(items.n_categories[item]) for item in changed)):
                other = answers.copy()
                other[list(changed)] = values
                if (log_odds(items, prevalence, other) > 0) != side:
                    return count
    return np.inf


def guttman_errors(answers, n_categories, popularity):
    steps = [(item, step) for item, k in enumerate(n_categories) if answers[item] >= 0 for step in range(k - 1)]
    passed = [answers[item] > step for item, step in sorted(steps, key=lambda step: -popularity[step])]
    return sum(later and not earlier for earlier, later in combinations(passed, 2))


def most_guttman_errors(answers, n_categories, popularity):
    choices = [range(k) if answer >= 0 else [-1] for answer, k in zip(answers, n_categories)]
    return max(
        guttman_errors(other, n_categories, popularity) for other in product(*choices) if sum(other) == sum(answers)
    )
