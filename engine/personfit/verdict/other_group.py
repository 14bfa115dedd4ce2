"""Flagged people who share an item profile, and so are more likely another group than careless."""

import numpy as np

from personfit.arrays import MISSING, Bools, Floats, ScaleCodes

FEWEST_IN_GROUP = 10
VARIED = 0.6  # of the typical person's spread: anyone flatter cannot carry an item profile
AS_STRONG_AS_TYPICAL, SHARED_PART = 0.85, 0.3


def centred_answers(scales: ScaleCodes) -> Floats:
    """Answers on [0, 1], less the person's mean on that scale; 0 where missing."""
    blocks = []
    for codes, n_categories in scales:
        answered = codes != MISSING
        places = (codes / (n_categories - 1) * answered).astype(np.float32)
        blocks.append((places - (places.sum(axis=1) / np.maximum(answered.sum(axis=1), 1))[:, None]) * answered)
    return np.hstack(blocks)


def other_profile(centred: Floats, flagged: Bools, typical: Bools) -> Floats | None:
    """The item profile that the flagged share and the typical do not, if it is strong.

    Careless people's item means are flat, or a faint copy of the typical ones. A profile of their own
    means that they read the items and are a different group.
    """
    if not typical.any():
        return None
    spreads = np.sqrt((centred**2).mean(axis=1))
    group = centred[flagged & (spreads > VARIED * np.median(spreads[typical]))]
    if len(group) < FEWEST_IN_GROUP:
        return None
    usual, profile = centred[typical].mean(axis=0), group.mean(axis=0)
    profile = profile - max(profile @ usual, 0) / (usual @ usual + 1e-12) * usual
    noise = group.var(axis=0).mean() / len(group) * (1 + 3 * np.sqrt(2 / len(profile)))
    strength = np.sqrt(max(np.mean(profile**2) - noise, 0))
    enough = min(AS_STRONG_AS_TYPICAL * np.sqrt(np.mean(usual**2)), SHARED_PART * group.std())
    return profile.astype(float) if strength > max(enough, SHARED_PART / 2 * group.std()) else None


def follows(profile: Floats, centred: Floats) -> Bools:
    return centred @ profile > (centred != 0) @ profile**2 / 4
