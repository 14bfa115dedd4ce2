"""Flagged people who share an item profile, and so are more likely another group than careless."""

from dataclasses import dataclass

import numpy as np

from personfit.arrays import MISSING, Bools, Floats
from personfit.model.responses import Responses
from personfit.model.stored import Moderates

REASON = "the answers share an item profile with other flagged people, who may be a different group"
FEWEST_IN_GROUP = 10
VARIED = 0.6  # of the typical person's spread: anyone flatter cannot carry an item profile
AS_STRONG_AS_TYPICAL = 0.85
SHARED_PART = 0.4  # of the spread of their answers


@dataclass(frozen=True)
class OtherGroup:
    profile: Moderates  # by item

    def members(self, responses: Responses) -> Bools:
        """Whose answers follow the profile."""
        centred = _centred_answers(responses)
        return centred @ self.profile > (centred != 0) @ self.profile**2 / 4


def find_other_group(responses: Responses, flagged: Bools, typical: Bools) -> OtherGroup | None:
    """The item profile that the flagged share and the typical do not, if it is strong.

    Careless people's item means are flat, or a faint copy of the typical ones. A profile of their own
    means that they read the items and are a different group.
    """
    if not typical.any() or flagged.sum() < FEWEST_IN_GROUP:
        return None
    centred = _centred_answers(responses)
    spreads = np.sqrt((centred**2).mean(axis=1))
    group = np.unique(centred[flagged & (spreads > VARIED * np.median(spreads[typical]))], axis=0)  # copies count once
    if len(group) < FEWEST_IN_GROUP:
        return None
    usual = centred[typical].mean(axis=0)
    profile = group.mean(axis=0)
    profile = profile - max(profile @ usual, 0) / (usual @ usual + 1e-12) * usual
    noise = group.var(axis=0).mean() / len(group) * (1 + 3 * np.sqrt(2 / len(profile)))
    strength = np.sqrt(max(np.mean(profile**2) - noise, 0))
    enough = min(AS_STRONG_AS_TYPICAL * np.sqrt(np.mean(usual**2)), SHARED_PART * group.std())
    return OtherGroup(profile.astype(float)) if strength > max(enough, SHARED_PART / 2 * group.std()) else None


def _centred_answers(responses: Responses) -> Floats:
    """Answers on [0, 1], less the person's mean on that scale; 0 where missing."""
    blocks = []
    for codes, n_categories in responses.by_scale:
        answered = codes != MISSING
        places = (codes / (n_categories - 1) * answered).astype(np.float32)
        blocks.append((places - (places.sum(axis=1) / np.maximum(answered.sum(axis=1), 1))[:, None]) * answered)
    return np.hstack(blocks)
