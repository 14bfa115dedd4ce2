"""How many times a survey asks each thing. Blocks about several brands or waves repeat a person's quirks."""

import numpy as np

from personfit.arrays import MISSING, Floats, evenly
from personfit.model.items import Items
from personfit.model.sample import Sample

MOST_CASES = 5000
FLOOR = 0.1  # a correlation that unrelated items reach too
GAIN = 1.5


def repetition_in(sample: Sample, weights: Floats, items: Items) -> float:
    """1, plus what the average item shares, beyond its trait, with its closest item in each other scale.

    The log-likelihoods are divided by this, so that a quirk counts once however often it is asked about.
    """
    assert sample.responses is not None
    weights = evenly(weights, MOST_CASES)
    residuals = _residuals(evenly(sample.responses.codes, MOST_CASES), weights, items.loadings, sample.item_slices)
    residuals *= np.sqrt(weights)[:, None]
    residuals /= np.linalg.norm(residuals, axis=0) + 1e-12
    shared = np.abs(residuals.T @ residuals)
    scale_of_item = sample.responses.questionnaire.scale_of_item
    shared[scale_of_item[:, None] == scale_of_item] = 0
    closest = np.maximum.reduceat(shared, [scale.start for scale in sample.item_slices], axis=1)
    return float(1 + (np.maximum(closest - FLOOR - 2 / np.sqrt(weights.sum()), 0) * GAIN).sum(axis=1).mean())


def _residuals(codes: np.ndarray, weights: Floats, loadings: Floats, scales: list[slice]) -> Floats:
    """Standardised answers less their scale's trait; 0 where missing."""
    answered = codes != MISSING
    counts = np.maximum(weights @ answered, 1e-9)
    residuals = (codes - weights @ (codes * answered) / counts) * answered
    residuals /= np.sqrt(weights @ residuals**2 / counts) + 1e-9
    for scale in scales:
        trait = residuals[:, scale] @ loadings[scale] / np.maximum(answered[:, scale] @ loadings[scale] ** 2, 1e-9)
        residuals[:, scale] -= np.outer(trait, loadings[scale]) * answered[:, scale]
    return residuals
