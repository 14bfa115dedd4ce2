"""Person response curves and Bell's (1982) measures of person reliability."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.diagnostics.model_free import row_correlations
from personfit.diagnostics.model_indices import ratio
from personfit.numerics.runtime import slices

D = 1.702  # brings the logistic close to the normal ogive
PERSONS_AT_A_TIME = 2000
MISFIT = 2.0
FAR = 1.0  # logits between a person and an item that make it easy or hard for them
SYNDROMES = {
    "sleeping or fumbling": "Easy items are missed, which Bell calls sleeping or fumbling.",
    "guessing": "Hard items are passed, which suggests guessing.",
    "fumbling and guessing": "Easy items are missed and hard ones passed, which suggests fumbling and guessing.",
    "erratic": "Misses and passes are mixed among items near the person's own level, more than chance allows.",
    "plodding": "The answers are more regular than chance allows, which Bell calls plodding.",
}


def isotonic_curves(codes: Codes, difficulty: Floats) -> Floats:
    """The falling curve nearest to each person's answers. Items of one difficulty share a value."""
    levels, level_of = np.unique(np.nan_to_num(difficulty).round(9), return_inverse=True)
    members = np.eye(len(levels))[level_of]
    counts = (codes != MISSING) @ members
    right = (codes == 1) @ members
    # One regression serves everybody if each person's answers lie wholly below those of the one before.
    curves = np.full(counts.shape, np.nan)
    seen = counts > 0
    drop = 2 * seen.nonzero()[0]
    if seen.any():
        fitted = isotonic_regression(right[seen] / counts[seen] - drop, weights=counts[seen], increasing=False).x
        curves[seen] = (fitted + drop).round(9)
    return np.where(codes == MISSING, np.nan, curves[:, level_of])


def curve_parameters(biserial: Floats, proportion: Floats) -> tuple[Floats, Floats]:
    """Location and slope. The slope is blank where the biserial reaches 1."""
    location = logit(proportion) / (D * np.where(np.abs(biserial) > 1e-9, biserial, np.nan))
    return location, ratio(biserial, np.sqrt(np.maximum(1 - biserial**2, 0)))


def biserial_of(point_biserial: Floats, proportion: Floats) -> Floats:
    """The biserial correlation, with the logistic standing in for the normal ogive."""
    return point_biserial / (D * np.sqrt(proportion * (1 - proportion)))


def curve_measures(codes: Codes, counts: Ints, difficulty: Floats) -> dict[str, Floats]:
    """Bell's measures of each row's curve, by name; blank for perfect and zero scores, which have none.

    Each row stands for `counts` persons.
    """
    answers = np.where(codes == MISSING, np.nan, codes)
    proportion = ratio((codes == 1).sum(axis=1), (codes != MISSING).sum(axis=1))
    proportion[(proportion == 0) | (proportion == 1)] = np.nan
    easiness = ratio(*(np.einsum("p,pi->i", counts, cells) for cells in (codes == 1, codes != MISSING)))
    point_biserial = row_correlations(answers, easiness)
    biserial = biserial_of(point_biserial, proportion)
    parts = (isotonic_curves(codes[part], difficulty) for part in slices(len(codes), PERSONS_AT_A_TIME))
    isotonic_r = np.concatenate([row_correlations(curves, -difficulty) for curves in parts])
    location, slope = curve_parameters(biserial, proportion)
    isotonic_location, isotonic_slope = curve_parameters(isotonic_r, proportion)
    return {
        "point_biserial": point_biserial,
        "biserial": biserial,
        "location": location,
        "slope": slope,
        "isotonic_r": isotonic_r,
        "isotonic_location": isotonic_location,
        "isotonic_slope": isotonic_slope,
        "logit_ability": logit(proportion),
    }


def squared_residuals(codes: Codes, ability: Floats, difficulty: Floats) -> Floats:
    """(persons, items): the squared standardised residuals; 0 where the item was omitted."""
    return np.nan_to_num(np.exp((2 * codes - 1) * (difficulty - ability[:, None]))) * (codes != MISSING)


def rasch_fit(codes: Codes, counts: Ints, ability: Floats, difficulty: Floats) -> dict[str, Floats]:
    """Andrich and Sheridan's t, and the mean squares in their Wilson-Hilferty and trimmed forms."""
    answered = codes != MISSING
    n = answered.sum(axis=1)
    squares = squared_residuals(codes, ability, difficulty)
    chance = np.nan_to_num(expit(ability[:, None] - difficulty), nan=0.5)
    variance = chance * (1 - chance)
    information = (variance * answered).sum(axis=1)
    outfit = ratio(squares.sum(axis=1), n)
    infit = ratio((squares * variance).sum(axis=1), information)
    outfit_sd = ratio(np.sqrt(((1 / variance - 4) * answered).sum(axis=1)), n)
    infit_sd = ratio(np.sqrt(np.abs((variance * (1 - 4 * variance) * answered).sum(axis=1))), information)
    cap = 10 * np.sqrt(np.cov(squares[answered], fweights=np.repeat(counts, n)))
    return {
        "rasch_fit": ratio(np.log(np.maximum(outfit, 1e-300)), outfit_sd),
        "infit": infit,
        "infit_t": ratio(3 * (np.cbrt(infit) - 1), infit_sd) + infit_sd / 3,
        "outfit": outfit,
        "outfit_t": ratio(3 * (np.cbrt(outfit) - 1), outfit_sd) + outfit_sd / 3,
        "outfit_trimmed": ratio(np.minimum(squares, cap).sum(axis=1), n),
    }


def syndromes(codes: Codes, ability: Floats, difficulty: Floats, fit: Floats, infit_t: Floats) -> np.ndarray:
    """Each person's key in `SYNDROMES`, from where the residuals of a misfit fall.

    On a wide test the far items swell the variance of t, so that it stays near 0 whatever the answers. The infit's t
    does not, and so either statistic may show a misfit.
    """
    squares = squared_residuals(codes, ability, difficulty)
    ease = ability[:, None] - difficulty
    slips = (squares * (ease > FAR) * (codes == 0)).sum(axis=1)
    luck = (squares * (ease < -FAR) * (codes == 1)).sum(axis=1)
    misfits = np.fmax(fit, infit_t) > MISFIT
    fumbles = misfits & (slips > luck / 2)
    guesses = misfits & (luck > slips / 2)
    signs = {
        "fumbling and guessing": fumbles & guesses,
        "sleeping or fumbling": fumbles,
        "guessing": guesses,
        "erratic": misfits,
        "plodding": np.fmin(fit, infit_t) < -MISFIT,
    }
    return np.select(list(signs.values()), list(signs), "")


def item_steps(codes: Codes, n_categories: Ints) -> Codes:
    """A rating scale as a right/wrong test: a column for "at least k" of each item."""
    item = np.repeat(np.arange(codes.shape[1]), n_categories - 1)
    step = np.concatenate([np.arange(1, k) for k in n_categories])
    return np.where(codes[:, item] == MISSING, MISSING, codes[:, item] >= step).astype(np.int8)
