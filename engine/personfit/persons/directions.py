"""What reversed items can settle. Without them, rating everything alike may be an honest opinion."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints, consecutive
from personfit.models.careless import CarelessClasses
from personfit.models.parameters import Parameters
from personfit.models.sample import sample_of
from personfit.persons.patterns import OFF_CENTRE, habits_of

CLEAR_LOADING = 0.35
CLEAR_GENERAL_LOADING = 0.5
IMAGINED_IGNORERS = 2
CLEAR_GAIN = 1.92  # in log-likelihood: half of the 95% point of chi-square(1)

Answers = list[tuple[Codes, Ints]]  # each scale's codes and category counts


def sees_both_directions(fitted: Parameters, answers: Answers) -> Bools:
    """Whether a person answered items that pull against each other, so that rating all alike is a contradiction.

    They may lie in one scale, or in two scales that the general factor opposes.
    """

    def opposed(pulls: Floats, answered: Bools) -> Bools:
        return (answered @ (pulls > CLEAR_LOADING)) & (answered @ (pulls < -CLEAR_LOADING))

    loadings, answered = _by_scale(fitted.items.loadings, answers), [codes != MISSING for codes, _ in answers]
    general = np.concatenate([np.sign(side) * own for side, own in zip(_clear_general_loadings(fitted), loadings)])
    return np.any([*map(opposed, loadings, answered), opposed(general, np.hstack(answered))], axis=0)


def share_heeding(fitted: Parameters, flagged: Answers) -> float:
    """The share of the flagged who turn round on the reversed items, and so have read them; 0 unless it is clear.

    Those who keep to the middle answer alike either way, and say nothing about it.
    """
    turned = _reversed_items(fitted, flagged)
    if not (np.concatenate(turned).any() and len(flagged[0][0])):
        return 0.0
    others = [(np.where(own, MISSING, codes), n_categories) for (codes, n_categories), own in zip(flagged, turned)]
    evidence = _heeding_evidence(fitted, flagged)[habits_of(others).lean > OFF_CENTRE]

    def gain(share: float) -> float:
        ignoring = np.log1p(-share)
        return float(np.logaddexp(np.log(share) + evidence, ignoring).sum() + IMAGINED_IGNORERS * ignoring)

    share = float(minimize_scalar(lambda share: -gain(share), bounds=(0, 1)).x)
    return share if gain(share) > CLEAR_GAIN else 0.0


def chance_of_ignoring(fitted: Parameters, answers: Answers, heeding: float) -> Floats | float:
    """That someone who looks careless did ignore the items' directions, where this share of such people did not."""
    return expit(-logit(heeding) - _heeding_evidence(fitted, answers)) if heeding else 1.0


def _heeding_evidence(fitted: Parameters, answers: Answers) -> Floats:
    """The log likelihood ratio of keeping to one opinion, to keeping to one place on the screen."""

    def log_likelihood(own: Answers) -> Floats:
        sample = sample_of(own)
        return CarelessClasses(sample, fitted.guessing).log_likelihood(fitted.composition)[sample.case_of]

    rekeyed = [
        (np.where(own & (codes != MISSING), n_categories - 1 - codes, codes).astype(codes.dtype), n_categories)
        for (codes, n_categories), own in zip(answers, _reversed_items(fitted, answers))
    ]
    return log_likelihood(rekeyed) - log_likelihood(answers)


def _reversed_items(fitted: Parameters, answers: Answers) -> list[Bools]:
    """Those that clearly pull against the rest of their scale, or with it against the other scales."""
    is_rating = True if fitted.guessing is None else fitted.guessing == 0
    loadings = _by_scale(fitted.items.loadings * is_rating, answers)
    majorities = np.sign([own.sum() for own in loadings])
    pulls = majorities * _clear_general_loadings(fitted)
    opposes = pulls * (pulls @ list(map(len, loadings))) < 0
    return [(majority * own < -CLEAR_LOADING) ^ whole for own, majority, whole in zip(loadings, majorities, opposes)]


def _clear_general_loadings(fitted: Parameters) -> Floats:
    general = np.zeros(1) if fitted.loadings is None else fitted.loadings
    return general * (np.abs(general) > CLEAR_GENERAL_LOADING)


def _by_scale(values: Floats, answers: Answers) -> list[Floats]:
    return [values[items] for items in consecutive(len(n_categories) for _, n_categories in answers)]
