"""What reversed items can settle. Without them, rating everything alike may be an honest opinion.

An item's direction is taken from the fit, since a declared key may belong to an item too weak to show anything.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

from personfit.arrays import MISSING, Bools, Floats, ScaleCodes, consecutive, turned, without_items
from personfit.model.careless import CarelessClasses
from personfit.model.parameters import Parameters
from personfit.model.sample import sample_of
from personfit.verdict.habits import OFF_CENTRE, SAME_ANSWER, habits_of

CLEAR_LOADING = 0.35
CLEAR_GENERAL_LOADING = 0.5
IMAGINED_IGNORERS = 2


class Heeding(NamedTuple):
    """The share of the flagged who turn round on the reversed items, and so have read them; by their other answers."""

    straight: float = 0.0
    varied: float = 0.0
    central: float = 0.0


def sees_both_directions(fitted: Parameters, answers: ScaleCodes) -> Bools:
    """Whether a person answered items that pull against each other, so that rating all alike is a contradiction.

    They may lie in one scale, or in two scales that the general factor opposes.
    """

    def opposed(pulls: Floats, answered: Bools) -> Bools:
        return (answered @ (pulls > CLEAR_LOADING)) & (answered @ (pulls < -CLEAR_LOADING))

    loadings, answered = _loadings_by_scale(fitted, answers), [codes != MISSING for codes, _ in answers]
    general = np.concatenate([np.sign(side) * own for side, own in zip(_clear_general_loadings(fitted), loadings)])
    return np.any([*map(opposed, loadings, answered), opposed(general, np.hstack(answered))], axis=0)


def turned_round(answers: ScaleCodes, reverse: list[Bools]) -> ScaleCodes:
    return [(turned(codes, k, own), k) for (codes, k), own in zip(answers, reverse)]


def heeding_among(fitted: Parameters, flagged: ScaleCodes) -> Heeding:
    """Those in the middle answer alike either way, so at most as many of them are taken to heed as of the others."""
    reverse = _reversed_items(fitted, flagged)
    if not (np.concatenate(reverse).any() and len(flagged[0][0])):
        return Heeding()
    evidence = _heeding_evidence(fitted, flagged, reverse)
    is_straight, is_varied, is_central = _kinds(flagged, reverse)
    straight, varied = _mixing_share(evidence[is_straight]), _mixing_share(evidence[is_varied])
    n_heeding = straight * is_straight.sum() + varied * is_varied.sum()
    return Heeding(straight, varied, min(varied, float(n_heeding / max(is_central.sum(), 1))))


def chance_of_ignoring(fitted: Parameters, answers: ScaleCodes, heeding: Heeding) -> Floats | float:
    """That someone who looks careless did ignore the items' directions."""
    if not (any(heeding) and len(answers[0][0])):
        return 1.0
    reverse = _reversed_items(fitted, answers)
    share = np.select(_kinds(answers, reverse), list(heeding))
    return expit(-logit(share) - _heeding_evidence(fitted, answers, reverse))


def _mixing_share(evidence: Floats) -> float:
    """The likeliest share of heeders in a mixture of heeders and ignorers, with a few of these imagined."""

    def loss(share: float) -> float:
        ignoring = np.log1p(-share)
        return -float(np.logaddexp(np.log(share) + evidence, ignoring).sum() + IMAGINED_IGNORERS * ignoring)

    best = minimize_scalar(loss, bounds=(0, 1))
    return float(best.x) if best.fun < 0 else 0.0


def _kinds(answers: ScaleCodes, reverse: list[Bools]) -> list[Bools]:
    """As in `Heeding`. The reversed items are left out, so that the sorting prejudges nothing."""
    habits = habits_of(without_items(answers, reverse))
    leans, repeats = habits.lean > OFF_CENTRE, habits.repeating >= SAME_ANSWER
    return [leans & repeats, leans & ~repeats, ~leans]


def _heeding_evidence(fitted: Parameters, answers: ScaleCodes, reverse: list[Bools]) -> Floats:
    """The log likelihood ratio of keeping to one opinion, to keeping to one place on the screen."""

    def log_likelihood(own: ScaleCodes) -> Floats:
        sample = sample_of(own)
        return CarelessClasses(sample, fitted.guessing).log_likelihood(fitted.composition)[sample.case_of]

    return log_likelihood(turned_round(answers, reverse)) - log_likelihood(answers)


def _reversed_items(fitted: Parameters, answers: ScaleCodes) -> list[Bools]:
    """Those that clearly pull against the rest of their scale, or with it against the other scales."""
    loadings = _loadings_by_scale(fitted, answers)
    majorities = np.sign([own.sum() for own in loadings])
    against_own_scale = [majority * own < -CLEAR_LOADING for majority, own in zip(majorities, loadings)]
    pulls = majorities * _clear_general_loadings(fitted)
    against_other_scales = pulls * np.average(pulls, weights=[len(own) for own in loadings]) < 0
    return [~items if whole else items for items, whole in zip(against_own_scale, against_other_scales)]


def _loadings_by_scale(fitted: Parameters, answers: ScaleCodes) -> list[Floats]:
    """0 on a test, where right and wrong are no directions."""
    loadings = fitted.items.loadings if fitted.guessing is None else fitted.items.loadings * (fitted.guessing == 0)
    return [loadings[items] for items in consecutive(len(n_categories) for _, n_categories in answers)]


def _clear_general_loadings(fitted: Parameters) -> Floats:
    general = np.zeros(1) if fitted.loadings is None else fitted.loadings
    return general * (np.abs(general) > CLEAR_GENERAL_LOADING)
