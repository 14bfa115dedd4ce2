"""Where the whole-survey model's climb begins."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from personfit.arrays import MISSING, Bools, Floats, log_sum_exp
from personfit.model.classes import CLASSES
from personfit.model.classes.base import Outline
from personfit.model.classes.item_by_item import independent_log_ratios, item_margins
from personfit.model.estimation import starting_items
from personfit.model.grid import Quadrature
from personfit.model.items import Items
from personfit.model.parameters import Parameters
from personfit.model.responses import Responses
from personfit.model.sample import Sample

Keys = Sequence[Bools | None]  # each scale's reversed items, where they are declared

# With styles and a general factor a grid is many times the work, and nobody compares its log-likelihood to decimals.
QUADRATURE = Quadrature(
    reach=4.5, coarseness=2.0, fewest_nodes=16, general_nodes=8, general_reach=2.8, styles_each_way=2, style_step=0.5
)
LONG_SURVEY = 100  # items, from which a person's style is known so well that it needs finer nodes
FINE_STYLES = replace(QUADRATURE, styles_each_way=4, style_step=0.25)
PSEUDO_COUNT = 0.1
STYLE_SD = 0.28
NEXT_TO_NONE = 1e-3


def mechanical_log_odds(sample: Sample, responses: Responses) -> Floats:
    """Of the mechanical classes against random answers and the sample's item margins, for each of these responses."""
    assert sample.responses is not None
    unknown = np.zeros(len(responses.questionnaire), bool)
    outline = Outline(sample.responses, sample.weights, unknown, np.zeros(len(sample.scales)))
    classes = [latent for kind in CLASSES.values() if kind.is_mechanical and (latent := kind.start(outline))]
    mechanical = log_sum_exp(np.hstack([latent.log_ratios(responses) + np.log(latent.shares) for latent in classes]))
    by_margins = independent_log_ratios(responses.questionnaire, responses.codes, item_margins(outline))[:, 0]
    return mechanical - np.logaddexp(by_margins, 0)


def unmechanical_weights(sample: Sample) -> Floats:
    """The cases' weights, with next to none for mechanical answers. A crowd of those would bend the start."""
    assert sample.responses is not None
    return sample.weights * np.maximum(expit(-mechanical_log_odds(sample, sample.responses)), NEXT_TO_NONE)


def least_blind_weights(sample: Sample, blindness: Floats) -> Floats:
    """Weights for the quarter with the lowest `blindness`, from whom a GRM can start when most are careless."""
    order = np.argsort(blindness)
    limit = blindness[order][np.searchsorted(sample.weights[order].cumsum(), sample.size / 4)]
    return sample.weights * np.where(blindness <= limit + 1e-9, 1, NEXT_TO_NONE)


def typical_start(sample: Sample, keys: Keys, weights: Floats) -> Parameters:
    """The typical class alone, from the moments of the cases under these weights."""
    assert sample.responses is not None
    questionnaire = sample.responses.questionnaire
    width = questionnaire.n_categories.max()
    quadrature = FINE_STYLES if len(questionnaire) > LONG_SURVEY else QUADRATURE
    coefficients = np.zeros((len(questionnaire), width))
    scores = np.empty((len(sample.scales), len(sample)))
    for at, (scale, pattern_of, reverse) in enumerate(zip(sample.scales, sample.pattern_of, keys)):
        by_pattern = np.bincount(pattern_of, weights, len(scale)).astype(float)
        items = starting_items(scale, by_pattern, PSEUDO_COUNT)
        if reverse is not None:
            items = items.scaled(slopes=np.where(reverse, -1, 1) * np.sign(items.slopes))
        coefficients[sample.item_slices[at], : items.coefficients.shape[1]] = items.coefficients
        answered = scale.codes != MISSING
        means = by_pattern @ (scale.codes * answered) / np.maximum(by_pattern @ answered, 1e-9)
        scores[at] = (((scale.codes - means) * answered) @ items.slopes)[pattern_of]
    return Parameters(
        Items(coefficients, questionnaire.n_categories),
        guessing=questionnaire.guessing,
        style=np.exp(-((quadrature.style_step / STYLE_SD) ** 2) / 2) if width > 2 else None,
        loadings=_general_loadings(scores, weights) if len(scores) > 1 else None,
        quadrature=quadrature,
    )


def with_classes(parameters: Parameters, sample: Sample, weights: Floats) -> Parameters:
    """With every registered class that the questionnaire has room for, as this typical class suggests them.

    A class that the parameters have already keeps its shares.
    """
    assert sample.responses is not None
    loadings = np.zeros(1) if parameters.loadings is None else parameters.loadings
    outline = Outline(sample.responses, weights, parameters.items.slopes < 0, loadings)
    classes = {name: latent for name, kind in CLASSES.items() if (latent := kind.start(outline))}
    classes |= {name: classes[name].with_shares(known.shares) for name, known in parameters.classes.items()}
    started = replace(parameters, classes=classes)
    shares = started.shares(careless=True)
    return started.with_shares(True, shares / shares.sum())


def _general_loadings(scores: Floats, weights: Floats) -> Floats:
    covariance = (scores * weights) @ scores.T
    spread = np.sqrt(np.diag(covariance)) + 1e-9
    values, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
    loadings = vectors[:, -1] * np.sqrt(max(values[-1] - 1, 0) * len(scores) / (len(scores) - 1))
    return np.where(loadings < 0, -1, 1) * np.clip(1.1 * np.abs(loadings), 0.1, 0.85)
